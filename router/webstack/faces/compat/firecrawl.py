"""Firecrawl's v2 API. It stands at the root, because firecrawl-py drops a base URL's path."""

from typing import Any

from fastapi import APIRouter, Request, Response

from webstack.core.backend import Caller
from webstack.faces.compat.calls import Clock, map_site, read_in_a_browser_if_possible, search_web
from webstack.faces.compat.captures import publish
from webstack.faces.compat.fields import token_anywhere
from webstack.faces.compat.firecrawl_fields import (
    JSON_FORMATS,
    FirecrawlMap,
    FirecrawlScrape,
    FirecrawlSearch,
    ScrapeOptions,
)
from webstack.faces.compat.wording import TERMS, caveats, explain, in_format, with_caveats
from webstack.faces.http.auth import turn_away
from webstack.faces.http.dialect import Dialect, caller_of, failure_headers, stack_of
from webstack.faces.http.routes import BodyRoute, JsonAnswer
from webstack.models.extract import LAST_COPY, Tier
from webstack.models.search import Hit
from webstack.models.source import Source
from webstack_common.failures import ErrorClass, Failure, Reason

# Any other class is a 500, and never a 502, which the SDK would send three times.
_STATUS = {
    ErrorClass.INVALID_REQUEST: 400,
    ErrorClass.UNAUTHORIZED: 401,
    ErrorClass.POLICY_REFUSED: 403,
    ErrorClass.NOT_FOUND: 404,
    ErrorClass.TIMEOUT: 408,
    ErrorClass.RATE_LIMITED: 429,
}
_CODES = {Reason.DNS_FAIL: "SCRAPE_DNS_RESOLUTION_ERROR", Reason.TLS_ERROR: "SCRAPE_SSL_ERROR"}
_PAGE_TERMS = {"whole_page": "onlyMainContent: false"}
_RECENCY = {"qdr:h": "day", "qdr:d": "day", "qdr:w": "week", "qdr:m": "month", "qdr:y": "year"}
_MAP_SOURCES = {"include": ["auto"], "only": ["sitemap"], "skip": ["llms", "feed", "spider"]}


router = APIRouter(prefix="/v2", include_in_schema=False, route_class=BodyRoute)
v1_router = APIRouter(
    prefix="/v1/scrape", include_in_schema=False, route_class=BodyRoute
)  # The rest of /v1 is our own.


@router.post("/scrape")
@v1_router.post("")
async def scrape(call: FirecrawlScrape, http: Request) -> Response:
    if refusal := _lacks_a_model(http, call):
        return refusal
    (source,) = await _read(http, call.clock(), [call.url], call, raw=call.raw)
    # That a tracked page is gone is an answer, and so is a picture of a login form.
    is_answer = (
        (source.change and not (call.json_format and source.tier)) or source.screenshot or source.actions
    )
    if source.error and not is_answer:
        return _refuse(source.error.as_failure(), caller_of(http))
    return JsonAnswer({"success": True, "data": await _document(http, call.url, source, call)})


@router.post("/search")
async def search(call: FirecrawlSearch, http: Request) -> Response:
    clock = call.clock()
    if call.scrape_options and (refusal := _lacks_a_model(http, call.scrape_options)):
        return refusal
    found = await search_web(
        http,
        clock,
        query=call.query,
        limit=call.limit,
        sites=call.include_domains,
        exclude_sites=call.exclude_domains,
        recency=_RECENCY.get(call.tbs or ""),
        region=call.country,
    )
    if isinstance(found, Failure):
        return _refuse(found, caller_of(http))
    web = [_listed(hit, position) for position, hit in enumerate(found.results, 1)]
    warnings = call.warnings + found.warnings
    if options := call.scrape_options:
        sources = await _read(http, clock, [hit.url for hit in found.results], options, login=False)
        for entry, hit, source in zip(web, found.results, sources, strict=True):
            if source.error:
                entry["metadata"] = {"sourceURL": hit.url, "error": explain(source.error.as_failure())}
                warnings.append(f"Result {entry['position']} was not read. {entry['metadata']['error']}")
            else:
                # Of a hit that has a page, the SDK keeps only the metadata.
                source.title, source.description = (
                    source.title or hit.title,
                    source.description or hit.snippet,
                )
                entry |= await _document(http, hit.url, source, options)
    return JsonAnswer({"success": True, "data": {"web": web}, **_warning(warnings)})


@router.post("/map")
async def map_urls(call: FirecrawlMap, http: Request) -> Response:
    found = await map_site(
        http,
        call.clock(),
        url=call.url,
        query=call.search,
        limit=call.limit,
        source=_MAP_SOURCES[call.sitemap],
        include_subdomains=call.include_subdomains,
        exclude=["?"] if call.ignore_query_parameters else [],
    )
    if isinstance(found, Failure):
        return _refuse(found, caller_of(http))
    links = [link.model_dump(include={"url", "title"}, exclude_none=True) for link in found.links]
    return JsonAnswer({"success": True, "links": links, **_warning(call.warnings + found.warnings)})


