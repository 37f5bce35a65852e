"""How an adapter gives up. It raises, so that it reads as a list of requests; its step returns values."""

from typing import Any, TypeVar
from xml.etree.ElementTree import ParseError

from webstack_common.failures import Failure, Reason

T = TypeVar("T")

SHAPE_CHANGED = Failure(
    Reason.PARSE_FAILED, "The source's answer no longer has the shape that its adapter knows."
)
SHAPE_ERRORS = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    ParseError,
)
"""What a parser raises when a field is missing or has changed. It needs no checks of its own."""


class StandAside(Exception):
    """This is not the adapter's page after all. That is not an attempt."""


class Failed(Exception):
    """The adapter cannot read the page, and the ladder goes on."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure

    @property
    def is_not_found(self) -> bool:
        return self.failure.reason is Reason.NOT_FOUND


class Fact(Failure):
    """A failure that is true of the page itself, so that no other step should try."""


def anchor(value: Any, kind: type[T]) -> T:
    """A value without which the answer is not what the adapter asked for."""
    if not isinstance(value, kind) or value == "":
        raise Failed(SHAPE_CHANGED)
    return value
