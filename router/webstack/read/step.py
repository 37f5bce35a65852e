"""All that the ladder knows of its steps."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from webstack.read.options import ReadOptions
from webstack.read.outcome import Reading
from webstack.read.sending import Unanswered
from webstack.read.session import ReadSession
from webstack.read.target import Target
from webstack_common.failures import BOT_WALLS, Action, Failure
from webstack_common.wire import Snapshot


@dataclass(frozen=True, slots=True)
class StepInput:
    target: Target
    options: ReadOptions
    session: ReadSession
    previous: Reading | None = None
    """The cached reading, which the origin may confirm."""
    evidence: Failure | None = None
    """Why the ladder is climbing."""
    is_first: bool = True
    """No step has seen the page yet."""
    is_last: bool = True
    """No later step would ask the site in a more browser-like way."""
    page: Snapshot | None = None
    """A later tier's page, for an adapter to read in place of the download."""


def is_turned_away(failure: Failure | None) -> bool:
    """Whether the site may answer a client that is more like a browser."""
    return isinstance(failure, Unanswered) or (failure is not None and failure.reason in BOT_WALLS)


class Provisional(NamedTuple):
    """A result that holds for this call alone, as when its deadline cut the step short."""

    result: Reading | Failure | None


class Step(Protocol):
    @property
    def name(self) -> str: ...

    async def read(self, given: StepInput) -> Reading | Failure | Provisional | None:
        """None: this step has nothing to offer here. That is not an attempt."""

    def action(self, failure: Failure) -> Action:
        """What the ladder should do about a failure of this step."""
        return Action.CLIMB if isinstance(failure, Unanswered) else failure.rule.action
