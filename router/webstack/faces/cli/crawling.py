"""The work of `webstack crawl`: start a job or take one up, and write its results as they come."""

import hashlib
import shutil
import sys
import time
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import anyio
import typer
from anyio import to_thread
from pydantic import ValidationError

from webstack.core.backend import Backend, Caller
from webstack.faces.advice import Terms, fit
from webstack.faces.cli.calls import terms_of
from webstack.faces.cli.crawl_commands import CrawlFormat
from webstack.faces.cli.crawl_files import OneFile, as_llms, as_ndjson
from webstack.faces.cli.crawl_folder import Folder
from webstack.faces.cli.program import Misuse, Problem
from webstack.faces.cli.safe_text import one_line, printable_json
from webstack.faces.cli.session import open_backend, read_settings
from webstack.faces.invalid import invalid_request
from webstack.faces.job_words import progress_text, skipped_text
from webstack.faces.mcp.text import error_text
from webstack.models.base import Error
from webstack.models.crawl import CrawlRequest, Job, Jobs, JobStatus, PageError, ResultsRequest
from webstack_common.failures import Failure, Reason

T = TypeVar("T")

_CLIENT = "cli"
_POLL_SECONDS = 0.25
_LOG_SECONDS = 5.0
_PATIENCE_SECONDS = 60.0  # With a server that is being restarted.
_ERRORS_SHOWN = 10
_INTERRUPTED = 130
_GIVEN_UP = (JobStatus.FAILED, JobStatus.CANCELLED)
_SUFFIXES = {".ndjson": CrawlFormat.NDJSON, ".jsonl": CrawlFormat.NDJSON, ".txt": CrawlFormat.LLMS}
_FILE_NAMES = {CrawlFormat.NDJSON: "pages.ndjson", CrawlFormat.LLMS: "llms-full.txt"}


def crawl(flags: Mapping[str, Any]) -> None:
    settings, terms = read_settings(), terms_of(flags)
    request = _request(flags, terms)
    asked = request.model_dump_json(
        exclude_defaults=True, exclude={"fresh", "delay_seconds", "deadline_seconds"}
    )
    output = _output(flags, hashlib.sha256(asked.encode()).hexdigest()[:16])
    follower = _Follower(output, terms)

    async def work() -> Job:
        async with open_backend(settings, _CLIENT) as backend:
            job = await follower.begin(backend, request)
            try:
                return await follower.follow(backend, job)
            finally:
                if not flags["out"]:  # Nothing could take it up again.
                    with anyio.move_on_after(5, shield=True):
                        await backend.jobs.cancel(job.id)

    job = None
    try:
        job = anyio.run(work)
    except KeyboardInterrupt:
        state = "The job goes on in the server" if settings.url else "Stopped"
        follower.say(f"{state}. Run the same command to take it up." if flags["out"] else "Stopped.")
        raise typer.Exit(_INTERRUPTED) from None
    finally:
        changes = output.close(is_over=job is not None)
    follower.sum_up(job, changes, flags["out"])


def show(ask: Callable[[Backend], Awaitable[Job | Jobs | Failure]], as_json: bool) -> None:
    async def work() -> Job | Jobs | Failure:
        async with open_backend(read_settings(), _CLIENT) as backend:
            return await ask(backend)

    result = _or_stop(anyio.run(work), terms_of(()))
    if as_json or not sys.stdout.isatty():
        typer.echo(printable_json(result.model_dump_json()))
        return
    jobs = result.jobs if isinstance(result, Jobs) else [result]
    lines = (
        f"{job.id}  {job.status:9}  {progress_text(job)}  {one_line(job.url or 'a list')}" for job in jobs
    )
    typer.echo("\n".join(lines) or "There is no job.")


