"""DOC, XLS and PPT, which are streams in a compound file. They read as their successors do."""

import io
import struct
from contextlib import suppress
from typing import NamedTuple

import anydoc
import olefile

from webstack_tier1.documents.office.amendments import UNMARKED, Amendments, Convert
from webstack_tier1.documents.office.binary.compound import number
from webstack_tier1.documents.office.binary.doc import amend_doc
from webstack_tier1.documents.office.binary.doc_text import WordText
from webstack_tier1.documents.office.binary.ppt import read_ppt
from webstack_tier1.documents.office.binary.summary import read_summary
from webstack_tier1.documents.office.binary.xls import amend_xls

_DAMAGE = (OSError, struct.error, LookupError, TypeError, ValueError, OverflowError, RecursionError)
_DOC_ENCRYPTED, _DOC_SECOND_TABLE = 0x01, 0x02
_DOC_VERSION_AT, _WORD_6_AND_95 = 2, range(101, 106)


class BinaryFile(NamedTuple):
    body: bytes
    """As it was amended, if its merged cells are still to be found."""
    markdown: str
    metadata: dict[str, str]


def read_binary(body: bytes, amendments: Amendments, convert: Convert) -> BinaryFile:
    metadata = {}
    with suppress(*_DAMAGE), olefile.OleFileIO(io.BytesIO(body)) as file:

        def stream(name: str) -> bytes:
            return bytes(file.openstream(name).read()) if file.exists(name) else b""

        with suppress(*_DAMAGE):
            metadata = read_summary(stream("\x05SummaryInformation"))
        if slides := stream("PowerPoint Document"):
            return BinaryFile(b"", read_ppt(slides, stream("Current User"), amendments), metadata)
        if not (main := stream("WordDocument")):
            workbook = amend_xls(stream("Workbook") or stream("Book"), amendments)
            return BinaryFile(b"", convert(workbook), metadata)
        if number(main, _DOC_VERSION_AT) in _WORD_6_AND_95:
            raise anydoc.UnsupportedError("Word 95")
        if not main[11] & _DOC_ENCRYPTED:
            table = stream("1Table" if main[11] & _DOC_SECOND_TABLE else "0Table")
            document = amend_doc(WordText(main, table, stream("Data")), amendments)
            return BinaryFile(document, convert(document), metadata)
    # anydoc may still find its text, or says why there is none.
    amendments.warnings.clear()
    amendments.cuts.append(f"The file is damaged, so text may be missing. {UNMARKED}")
    return BinaryFile(b"", convert(body), metadata)
