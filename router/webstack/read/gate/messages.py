"""What kind of message a short sentence is, in any language that web software is translated into.

A linear model over hashed runs of characters, which `python -m bench.gate_messages` trains.
It owes what it knows to the translators of the programs named in bench/gate_messages/catalogues.py.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

BUCKET_BITS = 18
WEIGHTS_FILE = "messages.npz"
_LONGEST_RUN = 5
_MULTIPLIER = 0x9E3779B97F4A7C15
_SENTENCE_END = re.compile(r"(?<=[.!?:؟۔։።])\s+|(?<=[。！？।])\s*")
_NUMBER = re.compile(r"\d+")


class MessageKind(StrEnum):
    OTHER = auto()
    MISSING = auto()
    FAILURE = auto()
    """An error, an outage or maintenance."""
    EMPTY = auto()
    DENIED = auto()
    LOGIN = auto()
    LIMIT = auto()
    CAPTCHA = auto()
    AGE = auto()
    COOKIES = auto()
    """The browser must keep them."""
    ADVICE = auto()
    """What walls add: an apology, or to go back, check the address, wait or write to someone."""


def split_sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence]


def hash_runs(texts: Sequence[str]) -> "tuple[NDArray[np.intp], NDArray[np.intp]]":
    """For folded texts: the buckets of the runs that start at each character, and where each text starts."""
    import numpy as np

    padded = [f" {_NUMBER.sub('', text).strip()} \0" for text in texts]
    joined = "".join(padded) + "\0" * _LONGEST_RUN
    codes = np.frombuffer(joined.encode("utf-32-le"), np.uint32).astype(np.uint64)
    count = len(codes) - _LONGEST_RUN
    buckets = np.empty((count, _LONGEST_RUN), np.intp)
    hashes, is_inside = np.zeros(count, np.uint64), np.ones(count, np.uint64)
    for length in range(_LONGEST_RUN):
        following = codes[length : length + count]
        is_inside *= following > 0
        hashes = (hashes + following) * np.uint64(_MULTIPLIER)
        hashes ^= hashes >> np.uint64(29)
        # A run that leaves its text falls into bucket 0, which has no weight.
        buckets[:, length] = (hashes >> np.uint64(64 - BUCKET_BITS)) * is_inside
    return buckets, np.cumsum([0, *map(len, padded[:-1])])


@dataclass(frozen=True)
class MessageModel:
    weights: "NDArray[np.int8]"
    """A row for each bucket and a column for each kind, in units of `step`."""
    step: float
    bias: "NDArray[np.float32]"

    def classify(self, texts: Sequence[str]) -> list[dict[MessageKind, float]]:
        """The probability of each kind, for each folded sentence."""
        import numpy as np

        if not texts:
            return []
        buckets, starts = hash_runs(texts)
        sums = np.add.reduceat(self.weights.take(buckets.ravel(), 0), starts * _LONGEST_RUN, dtype=np.int32)
        scores = sums * (self.step / np.sqrt(np.diff(starts, append=len(buckets))))[:, None] + self.bias
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        kinds = list(MessageKind)
        return [dict(zip(kinds, row, strict=True)) for row in (odds / odds.sum(axis=1)[:, None]).tolist()]


@cache
def message_model() -> MessageModel:
    import numpy as np

    with (files(__package__) / WEIGHTS_FILE).open("rb") as stream, np.load(stream) as stored:
        return MessageModel(stored["weights"], float(stored["step"]), stored["bias"])