class _Follower:
    def __init__(self, output: Folder | OneFile, terms: Terms) -> None:
        self._output, self._terms = output, terms
        self._errors: list[PageError] = []
        self._shown_at = time.monotonic() - _LOG_SECONDS / 2
        self._is_live = sys.stderr.isatty()

    async def begin(self, backend: Backend, request: CrawlRequest) -> Job:
        job: Job | Failure | None = None
        if job_id := self._output.unfinished_job:
            job = await backend.jobs.resume(job_id)
            is_lost = job.reason is Reason.NOT_FOUND if isinstance(job, Failure) else job.status in _GIVEN_UP
            job = None if is_lost else job
        if isinstance(job, Job):
            self.say(f"Going on from {progress_text(job)}.")
        # The job that filled the folder may have expired, and the cache must not hide a change.
        request = request.model_copy(update={"fresh": True}) if self._output.has_pages else request
        job = _or_stop(job or await backend.crawl(request, Caller("cli", _CLIENT)), self._terms)
        self._output.begin(job)
        return job

    async def follow(self, backend: Backend, job: Job) -> Job:
        cursor, heard_at = 0, time.monotonic()
        while True:
            results = await backend.jobs.results(job.id, ResultsRequest(cursor=cursor))
            if isinstance(results, Failure):
                if not results.rule.retryable or time.monotonic() - heard_at > _PATIENCE_SECONDS:
                    _stop(results, self._terms)
                await anyio.sleep(1)
                continue
            await to_thread.run_sync(self._output.take, results)
            job, cursor, heard_at = results.job, results.cursor, time.monotonic()
            self._errors += results.errors[: _ERRORS_SHOWN - len(self._errors)]
            if job.status.is_over and not results.has_more:
                return job
            self._show(job)
            if not results.has_more:
                await anyio.sleep(_POLL_SECONDS)
            if job.status is JobStatus.PAUSED:  # A command that was killed seems alive for a few seconds.
                await backend.jobs.resume(job.id)

    def say(self, text: str) -> None:
        typer.echo(("\r\x1b[K" if self._is_live else "") + one_line(text), err=True)

    def sum_up(self, job: Job, changes: str | None, out: Path | None) -> None:
        for page in self._errors:
            self.say(f"Not read ({page.error.reason}): {page.url}")
        if job.errors > len(self._errors):
            self.say(f"Not read: {job.errors - len(self._errors):,} more.")
        for note in filter(None, [*job.warnings, skipped_text(job.skipped, self._terms), changes]):
            self.say(note)
        self.say(
            f"{job.status.capitalize()}: {progress_text(job)}{f', in {out}' if out and job.pages else ''}."
        )
        if job.error:
            _stop(job.error.as_failure(), self._terms)
        if job.status is JobStatus.CANCELLED or not job.pages:
            raise Problem(
                "The job was cancelled." if job.status is JobStatus.CANCELLED else "No page was read."
            )

    def _show(self, job: Job) -> None:
        text = progress_text(job) + (f". Paused: {job.message}" if job.message else "")
        if self._is_live:
            width = shutil.get_terminal_size().columns - 1
            typer.echo(f"\r\x1b[K{text[:width]}", err=True, nl=False)
        elif time.monotonic() - self._shown_at >= _LOG_SECONDS:
            self._shown_at = time.monotonic()
            self.say(text)


def _request(flags: Mapping[str, Any], terms: Terms) -> CrawlRequest:
    fields = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in flags.items()
        if name in CrawlRequest.model_fields and value is not False and value not in (None, (), [])
    }
    if bool(flags["url"]) == bool(flags["input_file"]):
        raise Misuse("Give a URL to crawl, or a list of URLs with --input.")
    if path := flags["input_file"]:
        from webstack.faces.cli.output import note
        from webstack.faces.cli.url_list import read_url_list

        with sys.stdin.buffer if str(path) == "-" else Path(path).expanduser().open("rb") as stream:
            fields["urls"] = read_url_list(stream, flags["column"], note)
        if flags["out"] and Path(path).expanduser().resolve() == Path(flags["out"]).expanduser().resolve():
            raise Misuse("--out would replace the list. Choose another name.")
    try:
        return CrawlRequest.model_validate(fields)
    except ValidationError as error:
        _stop(invalid_request(error.errors()), terms)


def _output(flags: Mapping[str, Any], asked: str) -> Folder | OneFile:
    out, form = (
        flags["out"] and Path(flags["out"]).expanduser(),
        flags["form"] and CrawlFormat(flags["form"].lower()),
    )
    by_name = None if not out or out.is_dir() else _SUFFIXES.get(out.suffix.lower())
    form = form or by_name or (CrawlFormat.MD if out else CrawlFormat.NDJSON)
    if form is CrawlFormat.MD:
        if not out or (out.exists() and not out.is_dir()):
            raise Misuse("Markdown files need --out FOLDER. One file must end in .ndjson or .txt.")
        return Folder(out, asked)
    if out and (out.is_dir() or not out.suffix):
        out /= _FILE_NAMES[form]
    return OneFile(out, asked, as_ndjson if form is CrawlFormat.NDJSON else as_llms)


def _or_stop(result: T | Failure, terms: Terms) -> T:
    if isinstance(result, Failure):
        _stop(result, terms)
    return result


def _stop(failure: Failure, terms: Terms) -> NoReturn:
    error = Error.of(Failure(failure.reason, fit(failure.message, terms)))
    raise (Misuse if failure.reason is Reason.INVALID_REQUEST else Problem)(error_text(error))
