"""Outcomes in the sealed cache: which are kept, and for how long."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from pydantic import ValidationError

from webstack.models.extract import Tier
from webstack.read.options import MAIN_CONTENT, ReadOptions
from webstack.read.outcome import Outcome
from webstack.read.target import Target
from webstack.state.cache import SealedCache
from webstack.state.trace import phase
from webstack_common.wire import Acceptance

# Raise the number when `Outcome` changes its meaning: an older release must miss a newer row, not misread it.
_KIND = "page.1"
_ARCHIVED = " archived"  # An archived copy is kept apart, so that it never replaces the live page's.
_THIN_SECONDS = 300
_KEEP_SECONDS = 7 * 86_400  # A stale page still serves its cursors, and the origin may confirm it.
_RECENT_PAGES, _RECENT_BYTES = 16, 128 * 1024


class Cached(NamedTuple):
    outcome: Outcome
    stored_at: float
    is_fresh: bool


class Lifetime(NamedTuple):
    fresh_seconds: float
    keep_seconds: float
    """After that, for cursors and revalidation."""


def cache_lifetime(outcome: Outcome, options: ReadOptions, most_seconds: float) -> Lifetime | None:
    """None: it is not stored."""
    reading, failure = outcome.reading, outcome.failure
    if options.for_links and not (reading and reading.acceptance is Acceptance.ACCEPTED):
        return None  # No adapter was tried, and a page may have been let through for its links alone.
    if failure:
        most_seconds = min(most_seconds, failure.rule.cache_seconds)
    if not reading:
        return Lifetime(most_seconds, 0) if most_seconds else None
    is_thin = reading.acceptance is Acceptance.THIN
    return Lifetime(min(most_seconds, _THIN_SECONDS) if is_thin else most_seconds, _KEEP_SECONDS)


def page_key(target: Target, options: ReadOptions) -> str:
    variant = (
        "" if options.convert == MAIN_CONTENT else options.convert.model_dump_json(exclude_defaults=True)
    )
    return f"{target.key} {options.tier or ''} {variant}"


# Cursors and further questions come back to the same few pages. The row is still fetched and
# opened each time, so a purge, a new version or damage is seen at once.
_parse_recent = lru_cache(_RECENT_PAGES)(Outcome.model_validate_json)


def _parse(payload: bytes) -> Outcome:
    return _parse_recent(payload) if len(payload) <= _RECENT_BYTES else Outcome.model_validate_json(payload)


@dataclass(frozen=True)
class PageCache:
    cache: SealedCache
    fresh_seconds: float
    has_archive: bool

    async def get(self, key: str) -> Cached | None:
        cached = await self._get(key)
        if (cached and cached.is_fresh) or not self.has_archive:
            return cached
        archived = await self._get(key + _ARCHIVED)
        return archived if archived and (archived.is_fresh or not cached) else cached

    async def _get(self, key: str) -> Cached | None:
        with phase("cache"):
            entry = await self.cache.get(_KIND, key)
            try:
                return entry and Cached(_parse(entry.payload), entry.stored_at, entry.fresh)
            except ValidationError:
                return None

    async def put(self, key: str, site: str, outcome: Outcome, options: ReadOptions) -> None:
        if not (lifetime := cache_lifetime(outcome, options, self.fresh_seconds)):
            return
        tier = outcome.reading.tier if outcome.reading else ""
        payload = outcome.model_copy(update={"from_cache": True}).model_dump_json().encode()
        row = key + _ARCHIVED if tier == Tier.ARCHIVE else key
        with phase("cache"):
            await self.cache.put(_KIND, row, payload, site=site, tier=tier, **lifetime._asdict())
