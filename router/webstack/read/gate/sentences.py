"""A short page's sentences, each with the odds that it is a wall's message."""

import re
from typing import NamedTuple

from webstack.read.gate import thresholds
from webstack.read.gate.messages import MessageKind, message_model, split_sentences
from webstack.read.gate.phrases import fold, unquoted
from webstack.read.gate.view import View
from webstack_common.evidence import Line
from webstack_common.failures import Reason
from webstack_common.words import count_words

REASONS = {
    MessageKind.MISSING: Reason.SOFT_404,
    MessageKind.FAILURE: Reason.SOFT_404,
    MessageKind.EMPTY: Reason.EMPTY_BODY,
    MessageKind.DENIED: Reason.BLOCKED_BOT,
    MessageKind.LOGIN: Reason.LOGIN_REQUIRED,
    MessageKind.LIMIT: Reason.RATE_LIMITED,
    MessageKind.CAPTCHA: Reason.BLOCKED_CAPTCHA,
    MessageKind.AGE: Reason.COOKIE_WALL,
    MessageKind.COOKIES: Reason.COOKIE_WALL,
}
_CLAUSE_END = re.compile(r"[,;،] |[，、；]| [-–—] ")


class Sentence(NamedTuple):
    text: str
    """Folded."""
    place: str
    """`title`, `header`, or the role of its line."""
    words: int
    kind: MessageKind
    """The likeliest wall, however unlikely."""
    certainty: float
    """That it is a wall's message of any kind."""
    advice: float

    @property
    def own_words(self) -> float:
        """What it gives a reader. Labels count half."""
        if self.place in ("title", "header") or self.certainty + self.advice >= thresholds.SURE_MESSAGE:
            return 0
        return (1 - self.certainty - self.advice) * self.words * (1 if self.is_statement else 0.5)

    @property
    def is_own_statement(self) -> bool:
        return self.is_statement and self.certainty + self.advice < thresholds.LIKELY_MESSAGE

    @property
    def is_statement(self) -> bool:
        return self.place == "text" and self.words >= thresholds.STATEMENT_WORDS


def read_sentences(page: View) -> list[Sentence]:
    if page.substance > thresholds.NOTICE_PAGE_WORDS:
        return []
    readings: dict[tuple[str, str], list[str]] = {("title", title): [title] for title in page.titles if title}
    blocks: list[tuple[str, str]] = [(line.role, line.text) for line in page.lines if _is_said(line)]
    if not any(line.role in ("heading", "text") for line in page.lines):
        # With nothing else to say, a page may have set its message in the site's header.
        boxes = page.evidence.small_print.splitlines()
        blocks += [("header", box) for box in boxes if count_words(box) <= thresholds.HEADER_WORDS]
    for place, block in blocks:
        for sentence in split_sentences(unquoted(block)):
            if text := fold(sentence):
                readings[place, text] = [text, *_clauses(sentence)]
    texts = list({text for group in readings.values() for text in group})
    odds = dict(zip(texts, message_model().classify(texts), strict=True))
    return [
        _sentence(place, text, [odds[part] for part in group]) for (place, text), group in readings.items()
    ]


def _is_said(line: Line) -> bool:
    """A long link may be advice, or an item of a listing."""
    return line.role in ("heading", "text") or (line.role == "link" and line.substance > 0)


def _clauses(sentence: str) -> list[str]:
    """The rest of a long sentence would drown its message."""
    parts = _CLAUSE_END.split(sentence)
    return [fold(part) for part in parts if len(parts) > 1 and count_words(part) >= thresholds.CLAUSE_WORDS]


def _sentence(place: str, text: str, readings: list[dict[MessageKind, float]]) -> Sentence:
    """The first reading is of the whole. A clause lacks its context, so it must leave no doubt."""
    clauses = (odds for odds in readings[1:] if 1 - odds[MessageKind.OTHER] >= thresholds.CERTAIN_MESSAGE)
    odds = min([readings[0], *clauses], key=lambda odds: odds[MessageKind.OTHER])
    kind, certainty = max(REASONS, key=odds.__getitem__), sum(odds[kind] for kind in REASONS)
    return Sentence(text, place, count_words(text), kind, certainty, odds[MessageKind.ADVICE])
