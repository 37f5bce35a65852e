"""What a browser holds for one origin after a person has signed in there."""

from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, Field

MAX_COOKIES = 180  # As in Chrome.
MAX_STORAGE_BYTES = 256 * 1024


class _Private(BaseModel):
    # Logins are stored, so a field that a later release adds must not keep this one from opening them.
    model_config = ConfigDict(frozen=True, extra="ignore", hide_input_in_errors=True)


class Cookie(_Private):
    """It has no domain: whatever the site said, it goes to its own origin alone."""

    name: str = Field(repr=False, pattern=r"^[^\x00-\x1f\x7f;=]*$")
    value: str = Field(repr=False, pattern=r"^[^\x00-\x1f\x7f;]*$")
    path: str = Field(default="/", repr=False)
    expires_at: float | None = None
    """Seconds since the epoch. None: when the site ends the session."""
    http_only: bool = False


class SiteState(_Private):
    origin: str
    user_agent: str = Field(default="", pattern=r"^[ -~]*$")
    """A solved challenge, and some sessions, hold only for the browser that got them."""
    cookies: list[Cookie] = Field(default=[], repr=False, max_length=MAX_COOKIES)
    local_storage: dict[str, str] = Field(default={}, repr=False)


class TakeOver(NamedTuple):
    """What a person has left in the visible browser."""

    state: SiteState
    urls: tuple[str, ...] = ()
    """The last few pages that they were on, in order."""
    markup: bytes = b""
    """Of the last page on the state's origin, if it had loaded."""
