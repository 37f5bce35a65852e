"""A PDF's pages as Markdown, a few at a time, so that memory does not grow with the file."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from statistics import mode
from typing import NamedTuple

import pypdfium2

from webstack_common.words import count_words
from webstack_tier1.documents.ocr import Ocr, Unread, picture_of
from webstack_tier1.documents.pdf.annotations import annotate
from webstack_tier1.documents.pdf.blocks import body_size, lay_out
from webstack_tier1.documents.pdf.headings import find_headings, rank_headings, without_running_heads
from webstack_tier1.documents.pdf.lines import PdfLine, count_cell_breaks, find_lines
from webstack_tier1.documents.pdf.markdown import Writer, find_compounds
from webstack_tier1.documents.pdf.regions import Frame, Regions, find_regions
from webstack_tier1.documents.pdf.seen import Graphics, is_garbled
from webstack_tier1.documents.pdf.stacks import row_by_row
from webstack_tier1.documents.pdf.words import read_words

_TABLE_BREAKS = 4
DAMAGED = "the page is damaged"


@dataclass
class ConvertedPage:
    number: int
    markdown: str = ""
    needs_ocr: bool = False
    is_recognised: bool = False
    has_picture: bool = False
    """Beside its text, and so not read."""
    is_plain: bool = False
    """There was no time to find its tables and headings."""
    problem: str = ""
    urls: dict[str, str] = field(default_factory=dict)
    """Each link's target, to its text."""


class _Text(NamedTuple):
    lines: list[PdfLine]
    frame: Frame
    is_complex: bool


def _is_complex(sheet: Graphics, lines: list[PdfLine]) -> bool:
    breaks = count_cell_breaks(lines)
    is_list = sum(line.is_item for line in lines) > 1  # Or a table whose first column holds numbers.
    return breaks >= _TABLE_BREAKS or sheet.may_have_rules(lines, for_a_table=breaks > 1 or is_list)


class PageReader:
    def __init__(self, pdf: pypdfium2.PdfDocument, body: bytes, *, link_targets: bool) -> None:
        self._pdf = pdf
        self._body = body
        self._link_targets = link_targets

    def read(self, numbers: Sequence[int]) -> list[ConvertedPage]:
        """From the text layer. The pages are set together: a heading is type that is larger than most."""
        pages = [ConvertedPage(number) for number in numbers]
        texts = {page.number: text for page in pages if (text := self._text(page))}
        # liteparse doubles a page's cost, and has nothing to add to plain prose.
        regions = find_regions(
            self._pdf, self._body, {at: text.frame for at, text in texts.items() if text.is_complex}
        )
        blocks = {
            at: lay_out(text.lines, text.frame.quarter_turns, regions.get(at, Regions()))
            for at, text in texts.items()
        }
        all_blocks = [block for each in blocks.values() for block in each]
        size = body_size(all_blocks)
        headings = {
            at: find_headings(blocks[at], text.frame.quarter_turns, size) for at, text in texts.items()
        }
        levels = rank_headings(without_running_heads(headings, size))
        writer = Writer(find_compounds(all_blocks), link_targets=self._link_targets)
        for page in pages:
            written = (writer.write(block, levels.get(id(block))) for block in blocks.get(page.number, ()))
            page.markdown = "\n\n".join(written)
        return pages

    def read_plain(self, number: int) -> ConvertedPage:
        """Its lines as they are, in under half the time."""
        page = ConvertedPage(number, is_plain=True)
        if text := self._text(page):
            page.markdown = Writer(set(), link_targets=self._link_targets).prose(text.lines)
        return page

    def recognise(self, page: ConvertedPage, ocr: Ocr) -> None:
        def picture() -> bytes:
            with closing(self._pdf[page.number - 1]) as source:
                return picture_of(source)

        try:
            text = ocr.read(picture)
        except pypdfium2.PdfiumError:
            text = Unread.FAILED
        if isinstance(text, Unread):
            page.problem = text.value
        elif count_words(text) > count_words(page.markdown):
            page.markdown, page.is_recognised = text, True

    def _text(self, page: ConvertedPage) -> _Text | None:
        try:
            with closing(self._pdf[page.number - 1]) as source:
                sheet = Graphics(source)
                words = sheet.shown(read_words(source))
                page.needs_ocr = sheet.needs_ocr(words)
                page.has_picture = not page.needs_ocr and sheet.has_large_picture(words)
                words = annotate(self._pdf, source, [] if page.needs_ocr and is_garbled(words) else words)
                if not (lines := row_by_row(find_lines(words))):
                    return None
                turns = mode(word.style.quarter_turns for word in words)
                frame = Frame(sheet.box.turned(turns), turns, source.get_rotation())
                is_complex = not (page.needs_ocr or page.is_plain) and (
                    bool(turns) or _is_complex(sheet, lines)
                )
        except pypdfium2.PdfiumError:
            page.problem = DAMAGED
            return None
        for word in words:
            if word.url and word.url.startswith("http"):
                page.urls[word.url] = f"{page.urls.get(word.url, '')} {word.text}".strip()[:200]
        return _Text(lines, frame, is_complex)
