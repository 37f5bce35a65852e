"""Search with nothing set up: ddgs reads the result pages of public search sites."""

from anyio import CapacityLimiter, to_thread

from webstack.models.search import EngineName, Hit, SearchRequest
from webstack.search.engine import MAX_TEXT_CHARS, PAGE_SIZE, Found, as_text, outage, with_sites
from webstack_common.failures import Failure
from webstack_common.wire import Component

_ADVICE = "For dependable search, set WEBSTACK_SEARXNG_URL or WEBSTACK_BRAVE_API_KEY."
_SITE_SECONDS = 4

# ddgs wants a country and a language together. A language's main country comes first, as does a
# country's main language.
_LOCALES = """us-en de-de fr-fr es-es it-it br-pt nl-nl ru-ru cn-zh jp-ja kr-ko sa-ar pl-pl tr-tr se-sv
    no-no dk-da fi-fi cz-cs sk-sk hu-hu ro-ro bg-bg gr-el hr-hr si-sl ee-et lv-lv lt-lt ua-uk il-he th-th
    vn-vi id-id my-ms uk-en au-en ca-en in-en ie-en nz-en ph-en sg-en za-en at-de ch-de be-nl pt-pt mx-es
    ar-es cl-es co-es pe-es tw-zh hk-zh""".split()  # noqa: SIM905


class Keyless:
    name = EngineName.KEYLESS

    def __init__(self) -> None:
        # The sites block an address that sends bursts.
        self._threads = CapacityLimiter(2)

    async def search(self, request: SearchRequest, page: int) -> Found | Failure:
        # ddgs cannot be cancelled, so a call that runs out of time is left to end by its own timeouts.
        return await to_thread.run_sync(_search, request, page, abandon_on_cancel=True, limiter=self._threads)

    async def health(self) -> Component:
        return Component(
            name=self.name, state="idle", detail="Not probed, since that would query outside sites."
        )


def _search(request: SearchRequest, page: int) -> Found | Failure:
    import ddgs
    from ddgs.exceptions import DDGSException, TimeoutException

    locale, warnings = _locale(request)
    if not (backends := _backends(request)):
        return outage(f"The installed ddgs has none of the web engines that we know. {_ADVICE}")
    try:
        rows = ddgs.DDGS(timeout=_SITE_SECONDS).text(
            with_sites(as_text(request.query), request.sites, request.exclude_sites),
            region=locale,
            timelimit=request.recency[0] if request.recency else None,
            max_results=PAGE_SIZE,
            page=page,
            backend=",".join(backends),
        )
    except TimeoutException:
        return outage(f"The keyless engine's sites timed out. {_ADVICE}")
    except DDGSException:
        # ddgs raises the same error when every site refuses it, so "no results" might be untrue.
        return outage(f"The keyless engine got nothing: its sites refused it, or nothing matches. {_ADVICE}")
    hits = [
        Hit(url=row["href"], title=row["title"][:MAX_TEXT_CHARS], snippet=row["body"][:MAX_TEXT_CHARS])
        for row in rows
    ]
    return Found(hits, warnings)


def _backends(request: SearchRequest) -> list[str]:
    """Web engines by name. `auto`, which ddgs also takes for names that it lacks, asks encyclopedias too."""
    from ddgs.engines import ENGINES

    ignoring_locale = [] if request.language or request.region else ["yahoo"]
    return [name for name in ("duckduckgo", "startpage", *ignoring_locale) if name in ENGINES["text"]]


def _locale(request: SearchRequest) -> tuple[str, list[str]]:
    language, *rest = (request.language or "").lower().split("-")
    country = (request.region or next((part for part in rest if len(part) == 2), "")).lower()
    country = "uk" if country == "gb" else country
    if country and language:
        return f"{country}-{language}", []
    for locale in _LOCALES:
        if locale.startswith(f"{country}-") or locale.endswith(f"-{language}"):
            return locale, []
    ignored = "language" if language else "region" if country else None
    return _LOCALES[0], [
        f"The keyless engine does not know this {ignored}, so it was ignored."
    ] if ignored else []
