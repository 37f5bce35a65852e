"""One adapter at work on one URL: all that it may ask for."""

import json
import math
import re
import secrets
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import anyio

from webstack.read.adapters.errors import SHAPE_CHANGED, SHAPE_ERRORS, Failed, StandAside, anchor
from webstack.read.adapters.memory import Memory
from webstack.read.adapters.service import KeyedSender, Service, refusal
from webstack.read.adapters.settings import AdapterSettings
from webstack.read.examiner import Examiner
from webstack.read.fetcher import Fetcher, FetchOptions
from webstack.read.options import ReadOptions
from webstack.read.step import StepInput
from webstack.read.steps.download import DownloadStep
from webstack.read.target import Target, follow
from webstack_common.failures import Failure, Reason
from webstack_common.formats import MIB, Format, sniff
from webstack_common.wire import ConvertOptions, Document, Snapshot

T = TypeVar("T")

MAX_PAGES = 10
_MAX_JSON_BYTES = 10 * MIB
_MAX_SHARE_SECONDS = 20.0
_QUOTA_PATIENCE_SECONDS = 10  # A longer pause fails at once, which leaves the ladder its time.
_FINISH_SECONDS = 1.0  # Kept back from the deadline, to hand over what there is.
_NEXT_QUERY = re.compile(r'<[^<>?]*\?([^<>]*)>;\s*rel="?next\b')


@dataclass(frozen=True)
class Tools:
    fetcher: Fetcher
    examiner: Examiner
    memory: Memory
    settings: AdapterSettings


