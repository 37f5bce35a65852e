"""One map's walk through a site: its own lists first, then a crawl if they gave little."""

import re
from collections import deque

from anyio import to_thread

from webstack.discover.links import FoundLinks, tidy
from webstack.discover.listings import ListedPage, Listing
from webstack.discover.scope import Scope, page_key, resolve
from webstack.discover.shares import within_share
from webstack.discover.site_lists import SiteLists, kind_of_list
from webstack.discover.visitor import Visitor
from webstack.models.map import MapRequest, MapSource
from webstack.read.target import Target
from webstack_common.failures import ErrorClass, Failure, Reason

MAX_FEEDS = 3
MAX_PAGES = 10_000
_FEW_LINKS = 20
_BATCH = 1000
_NOT_A_PAGE = re.compile(
    r"\.(?:pdf|docx?|xlsx?|pptx?|epub|zip|t?gz|xz|whl|exe|dmg|csv|json|txt|md|xml)$", re.I
)


class SiteWalk:
    """It fills `found` as it goes, so it may be cancelled at any point."""

    def __init__(self, visitor: Visitor, request: MapRequest, home: Target) -> None:
        self._scope = Scope(request, home, visitor.reader.blackouts)
        self.found = FoundLinks(request, self._scope)
        self._lists = SiteLists(
            visitor,
            self._scope,
            request.fresh,
            self._take_list,
            self._must_stop,
            remembers_misses=not request.fresh,
        )
        self.warnings, self.failures = self._lists.warnings, self._lists.failures
        self._visitor, self._request, self._home = visitor, request, home
        self._asked_for_robots = False
        self._is_listed = False

    async def run(self, *, is_listed: bool) -> None:
        """The first file is read before the rules are asked for, so that robots.txt rides on its turn.

        `is_listed`: the site's own index or contents name its pages, which spares a crawl.
        """
        self._is_listed = is_listed
        if source := kind_of_list(self._home):
            await self._read_given_list(source)
            return
        front = await self._front_page()
        if isinstance(front, Failure) and front.reason is Reason.UNSUPPORTED_CONTENT_TYPE:
            await self._read_given_list(MapSource.SITEMAP)  # A packed sitemap can have any name.
            return
        if (
            isinstance(front, Listing)
            and (final := resolve(front.url, front.url))
            and final.url != self._home.url
        ):
            self._home = final
            self._scope.move(final)
        if isinstance(front, Failure):
            self._lists.note(MapSource.SPIDER, front)
        if await self._learn_robots() or isinstance(front, Listing):
            await self._use_sources(front if isinstance(front, Listing) else None)

    async def add_indexed(self, pages: list[ListedPage]) -> None:
        await self._add(Listing(url=self._home.url, entries=pages), MapSource.INDEX)

    async def _read_given_list(self, source: MapSource) -> None:
        self._scope.folder = ""
        await self._lists.read(source, [self._home.url], self._home.url)

    async def _learn_robots(self) -> bool:
        self._asked_for_robots = True
        rules = await self._visitor.robots(self._home)
        if isinstance(rules, Failure):
            self.failures.append(rules)
            return False
        self._scope.robots = rules
        return True

    async def _front_page(self) -> Listing | Failure:
        """It tells where the site really is. If it fails or hangs, the lists may still be there."""
        with within_share(0.6):
            return await self._visitor.visit(self._home, MapSource.SPIDER, fresh=self._request.fresh)
        return Failure(Reason.TIMEOUT)

    async def _use_sources(self, front: Listing | None) -> None:
        sources, lists = set(self._request.source), self._lists
        is_auto = not sources or MapSource.AUTO in sources
        if is_auto or MapSource.LLMS in sources:
            with within_share(0.4 if sources != {MapSource.LLMS} else 1) as clock:
                await lists.try_usual(MapSource.LLMS, self._home)
            if clock.cancelled_caught:
                lists.note(MapSource.LLMS, Failure(Reason.TIMEOUT))
        if is_auto or MapSource.SITEMAP in sources:
            await lists.read_named_sitemaps(self._home)
            await lists.try_usual(MapSource.SITEMAP, self._home)
        # Only a sitemap claims to be whole. An llms.txt may be a few picks, and a feed is the latest pages.
        has_sitemap = MapSource.SITEMAP in self.found.sources
        is_listed = self._is_listed or has_sitemap or len(self.found.links) >= _FEW_LINKS
        pages = 1 if is_listed and MapSource.SPIDER not in sources else MAX_PAGES
        if is_auto or MapSource.FEED in sources:
            await lists.read(MapSource.FEED, front.lists[:MAX_FEEDS] if front else [], self._home.url)
            if MapSource.FEED in sources:
                await lists.try_usual(MapSource.FEED, self._home)
        if front and (is_auto or MapSource.SPIDER in sources):
            await self._crawl(front, pages)

    async def _take_list(self, listing: Listing, source: MapSource) -> bool:
        if not self._asked_for_robots:
            await self._learn_robots()
        return bool(await self._add(listing, source))

    async def _crawl(self, front: Listing, pages: int) -> None:
        """Breadth first, one page at a time."""
        seen, queue = {page_key(self._home)}, deque[Target]()
        listing: Listing | Failure = front
        for count in range(1, pages + 1):
            if isinstance(listing, Listing):
                for target in await self._add_page(listing):
                    if page_key(target) not in seen and not _NOT_A_PAGE.search(target.path):
                        seen.add(page_key(target))
                        queue.append(target)
            if not queue or count == pages or self._must_stop():
                break
            target = queue.popleft()
            listing = await self._visitor.visit(target, MapSource.SPIDER, fresh=self._request.fresh)
            if isinstance(listing, Failure) and listing.rule.error_class is ErrorClass.NOT_FOUND:
                self.found.drop(target)
            elif isinstance(listing, Failure) and listing.reason is Reason.RATE_LIMITED:
                self.warnings.append(f"The crawl stopped early. {listing.message}")
                return
            elif isinstance(listing, Failure):
                self._lists.note(MapSource.SPIDER, listing)
        if queue and count == MAX_PAGES:
            self.warnings.append(
                f"The crawl stopped at {MAX_PAGES:,} pages. Map a part of the site to see more."
            )
        if self.found.met_a_calendar:
            self.warnings.append("A calendar seems to have no end, so only its nearest pages are listed.")

    async def _add_page(self, page: Listing) -> list[Target]:
        itself = self.found.add([ListedPage(page.url)], page.url, MapSource.SPIDER)
        if itself and page.title:  # A page's own title is better than "read more".
            self.found.links[page_key(itself[0])].title = tidy(page.title)
        return await self._add(page, MapSource.SPIDER)

    async def _add(self, listing: Listing, source: MapSource) -> list[Target]:
        # In batches, because a thread that fills `found` cannot be abandoned at the deadline.
        added: list[Target] = []
        for start in range(0, len(listing.entries), _BATCH):
            if not self.found.overflowed:
                batch = listing.entries[start : start + _BATCH]
                added += await to_thread.run_sync(self.found.add, batch, listing.url, source)
        return added

    def _must_stop(self) -> bool:
        self.found.overflowed |= self.found.is_full
        return self.found.overflowed