@router.post("/extract")
@router.post("/agent")
async def lacking(http: Request) -> Response:
    detail = f"Web Stack does not support {http.scope['path']}. Use search, map, scrape and crawl."
    return turn_away(http, Failure(Reason.INVALID_REQUEST, detail))


def _lacks_a_model(http: Request, options: ScrapeOptions) -> Response | None:
    """A 400, like any format that this server does not have."""
    if not (options.json_format and (lack := stack_of(http).services.get().filler.lack)):
        return None
    return _refuse(
        Failure(Reason.INVALID_REQUEST, f"The json format needs a model. {lack.message}"), caller_of(http)
    )


async def _read(
    http: Request,
    clock: Clock,
    urls: list[str],
    options: ScrapeOptions,
    *,
    login: bool = True,
    raw: bool = False,
) -> list[Source]:
    needed: dict[str, Any] = {"actions": options.actions, "screenshot": options.screenshot}
    wishes: dict[str, Any] = ({"wait_ms": options.wait_for} if options.wait_for else {}) | (
        {"tier": Tier.MOBILE} if options.mobile else {}
    )
    if any(needed.values()):
        needed, wishes = needed | wishes, {}
    return await read_in_a_browser_if_possible(
        http,
        clock,
        urls,
        " and ".join(["waitFor"] * bool(options.wait_for) + ["mobile"] * options.mobile),
        wishes,
        **needed,
        max_age_seconds=None if options.max_age is None else options.max_age / 1000,
        compare_to=LAST_COPY if options.change_tracking else None,
        tag=options.change_tracking.tag if options.change_tracking else "",
        **{"login": login} | (options.json_format.request_fields if options.json_format else {}),
        raw=raw,
        store=options.store_in_cache,
        links="links" in options.formats,
        whole_page=not options.only_main_content,
        selector=", ".join(filter(None, options.include_tags)),
        exclude_selector=", ".join(filter(None, options.exclude_tags)),
    )


def _listed(hit: Hit, position: int) -> dict[str, Any]:
    return {"url": hit.url, "title": hit.title, "description": hit.snippet, "position": position}


async def _document(http: Request, url: str, source: Source, options: ScrapeOptions) -> dict[str, Any]:
    document = await page_document(url, source, options)
    if source.screenshot:
        document["screenshot"] = await publish(http, source.screenshot, url)
    if done := source.actions:
        files = {
            name: [await publish(http, file, url) for file in getattr(done, name)]
            for name in ("screenshots", "pdfs")
        }
        document["actions"] = done.model_dump(mode="json") | files
    return document


async def page_document(url: str, source: Source, options: ScrapeOptions) -> dict[str, Any]:
    """Without what a browser captured."""
    metadata = {
        "title": source.title,
        "description": source.description,
        "language": source.language,
        "author": source.author,
        "publishedTime": source.published,
        "sourceURL": url,
        "url": source.final_url,
        "statusCode": source.origin_status,
        "contentType": source.content_type,
        "cacheState": "hit" if source.from_cache else "miss",
        "tier": source.tier,
        "acceptance": source.acceptance,
        "error": explain(source.failure) if source.failure else None,
    }
    if source.failure:
        source.warnings = [explain(source.failure), *source.warnings]
    document: dict[str, Any] = {
        name: await in_format(with_caveats(source, terms=_PAGE_TERMS), name)
        for name in ("markdown", "html")
        if name in options.formats
    }
    if "links" in options.formats:
        document["links"] = [link.url for link in source.links or ()]
    document |= {name: source.data for name in JSON_FORMATS if name in options.formats}
    if options.change_tracking and source.change:
        document["changeTracking"] = options.change_tracking.reply(source.change)
    document["metadata"] = {name: value for name, value in metadata.items() if value is not None}
    return document | _warning(caveats(source, _PAGE_TERMS) + options.warnings)


def _warning(warnings: list[str]) -> dict[str, str]:
    return {"warning": " ".join(warnings)} if warnings else {}


def _refuse(failure: Failure, caller: Caller) -> Response:
    body = {
        "success": False,
        "error": explain(failure, TERMS | {"selector": "includeTags", "exclude_selector": "excludeTags"}),
        "code": _CODES.get(failure.reason, failure.reason),
        "details": f"Web Stack request {caller.request_id}",
    }
    return JsonAnswer(body, _STATUS.get(failure.rule.error_class, 500), failure_headers(failure))


FIRECRAWL = Dialect("firecrawl", router, _refuse, token_anywhere)
FIRECRAWL_V1 = Dialect("firecrawl", v1_router, _refuse, token_anywhere)
