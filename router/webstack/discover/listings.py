"""The links in a site's own lists: sitemaps, feeds and llms.txt. Pure functions of the bytes."""

import html
import re
import zlib
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from lxml import etree
from pydantic import BaseModel
from w3lib.encoding import html_to_unicode

from webstack_common.formats import MIB
from webstack_common.wire import Snapshot

# Both are the sitemap protocol's limits for one file.
MAX_LIST_BYTES = 50 * MIB
MAX_ENTRIES = 50_000
_MAX_EVENTS = 5_000_000
_MAX_FIELD_CHARS = 8192
_STEP_CHARS = 64 * 1024

_ITEMS = ("url", "sitemap", "item", "entry")
_XML_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
_URL_LINE = re.compile(r"^[ \t]*(https?://\S+)[ \t\r]*$", re.M)
_MARKDOWN_LINK = re.compile(
    r"(?<!!)\[(?P<title>(?:[^\[\]\n]|\[[^\[\]\n]*\]){0,300}+)\]"
    r"\(\s*<?(?P<url>(?:[^\s()<>]|\([^\s()]{0,200}\)){1,8192}+)>?(?: \"[^\"\n]{0,300}\")?\s*\)"
    r"(?::(?P<notes>[^\[\n]{0,300}))?|(?P<bare>https?://[^\s<>()\"]*[^\s<>()\".,;:])"
)


class ListedPage(NamedTuple):
    url: str
    """As written, so perhaps relative."""
    title: str = ""
    notes: str = ""


class Listing(BaseModel):
    """What one file or page links to."""

    url: str
    """After redirects."""
    title: str | None = None
    entries: list[ListedPage] = []
    lists: list[str] = []
    """Further lists: an index's sitemaps, or a page's feeds."""
    cut: bool = False
    no_store: bool = False


def parse_llms(snapshot: Snapshot) -> Listing:
    text, cut = _text(snapshot)
    if text.lstrip()[:14].lower().startswith(("<!doctype", "<html", "<head", "<body")):
        text = ""  # Many sites answer every path with their front page.
    matches = islice(_MARKDOWN_LINK.finditer(text), MAX_ENTRIES + 1)
    entries = [
        ListedPage(m["url"] or m["bare"], m["title"] or "", (m["notes"] or "").strip()) for m in matches
    ]
    return Listing(url=snapshot.url, entries=entries, cut=cut or len(entries) > MAX_ENTRIES)


def parse_xml(snapshot: Snapshot) -> Listing:
    """A sitemap, an index, RSS, Atom or one URL a line: the sitemap protocol allows them all."""
    text, cut = _text(snapshot)
    if not text.startswith("<"):
        entries = [ListedPage(line[1]) for line in islice(_URL_LINE.finditer(text), MAX_ENTRIES + 1)]
        return Listing(url=snapshot.url, entries=entries, cut=cut or len(entries) > MAX_ENTRIES)
    listing = Listing(url=snapshot.url, cut=cut)
    collector = _Collector(listing)
    parser = etree.XMLParser(target=collector, encoding="utf-8", recover=True, resolve_entities=False)  # type: ignore[arg-type]
    with suppress(etree.XMLSyntaxError):
        for start in range(0, len(text), _STEP_CHARS):
            if collector.events > _MAX_EVENTS or len(listing.entries) + len(listing.lists) > MAX_ENTRIES:
                listing.cut = True
                break
            # Many sitemaps leave `&` bare, and the parser would drop the rest of the URL. Hiding every
            # one from it also means that no entity of the file's own can be expanded or fetched.
            parser.feed(text[start : start + _STEP_CHARS].replace("&", "&amp;").encode())
    listing.cut |= collector.depth > 0 and bool(listing.entries or listing.lists)
    return listing


def _text(snapshot: Snapshot) -> tuple[str, bool]:
    body, cut = snapshot.body, snapshot.cut
    if body.startswith(b"\x1f\x8b"):
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
        try:
            body = inflater.decompress(body, MAX_LIST_BYTES)
        except zlib.error:
            body = b""
        cut = cut or not inflater.eof
    text = html_to_unicode(snapshot.content_type, body)[1].lstrip()
    # A URL that was cut in two would pass for a whole one.
    return text[: max(text.rfind("\n"), text.rfind(">")) + 1] if cut else text, cut


class _Collector:
    """Takes the parser's events, so that no tree is built: one of 50 MiB would need ten times that."""

    def __init__(self, listing: Listing) -> None:
        self.events = self.depth = 0
        self._listing = listing
        self._fields: dict[str, str] = {}
        self._text = ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.events += 1
        self.depth += 1
        self._text = ""
        name = tag.rpartition("}")[2]
        if name in _ITEMS:
            self._fields = {}
        elif name == "link" and "href" in attributes and attributes.get("rel", "alternate") == "alternate":
            self._fields.setdefault(tag, attributes["href"])

    def data(self, text: str) -> None:
        self.events += 1
        if len(self._text) <= _MAX_FIELD_CHARS:
            self._text += text

    def end(self, tag: str) -> None:
        self.depth -= 1
        name = tag.rpartition("}")[2]
        if name in ("loc", "link", "title") and self._text.strip():
            self._fields.setdefault(tag, self._text.strip())
        elif name in _ITEMS:
            # Only fields in the item's own namespace count: `image:loc` and `media:title` are not the page's.
            loc, link, title = (
                _XML_REFERENCE.sub(_unescape, self._fields.get(tag.removesuffix(name) + field, ""))
                for field in ("loc", "link", "title")
            )
            if loc and name == "sitemap":
                self._listing.lists.append(loc)
            elif loc or link:
                self._listing.entries.append(ListedPage(loc or link, html.unescape(title)))

    def close(self) -> None:
        pass


def _unescape(reference: re.Match[str]) -> str:
    return html.unescape(reference[0])
