"""Shells: pages whose content is still to come, from a script or from another address."""

import re

from webstack.read.gate import thresholds
from webstack.read.gate.phrases import fold, phrases
from webstack.read.gate.view import View
from webstack_common.evidence import Line

_MOST_SIGNS = 4  # Three kinds of placeholder, and an empty mount point.
_TEMPLATE = re.compile(r"\{\{.*(?:\}\}|$)")


class Shell:
    """How far a page looks like one."""

    def __init__(self, page: View) -> None:
        self._page = page
        evidence = page.evidence
        self._placeholders = {"loading"} if evidence.busy else set()
        self._words: float = 0
        for line in evidence.lines:
            if kind := _placeholder(line, evidence.scripts or page.rendered):
                self._placeholders.add(kind)
            else:
                self._words += line.substance
            if self._words >= thresholds.THIN_WORDS * (1 + _MOST_SIGNS):
                break
        self._signs = len(self._placeholders) + evidence.empty_mount
        if page.is_bare and page.substance > thresholds.DIALOG_ARTICLE_WORDS and not self._signs:
            self._words = page.substance  # An article that opens in a dialog.
        self._is_index = False
        if page.title_line is not None and not self._signs:
            # Under the page's own heading, short links are an index and no menu.
            links = sum(line.words for line, _ in page.said[page.title_line :] if line.role == "link")
            self._words += links / 2
            self._is_index = bool(links)

    @property
    def has_signs(self) -> bool:
        """A placeholder, or an app's empty frame."""
        return bool(self._signs)

    @property
    def is_certain(self) -> bool:
        page, evidence, words = self._page, self._page.evidence, self._words
        if page.recovered_words:
            return False
        if evidence.redirects and not page.rendered:
            return words < thresholds.REDIRECT_WORDS
        if page.rendered or not evidence.scripts:
            if self._placeholders:
                return words < thresholds.SETTLED_SHELL_WORDS * self._signs
            return not words and (evidence.scripts or evidence.empty_mount or evidence.asks_for_scripts)
        if "code" in evidence.authorship and not evidence.empty_mount:
            return False
        if "table" in evidence.authorship and not (self._signs or evidence.gaps):
            return False  # Its rows are short links and numbers, which weigh little.
        needs_no_words = self._is_index or (evidence.illustrated and not self._signs)
        if needs_no_words and not evidence.asks_for_scripts:
            return False
        signs = self._signs + evidence.asks_for_scripts
        return words < thresholds.SHELL_WORDS[min(signs + (signs > 0 and _lacks_its_subject(page)), 3)]

    @property
    def is_possible(self) -> bool:
        """Whether a browser might find more than this short page shows."""
        page = self._page
        if "code" in page.evidence.authorship and not self._signs:
            return False
        is_short = self._words + page.recovered_words < thresholds.THIN_WORDS * (1 + self._signs)
        return is_short and page.evidence.scripts and not page.rendered


def _lacks_its_subject(page: View) -> bool:
    """Whether the title names something that the text does not."""
    subject = max(page.titles, key=len).split()
    text = " ".join(text for _, text in page.said)
    return (
        len(subject) >= thresholds.SUBJECT_WORDS and sum(word in text for word in subject) < len(subject) / 2
    )


def _placeholder(line: Line, has_scripts: bool) -> str | None:
    if line.role == "quote" or line.words > thresholds.PLACEHOLDER_WORDS:
        return None
    if _TEMPLATE.search(line.text):
        return "template"
    text = fold(line.text)
    if phrases("words", "broken_app").search(text) or (
        "javascript" in text and phrases("words", "enable").search(text)
    ):
        return "notice"
    # In any language, a placeholder is a word or two and an ellipsis.
    trails_off = has_scripts and line.words <= thresholds.ELLIPSIS_WORDS and line.text.endswith(("…", "..."))
    if line.role in ("text", "heading") and (
        trails_off or any(phrases("words", key).fullmatch(text) for key in ("loading", "no_data"))
    ):
        return "loading"
    return None
