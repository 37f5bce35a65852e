"""Words as lines, and a line as text, with what is raised, struck or linked."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise

from webstack_tier1.documents.marks import raised
from webstack_tier1.documents.pdf.words import Rectangle, Style, Word

_WIDE_GAP_EMS = 1.2
_TOUCHING_EMS, _WORD_GAP_EMS = 0.15, 0.45
_MAX_REJOINED_LINES = 500  # A page with more is a map or a chart.
_MARKER = re.compile(r".{0,4}[\W_]|\d{1,3}|o")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_ACCENTS = re.compile(r"[\^´`¨˜ˆ¯˙ˇ~\u0300-\u036f]+")


@dataclass
class PdfLine:
    words: list[Word]
    is_heading: bool = False
    """As liteparse has it."""

    def __post_init__(self) -> None:
        words = self.words
        main = words[len(words) // 2]
        if not words[0].baseline == main.baseline == words[-1].baseline or len(words) > 1 == len(main.text):
            main = _main_word(words)
        self.baseline, self.size, self.quarter_turns = (
            main.baseline,
            main.style.size,
            main.style.quarter_turns,
        )
        self.font = main.style.font
        styles = [word.style for word in words if word.text[0].isalnum()] or [main.style]
        self.bold = main.style.bold and all(
            each.bold or each.monospace or each.size < self.size for each in styles
        )
        first = words[0]
        self.has_number = (
            first.style.size < 0.9 * self.size
            and first.text.isdigit()
            and abs(first.baseline - self.baseline) < 0.5
        )
        """Small, as a listing's lines have. A footnote's is raised."""
        self.monospace = all(style.monospace for style in styles) or (
            self.has_number and all(word.style.monospace for word in words[1:])
        )
        self.left = min(word.left for word in words)
        self.right = max(word.right for word in words)

    @cached_property
    def text(self) -> str:
        """Without marks."""
        return " ".join(word.text for word in self.words)

    @cached_property
    def phrases(self) -> list[list[Word]]:
        return split_at_gaps(self.words, self.size * _WIDE_GAP_EMS)

    @property
    def is_item(self) -> bool:
        """Whether it is only a list's or a footnote's marker, a gap, and text."""
        return (
            len(self.phrases) == 2
            and len(self.phrases[0]) == 1
            and bool(_MARKER.fullmatch(self.words[0].text))
        )

    @property
    def is_plain(self) -> bool:
        """Whether `text` is all there is to say, as for most lines."""
        baseline, first = self.baseline, self.words[0]
        return all(
            word.baseline == baseline
            and (word.follows_space or word is first)
            and not (word.url or word.is_struck)
            for word in self.words
        )

    def pieces(self) -> Iterator[tuple[str, Word]]:
        """Each word's text, after the space that it needs. Raised words in a row come as one."""
        previous = None
        for is_raised, group in groupby(self._with_fractions(), self._is_raised):
            run = list(group)
            if is_raised:
                text = run[0].text + "".join(_space(*pair) + pair[1].text for pair in pairwise(run))
                space = " " if previous and run[0].left - previous.right > 0.3 * self.size else ""
                yield space + raised(text), run[0]
                previous = run[-1]
                continue
            for word in run:
                is_after_digits = previous and self._is_raised(previous) and word.text[0].isalnum()
                space = " " if is_after_digits else _space(previous, word) if previous else ""
                # A base or an index must not pass for one more digit.
                is_index = (
                    previous
                    and previous.text[-1].isdigit()
                    and word.text[0].isdigit()
                    and self._is_lowered(word)
                )
                yield (space or ("_" if is_index else "")) + word.text, word
                previous = word

    def _with_fractions(self) -> list[Word]:
        """A small number that is centred over another. An exponent and an index start together instead."""
        words = self.words[:1]
        for lower in self.words[1:]:
            upper = words[-1]
            if (
                self._is_lowered(lower)
                and self._is_raised(upper)
                and (upper.text + lower.text).isdigit()
                and abs(upper.left + upper.right - lower.left - lower.right) < 0.1 * self.size
                and self.baseline - lower.baseline > 0.3 * self.size
                and (len(words) == 1 or upper.left - words[-2].right > 0.1 * self.size)
            ):
                text = f"{upper.text}/{lower.text}"
                words[-1] = replace(upper, text=text, baseline=self.baseline, follows_space=True)
            else:
                words.append(lower)
        return words

    def _is_lowered(self, word: Word) -> bool:
        return self.baseline - word.baseline > 0.1 * self.size and word.style.size < 0.9 * self.size

    def _is_raised(self, word: Word) -> bool:
        return (
            word.baseline - self.baseline > 0.15 * self.size
            and word.style.size < 0.9 * self.size
            and not _ACCENTS.fullmatch(word.text)
        )


def _main_word(words: Sequence[Word]) -> Word:
    """One that speaks for the line, and is neither a drop capital, a footnote's mark nor an exponent."""
    weights: Counter[float] = Counter()
    for word in words:
        weights[word.style.size] += len(word.text)
    # An exponent may be longer than its base, but it is never larger.
    size = max(
        size
        for size, weight in weights.items()
        if weight >= weights.total() / 4 or weight == max(weights.values())
    )
    return max((word for word in words if word.style.size == size), key=lambda word: len(word.text))


