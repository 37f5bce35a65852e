"""DOC, XLS and PPT, which are streams in a compound file. They read as their successors do."""

import io
import struct
from contextlib import suppress
from typing import NamedTuple

import olefile

from webstack_tier1.documents.office.amendments import UNMARKED, Amendments, Convert
from webstack_tier1.documents.office.binary.doc import amend_doc
from webstack_tier1.documents.office.binary.doc_text import WordText
from webstack_tier1.documents.office.binary.ppt import read_ppt
from webstack_tier1.documents.office.binary.xls import amend_xls

_DAMAGE = (OSError, struct.error, LookupError, ValueError, OverflowError, RecursionError)
_DOC_ENCRYPTED, _DOC_SECOND_TABLE = 0x01, 0x02
_TITLE, _AUTHOR, _COMMENTS, _CREATED, _SAVED, _CODE_PAGE = 2, 4, 6, 12, 13, 1


class BinaryFile(NamedTuple):
    body: bytes
    """As it was amended, if its merged cells are still to be found."""
    markdown: str
    metadata: dict[str, str]


def read_binary(body: bytes, amendments: Amendments, convert: Convert) -> BinaryFile:
    with suppress(*_DAMAGE), olefile.OleFileIO(io.BytesIO(body)) as file:

        def stream(name: str) -> bytes:
            return bytes(file.openstream(name).read()) if file.exists(name) else b""

        if slides := stream("PowerPoint Document"):
            return BinaryFile(b"", read_ppt(slides, stream("Current User"), amendments), _metadata(file))
        if not (main := stream("WordDocument")):
            workbook = amend_xls(stream("Workbook") or stream("Book"), amendments)
            return BinaryFile(b"", convert(workbook), _metadata(file))
        if not main[11] & _DOC_ENCRYPTED:
            table = stream("1Table" if main[11] & _DOC_SECOND_TABLE else "0Table")
            document = amend_doc(WordText(main, table, stream("Data")), amendments)
            return BinaryFile(document, convert(document), _metadata(file))
    # anydoc may still find its text, or says why there is none.
    amendments.warnings[:] = [f"The file's formatting is damaged. {UNMARKED}"]
    return BinaryFile(b"", convert(body), {})


def _metadata(file: olefile.OleFileIO) -> dict[str, str]:
    """By the names of Dublin Core."""
    names = {
        _TITLE: "title",
        _AUTHOR: "creator",
        _COMMENTS: "description",
        _CREATED: "created",
        _SAVED: "modified",
    }
    with suppress(*_DAMAGE, TypeError):  # A property may be of any type.
        found = file.getproperties("\x05SummaryInformation", convert_time=True)
        code_page = int(found.get(_CODE_PAGE) or 1252) & 0xFFFF
        encoding = {1200: "utf-16-le", 10000: "mac-roman"}.get(code_page, f"cp{code_page}")
        texts = {
            name: value.decode(encoding, "replace") if isinstance(value, bytes) else str(value)
            for key, name in names.items()
            if (value := found.get(key)) and getattr(value, "year", None) != 1601  # The year of no date.
        }
        return {name: " ".join(text.split()) for name, text in texts.items() if text.strip()}
    return {}
