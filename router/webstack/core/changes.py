"""A page beside its last tracked copy, or beside another page."""

from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from anyio import to_thread
from pydantic import BaseModel

from webstack.digest.diff import unified_diff
from webstack.models.extract import LAST_COPY
from webstack.models.source import Change
from webstack.read.budget import Budget
from webstack.read.options import ReadOptions
from webstack.read.outcome import Outcome, Reading
from webstack.read.reader import Reader
from webstack.read.target import Target, parse_target
from webstack.state.cache import SealedCache
from webstack_common.failures import ErrorClass, Failure
from webstack_common.wire import Acceptance, Document

KEEP_SECONDS = 90 * 86_400
_KIND = "tracked.1"
_ONLY_A_PART = "Only a part could be read, so nothing was compared or tracked."
_READ_OTHERWISE = "The two were read by different tiers or releases, which can cause differences."


class Copy(BaseModel):
    markdown: str
    at: datetime
    reader: str

    @classmethod
    def of(cls, reading: Reading) -> "Copy":
        reader = f"{reading.tier} {reading.reader_version}"
        return cls(markdown=reading.document.markdown, at=reading.fetched_at, reader=reader)


class _Tracked(BaseModel):
    latest: Copy
    earlier: Copy | None = None
    """Kept for a cursor into the last diff."""


class Compared(NamedTuple):
    outcome: Outcome
    change: Change | None = None

    def as_diff(self) -> "Compared":
        """The diff takes the page's place, so that budgets, queries and cursors apply to it."""
        reading, change = self.outcome.reading, self.change
        if not (reading and change and change.diff is not None):
            return self
        page = reading.document
        diff = Document(
            markdown=change.diff, kind="text", is_source=True, title=page.title, warnings=page.warnings
        )
        shown = reading.model_copy(
            update={
                "document": diff,
                "content_type": "text/x-diff",
                "no_store": False,
                "sha256": sha256(change.diff.encode()).hexdigest(),
            }
        )
        return Compared(
            self.outcome.model_copy(update={"reading": shown}), change.model_copy(update={"diff": None})
        )


@dataclass(frozen=True)
class Comparer:
    reader: Reader
    tracked: SealedCache

    async def compare(
        self, target: Target, other: str, tag: str, budget: Budget, options: ReadOptions
    ) -> Compared:
        """The origin is always asked, except to go on with a diff that was cut."""
        options = options if options.stale_ok else replace(options, max_age_seconds=0)
        outcome = await self.reader.read(target, budget, options)
        if other.lower() == LAST_COPY:
            options = await self.reader.with_login(target, options)
            if outcome.used_login != bool(options.login):  # It was made or forgotten during the read.
                return Compared(outcome)
            return await self._with_last(
                f"{self.reader.pages.key(target, options)} {tag}", target, outcome, options
            )
        if not (reading := _whole(outcome)):
            return _uncompared(outcome)
        second = parse_target(other)
        base = (
            Outcome(failure=second)
            if isinstance(second, Failure)
            else await self.reader.read(
                second, budget, replace(options, login_of=options.login_of and second)
            )
        )
        if failure := base.failure:
            detail = f"The page to compare with could not be read. {failure.message}"
            return Compared(Outcome(failure=replace(failure, detail=detail), attempts=base.attempts))
        if not (before := _whole(base)):
            return _uncompared(outcome)
        return await _compared(outcome, Copy.of(before), Copy.of(reading))

    async def _with_last(self, key: str, target: Target, outcome: Outcome, options: ReadOptions) -> Compared:
        held = await self._recall(key)
        if held and outcome.failure and outcome.failure.rule.error_class is ErrorClass.NOT_FOUND:
            return Compared(outcome, Change(status="removed", previous_at=held.latest.at))
        if not (reading := _whole(outcome)):
            return _uncompared(outcome)
        if held and options.stale_ok:
            return await _compared(outcome, held.earlier, held.latest)
        latest, earlier = Copy.of(reading), held.latest if held else None
        is_changed = earlier and earlier.markdown != latest.markdown
        payload = _Tracked(latest=latest, earlier=earlier if is_changed else None).model_dump_json().encode()
        await self.tracked.put(_KIND, key, payload, site=options.shelf(target), fresh_seconds=KEEP_SECONDS)
        return await _compared(outcome, earlier, latest)

    async def _recall(self, key: str) -> _Tracked | None:
        entry = await self.tracked.get(_KIND, key)
        return _Tracked.model_validate_json(entry.payload) if entry else None


def _whole(outcome: Outcome) -> Reading | None:
    """What a part lacks would show as removed."""
    reading = outcome.reading
    return reading if reading and reading.acceptance is not Acceptance.PARTIAL else None


def _uncompared(outcome: Outcome) -> Compared:
    return Compared(_warned(outcome, _ONLY_A_PART) if outcome.reading else outcome)


async def _compared(outcome: Outcome, before: Copy | None, after: Copy) -> Compared:
    if before is None:
        return Compared(outcome, Change(status="new"))
    diff = await to_thread.run_sync(unified_diff, before.markdown, after.markdown, abandon_on_cancel=True)
    if diff and before.reader != after.reader:
        outcome = _warned(outcome, _READ_OTHERWISE)
    return Compared(outcome, Change(status="changed" if diff else "same", previous_at=before.at, diff=diff))


def _warned(outcome: Outcome, warning: str) -> Outcome:
    return outcome.model_copy(update={"warnings": [*outcome.warnings, warning]})
