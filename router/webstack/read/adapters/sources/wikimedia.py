"""An article of Wikipedia or a sister project, from its HTML: robots.txt closes the APIs' paths."""

import re
from urllib.parse import parse_qs, quote, unquote

from webstack.read.adapters.call import Call
from webstack.read.adapters.compose import detail
from webstack.read.adapters.errors import SHAPE_CHANGED, Failed
from webstack.read.adapters.service import WEB
from webstack.read.adapters.settings import AdapterSettings
from webstack.read.target import Target
from webstack_common.items import item, structured
from webstack_common.wire import Document, Snapshot

_HOST = re.compile(
    r"(?!www\.)[a-z-]+(?:\.m)?\.(?:wiktionary|wiki(?:pedia|books|quote|source|voyage|versity|news))\.org"
)
_NOT_THE_ARTICLE = frozenset({"oldid", "diff", "action", "curid", "search"})
_CLUTTER = (
    ".mw-editsection, .navbox, .navbox-styles, .vertical-navbox, .sidebar, .navbar, sup.reference,"
    " .mw-cite-backlink, #toc, .toc, .noprint, .printfooter, .shortdescription, .ambox, .sistersitebox,"
    " .side-box, .portalbox, .authority-control, .mw-empty-elt"
)
_HEADING = re.compile(rb'<h1[^<>]*id="firstHeading"')
_INFOBOX = re.compile(rb'<table[^<>]*class="[^"<>]*\binfobox\b')
_PART_BYTES = 100_000
_ROW = re.compile(r"^\| *((?:\\\||[^|\n])+?) *\| *((?:\\\||[^|\n])+?) *\|$", re.M)


def match(target: Target, settings: AdapterSettings) -> str | None:
    """The article's title, as in its URL."""
    if not _HOST.fullmatch(target.host) or _NOT_THE_ARTICLE & (query := parse_qs(target.query)).keys():
        return None
    title = ""
    if target.path == "/w/index.php":
        title = quote(query.get("title", [""])[0].replace(" ", "_"), safe="/:(),")
    elif target.path.startswith("/wiki/"):
        title = target.path.removeprefix("/wiki/")
    return None if unquote(title).lower().startswith("special:") else title


async def read(call: Call, title: str) -> Document:
    if call.target.path.startswith("/wiki/"):
        page = await call.page()
    else:
        page = call.source = await call.get(WEB, f"{call.target.origin}/wiki/{title}")
    # A category's members stand beside the parser's output.
    body = await call.select(page, "#mw-content-text", _CLUTTER)
    if not (body.markdown and b"mw-parser-output" in page.body):
        raise Failed(SHAPE_CHANGED)
    heading = await _part(call, page, _HEADING, "h1")
    name = _plain(heading.lstrip("# ")) or unquote(title).replace("_", " ")
    subject = item("article", title=name, url=page.url)
    document = detail("wikimedia", subject, body)
    infobox = _rows(await _part(call, page, _INFOBOX, "table.infobox"))
    update = document.model_dump(include={"markdown", "title", "anchors"})
    data = structured("wikimedia", [subject | item("article", properties=infobox)])
    return body.model_copy(update=update | {"structured": data})


async def _part(call: Call, page: Snapshot, start: re.Pattern[bytes], selector: str) -> str:
    """Only a slice is converted, since an article can be megabytes long."""
    if not (found := start.search(page.body)):
        return ""
    piece = page.model_copy(update={"body": page.body[found.start() : found.start() + _PART_BYTES]})
    return (await call.select(piece, selector, _CLUTTER, links=False)).markdown


def _rows(table: str) -> dict[str, str]:
    rows = ((_plain(label), _plain(value)) for label, value in _ROW.findall(table))
    return {label: value for label, value in rows if label.strip("-: ") and value and label != value}


def _plain(markdown: str) -> str:
    return re.sub(r"\\(\W|_)|\*+", r"\1", markdown.replace("<br>", "; ")).strip()
