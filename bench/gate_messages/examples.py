"""Labelled sentences, folded as the gate folds them."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

from lxml import html

from bench.gate import read_rows
from bench.gate_messages.catalogues import Pair
from bench.gate_messages.labels import label
from webstack.read.gate.messages import MessageKind, split_sentences
from webstack.read.gate.phrases import fold
from webstack_common.words import count_words

Example = tuple[str, MessageKind]

_MOST_CHARS = 200
_LONG_ARTICLE_WORDS = 1000
_ORDINARY_SHARE = 0.1
_PLURAL = re.compile(r"\{\{(?:PLURAL|GENDER):[^|{}]*\|([^|{}]*)[^{}]*\}\}", re.I)
_PLACEHOLDER = re.compile(
    r"<[^>]*>|\{\{.*?\}\}|\$?\{[^{}]*\}|%(?:\(\w+\)|\d+\$)?[sdr\d]|\$\d|\[\[[^\]|]*\||https?://\S+|&\w+;"
)


def _sentences(text: str) -> list[str]:
    plain = _PLACEHOLDER.sub(" ", _PLURAL.sub(r"\1", text))
    return [folded for folded in map(fold, split_sentences(plain)) if folded]


def translated_examples(pairs: Iterable[Pair]) -> Iterator[Example]:
    """Every wall, and a sample of the ordinary strings, which are fifty times as many."""
    translations = defaultdict(list)
    for english, text in pairs:
        translations[english].append(text)
    random = Random(0)
    for english, texts in translations.items():
        source = _sentences(english)
        kinds = [label(sentence) for sentence in source]
        if set(kinds) <= {MessageKind.OTHER, None}:
            texts = [text for text in texts if random.random() < _ORDINARY_SHARE]
        for sentences in (source, *map(_sentences, texts)):
            # With as many sentences as its source, a translation has them in the same order.
            if len(sentences) == len(source):
                for sentence, kind in zip(sentences, kinds, strict=True):
                    if kind and len(sentence) <= _MOST_CHARS:
                        yield sentence, kind


def english_walls(found: Iterable[Example]) -> Iterator[Example]:
    """Half the web's walls are in English, yet each such string stands once among dozens of translations."""
    return ((text, kind) for text, kind in found if kind is not MessageKind.OTHER and label(text) is kind)


def written_examples() -> Iterator[Example]:
    for kind, languages in tomllib.loads(Path(__file__).with_name("written.toml").read_text("utf-8")).items():
        for sentence in "|".join(languages).split("|"):
            yield fold(sentence), MessageKind(kind)


def prose_examples(texts: Iterable[str], count: int) -> list[Example]:
    lines = [line for text in texts for line in text.splitlines() if line.strip()]
    sentences = (
        one for line in Random(0).sample(lines, min(count, len(lines))) for one in _sentences(line)[:2]
    )
    return [
        (sentence, MessageKind.OTHER)
        for sentence in sentences
        if len(sentence) <= _MOST_CHARS and label(sentence) is MessageKind.OTHER
    ]


def handbook_texts(folder: Path) -> Iterator[str]:
    """Paragraphs in 26 languages, each once: where a translation lacks one, the English stands."""
    pages = (html.parse(file) for file in sorted(folder.glob("usr/share/doc/*/html/*/*.html")))
    blocks = (block for page in pages for block in page.xpath("//div[@class='para'] | //h2 | //h3"))
    yield from dict.fromkeys(" ".join(block.text_content().split()) for block in blocks)


def long_articles(data: Path) -> Iterator[str]:
    """Only pages too long for the gate to weigh as walls, so that the others still measure it."""
    for truth in [data / "extraction/truth.jsonl", *sorted(data.glob("articles/*/truth.jsonl.gz"))]:
        for row in read_rows(truth):
            if count_words(text := row.get("text") or "") > _LONG_ARTICLE_WORDS:
                yield f"{row.get('title') or ''}\n{text}"
