"""Getting the links of one list or page, through the guarded download and the cache."""

from dataclasses import dataclass, field, replace

import anyio
from anyio import to_thread

from webstack.discover.listings import MAX_LIST_BYTES, ListedPage, Listing, parse_llms, parse_xml
from webstack.logins.advice import signed_out_warning
from webstack.logins.signs import is_sign_out
from webstack.models.base import BudgetedRequest
from webstack.models.map import MapSource
from webstack.read.budget import Budget
from webstack.read.examiner import status_failure
from webstack.read.fetcher import Fetcher, FetchOptions
from webstack.read.freshness import forbids_storing
from webstack.read.loan import lend
from webstack.read.options import ReadOptions
from webstack.read.reader import Reader
from webstack.read.target import Target
from webstack.state.cache import SealedCache
from webstack_common.failures import Failure, Reason
from webstack_common.formats import MAX_BYTES, Format
from webstack_common.robots import RobotsRules

CACHE_SECONDS = 600
_KIND = "listing.1"
_ANONYMOUS = ReadOptions()


@dataclass(frozen=True)
class Visitor:
    fetcher: Fetcher
    reader: Reader
    cache: SealedCache
    options: ReadOptions = _ANONYMOUS
    """Of one map: its login, if it was asked to use one."""
    login_warnings: set[str] = field(default_factory=set)

    async def robots(self, target: Target) -> RobotsRules | Failure:
        if target.host in self.reader.blackouts:  # Its rules may be cached from before.
            return Failure(Reason.DOMAIN_BLACKOUT)
        with self.fetcher.session() as session:
            rules = await self.fetcher.robots_rules(target, session)
        if target.host not in self.fetcher.robots_exempt:
            return rules
        exempt = RobotsRules("")
        exempt.sitemaps = [] if isinstance(rules, Failure) else rules.sitemaps
        return exempt

    async def visit(self, target: Target, source: MapSource, *, fresh: bool) -> Listing | Failure:
        """Cached, so that a second query is quick, and a map that ran out of time can go on."""
        if target.host in self.reader.blackouts:
            return Failure(Reason.DOMAIN_BLACKOUT)
        login = self.options.login
        key = f"{source} {target.key}" + (f" login:{login.id}" if login else "")
        entry = None if fresh else await self.cache.get(_KIND, key)
        if entry and entry.fresh:
            return Listing.model_validate_json(entry.payload) if entry.payload else Failure(Reason.NOT_FOUND)
        result = await (
            self._page(target, fresh) if source is MapSource.SPIDER else self._list(target, source)
        )
        if login and isinstance(result, Listing):
            result = _without_sign_out(result)
        if isinstance(result, Failure):
            payload = b"" if result.reason is Reason.NOT_FOUND and not login else None
        else:
            payload = None if result.no_store else result.model_dump_json().encode()
        if payload is not None:
            await self.cache.put(
                _KIND, key, payload, site=self.options.shelf(target), fresh_seconds=CACHE_SECONDS
            )
        return result

    async def _list(self, target: Target, source: MapSource) -> Listing | Failure:
        is_llms = source is MapSource.LLMS
        most_bytes, parse = (MAX_BYTES[Format.TEXT], parse_llms) if is_llms else (MAX_LIST_BYTES, parse_xml)
        with self.fetcher.session() as session:
            login = (await self.reader.with_login(target, self.options)).login
            async with (
                lend(login, self.reader.logins, self.reader.limiter) as loan,
                self.fetcher.crawl_delay(target, session, waits=False),
            ):
                if isinstance(loan, Failure):
                    return loan
                file = await self.fetcher.fetch(
                    target, session, FetchOptions({"accept": "*/*"}, max_bytes=most_bytes, loan=loan)
                )
            if isinstance(file, Failure):
                return file
            if failure := status_failure(file):
                return failure
            listing = await to_thread.run_sync(parse, file, abandon_on_cancel=True)
            listing.no_store = forbids_storing(file.headers)
            return listing

    async def _page(self, target: Target, fresh: bool) -> Listing | Failure:
        max_age = 0 if fresh else CACHE_SECONDS
        options = replace(
            self.options, max_age_seconds=max_age, for_links=True, links_suffice=True, is_bulk=True
        )
        budget = replace(Budget.of(BudgetedRequest()), deadline=anyio.current_effective_deadline())
        outcome = await self.reader.read(target, budget, options)
        if not outcome.reading:
            return outcome.failure or Failure(Reason.INTERNAL)
        if (login := options.login) and signed_out_warning(login) in outcome.warnings:
            self.login_warnings.add(signed_out_warning(login))
        page = outcome.reading.document
        entries = [ListedPage(link.url, link.text) for link in page.links]
        return Listing(
            url=outcome.reading.final_url,
            title=page.title,
            entries=entries,
            lists=page.feeds,
            no_store=outcome.reading.no_store,
        )


def _without_sign_out(listing: Listing) -> Listing:
    """Nor are they listed, since the caller would go on to read them with the login."""
    entries = [entry for entry in listing.entries if not is_sign_out(entry.url, entry.title or "")]
    lists = [url for url in listing.lists if not is_sign_out(url)]
    return listing.model_copy(update={"entries": entries, "lists": lists})
