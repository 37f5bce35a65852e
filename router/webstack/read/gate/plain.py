"""Walls sent as plain text or Markdown, to a client that asked for it."""

from pathlib import PurePosixPath
from urllib.parse import urlsplit

from webstack.read.gate import thresholds
from webstack.read.gate.view import View
from webstack.read.gate.walls import find_wall
from webstack_common.evidence import Evidence, Line, Role
from webstack_common.failures import Reason
from webstack_common.formats import media_type
from webstack_common.wire import Document, Snapshot
from webstack_common.words import count_words

_PAGE_SUFFIXES = ("", ".html", ".htm", ".php", ".aspx")


def find_plain_wall(snapshot: Snapshot, document: Document) -> Reason | None:
    """A file comes back whatever it says, so only short text at the address of a page is judged."""
    text, address = document.markdown, urlsplit(snapshot.url)
    path = PurePosixPath(address.path.lower())
    declared = media_type(snapshot.content_type)
    is_page = path.suffix in _PAGE_SUFFIXES if declared == "text/markdown" else not path.suffix
    is_repository_file = "raw" in path.parts or (address.hostname or "").startswith(("raw.", "gist."))
    if (
        document.kind != "text"
        or declared not in ("text/plain", "text/markdown")
        or not is_page
        or is_repository_file
        or len(text) > thresholds.PLAIN_WALL_CHARS
        or text.startswith(("#!", "<", "{", "["))
        or "```" in text
    ):
        return None
    lines = [
        Line(role=_role(line), text=line, words=count_words(line))
        for line in text.splitlines()
        if line.strip()
    ]
    evidence = Evidence(title=lines[0].text, lines=lines)
    return find_wall(View(evidence, count_words(text), snapshot.status, rendered=True))


def _role(line: str) -> Role:
    if line.startswith((">", "    ", "\t")):
        return "quote"
    return "heading" if line.startswith("#") else "text"
