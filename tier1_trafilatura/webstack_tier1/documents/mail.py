"""A saved message as Markdown: who wrote to whom, the text, and the names of its attachments."""

import email
import email.policy
from collections.abc import Iterator
from email.message import MIMEPart

from w3lib.encoding import html_to_unicode

from webstack_common.failures import Failure
from webstack_common.wire import Document, Snapshot
from webstack_tier1.documents.marks import escape
from webstack_tier1.documents.written import html_to_markdown, written

_FIELDS = ("From", "To", "Cc", "Date")


def convert_mail(snapshot: Snapshot) -> Document | Failure:
    message = email.message_from_bytes(
        snapshot.body.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default
    )
    unread: list[str] = []
    markdown = "\n\n".join(filter(None, _message(message, snapshot.url, unread, "#")))
    sent = getattr(message["Date"], "datetime", None)
    return written(
        markdown,
        title=_field(message, "Subject") or None,
        author=_field(message, "From") or None,
        published=sent.isoformat() if sent else None,
        warnings=[f"Attachments were not read: {', '.join(unread[:30])}."] if unread else [],
    )


def _message(message: MIMEPart, url: str, unread: list[str], heading: str) -> Iterator[str]:
    if subject := _field(message, "Subject"):
        yield f"{heading} {escape(subject)}"
    yield "\n".join(f"- {name}: {escape(value)}" for name in _FIELDS if (value := _field(message, name)))
    yield from _content(message, url, unread)


def _content(part: MIMEPart, url: str, unread: list[str]) -> Iterator[str]:
    kind, inner = part.get_content_type(), part.get_payload() if part.is_multipart() else []
    parts = [each for each in inner if isinstance(each, MIMEPart)]
    if kind == "message/rfc822" and parts:
        yield from _message(parts[0], url, unread, "##")
    elif kind == "multipart/alternative":
        # The richest comes last, and has the links and the tables.
        readable = [
            each for each in parts if each.is_multipart() or each.get_content_subtype() in ("plain", "html")
        ]
        texts = ("\n\n".join(_content(each, url, unread)) for each in reversed(readable))
        yield next(filter(None, texts), "")
    elif parts:
        # After its first part, a related message holds only what that part shows.
        for each in parts[:1] if kind == "multipart/related" else parts:
            yield from _content(each, url, unread)
    elif kind in ("text/plain", "text/html") and not part.is_attachment():
        payload = part.get_payload(decode=True)
        _, text = html_to_unicode(
            part.get("Content-Type", ""), payload if isinstance(payload, bytes) else b""
        )
        yield html_to_markdown(text, url) if kind == "text/html" else text.replace("\r\n", "\n").strip()
    else:
        unread.append(" ".join((part.get_filename() or kind).split()))
        yield f"*[Attachment: {escape(unread[-1])}]*"


def _field(message: MIMEPart, name: str) -> str:
    try:
        value = str(message.get(name, ""))
    except (ValueError, IndexError):  # The library fails on some malformed addresses.
        value = next(str(raw) for key, raw in message.raw_items() if key.lower() == name.lower())
    return " ".join(value.encode(errors="replace").decode().split())
