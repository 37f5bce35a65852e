"""A site's URLs, from its own lists or a crawl."""

from dataclasses import dataclass, replace

import anyio
from anyio import to_thread

from webstack.discover.ranking import rank_links
from webstack.discover.visitor import Visitor
from webstack.discover.walk import SiteWalk
from webstack.logins.advice import no_login
from webstack.models.map import MapRequest, MapResponse
from webstack.read.options import ReadOptions
from webstack.read.target import parse_target
from webstack.state.trace import phase
from webstack_common.failures import Failure, Reason

_LATE = (
    "Time ran out, so links may be missing. Raise deadline_seconds, or ask again: what was read is cached."
)
_OVERFLOW = "The search stopped at {:,} links, and the site may have more. Narrow the URL, or {}."
_NO_MATCH = "No URL or title matches the query, so the links are in the site's own order."
_ONLY_SECTION = "Only links under the URL's path are kept. Map a parent folder to see more."


@dataclass(frozen=True)
class Mapper:
    visitor: Visitor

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
        seconds = min(request.deadline_seconds, anyio.current_effective_deadline() - anyio.current_time())
        with anyio.move_on_after(
            seconds * (0.8 if request.query else 0.95)
        ) as clock:  # Ranking takes time too.
            await walk.run()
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
            with phase("digest"):
                ranked = await to_thread.run_sync(
                    rank_links, links, found.notes, request.query, abandon_on_cancel=True
                )
            links = ranked or links
            warnings += [] if ranked else [_NO_MATCH]
        return MapResponse(links=links[: request.limit], total=len(links), warnings=warnings)
