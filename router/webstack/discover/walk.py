"""One map's walk through a site: its own lists first, then a crawl if they gave little."""

import re
from collections import deque

import anyio
from anyio import to_thread

from webstack.discover.links import FoundLinks, resolve, tidy
from webstack.discover.listings import Entry, Listing
from webstack.discover.visitor import Visitor
from webstack.models.map import MapRequest, MapSource
from webstack.read.target import Target
from webstack.search.merge import identity
from webstack_common.failures import ErrorClass, Failure, Reason

MAX_SITEMAPS = 100
MAX_FEEDS = 3
MAX_PAGES = 50
_FEW_LINKS = 20
_BATCH = 1000
_USUAL_SITEMAPS = ("sitemap.xml", "sitemap_index.xml", "sitemap.xml.gz")
_USUAL_FEEDS = ("feed", "feed.xml", "rss.xml", "atom.xml", "index.xml")
_LIST_FILE = re.compile(
    r"(?P<llms>/llms\.txt)$|(?P<sitemap>sitemap.*\.(?:xml|txt)|\.gz)$|\.(?:xml|rss|atom)$", re.I
)
_NOT_A_PAGE = re.compile(
    r"\.(?:pdf|docx?|xlsx?|pptx?|epub|zip|t?gz|xz|whl|exe|dmg|csv|json|txt|md|xml)$", re.I
)


