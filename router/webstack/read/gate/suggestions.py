"""Telling what a page says from the other pages that it then suggests."""

from webstack.read.gate import thresholds
from webstack.read.gate.phrases import phrases
from webstack.read.gate.view import View


def suggestions_start(page: View, after: int) -> int | None:
    """The place in `said`, past `after`, from which there are only similar items, adverts or comments."""
    rest = list(enumerate(page.said))[after + 1 :]
    for index, (line, text) in rest:
        if (
            line.role != "link"
            and line.words <= thresholds.SUGGESTING_WORDS
            and phrases("words", "suggestions").search(text)
        ):
            return index
    # In any language, cards are links with a line or two each.
    start = next((index for index, (line, _) in rest if line.role in ("heading", "link")), None)
    if start is None or page.evidence.authorship & {"table", "code"}:
        return None
    lines = [line for line, _ in page.said[start:]]
    links = sum(line.role == "link" for line in lines)
    is_cards = links >= max(
        thresholds.LEAST_CARDS,
        len(lines) / thresholds.CARD_LINES,
        sum(line.is_prose for line in lines) - thresholds.CARD_SPARE_SENTENCES,
    ) and all(line.words < thresholds.PARAGRAPH_WORDS for line in lines)
    return start if is_cards else None
