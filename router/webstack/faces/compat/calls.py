"""Calls to the core for clients that cannot page, and that hang up at a time of their own."""

import re
from collections.abc import Sequence
from typing import Any

import anyio
from fastapi import Request

from webstack.core.sources import failed_source
from webstack.faces.advice import fit
from webstack.faces.compat.fields import validating
from webstack.faces.compat.wording import TERMS
from webstack.faces.http.dialect import caller_of, stack_of
from webstack.models.base import MAX_BUDGET, Mode
from webstack.models.extract import PagesRequest
from webstack.models.map import MapRequest, MapResponse
from webstack.models.search import SearchRequest, SearchResponse
from webstack.models.source import Source
from webstack.read.target import parse_target
from webstack.read.views import DEFAULT_VIEW
from webstack_common.failures import Failure, Reason

_MAX_SECONDS = 600
_NOT_DONE = (Reason.BROWSER_UNAVAILABLE, Reason.ACTION_FAILED)


class Clock:
    """Runs out a little before the client's timeout, so that the client gets our answer."""

    def __init__(self, timeout_seconds: float) -> None:
        self._started = anyio.current_time()
        self._seconds = min(timeout_seconds - min(timeout_seconds / 10, 2), _MAX_SECONDS)

    @property
    def seconds_spent(self) -> float:
        return anyio.current_time() - self._started

    @property
    def seconds_left(self) -> float:
        return max(self._seconds - self.seconds_spent, 0.001)  # The core takes no deadline of 0.


async def search_web(http: Request, clock: Clock, **fields: Any) -> SearchResponse | Failure:
    with validating():
        request = SearchRequest(**fields)
    with anyio.move_on_after(clock.seconds_left):
        return await stack_of(http).search(request, caller_of(http))
    return Failure(Reason.DEADLINE_EXCEEDED)


async def map_site(http: Request, clock: Clock, **fields: Any) -> MapResponse | Failure:
    with validating():
        request = MapRequest(deadline_seconds=clock.seconds_left, **fields)
    found = await stack_of(http).map(request, caller_of(http))
    if isinstance(found, MapResponse):
        found.warnings = [fit(warning, TERMS) for warning in found.warnings]
    return found


async def read_pages(
    http: Request, clock: Clock, urls: Sequence[str], *, chars_each: int | None = None, **options: Any
) -> list[Source]:
    """One source for each URL, however many there are, and whole unless `chars_each` is given."""
    if not urls:
        return []
    with validating():
        request = PagesRequest(
            urls=list(map(_whole_page, urls)),
            mode=Mode.DEEP,
            max_chars=chars_each or MAX_BUDGET,
            deadline_seconds=clock.seconds_left,
            **options,
        )
    result = await stack_of(http).extract(request, caller_of(http))
    if isinstance(result, Failure):
        return [failed_source(url, result) for url in urls]
    for url, source in zip(urls, result.results, strict=True):
        # It names a page of a PDF, so the core takes it for no view. A script may turn a list's pages by it.
        if source.content_type == "text/html" and re.search(r"#(?:.*&)?page=(?!1(?!\d))", url):
            source.warnings = [*source.warnings, DEFAULT_VIEW]
    return result.results


async def read_in_a_browser_if_possible(
    http: Request, clock: Clock, urls: Sequence[str], names: str, wishes: dict[str, Any], **options: Any
) -> list[Source]:
    """For a client's `wishes` that need a browser, and without which the page is still of use."""
    sources = await read_pages(http, clock, urls, **options | wishes)
    failures = {at: source.error for at, source in enumerate(sources) if source.error}
    missed = {at: error for at, error in failures.items() if wishes and error.reason in _NOT_DONE}
    again = await read_pages(http, clock, [urls[at] for at in missed], **options)
    for (at, error), plain in zip(missed.items(), again, strict=True):
        plain.warnings = [*plain.warnings, f"Web Stack could not honour {names}: {error.reason}."]
        sources[at] = plain
    return sources


def _whole_page(url: str) -> str:
    """To the core `#name` asks for one section. To these clients it is part of a link to the page."""
    target = parse_target(url)
    return url if isinstance(target, Failure) or not target.fragment else target.url
