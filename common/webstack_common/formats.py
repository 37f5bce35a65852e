"""What a body is, by its first bytes and its declared type, and how much of each kind we take."""

import codecs
import re
from enum import Enum, auto

MIB = 1024 * 1024
SNIFF_BYTES = 2048


class Format(Enum):
    HTML = auto()
    TEXT = auto()
    FEED = auto()
    PDF = auto()
    OFFICE = auto()
    NOTEBOOK = auto()
    MAIL = auto()
    PICTURE = auto()
    UNSUPPORTED = auto()


MAX_BYTES = {
    Format.HTML: 10 * MIB,
    Format.TEXT: 2 * MIB,
    Format.FEED: 10 * MIB,
    Format.PDF: 50 * MIB,
    Format.OFFICE: 50 * MIB,
    Format.NOTEBOOK: 50 * MIB,
    Format.MAIL: 25 * MIB,
    Format.PICTURE: 20 * MIB,
    Format.UNSUPPORTED: 0,
}

_PROLOG = rb"(?:\xef\xbb\xbf)?(?:\s|<\?[^>]*>|<!--(?:(?!-->).)*+-->)*+"
_HTML = re.compile(_PROLOG + rb"<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S)
_FRAGMENT = re.compile(_PROLOG + rb"<(?:title|meta|script|style|div|table|h1|p|a)[\s>]", re.I | re.S)
_DOCTYPE = rb"(?:<!DOCTYPE[^\[>]*+(?:\[[^\]]*+\]\s*)?>" + _PROLOG + rb")?"
_FEED = re.compile(_PROLOG + _DOCTYPE + rb"<(?:rss|(?:atom:)?feed|rdf:RDF(?=[^>]*purl\.org/rss))[\s>]", re.S)
_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d")
# Office files are ZIP archives, told from others by the name of an early member.
_OFFICE_MEMBER = re.compile(
    rb"\[Content_Types\]\.xml|mimetype|_rels/|docProps/|customXml/|word/|xl/|ppt/|META-INF/(?!MANIFEST)"
)
_OFFICE_TYPE = re.compile("officedocument|opendocument|epub")
_PICTURE = re.compile(
    rb"\x89PNG\r\n\x1a\n....IHDR|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a.{0,9}\0|RIFF....WEBP", re.S
)
# Jupyter writes a notebook's cells first, and Colab its metadata.
_NOTEBOOK = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells"\s*:\s*\[\s*\{.*"(?:cell_type"\s*:\s*"(?:markdown|code|raw)"|attachments")'
    rb'|(?:metadata"\s*:\s*\{.*")?nbformat(?:_minor)?"\s*:\s*\d)',
    re.S,
)
_MAIL_HEADERS = re.compile(rb"(?:\xef\xbb\xbf)?(?:[A-Za-z][\w-]*:.*(?:\n|\Z)(?:[ \t].*(?:\n|\Z))*+)++")
_OF_A_MAIL = re.compile(rb"^(?:received|return-path|delivered-to|mime-version|message-id):", re.I | re.M)
_PATCH = re.compile(rb"^subject: *\[[^\]\n]*patch|^(?:diff --git|--- a/)", re.I | re.M)
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def _is_mail(declared: str, head: bytes) -> bool:
    """A patch has a message's headers too, and must come back exactly."""
    if not (headers := _MAIL_HEADERS.match(head)):
        return False
    return declared == "message/rfc822" or bool(_OF_A_MAIL.search(headers[0]) and not _PATCH.search(head))


def sniff(content_type: str, body: bytes) -> Format:
    """Bytes outrank the declared type for documents, which servers often mislabel."""
    declared, head = media_type(content_type), body[:SNIFF_BYTES]
    if _PDF.match(head):
        return Format.PDF
    if head.startswith(b"PK\x03\x04"):
        is_office = _OFFICE_MEMBER.search(head) or _OFFICE_TYPE.search(declared)
        return Format.OFFICE if is_office else Format.UNSUPPORTED
    if head.startswith((b"{\\rtf", b"\xd0\xcf\x11\xe0")):
        return Format.OFFICE
    if _PICTURE.match(head):
        return Format.PICTURE
    if _NOTEBOOK.match(head) or (declared == "application/x-ipynb+json" and head.lstrip().startswith(b"{")):
        return Format.NOTEBOOK
    if _is_mail(declared, head):
        return Format.MAIL
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or "utf-16" in content_type.lower()
    if not is_wide and len(_BINARY.findall(head)) > len(head) / 50:
        return Format.PDF if b"%PDF-" in head else Format.UNSUPPORTED
    # A source file that holds HTML or XML is sent as text/plain, and comes back exactly.
    if declared in ("text/plain", "text/markdown"):
        return Format.TEXT
    if is_wide:
        head = head.replace(b"\0", b"").lstrip(b"\xfe\xff")
    if _FEED.match(head):
        return Format.FEED
    if declared in ("text/html", "application/xhtml+xml") or _HTML.match(head):
        return Format.HTML
    if not declared and _FRAGMENT.match(head):
        return Format.HTML
    if declared in ("application/rss+xml", "application/atom+xml"):
        return Format.FEED
    if declared == "application/pdf":
        return Format.PDF
    # Servers label TypeScript's `.ts` as video/mp2t.
    is_media = declared.startswith(("image/", "audio/", "video/", "font/")) and declared != "video/mp2t"
    return Format.UNSUPPORTED if is_media else Format.TEXT
