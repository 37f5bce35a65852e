"""A site's indexes and contents pages: downloaded under policy, parsed in a thread, and kept sealed."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from webstack.digest.interrupt import run_stoppable
from webstack.discover.scope import resolve
from webstack.discover.visitor import Visitor
from webstack.read.examiner import status_failure
from webstack.read.fetcher import FetchOptions
from webstack.read.freshness import forbids_storing
from webstack.read.target import Target
from webstack.sitesearch.batch import NoteBatch, build_batch
from webstack.sitesearch.formats import MISSHAPEN
from webstack.sitesearch.leads import Leads
from webstack.sitesearch.markup import RawPage
from webstack.sitesearch.notes import Note, NoteKind
from webstack_common.failures import Failure, Reason
from webstack_common.formats import MIB, Format, sniff
from webstack_common.wire import Snapshot

MAX_INDEX_BYTES = 32 * MIB
_KIND = "site-file.1"
_FAILED = b"!"

Parser = Callable[[Mapping[str, str]], Iterator[Note]]


class SiteFile(NamedTuple):
    name: str
    batch: NoteBatch
    leads: Leads
    may_store: bool = True


@dataclass(frozen=True)
class SiteFiles:
    visitor: Visitor
    fresh: bool

    async def page(self, target: Target, *, waits: bool) -> SiteFile | Failure:
        """For its links. No gate has judged it, so its own text is only a hint, and is never shown."""

        def parse(name: str, snapshot: Snapshot) -> SiteFile:
            page = RawPage(snapshot.url, text_of(snapshot))
            own = Note(page.url, NoteKind.LABEL, page.title), Note(page.url, NoteKind.WORDS, page.text())
            notes = (note for notes in (own, page.link_notes()) for note in notes)
            batch = build_batch(notes, resolve(page.url, page.url) or target)
            return SiteFile(name, batch, Leads.of(page), not forbids_storing(snapshot.headers))

        async def make(name: str) -> SiteFile | Failure:
            snapshot = await self.download(target, None, waits=waits)
            if isinstance(snapshot, Failure):
                return snapshot
            if sniff(snapshot.content_type, snapshot.body) is not Format.HTML:
                return Failure(Reason.UNSUPPORTED_CONTENT_TYPE)
            return await run_stoppable(partial(parse, name, snapshot))

        return await self._remembered(f"page {target.key}", target, make)

    async def index(self, files: Mapping[str, Target], parser: Parser) -> SiteFile | Failure:
        """`files` are by the URLs that `parser` knows them by."""
        first = next(iter(files.values()))

        def parse(name: str, snapshots: Sequence[Snapshot]) -> SiteFile | Failure:
            texts = {url: text_of(snapshot) for url, snapshot in zip(files, snapshots, strict=True)}
            try:
                batch = build_batch(parser(texts), first)
            except MISSHAPEN:
                return Failure(Reason.PARSE_FAILED)
            may_store = not any(forbids_storing(snapshot.headers) for snapshot in snapshots)
            return SiteFile(name, batch, Leads(url=first.url), may_store)

        async def make(name: str) -> SiteFile | Failure:
            snapshots = []
            for target in files.values():
                snapshot = await self.download(target, MAX_INDEX_BYTES)
                if isinstance(snapshot, Failure) or snapshot.cut:
                    return snapshot if isinstance(snapshot, Failure) else Failure(Reason.TOO_LARGE)
                if snapshot.body.lstrip()[:14].lower().startswith((b"<!doctype", b"<html")):
                    return Failure(Reason.NOT_FOUND)  # Many sites answer every path with their front page.
                snapshots.append(snapshot)
            return await run_stoppable(partial(parse, name, snapshots))

        return await self._remembered(f"index {next(iter(files))}", first, make)

    async def download(
        self, target: Target, max_bytes: int | None, *, waits: bool = False
    ) -> Snapshot | Failure:
        """Never with a login, and never stored. With `waits`, it keeps `Crawl-delay`."""
        fetcher = self.visitor.fetcher
        options = FetchOptions(
            {"accept": "*/*" if max_bytes else "text/html, */*;q=0.8"}, max_bytes=max_bytes
        )
        with fetcher.session() as session:
            async with fetcher.crawl_delay(target, session, waits=waits) as refusal:
                snapshot = refusal or await fetcher.fetch(target, session, options)
        return snapshot if isinstance(snapshot, Failure) else status_failure(snapshot) or snapshot

    async def _remembered(
        self, name: str, target: Target, make: Callable[[str], Awaitable[SiteFile | Failure]]
    ) -> SiteFile | Failure:
        cache, seconds = self.visitor.cache, self.visitor.reader.pages.fresh_seconds
        entry = None if self.fresh else await cache.get(_KIND, name)
        if entry and entry.fresh:
            if entry.payload.startswith(_FAILED):
                return Failure(Reason(entry.payload.removeprefix(_FAILED).decode()))
            leads, _, packed = entry.payload.partition(b"\n")
            batch = await run_stoppable(partial(NoteBatch.from_bytes, packed))
            return SiteFile(name, batch, Leads.model_validate_json(leads))
        file = await make(name)
        if isinstance(file, SiteFile) and file.may_store:
            payload = file.leads.model_dump_json().encode() + b"\n" + await run_stoppable(file.batch.to_bytes)
        elif isinstance(file, Failure) and file.reason in (
            Reason.NOT_FOUND,
            Reason.PARSE_FAILED,
            Reason.TOO_LARGE,
        ):
            payload = _FAILED + file.reason.encode()
            seconds = min(seconds, file.rule.cache_seconds) if name.startswith("page") else seconds
        else:
            return file
        await cache.put(_KIND, name, payload, site=target.site, fresh_seconds=seconds)
        return file


def text_of(snapshot: Snapshot) -> str:
    return html_to_unicode(snapshot.content_type, snapshot.body)[1]
