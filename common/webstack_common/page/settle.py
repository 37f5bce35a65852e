"""When to stop waiting for a page. Pure: each tier looks at its page and keeps the time."""

import math
from typing import NamedTuple, Self

from pydantic import BaseModel

from webstack_common.formats import MAX_BYTES, Format
from webstack_common.page import script


class PageState(BaseModel, frozen=True):
    """One look at a page."""

    document: float
    """Changes with each navigation."""
    status: int | None
    chars: int
    """Of visible text outside the navigation, header and footer."""
    prose: int
    """Those of `chars` that are not in links."""
    elements: int
    placeholder: bool
    """A spinner, a "Loading", or an empty element of the kind that an app fills."""
    parsing: bool
    active: bool
    """It has scripts or a refresh, and so may change."""
    working: bool
    """A timer, a worker or a request is pending, or the browser cannot tell."""
    styling: bool = False
    """A style sheet may be on its way, which can hide text or draw a sign."""
    only_timers: bool = False
    """Nothing else is pending, so to run the timers early is as good as to wait for them."""


class _Patience(NamedTuple):
    idle_seconds: float
    """With nothing pending. Not all work shows: a proof of work may be a chain of promises."""
    working_seconds: float
    """With work pending but no new text. Polls and trackers never finish."""


_NO_CONTENT = _Patience(4.0, 12.0)
_SOME_CONTENT = _Patience(0.5, 5.0)
_FULL_CONTENT = _Patience(0.1, 3.0)

_SKIP_SECONDS = 0.5
_LEAST_SECONDS = 0.6  # Skipping does not hurry a server, which a poll may be waiting for.
_FULL_CHARS = 400
_GROWTH_CHARS = 20  # A clock or a counter is not new text.
_MAX_GROWTH_SECONDS = 10.0  # A live feed never settles.
_MAX_ELEMENTS = 1_000_000
_MAX_DOCUMENTS = 6  # A challenge that we fail reloads without end.
_CHALLENGE_STATUSES = (202, 403, 429, 503)


def look_expression(skip_seconds: float = 0) -> str:
    return f"({script('look')})({round(skip_seconds * 1000)})"


def _patience(state: PageState) -> _Patience:
    suspect = state.placeholder or state.parsing or state.status in _CHALLENGE_STATUSES
    if state.prose >= _FULL_CHARS:
        return _SOME_CONTENT if suspect else _FULL_CONTENT
    return _NO_CONTENT if suspect or not state.chars else _SOME_CONTENT


class Settling:
    def __init__(self) -> None:
        self.documents: set[float] = set()
        self.has_content = False
        self.skip_seconds = 0.0
        """How far to move the page's timers on, at the next look."""
        self._skipped_seconds = self._real_grew_at = 0.0
        self._chars = 0
        self._grew_at = self._worked_at = self._filled_at = math.inf

    def is_settled(self, state: PageState, real_now: float) -> bool:
        self._skipped_seconds += self.skip_seconds
        just_skipped, self.skip_seconds = bool(self.skip_seconds), 0.0
        now = real_now + self._skipped_seconds
        if state.document not in self.documents:
            self.documents.add(state.document)
            self._chars, self._filled_at = -_GROWTH_CHARS, math.inf
        if state.chars > MAX_BYTES[Format.HTML] or state.elements > _MAX_ELEMENTS:
            return True  # It can only get further past the size limit.
        may_change = state.active or state.styling
        if not state.parsing and (not may_change or len(self.documents) > _MAX_DOCUMENTS):
            return True
        patience = _patience(state)
        self.has_content = patience is not _NO_CONTENT
        if state.chars >= self._chars + _GROWTH_CHARS:
            self._chars, self._grew_at, self._worked_at = state.chars, now, now
            self._real_grew_at = real_now
        if state.working or state.parsing or just_skipped:
            self._worked_at = now
        if state.prose >= _FULL_CHARS and not state.parsing:
            self._filled_at = min(self._filled_at, now)
        if now - self._worked_at >= patience.idle_seconds or now - self._filled_at >= _MAX_GROWTH_SECONDS:
            return True
        real_seconds = real_now - self._real_grew_at
        if now - self._grew_at >= patience.working_seconds:
            is_answered = state.only_timers and not just_skipped and real_seconds >= _LEAST_SECONDS
            return is_answered or real_seconds >= patience.working_seconds
        if state.working and state.only_timers and patience is _FULL_CONTENT:
            self.skip_seconds = _SKIP_SECONDS
        return False


class TimeLeft(NamedTuple):
    """The time that is left for a page when its tab opens."""

    deadline: float
    rushed: bool
    """Our queue or launch took most of it, so an empty page at the end is no evidence about the site."""

    @classmethod
    def of(cls, timeout_seconds: float, deadline: float, now: float) -> Self:
        return cls(deadline, rushed=deadline - now < timeout_seconds / 2)

    def waiting_seconds(self, now: float) -> float:
        """The rest is for copying the DOM."""
        return self.deadline - now - min(1.0, (self.deadline - now) / 4)
