"""True token counts, for `max_tokens`. The vocabularies ship with the package, and load on first use."""

import gzip
import re
from binascii import a2b_base64
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from threading import Lock, Thread
from typing import TYPE_CHECKING

from webstack.digest.interrupt import checkpoint

if TYPE_CHECKING:
    from tiktoken import Encoding

MAX_CHARS_PER_TOKEN = 128

# Part of each encoding's definition. tiktoken gives them only together with a download of the vocabulary.
_CAPITAL, _SMALL = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD, _CLITIC = r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
PATTERNS = {
    "cl100k_base": (
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
        r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
    ),
    "o200k_base": (
        rf"{_LEAD}{_CAPITAL}*{_SMALL}+{_CLITIC}|{_LEAD}{_CAPITAL}+{_SMALL}*{_CLITIC}"
        r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    ),
}

# A long text is counted in stretches, so that the work can stop. No token spans the end of a match of this.
_STRETCH_CHARS = 20_000
_TO_LAST_BOUNDARY = re.compile(r".*(?:\S(?= )|[^\W_](?=[\n,。，]))", re.DOTALL)
# Where a stretch has no such place, the cut may fall inside a token and shift those around it.
_TOKENS_FOR_BLIND_CUT = 8

_loading = Lock()


def count_tokens(text: str) -> int:
    """By whichever of cl100k_base and o200k_base counts more. A prefix can count more than the whole."""
    with _loading:
        encodings = _load()
    totals = [0] * len(encodings)
    for stretch, margin in _stretches(text):
        checkpoint()
        for index, encoding in enumerate(encodings):
            totals[index] += len(encoding.encode_ordinary(stretch)) + margin
    return max(totals)


@cache
def start_loading() -> None:
    """Lets the load overlap a call's downloads."""
    Thread(target=count_tokens, args=[""], name="load-tokenizer").start()


def read_vocabulary(name: str) -> bytes:
    return gzip.decompress((files("webstack.digest") / "vocabularies" / f"{name}.tiktoken.gz").read_bytes())


@cache
def _load() -> "list[Encoding]":
    from tiktoken import Encoding

    encodings = []
    for name, pattern in PATTERNS.items():
        rows = map(bytes.split, read_vocabulary(name).splitlines())
        ranks = {a2b_base64(token): int(rank) for token, rank in rows}
        encodings.append(Encoding(name, pat_str=pattern, mergeable_ranks=ranks, special_tokens={}))
        ranks.clear()  # The encoder has a copy of its own, and this one serves only pickling.
    return encodings


def _stretches(text: str) -> Iterator[tuple[str, int]]:
    start = 0
    while len(text) - start > _STRETCH_CHARS:
        clean = _TO_LAST_BOUNDARY.match(text, start, start + _STRETCH_CHARS)
        end = clean.end() if clean else start + _STRETCH_CHARS
        yield text[start:end], 0 if clean else _TOKENS_FOR_BLIND_CUT
        start = end
    yield text[start:], 0
