"""A PDF as Markdown, page by page. A page that could not be read says so in its place."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import date
from itertools import groupby, islice

import pypdfium2
import pypdfium2.raw as pdfium

from webstack_common.failures import Failure, Reason
from webstack_common.markdown import without_link_targets
from webstack_common.wire import Bookmark, ConvertOptions, Document, Link, PageRange, PageRequest, Snapshot
from webstack_common.words import count_words
from webstack_tier1.documents.limits import ENCRYPTED, ENDS_EARLY
from webstack_tier1.documents.ocr import Unread
from webstack_tier1.documents.pdf.pages import ConvertedPage, PageReader
from webstack_tier1.documents.pdf.selection import read_pages

_FILE_NAME = re.compile(
    r"untitled|\(anonymous\)|microsoft word - .*|.*\.(?:docx?|dvi|tex|indd|pdf|qxd|odt|rtf)", re.I
)
_MAX_BOOKMARKS = 1000
_MAX_NAMED_PAGES = 20
_DAMAGED = Failure(Reason.PARSE_FAILED, "The PDF is damaged, and cannot be opened. Use another source.")


def convert_pdf(snapshot: Snapshot, options: ConvertOptions) -> Document | Failure:
    # liteparse takes no bytes before the header.
    body = snapshot.body[max(snapshot.body.find(b"%PDF-", 0, 2048), 0) :]
    try:
        pdf = pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        is_encrypted = error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
        return ENCRYPTED if is_encrypted else _DAMAGED
    with closing(pdf):
        with suppress(pypdfium2.PdfiumError):
            pdf.init_forms()
        reader = PageReader(pdf, body, link_targets=options.link_targets)
        pages = read_pages(reader, len(pdf), options.pages or PageRequest())
        is_part = len(pages) < len(pdf) or any(map(_can_be_read_better, pages))
        if not is_part and not any(page.markdown for page in pages):
            return _why_empty(pages)
        if all(page.problem == Unread.NO_TESSERACT.value and not page.markdown for page in pages):
            return _why_empty(pages)
        markdown, anchors = _write(pages)
        warnings = [*_missing(pages, len(pdf))]
        if body.rfind(b"%%EOF") < body.rfind(b"endobj"):  # PDFium mends such a file without a word.
            warnings.append(ENDS_EARLY)
        if pdf.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
            warnings.append(
                "This is an XFA form, which only Adobe's reader draws. Its pages may be a placeholder."
            )
        is_cut = bool(warnings)
        if scans := [page.number for page in pages if page.is_recognised]:
            warnings.append(f"Read by OCR, which makes mistakes: {_name_pages(scans)}.")
        if pictured := [page.number for page in pages if page.has_picture]:
            named = _name_pages(pictured[:_MAX_NAMED_PAGES]) + (
                " and later" if pictured[_MAX_NAMED_PAGES:] else ""
            )
            warnings.append(f"Pictures were not read, and may hold tables or figures: {named}.")
        urls = {url: text for page in reversed(pages) for url, text in page.urls.items()}
        return Document(
            markdown=markdown,
            kind="pdf",
            title=_title(pdf, pages[0]),
            description=_metadata(pdf, "Subject"),
            author=_metadata(pdf, "Author"),
            published=_day(_metadata(pdf, "CreationDate")),
            modified=_day(_metadata(pdf, "ModDate")),
            word_count=count_words(without_link_targets(markdown)) - 2 * len(pages),  # Less the markers.
            links=[Link(url=url, text=urls[url]) for url in dict.fromkeys(u for p in pages for u in p.urls)],
            anchors=anchors,
            cut=is_cut,
            pages=_range(pdf, body, pages, options.pages) if is_part and options.pages else None,
            warnings=warnings,
        )


def _can_be_read_better(page: ConvertedPage) -> bool:
    return page.is_plain or page.problem == Unread.LIMIT.value


def _range(
    pdf: pypdfium2.PdfDocument, body: bytes, pages: list[ConvertedPage], request: PageRequest
) -> PageRange:
    bookmarks = []
    for entry in islice((entry for entry in pdf.get_toc() if entry.level < 3), _MAX_BOOKMARKS):
        with suppress(UnicodeDecodeError):
            if (place := entry.get_dest()) and (index := place.get_index()) is not None:
                title = " ".join(entry.get_title().split())
                bookmarks.append(Bookmark(level=entry.level + 1, title=title, page=index + 1))
    return PageRange(
        first=pages[0].number,
        last=pages[-1].number,
        total=len(pdf),
        has_scans=any(page.needs_ocr for page in pages),
        bookmarks=bookmarks,
        request=request,
        file_id=hashlib.sha256(body).hexdigest()[:16],
    )


def _write(pages: list[ConvertedPage]) -> tuple[str, dict[str, int]]:
    texts, anchors, offset = [], {}, 0
    for page in pages:
        note = f"*[This page was not read: {page.problem}.]*" if page.problem else ""
        texts.append("\n\n".join(filter(None, [f"<!-- page {page.number} -->", note, page.markdown])))
        anchors[f"page={page.number}"] = offset
        offset += len(texts[-1]) + 2
    return "\n\n".join(texts), anchors


def _why_empty(pages: list[ConvertedPage]) -> Failure:
    problem = next((page.problem for page in pages if page.problem), None)
    if problem == Unread.NO_TESSERACT.value:
        return Failure(
            Reason.UNSUPPORTED_CONTENT_TYPE,
            "This PDF is a scan, which needs OCR. The operator can install Tesseract (tesseract-ocr).",
        )
    # Not `empty_body`, which would send the PDF on to a browser.
    return Failure(
        Reason.PARSE_FAILED,
        f"No text could be read from this PDF: {problem or 'it has none'}. Use another source.",
    )


def _missing(pages: list[ConvertedPage], total: int) -> Iterator[str]:
    if len(pages) < total:
        held = _name_pages([page.number for page in pages])
        yield f"This is {held} of {total:,}. Add #page=N to the URL for any other."
    numbers = defaultdict(list)
    for page in pages:
        if page.problem:
            numbers[page.problem].append(page.number)
    yield from (f"Not read: {_name_pages(listed)} ({problem})." for problem, listed in numbers.items())
    if plain := [page.number for page in pages if page.is_plain]:
        yield (
            f"There was time only for the bare text of {_name_pages(plain)}, without tables or headings. "
            "Add #page=N to the URL to read one in full."
        )


def _name_pages(numbers: list[int]) -> str:
    """`page 2`, or `pages 2-4, 9`."""
    runs = [
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    ]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"pages {listed}" if len(numbers) > 1 else f"page {listed}"


def _title(pdf: pypdfium2.PdfDocument, first: ConvertedPage) -> str | None:
    title = _metadata(pdf, "Title")
    if title and not _FILE_NAME.fullmatch(title):
        return title
    heading = re.search(r"^# (.+)", first.markdown, re.M)
    return heading[1] if heading and first.number == 1 else None


def _metadata(pdf: pypdfium2.PdfDocument, key: str) -> str | None:
    try:
        return " ".join(pdf.get_metadata_value(key).replace("\0", "").split()) or None
    except UnicodeDecodeError:
        return None


def _day(pdf_date: str | None) -> str | None:
    if match := re.match(r"(?:D:)?(\d{8})", pdf_date or ""):
        with suppress(ValueError):
            return date.fromisoformat(match[1]).isoformat()
    return None
