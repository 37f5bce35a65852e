"""Firecrawl's crawl and batch scrape."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from anyio import to_thread
from fastapi import APIRouter, Header, Query, Request, Response
from pydantic import BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from webstack.crawl.store import StoredJob
from webstack.faces.advice import fit
from webstack.faces.compat.fields import Fields, validating
from webstack.faces.compat.firecrawl import FIRECRAWL, page_document
from webstack.faces.compat.firecrawl_fields import ScrapeOptions
from webstack.faces.compat.wording import TERMS, explain
from webstack.faces.http.dialect import caller_of, own_url, stack_of
from webstack.faces.http.routes import JsonAnswer
from webstack.faces.job_words import skipped_text
from webstack.models.base import AnyCase, OneOrMany
from webstack.models.crawl import MAX_PAGES, CrawledPage, CrawlRequest, Event, Job, JobStatus, ResultsRequest
from webstack.models.scope import Patterns, Skip
from webstack.models.source import Change
from webstack.read.target import parse_target
from webstack_common.failures import Failure, Reason

_MAX_ERRORS = 10_000
_TERMS = {
    "include_external": "allowExternalLinks",
    "include_subdomains": "allowSubdomains",
    "whole_site": "crawlEntireDomain",
    "include_paths": "includePaths",
    "exclude_paths": "excludePaths",
    "max_depth": "maxDiscoveryDepth",
    "limit": "limit",
}
# Every crawl leaves out some of these, so they are worth a warning only when it found next to nothing.
_EXPECTED = (Skip.OTHER_SITE, Skip.SUBDOMAIN, Skip.OUTSIDE_FOLDER, Skip.NOT_A_PAGE, Skip.DUPLICATE)
_ASKED_FOR = (Skip.NOT_INCLUDED, Skip.EXCLUDED, Skip.TOO_DEEP, Skip.LIMIT)
_JOB_FORMATS = {"markdown", "html", "rawHtml", "links", "changeTracking"}


class JobScrapeOptions(ScrapeOptions):
    @model_validator(mode="after")
    def _refuse_what_jobs_lack(self) -> Self:
        lacking = sorted(set(self.formats) - _JOB_FORMATS)
        lacking += [name for name in ("actions", "wait_for", "mobile") if getattr(self, name, None)]
        if lacking:
            raise ValueError(
                f"Web Stack does not support {', '.join(map(to_camel, lacking))} in a job. Use scrape"
            )
        return self


class Hook(Fields):
    url: str
    headers: dict[str, str] = {}
    metadata: dict[str, Any] = {}
    events: list[Event] = ["started", "page", "completed", "failed"]


class Start(Fields):
    model_config = ConfigDict(alias_generator=to_camel)

    max_concurrency: int | None = Field(default=None, ge=1)
    webhook: Annotated[
        Hook | None, BeforeValidator(lambda hook: {"url": hook} if isinstance(hook, str) else hook)
    ] = None


class FirecrawlCrawl(Start):
    refused = ("prompt", "zeroDataRetention")
    ignored = ("ignoreRobotsTxt", "robotsUserAgent")

    url: str
    limit: int = Field(default=10_000, ge=1)
    include_paths: Patterns = []
    exclude_paths: Patterns = []
    regex_on_full_url: bool = Field(default=False, alias="regexOnFullURL")
    max_discovery_depth: int | None = Field(default=None, ge=0, le=MAX_PAGES)
    sitemap: Annotated[Literal["include", "skip", "only"], AnyCase] = "include"
    crawl_entire_domain: bool = False
    allow_subdomains: bool = False
    allow_external_links: bool = False
    deduplicate_similar_urls: bool = Field(default=True, alias="deduplicateSimilarURLs")
    ignore_query_parameters: bool = False
    delay: float = Field(default=0, ge=0, le=3600)
    scrape_options: JobScrapeOptions = Field(default_factory=JobScrapeOptions)


class FirecrawlBatch(JobScrapeOptions, Start):
    refused = (*ScrapeOptions.refused, "appendToId")

    urls: Annotated[list[str], OneOrMany, Field(min_length=1, max_length=MAX_PAGES)]
    ignore_invalid_urls: bool = Field(default=True, alias="ignoreInvalidURLs")


router = APIRouter(prefix="/v2", include_in_schema=False)
IdempotencyKey = Annotated[str | None, Header(alias="x-idempotency-key")]


@router.post("/crawl")
async def crawl(call: FirecrawlCrawl, http: Request, key: IdempotencyKey = None) -> Response:
    fields = {
        "url": call.url,
        "limit": min(call.limit, MAX_PAGES),
        "include_paths": call.include_paths,
        "exclude_paths": call.exclude_paths,
        "match_whole_url": call.regex_on_full_url,
        "max_depth": call.max_discovery_depth,
        "sitemap": call.sitemap,
        "whole_site": call.crawl_entire_domain,
        "include_subdomains": call.allow_subdomains,
        "include_external": call.allow_external_links,
        "merge_similar": call.deduplicate_similar_urls,
        "ignore_query": call.ignore_query_parameters,
        "delay_seconds": call.delay,
    }
    return await _start(http, call, call.scrape_options, fields, key, call.warnings)


@router.post("/batch/scrape")
async def batch_scrape(call: FirecrawlBatch, http: Request, key: IdempotencyKey = None) -> Response:
    valid, invalid = await to_thread.run_sync(_sorted_out, call.urls)
    if not valid or (invalid and not call.ignore_invalid_urls):
        return _refuse(
            http, Failure(Reason.INVALID_URL, f"{len(invalid)} of the urls are not http or https URLs.")
        )
    return await _start(http, call, call, {"urls": valid}, key, [], invalidURLs=invalid)


@router.get("/crawl/active")
@router.get("/crawl/ongoing")
async def active(http: Request) -> Response:
    if isinstance(found := await stack_of(http).jobs.unfinished(), Failure):
        return _refuse(http, found)
    crawls = [
        {
            "id": job.id,
            "teamId": "webstack",
            "url": job.url,
            "created_at": job.created_at.isoformat(),
            "options": {theirs: getattr(request, ours) for ours, theirs in _TERMS.items()},
        }
        for job, request, _ in found
        if job.url
    ]
    return JsonAnswer({"success": True, "crawls": crawls})


@router.get("/crawl/{job_id}")
@router.get("/batch/scrape/{job_id}")
async def status(
    job_id: str,
    http: Request,
    skip: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    limit: Annotated[int, Query(ge=1)] = 100,
) -> Response:
    jobs, asked = stack_of(http).jobs, ResultsRequest(cursor=skip, limit=min(limit, 1000), only="pages")
    if isinstance(details := await jobs.details(job_id), Failure):
        return _refuse(http, details)
    if isinstance(results := await jobs.results(job_id, asked, by_page=True), Failure):
        return _refuse(http, results)
    job, options = results.job, _options(details.view)
    reply = {
        "success": True,
        "status": job.status if job.status.is_over else "scraping",
        "total": job.total,
        "completed": job.pages,
        "creditsUsed": job.pages,
        "createdAt": job.created_at.isoformat(),
        "completedAt": job.finished_at and job.finished_at.isoformat(),
        "expiresAt": job.expires_at.isoformat(),
        "duration": round(((job.finished_at or datetime.now(UTC)) - job.created_at).total_seconds(), 2),
        "next": _own_url(http, skip=results.cursor, limit=asked.limit) if results.has_more else None,
        "error": job.error and explain(job.error.as_failure()),
        "warning": " ".join([*details.view.get("warnings", ()), *_warnings(job)]) or None,
        "data": [await _page(page, options) for page in results.pages],
    }
    return JsonAnswer({name: value for name, value in reply.items() if value is not None})


@router.get("/crawl/{job_id}/errors")
@router.get("/batch/scrape/{job_id}/errors")
async def errors(job_id: str, http: Request) -> Response:
    jobs, listed = stack_of(http).jobs, list[dict[str, str]]()
    if isinstance(forbidden := await jobs.forbidden(job_id, _MAX_ERRORS), Failure):
        return _refuse(http, forbidden)
    blocked, cursor, has_more = list(forbidden), 0, True
    while has_more and len(listed) < _MAX_ERRORS:
        results = await jobs.results(job_id, ResultsRequest(cursor=cursor, limit=1000, only="errors"))
        if isinstance(results, Failure):
            return _refuse(http, results)
        cursor, has_more = results.cursor, results.has_more
        for page in results.errors:
            if page.error.reason is Reason.ROBOTS_DISALLOW:
                blocked.append(page.url)
                continue
            error = {"code": page.error.reason.value, "error": explain(page.error.as_failure())}
            listed.append(
                {"id": f"{job_id}.{len(listed)}", "timestamp": page.at.isoformat(), "url": page.url, **error}
            )
    return JsonAnswer({"errors": listed, "robotsBlocked": blocked})


@router.delete("/crawl/{job_id}")
@router.delete("/batch/scrape/{job_id}")
async def cancel(job_id: str, http: Request) -> Response:
    if isinstance(job := await stack_of(http).jobs.cancel(job_id), Failure):
        return _refuse(http, job)
    if job.status is not JobStatus.CANCELLED:
        return JsonAnswer({"success": False, "error": f"The job has already {job.status}."}, 409)
    return JsonAnswer({"success": True, "status": "cancelled"})


async def word_event(job: StoredJob, event: Event, page: CrawledPage | None) -> bytes:
    assert job.request.webhook
    failure = job.progress.failure if event == "failed" else None
    body = {
        "success": event != "failed",
        "type": f"{'crawl' if job.request.url else 'batch_scrape'}.{event}",
        "id": job.id,
        "data": [await _page(page, _options(job.spec.view))] if page else [],
        "metadata": job.request.webhook.metadata,
        **({"error": f"{failure.reason}: {fit(failure.message, TERMS)}"} if failure else {}),
    }
    return json.dumps(body).encode()


async def _start(
    http: Request,
    call: Start,
    options: ScrapeOptions,
    fields: Mapping[str, Any],
    key: str | None,
    warnings: list[str],
    **extra: object,
) -> Response:
    tracking = options.change_tracking
    with validating():
        request = CrawlRequest(
            **fields,
            max_concurrency=call.max_concurrency,
            webhook=call.webhook and call.webhook.model_dump(include=set(Hook.model_fields)),
            compare=bool(tracking),
            fresh=bool(tracking),
            tag=tracking.tag if tracking else "",
            max_age_seconds=None if options.max_age is None else options.max_age / 1000,
            store=options.store_in_cache,
            links="links" in options.formats,
            whole_page=not options.only_main_content,
            selector=", ".join(filter(None, options.include_tags)) or None,
            exclude_selector=", ".join(filter(None, options.exclude_tags)) or None,
        )
    formats = [
        {"type": name, "modes": tracking.modes} if tracking and name == "changeTracking" else name
        for name in options.formats
    ]
    warnings = [*warnings, *options.warnings]
    view = {"formats": formats, "warnings": warnings}
    job = await stack_of(http).crawl(request, caller_of(http), view=view, idempotency_key=key)
    if isinstance(job, Failure):
        return _refuse(http, job)
    warning = {"warning": " ".join(warnings)} if warnings else {}
    url = f"{_own_url(http).rstrip('/')}/{job.id}"
    return JsonAnswer({"success": True, "id": job.id, "url": url, **extra, **warning})


def _sorted_out(urls: list[str]) -> tuple[list[str], list[str]]:
    valid, invalid = list[str](), list[str]()
    for url in urls:
        (invalid if isinstance(parse_target(url), Failure) else valid).append(url)
    return valid, invalid


def _options(view: Mapping[str, Any]) -> ScrapeOptions:
    return ScrapeOptions.model_validate({"formats": view.get("formats", [])})


async def _page(page: CrawledPage, options: ScrapeOptions) -> dict[str, Any]:
    page.change = page.change.model_copy(update={"diff": page.diff}) if page.change else Change(status="new")
    document = await page_document(page.url, page, options)
    if page.unlinked and "changeTracking" in document:
        document["changeTracking"]["visibility"] = "hidden"
    return document


def _warnings(job: Job) -> list[str]:
    found_little = job.status.is_over and job.pages <= 1
    skipped = [skip for skip in job.skipped if found_little or skip.reason not in (*_EXPECTED, *_ASKED_FOR)]
    notes = [
        job.message and f"The job is paused. {job.message}",
        job.error and explain(job.error.as_failure()),
        skipped_text(skipped, _TERMS),
        job.errors and f"{job.errors:,} of the URLs could not be read. The job's errors list them.",
    ]
    return [*(note for note in notes if isinstance(note, str) and note), *job.warnings]


def _own_url(http: Request, **query: int) -> str:
    return str(own_url(http).replace_query_params(**query))


def _refuse(http: Request, failure: Failure) -> Response:
    return FIRECRAWL.refuse(failure, caller_of(http))
