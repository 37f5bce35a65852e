"""A PDF's pages as Markdown, a few at a time, so that memory does not grow with the file."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

import pypdfium2

from webstack_common.words import count_words
from webstack_tier1.documents.ocr import Ocr, Unread, picture_of
from webstack_tier1.documents.pdf.annotations import annotate
from webstack_tier1.documents.pdf.blocks import body_size, lay_out
from webstack_tier1.documents.pdf.headings import find_headings, rank_headings
from webstack_tier1.documents.pdf.lines import find_lines
from webstack_tier1.documents.pdf.markdown import Writer, find_compounds
from webstack_tier1.documents.pdf.regions import Frame, Regions, find_regions
from webstack_tier1.documents.pdf.seen import Sheet, is_garbled
from webstack_tier1.documents.pdf.words import Word, read_words

DAMAGED = "the page is damaged"


@dataclass
class Page:
    number: int
    markdown: str = ""
    needs_ocr: bool = False
    is_recognised: bool = False
    is_plain: bool = False
    """There was no time to find its tables and headings."""
    problem: str = ""
    urls: dict[str, str] = field(default_factory=dict)
    """Each link's target, to its text."""


class PageReader:
    def __init__(self, pdf: pypdfium2.PdfDocument, *, link_targets: bool) -> None:
        self._pdf = pdf
        self._link_targets = link_targets

    def read(self, numbers: Sequence[int]) -> list[Page]:
        """From the text layer. The pages are set together: a heading is type that is larger than most."""
        pages = [Page(number) for number in numbers]
        words, frames = {}, {}
        for page in pages:
            try:
                words[page.number], frame = self._words(page)
            except pypdfium2.PdfiumError:
                page.problem = DAMAGED
                continue
            if words[page.number]:
                frames[page.number] = frame
        regions = find_regions(self._pdf, frames)
        blocks = {
            number: lay_out(words[number], frame.quarter_turns, regions.get(number, Regions()))
            for number, frame in frames.items()
        }
        all_blocks = [block for each in blocks.values() for block in each]
        size = body_size(all_blocks)
        levels = rank_headings(
            [
                each
                for at, frame in frames.items()
                for each in find_headings(blocks[at], frame.quarter_turns, size)
            ]
        )
        writer = Writer(find_compounds(all_blocks), link_targets=self._link_targets)
        for page in pages:
            texts = (writer.write(block, levels.get(id(block))) for block in blocks.get(page.number, ()))
            page.markdown = "\n\n".join(texts)
        return pages

    def read_plain(self, number: int) -> Page:
        """Its lines as they are, in under half the time."""
        page = Page(number, is_plain=True)
        try:
            words, _ = self._words(page)
        except pypdfium2.PdfiumError:
            return Page(number, problem=DAMAGED)
        page.markdown = (
            Writer(set(), link_targets=self._link_targets).prose(find_lines(words)) if words else ""
        )
        return page

    def recognise(self, page: Page, ocr: Ocr) -> None:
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

    def _words(self, page: Page) -> tuple[list[Word], Frame]:
        with closing(self._pdf[page.number - 1]) as source:
            sheet = Sheet(source)
            words = sheet.shown(read_words(source))
            page.needs_ocr = sheet.needs_ocr(words)
            words = annotate(self._pdf, source, [] if page.needs_ocr and is_garbled(words) else words)
            rotation = source.get_rotation()
        for word in words:
            if word.url and word.url.startswith("http"):
                page.urls[word.url] = f"{page.urls.get(word.url, '')} {word.text}".strip()[:200]
        counts = Counter(word.style.quarter_turns for word in words)
        turns = max(counts, key=counts.__getitem__, default=0)
        return words, Frame(sheet.box.turned(turns), turns, rotation)
