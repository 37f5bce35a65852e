"""The evidence of a page, prepared once for all of the gate's rules."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise, takewhile

from webstack.read.gate import thresholds
from webstack.read.gate.phrases import find_pair, fold, phrases, unquoted
from webstack_common.evidence import Evidence, Line, Role
from webstack_common.failures import Reason
from webstack_common.words import count_words

_STATUS = re.compile(r"(?:\w+ )?[45]\d\d \w")
_TITLE_PARTS = re.compile(r"\s[-–—/]+\s|[|·•»｜_]|::?\s|：")


@dataclass(frozen=True)
class View:
    evidence: Evidence
    document_words: int
    status: int
    rendered: bool
    _folded: dict[str, str] = field(default_factory=dict, init=False)

    @cached_property
    def core(self) -> "View | None":
        """The page without the site's banners and offers, if it is short enough to be a notice."""
        if self.evidence.core is None or "date" in self.evidence.authorship:
            return None
        lines = self.evidence.lines[slice(*self.evidence.core)]
        is_said = any(line.role == "text" for line in lines) and any(line.role == "heading" for line in lines)
        if not is_said or sum(line.substance for line in lines) > thresholds.CORE_WORDS:
            return None
        return self.changed(lines=lines, core=None, password_line=None, overlay=[])

    def changed(self, **changes: object) -> "View":
        return replace(self, evidence=self.evidence.model_copy(update=changes))

    @cached_property
    def recovered_words(self) -> int:
        words = self.evidence.recovered_words
        return words if words >= thresholds.RECOVERED_WORDS else 0

    @cached_property
    def own_substance(self) -> float:
        return sum(line.substance for line in self.evidence.lines) + self.recovered_words

    @cached_property
    def is_bare(self) -> bool:
        """With nothing behind it, a dialog is the page."""
        return self.own_substance < thresholds.BARE_WORDS

    @cached_property
    def lines(self) -> list[Line]:
        return self.evidence.lines + (self.evidence.overlay if self.is_bare else [])

    @cached_property
    def substance(self) -> float:
        """How much the page has to say, in words."""
        return self.own_substance + self.is_bare * sum(line.substance for line in self.evidence.overlay)

    @cached_property
    def said(self) -> list[tuple[Line, str]]:
        """Each line with its folded text, less what it quotes."""
        return [(line, self.folded(line)) for line in self.lines if line.role != "quote"]

    def folded(self, line: Line) -> str:
        """Most lines of a long page are never asked for."""
        if line.text not in self._folded:
            self._folded[line.text] = fold(unquoted(line.text))
        return self._folded[line.text]

    def _saying(self, *roles: Role) -> Iterator[tuple[Line, str]]:
        return ((line, self.folded(line)) for line in self.lines if line.role in roles)

    @cached_property
    def titles(self) -> list[str]:
        """The parts of the title, one of which is often the site's name."""
        return [fold(part) for part in _TITLE_PARTS.split(unquoted(self.evidence.title))]

    @cached_property
    def headings(self) -> list[str]:
        """The first two headings, unless text comes before them: the site's name, and the page's."""
        headings: list[str] = []
        prose, over_text = 0, []
        for line in self.lines:
            if line.role == "heading":
                headings.append(self.folded(line))
            elif line.is_prose:
                if not prose:  # Menus may have had headings before the page's own.
                    over_text = headings[2:][-1:]
                prose += line.words
                if headings and prose > thresholds.HEADLINE_PROSE_WORDS:
                    break
        return headings[:2] + over_text

    @cached_property
    def opening(self) -> list[str]:
        """The lines up to a paragraph's worth of prose. A wall states its business at once."""
        texts, prose = [], 0
        for line, text in self._saying("heading", "text", "button"):
            texts.append(text)
            prose += line.words if line.is_prose else 0
            if prose > thresholds.OPENING_WORDS:
                break
        return texts

    @cached_property
    def title_line(self) -> int | None:
        """The place in `said` of a heading that repeats the title."""
        headings = ((index, text) for index, (line, text) in enumerate(self.said) if line.role == "heading")
        return next((index for index, text in headings if text and text in self.titles), None)

    @cached_property
    def has_login_form(self) -> bool:
        """A box that stands apart from the page's own text is on all the site's pages, and bars nothing."""
        evidence, box = self.evidence, self.evidence.password_line
        subject, *site = map(fold, _TITLE_PARTS.split(evidence.title)) if box is not None else [""]
        if not (subject and site) or any(is_label(Reason.LOGIN_REQUIRED, title) for title in self.titles):
            return evidence.password_field
        above, below = evidence.lines[:box], evidence.lines[box:]
        if not any(line.is_prose or _is_headline(line, subject) for line in above):
            return not any(
                _is_headline(line, subject) and (line.role == "heading" or following.is_prose)
                for line, following in pairwise(below)
            )
        is_named = any(_is_headline(line, subject) for line in above)
        return evidence.noindex or not (is_named and evidence.password_aside)

    @cached_property
    def explains(self) -> bool:
        return any(map(phrases("words", "topics").search, self.titles[:1] + self.headings[:1])) or any(
            phrases("words", "explaining").search(text) for line, text in self.said if line.is_prose
        )

    def tells_own_story(self, is_wall_text: Callable[[str], object]) -> bool:
        """Whether the title stands as a heading over prose that is not the wall's."""
        if self.title_line is None or self.evidence.noindex:
            return False
        section = self.said[self.title_line + 1 :]
        story = takewhile(lambda pair: pair[0].role != "heading" and not is_wall_text(pair[1]), section)
        totals = accumulate(line.words for line, _ in story if line.is_prose)
        return any(words >= thresholds.STORY_WORDS for words in totals)


def _is_headline(line: Line, subject: str) -> bool:
    return line.role in ("heading", "link") and fold(line.text).startswith(subject)


def is_label(wall: str, text: str) -> bool:
    """Whether a title or a line is nothing but the name of this wall."""
    return any(map(phrases(wall, "labels").fullmatch, _label_forms(text)))


@lru_cache(maxsize=64)  # Each wall asks in turn.
def _label_forms(text: str) -> frozenset[str]:
    words = text.split()
    if len(words) > thresholds.LABEL_WORDS:
        return frozenset()
    bare = " ".join(word for word in words if not phrases("words", "filler").fullmatch(word))
    # "Error 403" is all filler, and its number names the wall.
    forms = [text, bare] if bare else [word for word in words if word.isdigit()] or words
    unnumbered = " ".join(word for word in words if not word.isdigit())
    is_status = bool(_STATUS.match(text))  # As in "500 Internal Server Error".
    return frozenset([*forms, unnumbered] if is_status else forms)


def is_announcement(wall: str, text: str) -> bool:
    """Whether a title or a heading is a notice of this wall, with little else in it."""
    notice = phrases(wall, "notices").search(text)
    rest = text.replace(notice[0], " ") if notice else find_pair(wall, text)
    if (
        rest is None
        or count_words(rest) > thresholds.ANNOUNCEMENT_SPARE_WORDS
        or phrases("words", "topics").search(text)
    ):
        return False
    # A pair is loose enough for news, such as "Video removed after complaints".
    is_glue = phrases("words", "glue").match
    return bool(notice) or all(len(word) <= thresholds.GLUE_CHARS or is_glue(word) for word in rest.split())
