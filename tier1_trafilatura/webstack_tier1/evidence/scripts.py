"""What a page's scripts could do, as far as their text tells."""

import re
from functools import cached_property

from turbohtml import Document

from webstack_tier1.evidence.markup import MARKUP

# Markers stand near the start or the end of a script, and bundles run to megabytes.
_ENDS_CHARS = 4000
_SNIPPET_CHARS = 1500
_REDIRECT_CHARS = 400
_CODE_TYPE = re.compile(r"|module|.*(?:javascript|ecmascript|babel).*", re.I)
_REDIRECT = re.compile(r"location(?:\.href)?\s*=[^=]|location\.(?:replace|assign)\(|forms\[0\]\.submit\(")


class Scripts:
    def __init__(self, page: Document) -> None:
        self._addresses: list[str] = []
        self._code: list[str] = []
        for script in page.select("script"):
            if address := script.attr("src"):
                self._addresses.append(address[:_ENDS_CHARS])
            elif _CODE_TYPE.fullmatch(script.attr("type") or ""):
                code = script.text
                self._code.append(
                    code if len(code) < 2 * _ENDS_CHARS else code[:_ENDS_CHARS] + code[-_ENDS_CHARS:]
                )
        self._code += [body.attr("onload") or "" for body in page.select("body[onload]")]

    @cached_property
    def _all(self) -> str:
        return "\n".join(self._addresses + self._code)

    def mention(self, markers: list[str]) -> bool:
        return any(marker in self._all for marker in markers)

    @cached_property
    def could_write(self) -> bool:
        return any(not _has(address, MARKUP.scripts.passive) for address in self._addresses) or any(
            _has(code, MARKUP.scripts.writing)
            for code in self._code
            if len(code) > _SNIPPET_CHARS or not _has(code, MARKUP.scripts.passive)
        )

    @property
    def redirect(self) -> bool:
        """Only a page's sole, short script counts: longer ones set the location on a click."""
        return not self._addresses and len(self._all) < _REDIRECT_CHARS and bool(_REDIRECT.search(self._all))


def _has(text: str, markers: list[str]) -> bool:
    text = text.lower()
    return any(marker in text for marker in markers)
