"""Finding and reading a site's own lists, for a map or a crawl."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from webstack.discover.listings import Listing
from webstack.discover.scope import Scope, resolve
from webstack.discover.visitor import Visitor
from webstack.models.map import MapSource
from webstack.policy.robots import ROBOTS_SECONDS
from webstack.read.target import Target
from webstack_common.failures import ErrorClass, Failure

MAX_SITEMAPS = 100
_MISS = "no-list.1"
_RARE = ("sitemap_index.xml", "sitemap.xml.gz")
_USUAL = {
    MapSource.LLMS: ("llms.txt",),
    MapSource.SITEMAP: ("sitemap.xml", *_RARE),
    MapSource.FEED: ("feed", "feed.xml", "rss.xml", "atom.xml", "index.xml"),
}
_LIST_FILE = re.compile(
    r"(?P<llms>/llms\.txt)$|(?P<sitemap>sitemap.*\.(?:xml|txt)|\.gz)$|\.(?:xml|rss|atom)$", re.I
)


def kind_of_list(target: Target) -> MapSource | None:
    """By its name."""
    match = _LIST_FILE.search(target.path)
    return MapSource(match.lastgroup or "feed") if match else None


@dataclass
class SiteLists:
    visitor: Visitor
    scope: Scope
    fresh: bool
    take: Callable[[Listing, MapSource], Awaitable[bool]]
    """Gets each file, and says whether any of its links belongs."""
    has_enough: Callable[[], bool]
    remembers_misses: bool = True
    """Of the rare names, even if the lists themselves must be `fresh`."""
    warnings: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    _useful: set[MapSource] = field(default_factory=set)
    _seen: set[str] = field(default_factory=set)

    async def read_named_sitemaps(self, home: Target) -> None:
        await self.read(MapSource.SITEMAP, self.scope.robots.sitemaps, home.url)

    async def try_usual(self, source: MapSource, home: Target) -> None:
        """Until a list of this kind has given a link. Each guess takes a turn at the site."""
        for name in _USUAL[source]:
            for folder in dict.fromkeys([self.scope.folder, ""]):
                if source in self._useful or self.has_enough():
                    return
                url = f"{home.origin}{folder}/{name}"
                if name in _RARE:
                    await self._try_rare(url, home)
                else:
                    await self.read(source, [url], home.url, guessed=True)

    async def _try_rare(self, url: str, home: Target) -> None:
        """A site seldom gains one, so a miss is remembered for as long as its robots.txt is."""
        cache, options = self.visitor.cache, self.visitor.options
        key = url + (f" login:{options.login.id}" if options.login else "")
        if self.remembers_misses and (known := await cache.get(_MISS, key)) and known.fresh:
            return
        if await self.read(MapSource.SITEMAP, [url], home.url, guessed=True):
            await cache.put(_MISS, key, b"", site=options.shelf(home), fresh_seconds=ROBOTS_SECONDS)
        else:
            await cache.delete(_MISS, key)

    async def read(self, source: MapSource, urls: list[str], base: str, *, guessed: bool = False) -> bool:
        """Read these lists, and the sitemaps that they name, depth first. Gives whether none was there."""
        pending, are_missing = self._unseen(urls, base), list[bool]()
        while pending and len(are_missing) < MAX_SITEMAPS and not self.has_enough():
            listing = await self.visitor.visit(pending.pop(0), source, fresh=self.fresh)
            are_missing.append(_is_missing(listing))
            if isinstance(listing, Failure):
                # For a guessed path, a refusal is just one more way of saying that nothing is there.
                if not guessed or listing.rule.retryable:
                    self.note(source, listing)
                continue
            if listing.cut:
                self.warnings.append(
                    f"A {source} file is damaged or over the size limit, and was read in part."
                )
            if await self.take(listing, source):
                self._useful.add(source)
            pending[:0], guessed = self._unseen(listing.lists, listing.url), False
        if pending and len(are_missing) == MAX_SITEMAPS:
            self.warnings.append(
                f"Only {MAX_SITEMAPS} sitemaps were read. Give a part of the site, or one sitemap."
            )
        return bool(are_missing) and all(are_missing)

    def note(self, source: MapSource, failure: Failure) -> None:
        self.failures.append(failure)
        if source is MapSource.SPIDER and failure.rule.error_class is ErrorClass.NOT_FOUND:
            return  # A folder need not have a page of its own.
        what = "A page" if source is MapSource.SPIDER else f"One {source} file"
        self.warnings.append(f"{what} could not be read ({failure.reason}), so links may be missing.")

    def _unseen(self, urls: list[str], base: str) -> list[Target]:
        """Those whose URLs name the folder come first: a large site has a sitemap for each."""
        folder, targets = self.scope.folder.rpartition("/")[2], []
        for url in sorted(urls, key=lambda url: folder not in url)[: MAX_SITEMAPS + 1]:
            if (target := resolve(url, base)) and target.key not in self._seen:
                self._seen.add(target.key)
                targets.append(target)
        return targets


def _is_missing(listing: Listing | Failure) -> bool:
    """Many sites answer every path with their front page, which lists nothing."""
    if isinstance(listing, Failure):
        return listing.rule.error_class is ErrorClass.NOT_FOUND
    return not (listing.entries or listing.lists or listing.cut)
