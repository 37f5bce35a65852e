"""The Markdown that all kinds of document share."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

_MARKUP = re.compile(r"^(?=#{1,6}\s|```|~~~|>)|(?=<!--)", re.M)
_PLAIN_EXPONENT = re.compile(r"[-−–+]?\w+|\[\w+\]")
_ALREADY_RAISED = re.compile(r"[*∗†‡§¶®™©°′'’\"”,\s]+|st|nd|rd|th|TM")
_URL_CHARACTERS = "%/:?#[]@!$&'*+,;=~"


def escape(text: str) -> str:
    """A document's text must not pass for a heading, a fence or a page marker."""
    return _MARKUP.sub(r"\\", text).replace("\\<!--", "<\\!--")


def raised(text: str) -> str:
    """10⁶ must not read as 106."""
    if text == "◦":  # TeX's degree.
        return "°"
    if not text or _ALREADY_RAISED.fullmatch(text):
        return text
    return f"^{text}" if _PLAIN_EXPONENT.fullmatch(text) else f"^({text})"


def is_address(url: str) -> bool:
    """Not a file on its author's disk, and not a script."""
    return url.lower().startswith(("http://", "https://", "ftp://", "mailto:")) and url.isprintable()


def link(label: str, url: str) -> str:
    return f"[{label}]({quote(url, _URL_CHARACTERS)})"


def code_span(code: str) -> str:
    ticks = "`" * max([1, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{ticks} {code} {ticks}" if "`" in code else f"`{code}`"


def pipe_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)