@dataclass(repr=False)
class Call:
    name: str
    tools: Tools
    given: StepInput
    deadline: float
    share: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    """Until the adapter has something to show, half of the time left is the ladder's."""
    warnings: list[str] = field(default_factory=list)
    is_cut: bool = False
    is_provisional: bool = False
    missed: Failure | None = None
    """Why the last optional part was left out."""
    lacking: str = ""
    """What an ordinary read would lack, such as "The transcript". The reply says so if the adapter fails."""
    source: Snapshot | None = None
    """The page, if the adapter read it."""
    probe_marks: re.Pattern[bytes] | None = None
    """Set while it is not known whether the host runs the adapter's platform."""

    @property
    def target(self) -> Target:
        return self.given.target

    @property
    def settings(self) -> AdapterSettings:
        return self.tools.settings

    @property
    def seconds_left(self) -> float:
        return self.deadline - anyio.current_time()

    def start_share(self) -> None:
        self.share.deadline = anyio.current_time() + min(self.seconds_left / 2, _MAX_SHARE_SECONDS)

    def note_timeout(self) -> Failure:
        self.is_provisional |= self.seconds_left < _MAX_SHARE_SECONDS
        return Failure(Reason.TIMEOUT)

    def cut(self, warning: str) -> None:
        """The result is not the whole."""
        self.is_cut = True
        self.warnings.append(warning)

    def walled(self, wall: Failure) -> Failed:
        """To raise when the page is a wall, which the ordinary read must then not take for the page."""
        if not self.given.page:
            self.given.session.page = wall
        return Failed(wall)

    @contextmanager
    def optional(
        self, part: str, *, cuts: bool, may_be_absent: bool = False, seconds: float = math.inf
    ) -> Iterator[None]:
        """If this part fails or is late, that costs a warning. `cuts`: the result is then partial."""
        self.share.deadline = math.inf
        left = self.seconds_left
        try:
            with anyio.move_on_after(min(seconds, max(left - _FINISH_SECONDS, left / 2))):
                yield
                return
            failure = self.note_timeout()
        except Failed as error:
            if may_be_absent and error.is_not_found:
                return
            failure = error.failure
        except SHAPE_ERRORS:
            failure = SHAPE_CHANGED
        self.missed = failure
        self.warnings.append(f"{part} could not be read in full ({failure.reason}).")
        self.is_cut |= cuts
        # A later read may get the whole, so this one is not cached.
        self.is_provisional |= cuts and failure.rule.retryable

    async def wait_for(self, quota: str) -> None:
        _value(await self.tools.fetcher.pacer.wait_out(quota, _QUOTA_PATIENCE_SECONDS))

    @asynccontextmanager
    async def spaced(self, quota: str, gap_seconds: float) -> AsyncIterator[None]:
        """For an API whose terms ask for a wider gap than we give a site."""
        async with self.tools.fetcher.pacer.spaced(quota, gap_seconds, _QUOTA_PATIENCE_SECONDS) as refused:
            yield _value(refused)

    async def get(
        self, service: Service, path: str, *, body: Any = None, is_json: bool = False, accept: str = ""
    ) -> Snapshot:
        """A 2xx answer. A `body` is posted as JSON."""
        fetcher = self.tools.fetcher
        target = _value(follow(self.target, service.base_url + path))
        keys = {name: key.get_secret_value() for name, key in service.key_params.items() if key}
        bearer = {"authorization": f"Bearer {service.bearer.get_secret_value()}"} if service.bearer else {}
        accept = "application/json" if is_json else accept
        options = FetchOptions(
            headers=({"accept": accept} if accept else {})
            | ({} if body is None else {"content-type": "application/json"}),
            url_headers={target.url: bearer},
            body=None if body is None else json.dumps(body).encode(),
            max_bytes=_MAX_JSON_BYTES if is_json else None,
            api=service.is_documented,
            via=KeyedSender(fetcher.sender, target.url, keys) if keys else None,
        )
        if service.base_url:
            await self.wait_for(service.base_url)
        answer = _value(await fetcher.fetch(target, self.given.session, options))
        if self.probe_marks and _bears(answer, self.probe_marks):
            await self.settle(True)
        if failure := refusal(answer):
            if service.base_url and failure.retry_after_seconds:
                await fetcher.pacer.pause(service.base_url, failure.retry_after_seconds)
            raise Failed(failure)
        return answer

    async def json(self, service: Service, path: str, *, body: Any = None) -> Any:
        return _load(await self.get(service, path, body=body, is_json=True))

    async def pages(self, service: Service, path: str, of: str) -> AsyncIterator[list[Any]]:
        """A list, paged by the `Link` header. Only the link's query is used, so the key stays at home."""
        for _ in range(MAX_PAGES):
            answer = await self.get(service, path, is_json=True)
            yield anchor(_load(answer), list)
            if not (onward := _NEXT_QUERY.search(answer.headers.get("link", ""))):
                return
            path = f"{path.partition('?')[0]}?{onward[1]}"
        self.cut(f"Only the first {MAX_PAGES} pages of {of} were read.")

    async def page(self) -> Snapshot:
        """The page as HTML. If there is none, the ladder's own steps say why."""
        page = await self.download()
        if page.status != 200 or sniff(page.content_type, page.body) is not Format.HTML:
            raise StandAside
        self.source = page
        return page

    async def require_platform(self, marks: re.Pattern[bytes], probes: Callable[[Snapshot], bool]) -> None:
        """Stand aside unless the host runs this adapter's platform, whose pages or headers bear `marks`.

        If the page has none but `probes` holds for it, the adapter's own requests are the probe.
        """
        verdict = await self.tools.memory.verdict(self.name, self.target)
        if verdict is None:
            page = await self.download()
            if _bears(page, marks):
                await self.settle(verdict := True)
            elif page.status not in (304, 429) and probes(page):
                self.probe_marks, verdict = marks, True
            elif page.status == 200:
                await self.settle(False)
        if not verdict:
            raise StandAside

    async def settle(self, runs_platform: bool) -> None:
        self.probe_marks = None
        await self.tools.memory.remember(self.name, self.target, runs_platform)

    async def examine(self, snapshot: Snapshot) -> Document:
        """What the ordinary ladder would make of it."""
        reading = _value(await self.tools.examiner.examine(snapshot, ReadOptions(), self.name))
        if reading.wall:
            raise Failed(reading.wall)
        return reading.document

    async def select(
        self, page: Snapshot, selector: str, exclude: str | None = None, *, links: bool = True
    ) -> Document:
        """The elements that match, converted. It is empty if none does."""
        options = ConvertOptions(selector=selector, exclude_selector=exclude, link_targets=links)
        document = await self.tools.examiner.converter.convert(page, options)
        is_unmatched = isinstance(document, Failure) and document.reason is Reason.INVALID_REQUEST
        return Document(markdown="") if is_unmatched else _value(document)

    async def markdown(self, fragments: Sequence[str]) -> list[str]:
        """Each piece of HTML as Markdown, in one conversion."""
        if not any(fragments):
            return list(fragments)
        border = secrets.token_hex(8)
        html = f"<p>{border}</p>".join(f"<div>{fragment}</div>" for fragment in fragments)
        body = f"<!doctype html><body>{html}".encode()
        page = Snapshot(url=self.target.url, content_type="text/html; charset=utf-8", body=body)
        parts = (await self.select(page, "body")).markdown.split(border)
        return [part.strip() for part, _ in zip(parts, fragments, strict=True)]

    async def download(self) -> Snapshot:
        """The page, downloaded once for all steps. The ladder would wait as long, so the share waits."""
        if (page := self.given.page or self.given.session.page) is None:
            self.share.deadline = math.inf
            page = await DownloadStep(self.tools.fetcher, self.tools.examiner).download(self.given)
            self.start_share()
        if isinstance(page, Failure):
            raise StandAside
        return page


def _value(result: T | Failure) -> T:
    if isinstance(result, Failure):
        raise Failed(result)
    return result


def _bears(answer: Snapshot, marks: re.Pattern[bytes]) -> bool:
    headers = "\n".join(f"{name}: {value}" for name, value in answer.headers.items())
    return bool(marks.search(headers.encode()) or marks.search(answer.body))


def _load(answer: Snapshot) -> Any:
    if answer.cut:
        raise Failed(Failure(Reason.TOO_LARGE))
    return json.loads(answer.body)
