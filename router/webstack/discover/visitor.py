"""Getting the links of one list or page, through the guarded download and the cache."""

import math
from dataclasses import dataclass, replace

import anyio
from anyio import to_thread

from webstack.discover.listings import MAX_LIST_BYTES, Entry, Listing, parse_llms, parse_xml
from webstack.models.base import BudgetedRequest
from webstack.models.map import MapSource
from webstack.policy.pacing import MAX_SITE_PAUSE_SECONDS
from webstack.policy.robots import RobotsRules
from webstack.read.budget import Budget
from webstack.read.examiner import status_failure
from webstack.read.fetcher import Fetcher, FetchOptions
from webstack.read.options import ReadOptions
from webstack.read.reader import Reader
from webstack.read.target import Target
from webstack.state.cache import SealedCache
from webstack_common.failures import Failure, Reason
from webstack_common.formats import MAX_BYTES, Format

CACHE_SECONDS = 600
_KIND = "listing.1"


@dataclass(frozen=True)
class Visitor:
    fetcher: Fetcher
    reader: Reader
    cache: SealedCache

    async def robots(self, target: Target) -> RobotsRules | Failure:
        if target.host in self.reader.blackouts:  # Its rules may be cached from before.
            return Failure(Reason.DOMAIN_BLACKOUT)
        rules = await self.fetcher.robots_rules(target)
        if target.host not in self.fetcher.robots_exempt:
            return rules
        exempt = RobotsRules("")
        exempt.sitemaps = [] if isinstance(rules, Failure) else rules.sitemaps
        return exempt

    async def visit(self, target: Target, source: MapSource, *, fresh: bool) -> Listing | Failure:
        """Cached, so that a second query is quick, and a map that ran out of time can go on."""
        key = f"{source} {target.key}"
        entry = None if fresh else await self.cache.get(_KIND, key)
        if entry and entry.fresh:
            return Listing.model_validate_json(entry.payload) if entry.payload else Failure(Reason.NOT_FOUND)
        rules = await self.robots(target)
        if isinstance(rules, Failure):
            return rules
        delay = min(rules.crawl_delay_seconds, MAX_SITE_PAUSE_SECONDS)
        if source is not MapSource.SPIDER:
            result = await self._list(target, source)
            await self.fetcher.pacer.pause(_crawl_key(target), delay)
        elif delay:
            result = await self._page_after_delay(target, delay, fresh)
        else:
            result = await self._page(target, fresh)
        if isinstance(result, Listing) or result.reason is Reason.NOT_FOUND:
            payload = result.model_dump_json().encode() if isinstance(result, Listing) else b""
            await self.cache.put(_KIND, key, payload, site=target.site, fresh_seconds=CACHE_SECONDS)
        return result

    async def _list(self, target: Target, source: MapSource) -> Listing | Failure:
        is_llms = source is MapSource.LLMS
        ask = FetchOptions(
            headers={"accept": "*/*"}, max_bytes=MAX_BYTES[Format.TEXT] if is_llms else MAX_LIST_BYTES
        )
        snapshot = await self.fetcher.fetch(target, ask)
        if isinstance(snapshot, Failure):
            return snapshot
        parse = parse_llms if is_llms else parse_xml
        return status_failure(snapshot) or await to_thread.run_sync(parse, snapshot, abandon_on_cancel=True)

    async def _page_after_delay(self, target: Target, delay: float, fresh: bool) -> Listing | Failure:
        """The delay binds all maps of the site together."""
        async with self.fetcher.pacer.spaced(_crawl_key(target), delay, math.inf) as refusal:
            detail = f"The site's robots.txt sets a Crawl-delay of {delay:g} s. Wait, then try again."
            return replace(refusal, detail=detail) if refusal else await self._page(target, fresh)

    async def _page(self, target: Target, fresh: bool) -> Listing | Failure:
        options = ReadOptions(max_age_seconds=0 if fresh else CACHE_SECONDS, for_links=True)
        budget = replace(Budget.of(BudgetedRequest()), deadline=anyio.current_effective_deadline())
        outcome = await self.reader.read(target, budget, options)
        if not outcome.reading:
            return outcome.failure or Failure(Reason.INTERNAL)
        page = outcome.reading.document
        entries = [Entry(link.url, link.text) for link in page.links]
        return Listing(url=outcome.reading.final_url, title=page.title, entries=entries, lists=page.feeds)


def _crawl_key(target: Target) -> str:
    return f"crawl:{target.host}:{target.port}"
