"""What the public models share: the error, the modes and the budgets."""

from enum import StrEnum, auto
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from webstack_common import startup
from webstack_common.failures import ErrorClass, Failure, Reason

MAX_BUDGET = 10_000_000
"""The most characters, or tokens, that one call may ask for."""


def _fold(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


AnyCase = BeforeValidator(_fold)
OneOrMany = BeforeValidator(_listed)


class Request(BaseModel):
    model_config = ConfigDict(
        defer_build=True,
        extra="forbid",
        frozen=True,
        str_strip_whitespace=True,
        hide_input_in_errors=True,
        allow_inf_nan=False,
        use_attribute_docstrings=startup.describes_fields,
    )


class Reply(BaseModel):
    model_config = ConfigDict(
        defer_build=True,
        use_attribute_docstrings=startup.describes_fields,
        validate_by_name=True,
        serialize_by_alias=True,
    )


class Error(Reply):
    error_class: ErrorClass = Field(alias="class")
    reason: Reason
    message: str
    retryable: bool
    retry_after_seconds: float | None = None

    @classmethod
    def of(cls, failure: Failure) -> Self:
        return cls(
            error_class=failure.rule.error_class,
            reason=failure.reason,
            message=failure.message,
            retryable=failure.rule.retryable,
            retry_after_seconds=failure.retry_after_seconds,
        )

    def as_failure(self) -> Failure:
        return Failure(self.reason, self.message, self.retry_after_seconds)


class Mode(StrEnum):
    LOOKUP = auto()
    RESEARCH = auto()
    DEEP = auto()


class ContentRequest(Request):
    links: bool = False
    """Add every link of each page."""
    whole_page: bool = False
    """Keep the menus and the footer as well as the main content."""
    selector: str | None = Field(default=None, max_length=1000)
    """Keep only the elements that match this CSS selector."""
    exclude_selector: str | None = Field(default=None, max_length=1000)
    link_targets: bool = True
    """False leaves a link's text and drops its URL."""


class BudgetedRequest(Request):
    mode: Annotated[Mode, AnyCase] = Mode.RESEARCH
    """Sets the number of sources, the characters, the seconds and the attempts for each URL."""
    max_chars: int | None = Field(default=None, ge=1, le=MAX_BUDGET)
    """Characters of Markdown for the whole call."""
    max_tokens: int | None = Field(default=None, ge=1, le=MAX_BUDGET)
    """Estimated tokens of Markdown for the whole call."""
    deadline_seconds: float | None = Field(default=None, gt=0, le=600)
