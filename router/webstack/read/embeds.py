"""Pages whose content is elsewhere. A frameset or a lone embedded document is followed with no browser."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from typing import Any

import anyio

from webstack.read.api_manuals import ApiManuals
from webstack.read.examiner import Examiner
from webstack.read.fetcher import Fetcher, FetchOptions
from webstack.read.joining import JoinedPlaces
from webstack.read.outcome import Reading
from webstack.read.step import StepInput
from webstack.read.style_sheets import StyleSheets
from webstack.read.target import follow
from webstack_common.embeds import Embed
from webstack_common.failures import Action, Failure, Reason
from webstack_common.lists import MAX_BUNDLE_BYTES, MORE_ROWS, ListScripts
from webstack_common.styles import StyleDoubt
from webstack_common.wire import Acceptance, Document, Snapshot

_MAX_DEPTH = 2
_MAX_FRAMES = 8
_SCRIPT_SECONDS = 3.0
_LEAST_STYLED_SHARE = 0.3
_MAY_EMBED = re.compile(rb"<(?:i?frame|embed|object|video)\b|pdf", re.I)
_BARE = (Reason.EMPTY_BODY, Reason.JS_SHELL)


@dataclass(frozen=True)
class Embeds:
    fetcher: Fetcher
    examiner: Examiner
    via: FetchOptions = field(default_factory=FetchOptions)
    """It carries no login and no validator, which belong to the page."""

    async def complete(
        self, result: Reading | Failure, page: Snapshot, given: StepInput, tier: str, depth: int = 1
    ) -> Reading | Failure:
        """What only a browser can get makes a download thin, so that the ladder climbs."""
        if manual := await ApiManuals(self.fetcher, self.examiner, self.via, given, tier).complete(
            result, page
        ):
            return manual
        if isinstance(result, Reading) and result.document.style_doubt:
            result = await self._with_styles_read(result, result.document.style_doubt, page, given)
        if isinstance(result, Reading) and result.document.list_scripts:
            result = await self._with_scripts_read(result, result.document.list_scripts, given)
        wrapper = await self._wrapper(result, page, tier)
        if not wrapper or wrapper.wall or not (wrapper.document.embeds or wrapper.document.has_more_rows):
            return result
        document = wrapper.document
        takes_pages = not (
            page.rendered or given.session.loan
        )  # A browser has tried, or can bring the login.
        wanted = [e for e in document.embeds if e.is_the_page and (e.kind == "file" or takes_pages)]
        if wanted and depth <= _MAX_DEPTH and len(wanted) <= _MAX_FRAMES:
            parts = {embed: await self._read(embed, given, tier, depth) for embed in wanted}
            return _joined(wrapper, parts, is_bare=isinstance(result, Failure), rendered=page.rendered)
        if isinstance(result, Failure):
            return (
                replace(result, detail=f"{result.message} {document.embeds[0].warning}")
                if document.embeds
                else result
            )
        needs_browser = document.has_more_rows or any(embed.kind == "page" for embed in document.embeds)
        if not needs_browser or result.acceptance is not Acceptance.ACCEPTED:
            return result
        may_climb = not (page.rendered or given.options.for_links)
        return result.model_copy(update={"acceptance": Acceptance.THIN if may_climb else Acceptance.PARTIAL})

    async def _with_styles_read(
        self, reading: Reading, doubt: StyleDoubt, page: Snapshot, given: StepInput
    ) -> Reading:
        """A browser may get a sheet that a download cannot. Whatever happens, the page is still read."""
        sheets = StyleSheets(self.fetcher, self.via, given)
        if not reading.wall and reading.acceptance is not Acceptance.PARTIAL:
            await sheets.download(doubt.urls)
        left: StyleDoubt | None = doubt
        if sheets.texts:
            styled = page.model_copy(update={"style_sheets": sheets.texts})
            again = await self.examiner.examine(styled, given.options, reading.tier, given.target.url)
            # A sheet may hide much of a page until its scripts have run.
            if isinstance(again, Reading) and not again.wall and _is_most_of(again, reading):
                reading = again.model_copy(update={"validators": reading.validators})
                left = reading.document.style_doubt
        warnings = [*reading.document.warnings, *([left.warning] if left else [])]
        document = reading.document.model_copy(update={"style_doubt": None, "warnings": warnings})
        climbs = left and sheets.has_failed and not given.is_last and not given.options.for_links
        acceptance = Acceptance.THIN if climbs else reading.acceptance
        return reading.model_copy(update={"document": document, "acceptance": acceptance})

    async def _with_scripts_read(self, reading: Reading, scripts: ListScripts, given: StepInput) -> Reading:
        """A download or two, in place of a render for every plain list that has a script."""
        if given.options.links_suffice:
            return reading
        warning = None
        with anyio.move_on_after(_SCRIPT_SECONDS):
            for url in [] if reading.wall else scripts.urls:
                if warning := scripts.warning_from(await self._script(url, given)):
                    break
        warnings = [*reading.document.warnings, *filter(None, [warning])]
        update = {"list_scripts": None, "has_more_rows": warning == MORE_ROWS, "warnings": warnings}
        return reading.model_copy(update={"document": reading.document.model_copy(update=update)})

    async def _script(self, url: str, given: StepInput) -> str:
        """Empty if it cannot be had. A crawl gets it once, and not for each of its lists."""
        target, remembered = follow(given.target, url), self.fetcher.linked_files
        if isinstance(target, Failure):
            return ""
        if given.options.is_bulk and (known := remembered.get(target.url)) is not None:
            return known
        file = await self.fetcher.fetch(target, given.session, replace(self.via, max_bytes=MAX_BUNDLE_BYTES))
        if isinstance(file, Failure) or file.status != 200:
            return ""
        text = file.body.decode(errors="replace")
        if given.options.is_bulk:
            remembered[target.url] = text
        return text

    async def _wrapper(self, result: Reading | Failure, page: Snapshot, tier: str) -> Reading | None:
        if isinstance(result, Reading):
            return result
        is_bare = result.reason in _BARE and page.status == 200 and _MAY_EMBED.search(page.body)
        return await self.examiner.whole_text(page, tier) if is_bare else None

    async def _read(self, embed: Embed, given: StepInput, tier: str, depth: int) -> Reading | Failure:
        target = follow(given.target, embed.url)
        page = (
            target
            if isinstance(target, Failure)
            else await self.fetcher.fetch(target, given.session, self.via)
        )
        if isinstance(page, Failure):
            return page
        # With no deadline a PDF comes as one document, since its parts would be kept under the wrapper's URL.
        result = await self.examiner.examine(page, replace(given.options, deadline=None), tier)
        return await self.complete(result, page, given, tier, depth + 1)


def _is_most_of(styled: Reading, bare: Reading) -> bool:
    """One of two copies is half."""
    return styled.document.word_count >= _LEAST_STYLED_SHARE * bare.document.word_count


def _joined(
    wrapper: Reading, parts: dict[Embed, Reading | Failure], *, is_bare: bool, rendered: bool
) -> Reading | Failure:
    readings = [part for part in parts.values() if isinstance(part, Reading)]
    failures = {embed: part for embed, part in parts.items() if isinstance(part, Failure)}
    causes = [f"The page's content is at {e.url} and was not read. {f.message}" for e, f in failures.items()]
    if is_bare and not readings:
        return replace(next(iter(failures.values())), detail=causes[0])

    own = wrapper.document
    documents = [*([] if is_bare else [own]), *(reading.document for reading in readings)]
    markdown, places = "", JoinedPlaces()
    for document in documents:
        markdown += "\n\n" if markdown else ""
        places.add(document, len(markdown))
        markdown += document.markdown.rstrip()
    settled = {embed.warning for embed in parts}
    inner = [reading.document for reading in readings]
    document = own.model_copy(
        update={
            "markdown": markdown,
            **vars(places),
            "kind": "api" if any(each.kind == "api" for each in inner) else own.kind,
            "records": _records(documents),
            "title": own.title or next((each.title for each in inner if each.title), None),
            "word_count": sum(each.word_count for each in documents),
            "links": list({link.url: link for each in (*inner, own) for link in each.links}.values()),
            "embeds": [embed for embed in own.embeds if embed not in parts],
            "quality": inner[-1].quality if inner else own.quality,
            "warnings": [
                *(warning for warning in own.warnings if warning not in settled),
                *causes,
                *(warning for each in inner for warning in each.warnings),
            ],
        }
    )
    # A frameset's banner or menu is thin or empty by nature, so one full frame speaks for those.
    verdicts = {reading.acceptance for reading in readings}
    is_whole = Acceptance.ACCEPTED in verdicts and Acceptance.PARTIAL not in verdicts and not failures
    needs_browser = verdicts == {Acceptance.THIN} or any(
        f.rule.action is Action.CLIMB for f in failures.values()
    )
    needs_browser |= any(each.has_more_rows or any(e.kind == "page" for e in each.embeds) for each in inner)
    acceptance = Acceptance.ACCEPTED if is_whole else Acceptance.PARTIAL
    ages = [
        reading.max_age_seconds for reading in (wrapper, *readings) if reading.max_age_seconds is not None
    ]
    return wrapper.model_copy(
        update={
            "document": document,
            "acceptance": Acceptance.THIN if needs_browser and not rendered else acceptance,
            "sha256": hashlib.sha256(markdown.encode()).hexdigest(),
            "validators": {},  # The wrapper stays the same when its content changes.
            "no_store": any(reading.no_store for reading in (wrapper, *readings)),
            "max_age_seconds": min(ages, default=None),
        }
    )


def _records(documents: list[Document]) -> list[dict[str, Any]] | None:
    found = [document.records for document in documents if document.records is not None]
    return [record for records in found for record in records] if found else None
