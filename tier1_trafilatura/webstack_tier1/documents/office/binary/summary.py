"""An old office file's title, author and dates, after [MS-OLEPS].

olefile reads every property, and takes minutes and gigabytes over a list whose length is damaged.
"""

import struct
from contextlib import suppress
from datetime import datetime, timedelta

from webstack_tier1.documents.office.binary.compound import number

_NAMES = {2: "title", 4: "creator", 6: "description", 12: "created", 13: "modified"}
_CODE_PAGE, _SECTION_AT, _MAX_PROPERTIES = 1, 44, 100
_TEXT, _WIDE_TEXT, _TIME = 30, 31, 64


def read_summary(stream: bytes) -> dict[str, str]:
    """By the names of Dublin Core."""
    section = stream[number(stream, _SECTION_AT, 4) :]
    count = min(number(section, 4, 4), _MAX_PROPERTIES, len(section) // 8 - 1)
    places = dict(struct.iter_unpack("<II", section[8 : 8 + 8 * max(count, 0)]))
    code_page = number(section, places.get(_CODE_PAGE, len(section)) + 4) or 1252
    encoding = {1200: "utf-16-le", 10000: "mac-roman"}.get(code_page, f"cp{code_page}")
    texts = {}
    for key in _NAMES.keys() & places.keys():
        with suppress(LookupError, OverflowError):
            texts[_NAMES[key]] = " ".join(_value(section, places[key], encoding).partition("\0")[0].split())
    return {name: text for name, text in texts.items() if text}


def _value(section: bytes, at: int, encoding: str) -> str:
    kind, size = number(section, at), number(section, at + 4, 4)
    if kind == _TEXT:
        return section[at + 8 : at + 8 + size].decode(encoding, "replace")
    if kind == _WIDE_TEXT:
        return section[at + 8 : at + 8 + 2 * size].decode("utf-16-le", "replace")
    time = datetime(1601, 1, 1) + timedelta(microseconds=number(section, at + 4, 8) // 10 * (kind == _TIME))
    return time.isoformat() if time.year > 1601 else ""
