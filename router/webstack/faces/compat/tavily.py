"""Tavily's API."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import BeforeValidator, Field

from webstack.core.backend import Caller
from webstack.faces.compat.calls import Clock, map_site, read_pages, search_web
from webstack.faces.compat.fields import Fields, token_anywhere, validating
from webstack.faces.compat.wording import explain, in_format, with_caveats
from webstack.faces.http.auth import turn_away
from webstack.faces.http.dialect import Dialect, caller_of, failure_headers, stack_of
from webstack.faces.http.routes import BodyRoute, JsonAnswer
from webstack.faces.job_words import skipped_text
from webstack.models.base import AnyCase, OneOrMany
from webstack.models.crawl import CrawlRequest
from webstack.models.scope import Patterns
from webstack.models.search import Query, Recency, Sites
from webstack.models.source import Source
from webstack_common.failures import HTTP_STATUS, ErrorClass, Failure, Reason

# The SDK shows the message of a 400, 401, 403 or 429 alone, so a fault of the URL is one of those.
_URL_STATUS = {
    ErrorClass.NOT_FOUND: 400,
    ErrorClass.UNREADABLE: 400,
    ErrorClass.UPSTREAM_ERROR: 400,
    ErrorClass.BLOCKED: 403,
}
_INITIALS = {recency[0]: recency for recency in Recency}
_CHUNK_CHARS = 500
_CRAWL_SECONDS = 150
_KEEP_SECONDS = 60  # A crawl is deleted when it is answered. This is for one whose server dies first.
_CRAWL_TERMS = {
    "include_external": "allow_external",
    "include_subdomains": "select_domains",
    "include_paths": "select_paths",
    "include_hosts": "select_domains",
    "exclude_hosts": "exclude_domains",
} | {name: name for name in ("exclude_paths", "max_depth", "max_breadth", "limit")}

TextFormat = Literal["markdown", "text"]
TimeRange = Annotated[Recency, BeforeValidator(lambda name: _INITIALS.get(str(name), name)), AnyCase]


class TavilyCall(Fields):
    timeout: float | None = Field(default=None, gt=0)

    def clock(self, depth: str) -> Clock:
        """With no `timeout`, LibreChat's patience is the shortest known."""
        return Clock(self.timeout or (30 if depth == "advanced" else 15))


class TavilySearch(TavilyCall):
    refused = ("start_date", "end_date")
    ignored = (
        *("include_answer", "include_images", "include_favicon", "include_domains_mode"),
        *("topic", "days", "max_age_hours", "country", "exact_match"),
    )
    harmless = {"topic": ("general",), "include_domains_mode": ("restrict",)}

    query: Query
    max_results: int = Field(default=5, ge=1, le=100)
    search_depth: Annotated[str, AnyCase] = "basic"
    time_range: TimeRange | None = None
    include_domains: Sites = []
    exclude_domains: Sites = []
    language: str | None = None
    include_raw_content: Annotated[bool | TextFormat, AnyCase] = False


class Extract(TavilyCall):
    ignored = ("include_images", "include_favicon")

    urls: Annotated[list[str], OneOrMany, Field(min_length=1, max_length=100)]
    extract_depth: Annotated[str, AnyCase] = "basic"
    format: Annotated[TextFormat, AnyCase] = "markdown"
    query: str | None = None
    chunks_per_source: int = Field(default=3, ge=1, le=100)
    raw: bool = False
    """Ours: an OpenAPI file as it is written."""


class Walk(TavilyCall):
    url: str
    limit: int = 50
    instructions: str | None = None
    select_paths: Patterns = []
    exclude_paths: Patterns = []
    select_domains: Patterns = []
    exclude_domains: Patterns = []

    @property
    def scope(self) -> dict[str, Any]:
        return {
            "url": self.url,
            "limit": self.limit,
            "include_paths": self.select_paths,
            "exclude_paths": self.exclude_paths,
            "include_hosts": self.select_domains,
            "exclude_hosts": self.exclude_domains,
            "include_subdomains": bool(self.select_domains),
        }


class TavilyMap(Walk):
    ignored = ("max_depth", "max_breadth", "allow_external")


class TavilyCrawl(Walk):
    ignored = ("include_images", "include_favicon", "chunks_per_source")

    max_depth: int = Field(default=1, ge=1)
    max_breadth: int = Field(default=20, ge=1)
    allow_external: bool = False
    format: Annotated[TextFormat, AnyCase] = "markdown"


router = APIRouter(prefix="/tavily", include_in_schema=False, route_class=BodyRoute)


