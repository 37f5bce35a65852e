"""An error page that comes with status 200 often prints its true status, which needs no language."""

import re
from http import HTTPStatus

from webstack.read.gate import thresholds
from webstack.read.gate.view import View
from webstack_common.failures import Reason

_CODE = r"(40[01348]|410|429|451|50[0234]|52[0-6])"
_SIGNATURE = re.compile(rf"(?:(?:http|error|status|code|fehler|erreur|erro|errore|ошибка) ){{1,3}}{_CODE}")
_DASHED = re.compile(rf"{_CODE} [-–—|] [^\d€$£]+")
# "Peugeot 404" and "500 recipes" have neither the protocol's name nor brackets.
_IN_HEADLINE = re.compile(rf"HTTP\D{{0,12}}{_CODE}(?!\d)|[(（]{_CODE}[)）]$")
_NUMBER = re.compile(rf"(?:\w+ )?{_CODE}(?: |$)")
_STATUS_LINE = re.compile(rf"HTTP(?:/[\d.]+)? {_CODE} [A-Z]")
_STANDARD = {f"{status}{status.phrase}".lower().replace(" ", "") for status in HTTPStatus if status >= 400}
_WALLS = {"401": Reason.LOGIN_REQUIRED, "403": Reason.BLOCKED_BOT, "429": Reason.RATE_LIMITED}


def stated_wall(page: View) -> Reason | None:
    code = _in_headline(page) or _in_standard_words(page) or _signed(page) or _shown_raw(page)
    return _WALLS.get(code, Reason.SOFT_404) if code else None


def shows_status(page: View) -> bool:
    """Whether a headline starts with such a number, or a line is one. Alone, that says nothing."""
    alone = [text for _, text in page.said if text.isdigit()][:1]
    return any(map(_NUMBER.match, page.titles + page.headings + alone))


def _shown_raw(page: View) -> str | None:
    """An API's own viewer prints the response, with no word of explanation."""
    if any(line.role == "text" for line in page.lines):
        return None
    codes = [match[1] for line in page.lines if (match := _STATUS_LINE.match(line.text))]
    return codes[0] if len(codes) == 1 else None


def _in_headline(page: View) -> str | None:
    # The title starts with the number, and the page opens with it in large type.
    start = _DASHED.match(page.evidence.title)
    if start and any(line.text == start[1] for line in page.lines[:1]):
        return start[1]
    headings = (line.text for line in page.lines if line.role == "heading")
    heading = next(headings, "")
    number, _, words = page.evidence.title.partition(" ")
    if heading and words == heading and _NUMBER.fullmatch(number):  # "403 Filtered" over "Filtered".
        return number
    match = _IN_HEADLINE.search(page.evidence.title)
    code = match and (match[1] or match[2])
    return code if code and code in heading else None


def _in_standard_words(page: View) -> str | None:
    """As in "408 Request Time-out", where it is all the title that the page has."""
    headings = page.headings[:1] if not page.evidence.title else []
    return next((text[:3] for text in headings if text.replace(" ", "") in _STANDARD), None)


def _signed(page: View) -> str | None:
    """A manual names several, or goes on to explain the one."""
    stated = [
        (index, match[1])
        for index, (line, text) in enumerate(page.said)
        if line.role in ("heading", "text")
        and line.words <= thresholds.LABEL_WORDS
        and (match := _SIGNATURE.fullmatch(text) or _DASHED.fullmatch(line.text))
    ]
    if len(stated) != 1 or any(line.is_prose for line, _ in page.said[stated[0][0] + 1 :]):
        return None
    return stated[0][1]
