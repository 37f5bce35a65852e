"""How much text an answer may hold, and how sources share it."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from webstack.digest.tokenizer import MAX_CHARS_PER_TOKEN, count_tokens

_USUAL_CHARS_PER_TOKEN = 6
_SAMPLE_CHARS = 100_000


@dataclass(frozen=True, slots=True)
class Allowance:
    chars: int
    tokens: int | None = None
    count: Callable[[str], int] = count_tokens

    def fits(self, text: str) -> bool:
        return len(text) <= self.chars and (
            self.tokens is None or self._too_long_at(text, 0, len(text)) is None
        )

    def after(self, text: str) -> "Allowance":
        """What is left once `text` is spent."""
        tokens = None if self.tokens is None else self.tokens - self.count(text)
        return Allowance(self.chars - len(text), tokens, self.count)

    def reach(self, text: str, start: int, end: int) -> int:
        """An offset up to `end` for which `text[start:offset]` fits, with next to no room to spare."""
        end = min(end, start + self.chars)
        if self.tokens is None or (high := self._too_long_at(text, start, end)) is None:
            return end
        # A large allowance gives up a thousandth, so as not to be counted twenty times over.
        offsets = range(start, high, 1 + self.tokens // 1000)
        fitting = bisect_left(offsets, True, lo=1, key=lambda at: not self.fits(text[start:at]))
        return offsets[fitting - 1]

    def _too_long_at(self, text: str, start: int, end: int) -> int | None:
        """An offset by which the tokens have run out. A whole book is not counted to learn that."""
        if self.tokens is None or start == end:
            return None
        size = _USUAL_CHARS_PER_TOKEN * max(self.tokens, 1) + MAX_CHARS_PER_TOKEN
        while self.count(text[start : (at := min(end, start + size))]) <= self.tokens:
            if at == end:
                return None
            size *= 2
        return at


def share_fairly(total: Allowance, texts: Sequence[str]) -> list[Allowance]:
    """Equal shares, where what a short text leaves goes to the long ones."""
    return _share(total, texts, [1.0] * len(texts))


def share_by_rank(total: Allowance, texts: Sequence[str]) -> list[Allowance]:
    """As `share_fairly`, for texts given best first: shares fall with 1/sqrt(rank)."""
    return _share(total, texts, [rank**-0.5 for rank in range(1, len(texts) + 1)])


def _share(total: Allowance, texts: Sequence[str], weights: Sequence[float]) -> list[Allowance]:
    if len(texts) == 1:
        return [total]
    chars = _fill(total.chars, [len(text) for text in texts], weights)
    if total.tokens is None:
        return [Allowance(share) for share in chars]
    needs = [_need(total, text[:share]) for text, share in zip(texts, chars, strict=True)]
    tokens = _fill(total.tokens, needs, weights)
    return [replace(total, chars=c, tokens=t) for c, t in zip(chars, tokens, strict=True)]


def _need(total: Allowance, text: str) -> int:
    """Its tokens, as far as they matter. A book's are reckoned from its start, with a tenth to spare."""
    sample = text[:_SAMPLE_CHARS]
    if sample == text and total.fits(text):
        return total.count(text)
    sample = sample[: _USUAL_CHARS_PER_TOKEN * (total.tokens or 0) + MAX_CHARS_PER_TOKEN]
    reckoned = round(1.1 * total.count(sample) * len(text) / len(sample))
    return reckoned if len(text) > _SAMPLE_CHARS else max(reckoned, total.tokens or 0)


def _fill(total: int, needs: Sequence[int], weights: Sequence[float]) -> list[int]:
    """Weighted max-min fairness: serve the most modest need first, and divide the rest again."""
    shares = [0] * len(needs)
    waiting = sorted(range(len(needs)), key=lambda index: needs[index] / weights[index])
    for turn, index in enumerate(waiting):
        fraction = weights[index] / sum(weights[other] for other in waiting[turn:])
        shares[index] = min(needs[index], round(total * fraction))
        total -= shares[index]
    # Passages can use more than their page's length, for the marks between them.
    return [share + total // len(shares) for share in shares]
