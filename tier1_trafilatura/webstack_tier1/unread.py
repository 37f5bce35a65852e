"""What a page shows that its markup does not hold: frames, files, videos, and rows that come on scrolling."""

import re
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from ada_url import join_url
from turbohtml import Element

from webstack_common import embeds
from webstack_common.embeds import Embed
from webstack_common.lists import MORE_ROWS, ListScripts
from webstack_common.wire import ConvertOptions, Document
from webstack_tier1.growing import find_more_rows, inline_scripts
from webstack_tier1.html.page import ParsedPage

_MAX_EMBEDS = 20
_MAX_NAMED = 5
# A page that says no more than this is only the wrapper of its one frame, or of its one file.
_WRAPPER_WORDS = {"page": 60, "file": 150}

_EMBEDDING = "frame, iframe, embed, object, video:not([autoplay][muted]), audio[controls]"
_APP = "#root, #app, #__next, #__nuxt, app-root"  # While one is empty, the page is yet to come.
_MAIN = "main, [role=main]"
_NEVER_CONTENT, _VIDEO, _FILE = (
    re.compile(pattern, re.I) for pattern in (embeds.NEVER_CONTENT_URL, embeds.VIDEO_URL, embeds.DOCUMENT_URL)
)
_OPENED_BY_PDF_JS = re.compile(
    r"""(?:getDocument\(|DEFAULT_URL|defaultUrl|PDFObject\.embed\(|PDFViewerApplication\.open\()
    [\s"',:={]*(?:url\s*:\s*)?["']([^"'\s]+)["']""",
    re.X,
)


def note_unread(document: Document, page: ParsedPage, options: ConvertOptions) -> Document:
    """Each gets a warning, which the router takes back if it reads the thing."""
    if options.selector:
        return document
    found = _find_embeds(page, document.word_count)
    has_more_rows = find_more_rows(page, document.markdown, has_pager=document.next_page is not None)
    if isinstance(has_more_rows, ListScripts):
        document, has_more_rows = document.model_copy(update={"list_scripts": has_more_rows}), False
    if not (found or has_more_rows):
        return document
    warnings = [embed.warning for embed in found[:_MAX_NAMED]]
    if len(found) > _MAX_NAMED:
        warnings.append(f"The page embeds {len(found) - _MAX_NAMED} more things that are not included.")
    warnings += [MORE_ROWS] * has_more_rows
    update = {"embeds": found, "has_more_rows": has_more_rows, "warnings": [*document.warnings, *warnings]}
    return document.model_copy(update=update)


def _find_embeds(page: ParsedPage, own_words: int) -> list[Embed]:
    if viewed := _viewed_file(page):
        is_viewer = page.tree.select_one(page.index.narrow("#viewerContainer, .pdfViewer")) is not None
        return [Embed(kind="file", url=viewed, is_the_page=is_viewer or own_words <= _WRAPPER_WORDS["file"])]
    if not page.tree.select_one(_EMBEDDING):
        return []
    has_main = page.visible.select_one(_MAIN) is not None and own_words > _WRAPPER_WORDS["page"]
    shown = (
        _embed(element, page)
        for element in page.visible.select(_EMBEDDING)
        if _is_content(element) and (not has_main or element.closest(_MAIN))
    )
    found = list(dict.fromkeys(islice(filter(None, shown), _MAX_EMBEDS)))
    readable = [embed for embed in found if embed.kind != "video"]
    is_lone = len(readable) == 1 and own_words <= _WRAPPER_WORDS[readable[0].kind]
    is_lone &= all(
        mount.text.strip() or mount.select_one(_EMBEDDING)
        for mount in page.tree.select(page.index.narrow(_APP))
    )
    if is_lone or page.tree.select_one("frameset"):
        return [e.model_copy(update={"is_the_page": e in readable}) for e in found]
    return found


def _is_content(element: Element) -> bool:
    width, height = _pixels(element, "width"), _pixels(element, "height")
    is_small = (width is not None and width < embeds.MIN_WIDTH_PX) or (
        height is not None and height < embeds.MIN_HEIGHT_PX and element.tag != "audio"
    )
    is_advert = f"{width}x{height}" in embeds.ADVERT_SIZES
    is_fallback = isinstance(element.parent, Element) and element.parent.closest("object[data], video")
    return not (is_small or is_advert or is_fallback or element.closest(embeds.BESIDE_CONTENT))


def _pixels(element: Element, side: str) -> int | None:
    styled = re.search(rf"(?<![\w-]){side}\s*:\s*([^;!]*)", element.attr("style") or "", re.I)
    size = re.fullmatch(r"\s*(\d{1,6})(?:px)?\s*", styled[1] if styled else element.attr(side) or "")
    return int(size[1]) if size else None


def _embed(element: Element, page: ParsedPage) -> Embed | None:
    holders = [element, *element.select("source")]
    addresses = (holder.attr(name) for holder in holders for name in ("data-src", "src", "data"))
    url = next(filter(None, map(page.resolver.web, addresses)), None)
    if not url or _NEVER_CONTENT.search(url) or url.partition("#")[0] == page.resolver.page:
        return None
    declared = (element.attr("type") or "").lower()
    if element.tag in ("video", "audio") or _VIDEO.search(url) or declared.startswith(("video/", "audio/")):
        return Embed(kind="video", url=url)
    if _FILE.search(url) or "pdf" in declared:
        return Embed(kind="file", url=_file_in(url) or url)
    if element.tag in ("frame", "iframe") or "html" in declared:
        return Embed(kind="page", url=url)
    is_picture = declared.startswith("image/") or re.search(r"\.(svg|swf|png|jpe?g|gif)\b", url, re.I)
    return None if is_picture or "flash" in declared else Embed(kind="file", url=url)


def _file_in(viewer_url: str) -> str | None:
    """PDF.js, and Google's and Microsoft's viewers, are told their file in the query."""
    for name, value in parse_qsl(urlsplit(viewer_url).query):
        if name in ("file", "url", "src") and re.search(r"view|embed", urlsplit(viewer_url).path, re.I):
            try:
                url = join_url(viewer_url, value)
            except ValueError:
                return None
            return url if url.startswith(("http://", "https://")) else None
    return None


def _viewed_file(page: ParsedPage) -> str | None:
    if page.tree.select_one(page.index.narrow("#viewerContainer, .pdfViewer")) and (
        url := _file_in(page.url)
    ):
        return url
    if not page.tree.select_one(page.index.narrow("script[src*=pdf i], .pdfViewer")):
        return None
    opened = (_OPENED_BY_PDF_JS.search(script) for script in inline_scripts(page))
    return next((page.resolver.web(match[1]) for match in opened if match), None)
