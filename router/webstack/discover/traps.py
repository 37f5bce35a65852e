"""URLs that a site can make without end: session ids, paths that grow, and calendars."""

import re
import zlib
from collections import Counter

from webstack.read.target import Target

MAX_CALENDAR_PAGES = 60
_MAX_REPEATS = 3
_MAX_PARTS = 30
_SHAPES = 1024

_PATH_SESSION = re.compile(r";(?:j|php)?sess(?:ion)?_?id=[^/?#;]*|/\((?:[A-Z]\([\w-]{16,}\))+\)(?=/)", re.I)
# A short `sid` or `session` names a story or a conference's talk.
_QUERY_SESSION = re.compile(
    r"(?:phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)=.*"
    r"|(?:sid|s|sess|session|sess(?:ion)?[_-]?(?:id|key|token))=(?=.*\d)(?=.*[a-z])[a-z0-9]{16,}"
    r"|sess(?:ion)?[_-]?id=[\w-]{16,}",
    re.I,
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = rf"[12]\d\d\d[-/_](?:\d\d?|{_MONTH}|w\d\d?)(?:[-/_]\d\d?)?"
_CALENDAR = re.compile(
    rf"[/=_-]{_DATE}(?:\.\w{{3,4}})?/?(?:$|[?&])"
    r"|[?&](?:[\w-]*[_-])?(?:year|month|week|day|date|ym)=-?\d"
    r"|[?&](?:y|yr)=\d{4}\b"
    r"|\b(?:cal|[ck]alend[ae]r\w*)(?:\.\w{3,4})?(?:/?\?.*=-?\d|(?:/-?\d+)+/?$)",
    re.I,
)
_COUNTED = re.compile(rf"-?\d+|\b{_MONTH}\b", re.I)


def without_session(url: str) -> str:
    address, _, query = url.partition("?")
    query = "&".join(pair for pair in query.split("&") if not _QUERY_SESSION.fullmatch(pair))
    return _PATH_SESSION.sub("", address) + (query and f"?{query}")


def repeats_itself(target: Target) -> bool:
    """As when a relative link is served at every depth, or each page adds a parameter to its own URL."""
    folders = [name for name in target.path.split("/") if name]
    names = [pair.partition("=")[0] for pair in target.query.split("&") if pair]
    words = [name for name in folders if not name.isdigit()]  # `/1/1/1/1` is a section's number.
    most = max([0, *Counter(words).values(), *Counter(names).values()])
    return most > _MAX_REPEATS or len(folders) + len(names) > _MAX_PARTS


def is_calendar(target: Target) -> bool:
    """It names a date and nothing more. `/2024/05/a-title` is an article."""
    return bool(_CALENDAR.search(f"{target.path}?{target.query}".removesuffix("?")))


def spend_calendar_link(spent: dict[int, int], target: Target) -> bool:
    """For a new link on a calendar's page. False once that calendar has led to enough of its own kind."""
    if not is_calendar(target):
        return True
    shape = zlib.crc32(_COUNTED.sub("0", without_session(target.key)).encode()) % _SHAPES
    spent[shape] = spent.get(shape, 0) + 1
    return spent[shape] <= MAX_CALENDAR_PAGES
