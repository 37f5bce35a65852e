"""Learning a site's pages from what it publishes, in as few requests as will do. No question is involved."""

from collections.abc import Awaitable, Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

import anyio

from webstack.discover.listings import Listing
from webstack.discover.scope import page_key, resolve, site_of
from webstack.discover.shares import within_share
from webstack.discover.site_lists import SiteLists
from webstack.models.base import BudgetedRequest
from webstack.models.map import MapSource
from webstack.models.search import SiteSource
from webstack.read.budget import Budget
from webstack.read.options import ReadOptions
from webstack.read.target import Target
from webstack.sitesearch.batch import catalog_key
from webstack.sitesearch.catalog import FEW_PAGES, Catalog
from webstack.sitesearch.files import Parser, SiteFile, SiteFiles
from webstack.sitesearch.formats import FORMATS, llms
from webstack.sitesearch.index import Depth
from webstack.sitesearch.notes import Note, NoteKind
from webstack_common.failures import ErrorClass, Failure, Reason

T = TypeVar("T")

_MAX_PARENTS = 3
_MAX_CONTENTS = 4
_MAX_SITEMAPS = 6
_MANY_PAGES = 100
"""With so many named by contents pages, a sitemap's bare URLs are not worth its requests."""
_INDEX_SHARE, _GUESS_SHARE = 0.85, 0.35
_WIDENED = "The URL is a page with nothing under it, so the folder that holds it was searched."
_ONE_PAGE = "No other page was found under this URL. Give a parent folder to search more."
# What the site itself says of the URL. After anything else, its parents and its lists would fail too.
_ANSWERS = (ErrorClass.NOT_FOUND, ErrorClass.BLOCKED, ErrorClass.UNREADABLE)