def _space(before: Word, word: Word) -> str:
    if word.follows_space and word.baseline == before.baseline:
        return " "
    # PDFium puts a space or a line break wherever the baseline moves.
    gap = max(word.left - before.right, before.left - word.right)
    return " " if gap > _TOUCHING_EMS * max(word.style.size, before.style.size) else ""


def split_at_gaps(words: Sequence[Word], points: float) -> list[list[Word]]:
    phrases = [[words[0]]]
    for before, word in pairwise(words):
        if word.left - before.right > points or before.left - word.right > points:
            phrases.append([])
        phrases[-1].append(word)
    return phrases


def find_lines(words: Sequence[Word]) -> list[PdfLine]:
    """In the order of drawing."""
    runs: list[list[Word]] = []
    baseline, style = 0.0, Style(0, -1)
    for word in words:
        own = word.style
        is_level = word.baseline == baseline or abs(word.baseline - baseline) < 0.55 * max(
            own.size, style.size
        )
        # A drop capital is level with several lines.
        is_under = is_level and style.size > 1.8 * own.size and word.right < runs[-1][-1].left
        if is_level and not is_under and own.quarter_turns == style.quarter_turns:
            runs[-1].append(word)
            if own.size < style.size:
                continue
        else:
            runs.append([word])
        baseline, style = word.baseline, own
    return _rejoined([PdfLine(_left_to_right(run)) for run in runs])


def _left_to_right(words: list[Word]) -> list[Word]:
    """A sign from another font may be drawn after the words around it, into a gap that they left."""
    if all(before.left <= word.right for before, word in pairwise(words)):
        return words
    placed = sorted(words, key=lambda word: word.left)
    is_clear = all(word.left > before.right - 0.2 * word.style.size for before, word in pairwise(placed))
    return placed if is_clear and not any(_RIGHT_TO_LEFT.search(word.text) for word in words) else words


def _rejoined(lines: list[PdfLine]) -> list[PdfLine]:
    """Some programs draw a line's raised marks and links after all else, and so part the line."""
    if len(lines) > _MAX_REJOINED_LINES:
        return lines
    joined: dict[int, PdfLine | None] = dict(enumerate(lines))
    level: list[int] = []
    for at in sorted(range(len(lines)), key=lambda at: lines[at].baseline):
        line = lines[at]
        level = [
            each for each in level if joined[each] and line.baseline - lines[each].baseline < lines[each].size
        ]
        for other_at in level:
            if (other := joined[other_at]) and _are_one(line, other):
                joined[at] = joined[other_at] = None
                at = at if line.left < other.left else other_at
                line = joined[at] = PdfLine(sorted(line.words + other.words, key=lambda word: word.left))
        level.append(at)
    return list(filter(None, joined.values()))


def _are_one(line: PdfLine, other: PdfLine) -> bool:
    size = max(line.size, other.size)
    most_rise = 0.8 if min(line.size, other.size) < 0.85 * size else 0.5
    if max(line.left - other.right, other.left - line.right) > _WORD_GAP_EMS * size:
        return False
    if (
        line is other
        or line.quarter_turns != other.quarter_turns
        or abs(line.baseline - other.baseline) > most_rise * size
    ):
        return False
    # Neither runs from right to left, and neither is printed over the other.
    is_forward = all(
        left.left <= right.left for each in (line, other) for left, right in pairwise(each.words)
    )
    words = sorted(line.words + other.words, key=lambda word: word.left)
    return is_forward and all(right.left > left.right - 0.2 * size for left, right in pairwise(words))


def count_cell_breaks(lines: Sequence[PdfLine]) -> int:
    """How often text is drawn as a table's is: after a wide gap, or back up for the next cell."""
    split = (line for line in lines if len(line.phrases) > 1 and not line.monospace)
    gaps = sum(len(line.phrases) - 1 - line.is_item for line in split)
    returns = (
        lower.baseline > upper.baseline and lower.left > upper.right for upper, lower in pairwise(lines)
    )
    return gaps + sum(returns)


def mark_struck(words: Sequence[Word], rules: Sequence[Rectangle]) -> None:
    """A rule through the middle of words, which ends where they do. A chart's grid runs on."""
    by_height: dict[int, list[Word]] = {}
    for word in words if rules else ():
        by_height.setdefault(round(word.baseline + 0.3 * word.style.size), []).append(word)
    for rule in rules:
        height = (rule.bottom + rule.top) / 2
        near = (word for step in range(-3, 4) for word in by_height.get(round(height) + step, ()))
        crossed = [
            word
            for word in near
            if 0.15 < (height - word.baseline) / word.style.size < 0.5
            and min(word.right, rule.right) - max(word.left, rule.left) > 0.6 * (word.right - word.left)
        ]
        if crossed:
            slack = 0.8 * crossed[0].style.size
            left, right = min(word.left for word in crossed), max(word.right for word in crossed)
            if rule.left > left - slack and rule.right < right + slack:
                for word in crossed:
                    word.is_struck = True
