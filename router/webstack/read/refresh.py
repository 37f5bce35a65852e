"""A page that is only a signpost: `<meta http-equiv=refresh>`, or the `Refresh` header."""

import re
from typing import Any

from lxml import etree
from w3lib.encoding import html_to_unicode

from webstack_common.formats import Format, sniff
from webstack_common.wire import Snapshot
from webstack_common.words import count_words

_HEAD_BYTES = 512 * 1024
_AT_ONCE_SECONDS = 1
# A page that a visitor has time to read is left only if it says next to nothing. Sessions time out later.
_MAX_STUB_SECONDS, _MAX_STUB_WORDS = 30, 60
_HINT = re.compile(rb"""-(?i:equiv\s*=\s*["']?\s*refresh)""")
_CONTENT = re.compile(
    r"""\s*(?P<seconds>\d{1,9}|(?=\.))[\d.]*(?:[\s;,]\s*[;,]?\s*(?:url\s*=\s*)?
    (?:"(?P<double>[^"]*).*|'(?P<single>[^']*).*|(?P<bare>.*)))?""",
    re.I | re.S | re.X,
)
_META_CONTENTS = """//meta[normalize-space(translate(@http-equiv, 'REFSH', 'refsh')) = 'refresh']
    [not(ancestor::noscript or ancestor::template)]/@content"""
_NOT_SAID = " or ".join(f"ancestor::{tag}" for tag in ("script", "style", "nav", "header", "footer", "a"))


def refresh_location(page: Snapshot) -> str | None:
    """Where a browser would go on to. Empty: the same URL again."""
    head = page.body[:_HEAD_BYTES]
    if page.status != 200 or not ("refresh" in page.headers or _HINT.search(head)):
        return None
    if page.body and sniff(page.content_type, head) is not Format.HTML:
        return None
    text = f"{html_to_unicode(page.content_type, head)[1]}<br>"  # An empty page has no tree.
    root: Any = etree.fromstring(text.encode(errors="replace"), etree.HTMLParser(encoding="utf-8"))
    if root is None:
        return None
    contents = root.xpath(_META_CONTENTS)
    refresh = next(filter(None, map(_CONTENT.fullmatch, [page.headers.get("refresh", ""), *contents])), None)
    if not refresh or (seconds := int(refresh["seconds"] or 0)) > _MAX_STUB_SECONDS:
        return None
    location = (refresh["double"] or refresh["single"] or refresh["bare"] or "").strip()
    if location and seconds <= _AT_ONCE_SECONDS:
        return location
    said = root.xpath(f"//body//text()[not({_NOT_SAID})]")
    return location if count_words(" ".join(said)) <= _MAX_STUB_WORDS else None
