"""A site's URLs, from its own lists or a crawl."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import anyio

from webstack.core.services import OnNeed
from webstack.digest.interrupt import run_stoppable
from webstack.discover.scope import resolve
from webstack.discover.site_lists import kind_of_list
from webstack.discover.visitor import Visitor
from webstack.discover.walk import SiteWalk
from webstack.logins.advice import no_login
from webstack.models.map import MapRequest, MapResponse, MapSource
from webstack.read.options import ReadOptions
from webstack.read.target import Target, parse_target
from webstack.state.trace import phase
from webstack_common.failures import Failure, Reason

if TYPE_CHECKING:
    from webstack.sitesearch.catalog import Catalog
    from webstack.sitesearch.finder import SiteFinder

_MANY_PAGES = 100
_LATE = (
    "Time ran out, so links may be missing. Raise deadline_seconds, or ask again: what was read is cached."
)
_OVERFLOW = "The search stopped at {:,} links, and the site may have more. Narrow the URL, or {}."
_NO_MATCH = "No URL or title matches the query, so the links are in the site's own order."
_ONLY_SECTION = "Only links under the URL's path are kept. Map a parent folder to see more."


@dataclass(frozen=True)
class Mapper:
    visitor: Visitor
    finder: OnNeed[SiteFinder]

    async def map(self, request: MapRequest) -> MapResponse | Failure:
        target = parse_target(request.url)
        if isinstance(target, Failure):
            return target
        visitor = self.visitor
        if request.login:
            options = await visitor.reader.with_login(target, ReadOptions(login_of=target))
            if not options.login:
                return no_login(target.origin)
            visitor = replace(visitor, options=options, login_warnings=set())
        walk = SiteWalk(visitor, request, target)
        started = anyio.current_time()
        seconds = min(request.deadline_seconds, anyio.current_effective_deadline() - started)
        catalog = await self._catalog(request, target, started + seconds / 2)
        known = await run_stoppable(catalog.entries) if catalog else []
        # Ranking takes time too.
        with anyio.CancelScope(deadline=started + seconds * (0.8 if request.query else 0.95)) as clock:
            await walk.run(is_listed=bool(catalog and (catalog.has_index or len(known) >= _MANY_PAGES)))
        await walk.add_indexed(known)
        if catalog:  # The crawl has left pages in the cache.
            catalog = await self._catalog(
                request.model_copy(update={"fresh": False}), target, started + 0.9 * seconds
            )
        found = walk.found
        links, warnings = list(found.links.values()), [*dict.fromkeys(walk.warnings), *visitor.login_warnings]
        if not links and walk.failures:
            return walk.failures[0]
        if clock.cancelled_caught:
            if not links:
                return Failure(Reason.DEADLINE_EXCEEDED, "No link was found in time. Raise deadline_seconds.")
            warnings.append(_LATE)
        if found.overflowed:
            warnings.append(_OVERFLOW.format(len(links), "add exclude" if request.query else "raise limit"))
        elif len(links) < 2 and found.scope.folder:
            warnings.append(_ONLY_SECTION)
        elif not links:
            warnings.append("No link was found. Try another source, or exclude less.")
        if links and request.query:
            from webstack.sitesearch.mapping import rank_links

            with phase("digest"):
                ranked = await rank_links(
                    self.finder.get(), catalog, target, links, found.notes, request.query
                )
            links = ranked or links
            warnings += [] if ranked else [_NO_MATCH]
        return MapResponse(links=links[: request.limit], total=len(links), warnings=warnings)

    async def _catalog(self, request: MapRequest, target: Target, deadline: float) -> Catalog | None:
        """It is shared with other callers, so it is for one host, as a visitor without a login sees it."""
        sources = set(request.source) or {MapSource.AUTO}
        is_wanted = MapSource.INDEX in sources or (request.query and MapSource.AUTO in sources)
        if not is_wanted or request.login or request.include_subdomains or kind_of_list(target):
            return None
        home = (resolve("/", target.url) if request.whole_site else None) or target
        catalog = await self.finder.get().prepare(home, deadline, fresh=request.fresh)
        return None if isinstance(catalog, Failure) else catalog
