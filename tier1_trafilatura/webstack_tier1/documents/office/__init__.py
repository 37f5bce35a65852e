"""Office files and EPUB as Markdown. anydoc converts them, once they are amended for what it lacks."""

import io
import re
import zipfile
import zlib

import anydoc

from webstack_common.failures import Failure, Reason
from webstack_common.formats import MIB
from webstack_common.wire import Document, Snapshot
from webstack_common.words import count_words
from webstack_tier1.documents.limits import ENCRYPTED, ENDS_EARLY, within_limit
from webstack_tier1.documents.office.amendments import END_RAISE, RAISE, UNMARKED, Amendments
from webstack_tier1.documents.office.docx import amend_docx
from webstack_tier1.documents.office.merges import note_merges
from webstack_tier1.documents.office.opendocument import amend_opendocument
from webstack_tier1.documents.office.package import Package, local_name
from webstack_tier1.documents.office.pptx import amend_pptx
from webstack_tier1.documents.office.rtf import amend_rtf, ends_early
from webstack_tier1.documents.office.rtf_asides import with_asides
from webstack_tier1.documents.office.xlsx import amend_xlsx, join_pieces

MAX_UNPACKED_BYTES = 256 * MIB
_METADATA_PART = re.compile(r"docProps/core\.xml|meta\.xml|.*\.opf")
_MANIFEST = "META-INF/manifest.xml"
_ISO_DAY = re.compile(r"\d{4}(?:-\d\d){0,2}")
_SLIDE = re.compile(r"^<!-- slide (\d+) -->$", re.M)
_FIRST_HEADING = re.compile(r"(?:(?:Header: .*|<!-- slide .*)\n\n)*#+ (.+)")
_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")
_SUPERSCRIPT = re.compile(rb"(<sup\b[^<>]*>)([^<]+)(?=</sup>)")
_LIMITS = {
    "max_xml_nodes": "One part of it has over two million XML nodes",
    "max_xml_depth": "Its XML is nested too deeply",
    "max_entry_bytes": "One part of it unpacks to more than the converter takes",
}
_DAMAGED = Failure(Reason.PARSE_FAILED, "The document is damaged, and cannot be opened. Use another source.")
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, RuntimeError)


def convert_office(snapshot: Snapshot) -> Document | Failure:
    body, amendments = snapshot.body, Amendments()
    metadata: dict[str, str] = {}
    try:
        if body.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(body)) as archive:
                # A part is never read past the size that it declares.
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    return _too_large(f"It unpacks to more than {MAX_UNPACKED_BYTES // MIB} MiB")
                if any(member.flag_bits & 1 for member in archive.infolist()):
                    return ENCRYPTED
                package = Package(archive)
                metadata, body = _read_metadata(package), _amended(package, amendments)
            markdown = join_pieces(_to_markdown(body))
        elif body.startswith(b"{"):
            amendments.cuts += [ENDS_EARLY] * ends_early(body)
            markdown = _to_markdown(body := with_asides(amend_rtf(body), amendments, _to_markdown))
        else:
            from webstack_tier1.documents.office.binary import read_binary

            body, markdown, metadata = read_binary(body, amendments, _to_markdown)
        markdown, cuts = within_limit(amendments.apply(markdown))
        markdown, table_notes = note_merges(body, markdown)
    except anydoc.EncryptedError:
        return ENCRYPTED
    except anydoc.ResourceLimitError as error:
        return _too_large(_LIMITS.get(error.limit, f"It is past the converter's limit {error.limit}"))
    except anydoc.UnsupportedError:
        return Failure(Reason.UNSUPPORTED_CONTENT_TYPE)
    except (anydoc.ConvertError, *_BROKEN_ZIP):
        return _DAMAGED
    cuts = cuts or amendments.cuts
    slides = {marker[1]: marker.start() for marker in _SLIDE.finditer(markdown)}
    if not _SLIDE.sub("", markdown).strip():
        # Not `empty_body`, which would send the file on to a browser.
        return Failure(Reason.PARSE_FAILED, "The document has no text. Use another source.")

    heading = _FIRST_HEADING.match(markdown)
    # In OpenDocument `creator` and `date` are of the last change; in EPUB, of the first.
    first_date = metadata.get("created") or metadata.get("creation-date")
    return Document(
        markdown=markdown,
        kind="office",
        title=metadata.get("title") or (_ESCAPE.sub("", heading[1]) if heading else None),
        description=metadata.get("description"),
        author=metadata.get("initial-creator") or metadata.get("creator"),
        published=_day(first_date or metadata.get("date")),
        modified=_day(metadata.get("modified") or (first_date and metadata.get("date"))),
        language=metadata.get("language"),
        word_count=count_words(markdown) - 2 * len(slides),
        anchors={f"page={number}": start for number, start in slides.items()},
        table_notes=table_notes,
        cut=bool(cuts),
        warnings=cuts + amendments.warnings,
    )


def _amended(package: Package, amendments: Amendments) -> bytes:
    main = package.related("", "officeDocument")
    root = re.search(rb"<(?:\w+:)?(document|presentation|workbook)\b", package.read(main)[:2000])
    match root and root[1]:
        case b"workbook":
            amend_xlsx(package, main, amendments, _to_markdown)
        case b"document":
            amend_docx(package, main, amendments)
        case b"presentation":
            amend_pptx(package, main, amendments)
        case _ if main.endswith(".bin"):
            amendments.warnings.append(
                f"This is an XLSB workbook, whose hidden rows were left out. {UNMARKED}"
            )
        # A password scrambles the part, and anydoc says so.
        case _ if "content.xml" in package.names and b"encryption-data" not in package.read(_MANIFEST):
            amend_opendocument(package, amendments)
        case _:
            for name in [name for name in package.names if name.endswith("html")]:
                marked = rb"\1%b\2%b" % (b"&#%d;" % ord(RAISE), b"&#%d;" % ord(END_RAISE))
                package.write(name, _SUPERSCRIPT.sub(marked, package.read(name)))
    return package.pack()


def _to_markdown(body: bytes) -> str:
    return anydoc.to_markdown_bytes(body, ocr="reject")  # The other choice sends the document to Firecrawl.


def _too_large(cause: str) -> Failure:
    return Failure(Reason.TOO_LARGE, f"The document is too large. {cause}. Look for a smaller version.")


def _read_metadata(package: Package) -> dict[str, str]:
    """Every format keeps Dublin Core in one XML part."""
    name = min(filter(_METADATA_PART.fullmatch, package.names), default="")
    elements = reversed(list(package.tree(name).iter()))
    texts = ((local_name(element), " ".join((element.text or "").split())) for element in elements)
    return {tag: text for tag, text in texts if text}


def _day(timestamp: str | None) -> str | None:
    match = _ISO_DAY.match(timestamp or "")
    return match[0] if match else None
