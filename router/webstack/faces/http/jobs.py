"""Our own routes for jobs."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Request, Response

from webstack.core.backend import Caller
from webstack.faces.http.dialect import caller_of, stack_of
from webstack.models.base import Reply
from webstack.models.crawl import CrawlRequest, Job, JobResults, Jobs, ResultsRequest
from webstack_common.failures import Failure


def add_job_routes(
    router: APIRouter,
    respond: Callable[[Reply | Failure, Caller], Response],
    schema: Callable[[type[Reply]], dict[str, Any]],
) -> None:
    @router.post("/crawl", **schema(Job))
    async def start_job(
        request: CrawlRequest, http: Request, idempotency_key: Annotated[str | None, Header()] = None
    ) -> Response:
        """Start to crawl a site, or to read a long list of URLs. It answers at once."""
        job = await stack_of(http).crawl(request, caller_of(http), idempotency_key=idempotency_key)
        return respond(job, caller_of(http))

    @router.get("/crawl", **schema(Jobs))
    async def list_jobs(http: Request) -> Response:
        """The newest jobs, with their progress."""
        return respond(await stack_of(http).jobs.list(), caller_of(http))

    @router.get("/crawl/{job_id}", **schema(JobResults))
    async def read_job(job_id: str, request: Annotated[ResultsRequest, Query()], http: Request) -> Response:
        """A job's state, and its results from the cursor on. It need not be over."""
        return respond(await stack_of(http).jobs.results(job_id, request), caller_of(http))

    @router.post("/crawl/{job_id}/cancel", **schema(Job))
    async def cancel_job(job_id: str, http: Request) -> Response:
        """Stop a job, and keep the pages that it has."""
        return respond(await stack_of(http).jobs.cancel(job_id), caller_of(http))

    @router.post("/crawl/{job_id}/resume", **schema(Job))
    async def resume_job(job_id: str, http: Request) -> Response:
        """Take up a job whose command has stopped."""
        return respond(await stack_of(http).jobs.resume(job_id), caller_of(http))

    @router.delete("/crawl/{job_id}", **schema(Job))
    async def delete_job(job_id: str, http: Request) -> Response:
        """Stop a job, and delete it with its results."""
        return respond(await stack_of(http).jobs.delete(job_id), caller_of(http))