@router.post("/search")
async def search(call: TavilySearch, http: Request) -> Response:
    clock = call.clock(call.search_depth)
    found = await search_web(
        http,
        clock,
        query=call.query,
        limit=call.max_results,
        sites=call.include_domains,
        exclude_sites=call.exclude_domains,
        recency=call.time_range,
        language=call.language,
    )
    if isinstance(found, Failure):
        return _refuse(found, caller_of(http))
    hits, warnings = found.results, call.warnings + found.warnings
    results: list[dict[str, Any]] = [
        {
            "title": hit.title,
            "url": hit.url,
            "content": hit.snippet,
            # Only the rank is known. Clients drop hits under 0.5, so the score stays above that.
            "score": round(1 - rank / (2 * len(hits)), 4),
            "raw_content": None,
            **({"published_date": hit.published} if hit.published else {}),
        }
        for rank, hit in enumerate(hits)
    ]
    if call.include_raw_content:
        text_format = "text" if call.include_raw_content == "text" else "markdown"
        for rank, source in enumerate(await read_pages(http, clock, [hit.url for hit in hits], login=False)):
            if source.error:
                warnings.append(f"Result {rank + 1} was not read. {explain(source.error.as_failure())}")
            else:
                results[rank]["raw_content"] = await in_format(with_caveats(source), text_format)
    return _reply(http, clock, warnings, query=call.query, answer=None, images=[], results=results)


@router.post("/extract")
async def extract(call: Extract, http: Request) -> Response:
    clock = call.clock(call.extract_depth)
    chars_each = _CHUNK_CHARS * call.chunks_per_source if call.query else None
    sources = await read_pages(http, clock, call.urls, chars_each=chars_each, query=call.query, raw=call.raw)
    results, failed = [], []
    for url, source in zip(call.urls, sources, strict=True):
        if source.error:
            failed.append({"url": url, "error": explain(source.error.as_failure())})
        elif not source.markdown:  # Nothing matched the query.
            failed.append({"url": url, "error": " ".join(source.warnings)})
        else:
            text = await in_format(with_caveats(source, _chunks(source)), call.format)
            results.append({"url": url, "title": source.title or "", "raw_content": text, "images": []})
    return _reply(http, clock, call.warnings, results=results, failed_results=failed)


@router.post("/map")
async def map_urls(call: TavilyMap, http: Request) -> Response:
    clock = call.clock("advanced")
    found = await map_site(http, clock, query=call.instructions, **call.scope)
    if isinstance(found, Failure):
        return _refuse_url(found, http)
    warnings = call.warnings + found.warnings
    if call.instructions:
        warnings.append("The words of instructions rank the links, and leave none out.")
    return _reply(http, clock, warnings, base_url=call.url, results=[link.url for link in found.links])


@router.post("/crawl")
async def crawl(call: TavilyCrawl, http: Request) -> Response:
    clock, stack = Clock(call.timeout or _CRAWL_SECONDS), stack_of(http)
    with validating():
        request = CrawlRequest(
            **call.scope,
            max_depth=call.max_depth,
            max_breadth=call.max_breadth,
            include_external=call.allow_external,
            whole_site=True,
            sitemap="skip",
            compare=False,
            deadline_seconds=clock.seconds_left,
        )
    job = await stack.crawl(request, caller_of(http), keep_seconds=_KEEP_SECONDS)
    found = job if isinstance(job, Failure) else await stack.jobs.collect(job.id, clock.seconds_left)
    if isinstance(found, Failure):
        return _refuse_url(found, http)
    job, is_late = found.job, found.job.status != "completed"
    if is_late and not found.pages:
        return _refuse_url(job.error.as_failure() if job.error else Failure(Reason.DEADLINE_EXCEEDED), http)
    warnings = [
        *call.warnings,
        *(["Web Stack ignores instructions: no model chooses the pages."] if call.instructions else []),
        *(["Time ran out, so pages are missing. Allow a longer timeout."] if is_late else []),
        *filter(None, [skipped_text(job.skipped, _CRAWL_TERMS)]),
        *job.warnings,
    ]
    results = [
        {"url": page.final_url, "raw_content": await in_format(with_caveats(page), call.format)}
        for page in found.pages
    ]
    failed = [{"url": page.url, "error": explain(page.error.as_failure())} for page in found.errors]
    return _reply(http, clock, warnings, base_url=call.url, results=results, failed_results=failed)


@router.post("/research")
async def lacking(http: Request) -> Response:
    detail = f"Web Stack does not support {http.scope['path']}. Use search, map, crawl and extract."
    return turn_away(http, Failure(Reason.INVALID_REQUEST, detail))


def _chunks(source: Source) -> str | None:
    return " [...] ".join(passage.text for passage in source.passages) if source.passages else None


def _reply(http: Request, clock: Clock, warnings: list[str], **fields: object) -> Response:
    fields |= {"response_time": round(clock.seconds_spent, 2), "request_id": caller_of(http).request_id}
    return JsonAnswer(fields | ({"warnings": warnings} if warnings else {}))


def _refuse_url(failure: Failure, http: Request) -> Response:
    response = _refuse(failure, caller_of(http))
    response.status_code = _URL_STATUS.get(failure.rule.error_class, response.status_code)
    return response


def _refuse(failure: Failure, _: Caller) -> Response:
    body = {"detail": {"error": explain(failure)}}
    return JsonAnswer(body, HTTP_STATUS[failure.rule.error_class], failure_headers(failure))


TAVILY = Dialect("tavily", router, _refuse, token_anywhere)
