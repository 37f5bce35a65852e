"""Getting the links of one list or page, through the guarded download and the cache."""

from dataclasses import dataclass

import anyio
from anyio import to_thread

from webstack.discover.listings import MAX_LIST_BYTES, Entry, Listing, parse_llms, parse_xml
from webstack.models.base import BudgetedRequest
from webstack.models.map import MapSource
from webstack.policy.robots import RobotsRules
from webstack.read.budget import Budget
from webstack.read.examiner import MAIN_CONTENT, status_failure
from webstack.read.fetcher import Fetcher, FetchOptions
from webstack.read.gate import judge
from webstack.read.reader import Reader, Wish
from webstack.read.target import Target
from webstack.state.cache import SealedCache
from webstack.state.limiter import Limiter
from webstack_common.failures import BOT_WALLS, ErrorClass, Failure, Reason
from webstack_common.formats import MAX_BYTES, Format
from webstack_common.wire import Converter, Document

CACHE_SECONDS = 600
_KIND = "listing.1"
_MAX_CRAWL_DELAY_SECONDS = 3600


@dataclass(frozen=True)
class Visitor:
    fetcher: Fetcher
    converter: Converter
    reader: Reader
    cache: SealedCache
    limiter: Limiter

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
        delay = rules.crawl_delay_seconds
        if source is not MapSource.SPIDER:
            result = await self._list(target, source)
            await self._begin_delay(target, delay)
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
        """The delay is kept in the limiter, so that it binds all maps of the site together."""
        async with self.limiter.slot(_crawl_key(target), concurrency=1, gap_seconds=0):
            while (wait := await self.limiter.paused_seconds(_crawl_key(target))) > 0:
                if anyio.current_time() + wait > anyio.current_effective_deadline():
                    detail = f"The site's robots.txt sets a Crawl-delay of {delay:g} s. Wait, then try again."
                    return Failure(Reason.RATE_LIMITED, detail, round(wait, 1))
                await anyio.sleep(wait)
            try:
                return await self._page(target, fresh)
            finally:
                with anyio.CancelScope(shield=True):
                    await self._begin_delay(target, delay)

    async def _begin_delay(self, target: Target, delay: float) -> None:
        if delay:
            await self.limiter.pause(_crawl_key(target), min(delay, _MAX_CRAWL_DELAY_SECONDS))

    async def _page(self, target: Target, fresh: bool) -> Listing | Failure:
        listing = await self._download(target)
        if isinstance(listing, Listing) or listing.reason not in BOT_WALLS | {Reason.JS_SHELL}:
            return listing
        outcome = await self.reader.read(target, Budget.of(BudgetedRequest()), Wish(fresh=fresh))
        if outcome.reading:
            return _listing(outcome.reading.final_url, outcome.reading.document)
        return outcome.failure or listing

    async def _download(self, target: Target) -> Listing | Failure:
        """Not a read, which prefers a page's Markdown twin or API and refuses a hub: those lose the menus."""
        snapshot = await self.fetcher.fetch(target)
        if isinstance(snapshot, Failure):
            return snapshot
        document = status_failure(snapshot) or await self.converter.convert(snapshot, MAIN_CONTENT)
        if isinstance(document, Failure):
            return document
        verdict = judge(snapshot, document)
        if isinstance(verdict, Failure) and (
            verdict.reason in BOT_WALLS
            or verdict.rule.error_class is ErrorClass.NOT_FOUND
            or (verdict.reason is Reason.JS_SHELL and not document.links)
        ):
            return verdict
        return _listing(snapshot.url, document)


def _listing(url: str, document: Document) -> Listing:
    entries = [Entry(link.url, link.text) for link in document.links]
    return Listing(url=url, title=document.title, entries=entries, lists=document.feeds)


def _crawl_key(target: Target) -> str:
    return f"crawl:{target.host}:{target.port}"