class Survey:
    """It fills the catalog as it goes, so it may be cancelled at any point. The next one reuses its files."""

    def __init__(self, catalog: Catalog, files: SiteFiles) -> None:
        self._catalog, self._files = catalog, files
        self._looked_at: set[str] = set()
        self._contents: set[tuple[int, str]] = set()
        self._is_whole = True

    async def run(self) -> Failure | None:
        catalog, asked = self._catalog, self._catalog.home
        if failure := await self._read_front():
            return failure
        # `/wiki/Main_Page` may be a folder or a page, and only the pages under it can tell.
        folder, home = catalog.scope.folder, catalog.home
        is_sure = asked.path.endswith("/") and page_key(asked) == page_key(home)
        may_be_a_page = catalog.front and not is_sure and folder == home.path.rstrip("/") != ""
        if is_widened := may_be_a_page and await catalog.count() == 1:
            catalog.set_folder(folder.rpartition("/")[0])
        has_page = bool(catalog.front and not catalog.front.is_file_list)
        if not catalog.has_index and not (has_page and home.url == catalog.url):
            await self._look_above(is_needed=not has_page)
        await self._read_contents()
        if not catalog.has_index:
            is_unlisted = not (catalog.scope.robots.sitemaps or (catalog.front and catalog.front.opensearch))
            is_small = has_page and not is_widened and 1 < await catalog.count() <= FEW_PAGES
            catalog.has_lists_left = is_unlisted and is_small
            if not catalog.has_lists_left:
                await self._read_lists()
        if is_widened and await catalog.count_under(home):
            catalog.set_folder(folder)
        elif is_widened:
            catalog.warn(_WIDENED)
        elif folder and await catalog.count() == 1:
            catalog.warn(_ONE_PAGE)
        catalog.is_surveyed = self._is_whole
        return None

    async def read_lists_left(self) -> None:
        await self._read_lists()
        self._catalog.has_lists_left = not self._is_whole

    async def look_at(self, url: str) -> bool | None:
        """Takes a page's links and its index. Gives whether it is a page, or None if it was not asked for."""
        if not (target := self._on_site(url)) or page_key(target) in self._looked_at:
            return None
        self._looked_at.add(page_key(target))
        page = await _in_share(_GUESS_SHARE, self._files.page(target, waits=True))
        if isinstance(page, SiteFile) and self._on_site(page.leads.url):
            await self._take_page(page)
        return isinstance(page, SiteFile) and not page.leads.is_file_list

    async def _read_front(self) -> Failure | None:
        """It tells where the site really is. It is read first, so that robots.txt rides on its turn."""
        catalog, asked = self._catalog, self._catalog.home
        front = await _in_share(0.6, self._files.page(asked, waits=False))
        catalog.front_failure = front if isinstance(front, Failure) else None
        if isinstance(front, Failure):
            if front.rule.error_class not in _ANSWERS and front.reason is not Reason.ROBOTS_DISALLOW:
                return front
        elif (landed := resolve(front.leads.url, asked.url)) and landed.url != asked.url:
            if catalog.scope.why_elsewhere(landed) and (refusal := await self._refusal(asked)):
                return refusal
            catalog.move(landed)
        catalog.looked_into.add(catalog_key(catalog.home))
        if not isinstance(rules := await self._files.visitor.robots(catalog.home), Failure):
            catalog.scope.robots = rules
        if isinstance(front, SiteFile):
            catalog.front, catalog.front_keys = front.leads, {page.key for page in front.batch.names}
            await self._take_page(front, is_front=True)
        elif front.rule.error_class is not ErrorClass.NOT_FOUND:  # A browser may yet get it.
            await catalog.add_notes([Note(asked.url, NoteKind.LABEL, "")], SiteSource.PAGES, name="front")
        return None

    async def _take_page(self, page: SiteFile, *, is_front: bool = False) -> None:
        """Its links, and the first of the indexes that it names which is there."""
        catalog = self._catalog
        self._looked_at.add(page_key(resolve(page.leads.url, page.leads.url) or catalog.home))
        catalog.may_keep &= page.may_store
        await catalog.add(page.name, page.batch, SiteSource.CONTENTS)
        self._contents.update(page.leads.contents)
        for name, urls in page.leads.indexes:
            if await self._read_index(SiteSource(name), urls, FORMATS[name].parse):
                # The index of `/docs/` says nothing of the blog beside it.
                if is_front or catalog.url.startswith(page.leads.url.rpartition("/")[0] + "/"):
                    catalog.has_index = catalog.is_listed = True
                return

    async def _refusal(self, asked: Target) -> Failure | None:
        """The URL has led out of its folder: to the folder's new place, or to a login page or the like."""
        budget = replace(Budget.of(BudgetedRequest()), deadline=anyio.current_effective_deadline())
        outcome = await self._files.visitor.reader.read(
            asked, budget, ReadOptions.of(fresh=self._files.fresh)
        )
        failure = outcome.failure
        return failure if failure and failure.rule.error_class is not ErrorClass.UNREADABLE else None

    async def _look_above(self, *, is_needed: bool) -> None:
        """The folder's own page. If it has none, the index may be named by a page further up."""
        home, folder = self._catalog.home, self._catalog.scope.folder
        for _ in range(_MAX_PARENTS + 1 if is_needed else 1):
            if await self.look_at(f"{home.origin}{folder}/") or not folder:
                return
            folder = folder.rpartition("/")[0]

    async def _read_contents(self) -> None:
        """A generator's index makes all but its own contents needless."""
        catalog, asked, own_ranks = self._catalog, 0, set[int]()
        while asked < _MAX_CONTENTS and self._contents:
            rank, url = min(self._contents, key=lambda each: (each[0], not catalog.admit(each[1]), each[1]))
            self._contents.remove((rank, url))
            is_inside = catalog.admit(url) is not None
            # Beside the folder's own, one outside is that of another language or version.
            if rank >= 0 and (catalog.has_index or (not is_inside and (rank > 1 or rank in own_ranks))):
                continue
            is_page = await self.look_at(url)
            asked += is_page is not None
            if is_inside and is_page:
                own_ranks.add(rank)

    async def _read_index(self, source: SiteSource, urls: list[str], parser: Parser) -> bool:
        targets = {url: target for url in urls if (target := self._on_site(url))}
        if len(targets) < len(urls):
            return False
        is_guess = source is SiteSource.LLMS_FULL and SiteSource.LLMS not in self._catalog.sources
        share = _GUESS_SHARE if is_guess else _INDEX_SHARE
        file = await _in_share(share, self._files.index(targets, parser))
        if isinstance(file, SiteFile):
            self._catalog.may_keep &= file.may_store
            await self._catalog.add(file.name, file.batch, source)
            self._catalog.sources |= {source} if file.batch.names else set()
            return bool(file.batch.names)
        if not is_guess and file.rule.error_class not in (ErrorClass.NOT_FOUND, ErrorClass.BLOCKED):
            self._catalog.warn(f"The site's {source} index could not be used ({file.reason}).")
            self._is_whole &= not file.rule.retryable
        return False

    async def _read_lists(self) -> None:
        """Each guess costs a second, so there are few where contents pages or a search will serve."""
        catalog, listings, folder = self._catalog, list[Listing](), self._catalog.scope.folder
        has_search = bool(catalog.front and catalog.front.opensearch)
        is_needy = not has_search and await catalog.count() < _MANY_PAGES

        async def take(listing: Listing, source: MapSource) -> bool:
            listings.append(listing)
            catalog.may_keep &= not listing.no_store
            name = f"{source} {listing.url}"
            inside = await catalog.add_notes(listing_notes(listing), SiteSource(source), name=name)
            catalog.is_listed |= bool(inside) and source is MapSource.SITEMAP
            return bool(inside)

        async def read(source: MapSource, urls: list[str], *, guessed: bool) -> None:
            work = lists.read(source, urls, catalog.url, guessed=guessed)
            if isinstance(late := await _in_share(_GUESS_SHARE if guessed else 0.5, work), Failure):
                lists.note(source, late)

        async def guess(source: MapSource, name: str, folders: list[str]) -> None:
            for each in dict.fromkeys(folders):
                if SiteSource(source) not in catalog.sources:
                    await read(source, [f"{each}/{name}"], guessed=True)

        visitor, fresh = self._files.visitor, self._files.fresh
        lists = SiteLists(visitor, catalog.scope, fresh, take, lambda: len(listings) > _MAX_SITEMAPS)
        top = "/".join(folder.split("/")[:2])  # `/docs` of `/docs/guides/billing`.
        await guess(
            MapSource.LLMS, "llms.txt", [folder, top, ""] if is_needy else ["" if has_search else folder]
        )
        if SiteSource.LLMS in catalog.sources or is_needy:
            listed = listings[-1] if SiteSource.LLMS in catalog.sources else Listing(url=catalog.url)
            if await self._read_full_text(listed) and await catalog.count(Depth.TEXT) > 1:
                catalog.has_index = True
                return
        lists.failures.clear()  # Some sites fail on every unknown path, so a guess is not made again.
        await read(MapSource.SITEMAP, catalog.scope.robots.sitemaps, guessed=False)
        self._is_whole &= not any(failure.rule.retryable for failure in lists.failures)
        await guess(MapSource.SITEMAP, "sitemap.xml", [folder, ""] if is_needy else [])
        catalog.list_warnings = list(dict.fromkeys(lists.warnings))
        if len(listings) > _MAX_SITEMAPS:
            catalog.is_listed = False
            catalog.warn(
                f"Only {_MAX_SITEMAPS} of the site's sitemaps were read. Give a folder, or crawl it."
            )

    async def _read_full_text(self, listed: Listing) -> bool:
        by_title = {entry.title.lower(): entry.url for entry in reversed(listed.entries) if entry.title}

        def parse(files: Mapping[str, str]) -> Iterator[Note]:
            ((url, text),) = files.items()
            return llms.parse(url, text, by_title)

        beside = resolve("llms-full.txt", listed.url)
        return bool(beside and await self._read_index(SiteSource.LLMS_FULL, [beside.url], parse))

    def _on_site(self, url: str) -> Target | None:
        """A page may name any host as the place of its index."""
        target, home = resolve(url, self._catalog.url), self._catalog.home
        return target if target and site_of(target) == site_of(home) else None


def listing_notes(listing: Listing) -> Iterator[Note]:
    for entry in listing.entries:
        url = entry.url if "://" in entry.url else (found := resolve(entry.url, listing.url)) and found.url
        yield Note(url or "about:blank", NoteKind.LABEL, entry.title)
        if entry.notes:
            yield Note(url or "about:blank", NoteKind.CONTEXT, entry.notes)


async def _in_share(share: float, work: Awaitable[T]) -> T | Failure:
    with within_share(share):
        return await work
    return Failure(Reason.TIMEOUT)