class SiteWalk:
    """It fills `found` as it goes, so it may be cancelled at any point."""

    def __init__(self, visitor: Visitor, request: MapRequest, home: Target) -> None:
        self.found = FoundLinks(request, home, visitor.reader.blackouts)
        self.warnings: list[str] = []
        self.failures: list[Failure] = []
        self._visitor, self._request, self._home = visitor, request, home
        self._seen: set[str] = set()

    async def run(self) -> None:
        """The first file is read before the rules are asked for, so that robots.txt rides on its turn."""
        if list_file := _LIST_FILE.search(self._home.path):
            await self._read_given_list(MapSource(list_file.lastgroup or "feed"))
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
            self.found.move(final)
        if isinstance(front, Failure):
            self._note(MapSource.SPIDER, front)
        if await self._learn_robots() or isinstance(front, Listing):
            await self._use_sources(front if isinstance(front, Listing) else None)

    async def _read_given_list(self, source: MapSource) -> None:
        self.found.section = ""
        await self._read_lists(source, [self._home.url], self._home.url)

    async def _learn_robots(self) -> bool:
        rules = await self._visitor.robots(self._home)
        if isinstance(rules, Failure):
            self.failures.append(rules)
            return False
        self.found.robots = rules
        return True

    async def _front_page(self) -> Listing | Failure:
        """It tells where the site really is. If it fails or hangs, the lists may still be there."""
        with _within_share(0.6):
            return await self._visitor.visit(self._home, MapSource.SPIDER, fresh=self._request.fresh)
        return Failure(Reason.TIMEOUT)

    async def _use_sources(self, front: Listing | None) -> None:
        sources = set(self._request.source)
        is_auto = not sources or MapSource.AUTO in sources
        if is_auto or MapSource.LLMS in sources:
            with _within_share(0.4 if sources != {MapSource.LLMS} else 1) as clock:
                await self._try_usual(MapSource.LLMS, ("llms.txt",))
            if clock.cancelled_caught:
                self._note(MapSource.LLMS, Failure(Reason.TIMEOUT))
        if is_auto or MapSource.SITEMAP in sources:
            await self._read_lists(MapSource.SITEMAP, self.found.robots.sitemaps, self._home.url)
            if not self._has(MapSource.SITEMAP):
                await self._try_usual(MapSource.SITEMAP, _USUAL_SITEMAPS)
        # Only a sitemap claims to be whole. An llms.txt may be a few picks, and a feed is the latest pages.
        is_listed = self._has(MapSource.SITEMAP) or len(self.found.links) >= _FEW_LINKS
        pages = 1 if is_listed and MapSource.SPIDER not in sources else MAX_PAGES
        if is_auto or MapSource.FEED in sources:
            await self._read_lists(MapSource.FEED, front.lists[:MAX_FEEDS] if front else [], self._home.url)
            if MapSource.FEED in sources and not self._has(MapSource.FEED):
                await self._try_usual(MapSource.FEED, _USUAL_FEEDS)
        if front and (is_auto or MapSource.SPIDER in sources):
            await self._crawl(front, pages)

    async def _read_lists(
        self, source: MapSource, urls: list[str], base: str, *, guessed: bool = False
    ) -> None:
        """Read these lists, and the sitemaps that they name, depth first."""
        pending = self._unseen(urls, base)
        for _ in range(MAX_SITEMAPS):
            if not pending or self._must_stop():
                return
            listing = await self._visitor.visit(pending.pop(0), source, fresh=self._request.fresh)
            if isinstance(listing, Failure):
                # For a guessed path, a refusal is just one more way of saying that nothing is there.
                if not guessed or listing.rule.retryable:
                    self._note(source, listing)
                continue
            if len(self._seen) == 1 and not self.found.sources:
                await self._learn_robots()
            if listing.cut:
                self.warnings.append(
                    f"A {source} file is damaged or over the size limit, and was read in part."
                )
            await self._add(listing, source)
            pending[:0], guessed = self._unseen(listing.lists, listing.url), False
        if pending:
            self.warnings.append(
                f"Only {MAX_SITEMAPS} sitemaps were read. Map a part of the site, or one sitemap."
            )

    async def _try_usual(self, source: MapSource, names: tuple[str, ...]) -> None:
        for name in names:
            for folder in dict.fromkeys([self.found.section, ""]):
                await self._read_lists(
                    source, [f"{self._home.origin}{folder}/{name}"], self._home.url, guessed=True
                )
                if self._has(source):
                    return

    async def _crawl(self, front: Listing, pages: int) -> None:
        """Breadth first, one page at a time."""
        seen, queue = {identity(self._home)}, deque[Target]()
        listing: Listing | Failure = front
        for count in range(1, pages + 1):
            if isinstance(listing, Listing):
                for target in await self._add_page(listing):
                    if identity(target) not in seen and not _NOT_A_PAGE.search(target.path):
                        seen.add(identity(target))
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
                self._note(MapSource.SPIDER, listing)
        if queue and count == MAX_PAGES:
            self.warnings.append(
                f"The crawl stopped at {MAX_PAGES} pages. Map a part of the site to see more."
            )

    async def _add_page(self, page: Listing) -> list[Target]:
        itself = self.found.add([Entry(page.url)], page.url, MapSource.SPIDER)
        if itself and page.title:  # A page's own title is better than "read more".
            self.found.links[identity(itself[0])].title = tidy(page.title)
        return await self._add(page, MapSource.SPIDER)

    async def _add(self, listing: Listing, source: MapSource) -> list[Target]:
        # In batches, because a thread that fills `found` cannot be abandoned at the deadline.
        added: list[Target] = []
        for start in range(0, len(listing.entries), _BATCH):
            if not self.found.overflowed:
                batch = listing.entries[start : start + _BATCH]
                added += await to_thread.run_sync(self.found.add, batch, listing.url, source)
        return added

    def _unseen(self, urls: list[str], base: str) -> list[Target]:
        """Those whose URLs name the section come first: a large site has a sitemap for each."""
        section, targets = self.found.section.rpartition("/")[2], []
        for url in sorted(urls, key=lambda url: section not in url)[: MAX_SITEMAPS + 1]:
            if (target := resolve(url, base)) and target.key not in self._seen:
                self._seen.add(target.key)
                targets.append(target)
        return targets

    def _has(self, source: MapSource) -> bool:
        return source in self.found.sources

    def _must_stop(self) -> bool:
        self.found.overflowed |= self.found.is_full
        return self.found.overflowed

    def _note(self, source: MapSource, failure: Failure) -> None:
        self.failures.append(failure)
        if source is MapSource.SPIDER and failure.rule.error_class is ErrorClass.NOT_FOUND:
            return  # A folder need not have a page of its own.
        what = "A page" if source is MapSource.SPIDER else f"One {source} file"
        self.warnings.append(f"{what} could not be read ({failure.reason}), so links may be missing.")


def _within_share(share: float) -> anyio.CancelScope:
    """A part of the time left, so that an early request that hangs leaves time for the sitemap."""
    return anyio.move_on_after((anyio.current_effective_deadline() - anyio.current_time()) * share)
