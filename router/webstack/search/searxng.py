"""The operator's SearXNG."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import anyio
import httpx
from pydantic import BaseModel, Field, JsonValue, OnErrorOmit

from webstack.models.search import EngineName, SearchRequest
from webstack.search.engine import Found, as_text, hit_from_html, outage, parse_answer, with_sites
from webstack_common.failures import Failure
from webstack_common.wire import Component

_CHECK_URL = "Check that it runs, and check WEBSTACK_SEARXNG_URL."
_REFUSALS = {
    403: ("SearXNG refuses to answer in JSON.", "Add json to search.formats in its settings.yml."),
    429: ("SearXNG's limiter refuses us.", "Set server.limiter to false in its settings.yml."),
}
_HEALTH_SECONDS = 4.0
# Only this header tells which engines answered with nothing: `total_0_google cse;dur=412.3`.
_TIMED_ENGINE = re.compile(r"\btotal_\d+_([^;,]+);")
# General engines that search no web. They answer while every search site refuses us.
_REFERENCE_WORK = re.compile(r"wik[it]|grokipedia|currency|lingva|dictzone|mymemory|mozhi|ddg definitions")
_ENOUGH_ENGINES = 2


class _Result(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    score: float | None = None
    engines: list[str] = []
    date: str | None = Field(default=None, alias="publishedDate")


class _Answer(BaseModel):
    results: list[OnErrorOmit[_Result]]
    answers: list[JsonValue] = []
    unresponsive_engines: list[list[JsonValue]] = []
    timing: str = ""

    @property
    def is_outage(self) -> bool:
        """Some engine is nearly always suspended, so an empty list counts when enough others gave it."""
        failed = {str(pair[0]) for pair in self.unresponsive_engines if pair}
        if not failed or any(not hit.engines or _web_engines(hit.engines) for hit in self.results):
            return False
        timed = _web_engines(_TIMED_ENGINE.findall(self.timing))
        # searx, which has no `render` entry, also times the engines that failed, and by their shortcuts.
        answered = len(timed - failed) if "render;" in self.timing else len(timed) - len(failed)
        return answered <= 0 or answered < min(_ENOUGH_ENGINES, len(_web_engines(failed)))


def _web_engines(names: Iterable[str]) -> set[str]:
    return {name for name in names if not _REFERENCE_WORK.match(name)}


@dataclass
class Searxng:
    client: httpx.AsyncClient
    url: str = field(repr=False)
    name = EngineName.SEARXNG

    async def search(self, request: SearchRequest, page: int) -> Found | Failure:
        form, warnings = _filters(request)
        query = with_sites(as_text(request.query), request.sites, request.exclude_sites)
        answer = await self._ask({**form, "q": query, "pageno": str(page)})
        if isinstance(answer, _Answer) and answer.answers and not answer.results:
            # A built-in answerer took the first word for its own (`min 1 2`), and no engine was asked.
            first, _, rest = query.partition(" ")
            answer = await self._ask({**form, "q": f"'{first}' {rest}", "pageno": str(page)})
        if isinstance(answer, Failure):
            return answer
        failed = ", ".join(": ".join(map(str, pair[:2])) for pair in answer.unresponsive_engines)
        if answer.is_outage:
            return outage(f"SearXNG's engines failed ({failed}). Try again later.")
        if failed:
            warnings.append(f"Some of SearXNG's engines failed ({failed}), so results may be missing.")
        ranked = sorted(answer.results, key=lambda result: -(result.score or 0))
        return Found([hit_from_html(r.url, r.title, r.content, r.date) for r in ranked if r.url], warnings)

    async def health(self) -> Component:
        response = None
        with anyio.move_on_after(_HEALTH_SECONDS):
            # With no query, SearXNG checks the format and then answers 400 without asking any engine.
            response = await self._post({})
        if response is not None and response.status_code == 400 and "No query" in response.text:
            return Component(name=self.name, state="ok")
        detail, fix = _problem(response)
        return Component(name=self.name, state="down", detail=detail, fix=fix)

    async def _ask(self, form: dict[str, str]) -> _Answer | Failure:
        seconds = anyio.current_effective_deadline() - anyio.current_time()
        if math.isfinite(seconds):
            # SearXNG then sends what its quick engines found before we give up on it.
            form = {**form, "timeout_limit": f"{max(seconds * 0.8, 0.1):.1f}"}
        response = await self._post(form)
        if not (response and response.is_success and (answer := parse_answer(_Answer, response.content))):
            return outage(" ".join(_problem(response)))
        answer.timing = response.headers.get("Server-Timing", "")
        return answer

    async def _post(self, form: dict[str, str]) -> httpx.Response | None:
        try:
            return await self.client.post(
                self.url.rstrip("/").removesuffix("/search") + "/search",
                data={**form, "format": "json"},
                headers={"Accept-Language": "en"},  # The reasons for failed engines are translated.
                follow_redirects=False,
                timeout=None,
            )
        except httpx.HTTPError:
            return None


def _problem(response: httpx.Response | None) -> tuple[str, str]:
    """What is wrong, and how to fix it."""
    if response is None:
        return "SearXNG does not answer.", _CHECK_URL
    status = response.status_code
    return _REFUSALS.get(status) or (f"SearXNG answered HTTP {status} without a result list.", _CHECK_URL)


def _filters(request: SearchRequest) -> tuple[dict[str, str], list[str]]:
    # Left unset, the language would come from our Accept-Language header and make every search English.
    form, warnings = {"language": "all"}, []
    if request.recency:
        form["time_range"] = request.recency
    if request.language:
        language, *rest = request.language.split("-")
        region = request.region or next((part for part in rest if len(part) == 2), None)
        region = region or ("TW" if "Hant" in rest else None)
        form["language"] = f"{language}-{region}" if region else language
    elif request.region:
        warnings.append("SearXNG takes a region only together with a language, so region was ignored.")
    return form, warnings
