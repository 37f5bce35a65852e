"""The numbers that describe each block to the model. A change here needs the model rebuilt."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from turbohtml import Element

from webstack_tier1.html.blocks import BoxTree
from webstack_tier1.html.dom import HEADINGS
from webstack_tier1.html.shape import Floats, Shape, first_ancestor, running, total

_PUNCTUATION = re.compile(r"[,.;?!](?: |$)|[，。、；？！،؟।]")
_SENTENCE_END = tuple('.?!。？！؟।”"')
_DIGIT = re.compile(r"\d")
PRICE = re.compile(r"[$€£¥₹₩] ?\d|\d ?[€元円₽]")
_TERM = re.compile(r"[\u3040-\u9fff]{2}|[^\W\d\u3040-\u9fff]{4,}")
_OWN_TAGS = [("p",), ("li",), ("h1",), ("h2",), ("h3", "h4", "h5", "h6"), ("pre",), ("table",), ("dt", "dd")]
_TAG_FLAGS = {tag: [tag in group for group in _OWN_TAGS] for tags in _OWN_TAGS for tag in tags}
_NO_FLAGS = [False] * len(_OWN_TAGS)
_REGIONS = [
    {"<main>", "main"},
    {"<article>"},
    {"<nav>", "navigation", "nav", "menu"},
    {"<header>", "banner"},
    {"<footer>", "contentinfo", "footer"},
    {"<aside>", "complementary", "sidebar"},
    {"<form>"},
    {"<li>"},
    {"<figure>"},
    {"<blockquote>"},
    {"comment", "comments"},
    {"related", "recommended", "recommendations"},
    {"ariahidden", "modal", "dialog", "popup"},
]
_PAGE_KINDS = [
    re.compile(kind, re.I)
    for kind in ("article|blogposting", "product", "forum|qapage|question", "itemlist|collection")
]
_PROSE_WORDS = 15
_SURE = 0.7
_FAR = 10_000


@dataclass(slots=True)
class Hints:
    """What the page says of itself."""

    title: str
    description: str
    kinds: str
    """Its Open Graph and schema.org types."""
    densest: Element | None
    """Where the parser's own scoring of paragraphs finds the content."""


def describe(layout: BoxTree, shape: Shape, hints: Hints) -> Floats:
    """A row for each block, from the page alone."""
    own, regions = _own_columns(layout, hints), _region_columns(layout, shape)
    words, linked, punctuated, topical, repeated, priced = own[:6]
    prose = words * (1 - linked) * (words >= _PROSE_WORDS)
    all_prose = max(prose.sum(), 1)
    images = np.bincount([at for _, at in layout.images], minlength=len(words) + 1).astype(float)
    depth = np.array([box.depth for box in layout.boxes])[shape.box]
    place, kind = shape.place, shape.kind

    # Where it lies.
    columns = [
        *own,
        *regions,
        depth,
        depth - np.average(depth, weights=prose + 0.01),
        shape.box_twins[shape.box],
    ]
    columns += [place / len(words), running(words)[:-1] / words.sum(), running(prose)[:-1] / all_prose]
    columns += [images[:-1], place - shape.heading]
    # Its neighbours, and the other blocks of its kind.
    columns += [shape.shifted(values, by) for values in (words, linked) for by in (-1, 1)]
    columns += [shape.shifted(kind.astype(float), by) == kind for by in (-1, 1)]
    columns += [np.bincount(kind)[kind], np.bincount(kind, prose)[kind] / all_prose]
    columns += [shape.mean_of_kind(words), shape.mean_of_kind(linked)]
    # What surrounds it.
    columns += shape.means(linked, shape.surroundings)
    for span in shape.surroundings:
        columns += [total(prose, span) / all_prose, total(words, span) / np.maximum(span[1] - span[0], 1)]
    for boxes, span in zip(shape.ancestors[:3], shape.holders, strict=False):
        columns += [span[1] - span[0], shape.box_twins[boxes], total(images, span)]
    for values in (punctuated, topical, repeated, priced):
        columns += shape.means(values, [shape.holders[1], shape.holders[4]])
    columns += [*_densest_columns(layout, shape, hints), *_title_columns(layout, shape, hints)]
    # The page as a whole.
    page = [words.sum(), all_prose, len(words), priced.sum()]
    page += [np.average(values, weights=words) for values in (linked, *regions[:2])]
    page += [bool(pattern.search(hints.kinds)) for pattern in _PAGE_KINDS]
    columns += [np.full(len(words), value) for value in page]
    return np.array(columns, dtype=float).T


def _own_columns(layout: BoxTree, hints: Hints) -> Floats:
    title, description = hints.title.lower(), hints.description[:40]
    topic = set(_TERM.findall(f"{title} {hints.description.lower()}"))
    copies = Counter(block.text for block in layout.blocks)
    seen: set[str] = set()
    rows = []
    for block in layout.blocks:
        text, size, tag = block.text, len(block.text), layout.boxes[block.box].tag
        head = text[:400]
        terms = _TERM.findall(head.lower())
        rows.append((
            block.words,
            min(block.link_chars / size, 1),
            len(_PUNCTUATION.findall(head)) * size / len(head) / block.words,
            len(topic.intersection(terms)) / (len(terms) + 1),
            text in seen,
            bool(PRICE.search(head)),
            tag in HEADINGS,
            copies[text],
            block.links,
            block.jump_chars / size,
            block.bold_chars / size,
            block.code_chars / size,
            len(_DIGIT.findall(head)) / len(head),
            text.endswith(_SENTENCE_END),
            text.endswith(("…", "...", "…]", "...]")),
            text.endswith((":", "：")),
            "©" in head,
            bool(description) and description in text,
            *_TAG_FLAGS.get(tag, _NO_FLAGS),
        ))  # fmt: skip
        seen.add(text)
    return np.array(rows, dtype=float).T


def _region_columns(layout: BoxTree, shape: Shape) -> list[Floats]:
    """For each of `_REGIONS`, whether the block lies in one."""
    own = {
        names: sum(1 << bit for bit, region in enumerate(_REGIONS) if region & names)
        for names in {box.names for box in layout.boxes}
    }
    inherited = [0]
    for box in layout.boxes[1:]:
        inherited.append(inherited[box.parent] | own[box.names])
    masks = np.array(inherited)[shape.box]
    return [masks >> bit & 1 for bit in range(len(_REGIONS))]


def find_title(layout: BoxTree, title: str) -> int | None:
    """The block that is the page's headline: an `h1` or a heading that the title repeats, and best both."""
    title = title.lower()
    best, best_rank = None, (0, 0)
    for number, block in enumerate(layout.blocks):
        tag = layout.boxes[block.box].tag
        if tag in HEADINGS:
            repeated = len(block.text) * 3 > len(title) and block.text.lower() in title
            leads = tag == "h1" and layout.boxes[block.box].element.closest("main, article") is not None
            rank = (3 * repeated + 2 * (tag == "h1") + 2 * leads, len(block.text) * repeated)
            if rank > best_rank:
                best, best_rank = number, rank
    return best


def _densest_columns(layout: BoxTree, shape: Shape, hints: Hints) -> list[Floats]:
    inside = np.zeros_like(shape.words)
    for box in layout.boxes:
        if box.element == hints.densest:
            inside[box.start : box.end] = 1
    return [inside, np.full(len(inside), np.average(inside, weights=shape.words))]


def _title_columns(layout: BoxTree, shape: Shape, hints: Hints) -> list[Floats]:
    """How far each block lies from the headline: in blocks, in words, and by the box that holds both."""
    title = find_title(layout, hints.title)
    if title is None:
        return [np.full(len(shape.words), -1e6)] * 4
    holds_title = np.array([box.start <= title < box.end for box in layout.boxes])
    common = first_ancestor(layout, holds_title)[shape.box]
    depth = np.array([box.depth for box in layout.boxes], dtype=float)
    words_before = running(shape.words)[:-1]
    return [
        shape.place.astype(float) - title,
        words_before - words_before[title],
        shape.box_share[common],
        depth[shape.box[title]] - depth[common],
    ]


def describe_names(shape: Shape, scores: Floats) -> Floats:
    """Columns from what each block's names, its ancestors' names and its first words suggest."""
    near, inherited, wording = scores.T
    columns = [*scores.T, scores.sum(axis=1), wording[shape.heading], wording[shape.holders[1][0]]]
    columns += [shape.shifted(wording, by) for by in (-1, 1)]
    columns += shape.means(wording, shape.holders[:4]) + shape.means(near, shape.holders[:2])
    columns += [values - np.average(values, weights=shape.words**2) for values in (near, inherited)]
    return np.array(columns).T


def describe_context(shape: Shape, chances: Floats) -> Floats:
    """Columns from the first round's verdicts, so that the second can make neighbours agree."""
    expected = chances * shape.words
    whole = max(expected.sum(), 1)
    before = running(expected) / whole
    columns = [chances, *(shape.shifted(chances, by) for by in (-2, -1, 1, 2)), chances[shape.heading]]
    columns += [*shape.means(chances, shape.surroundings), shape.mean_of_kind(chances)]
    columns += [before[:-1], 1 - before[1:], *(before[end] - before[start] for start, end in shape.holders)]
    place, sure = shape.place.astype(float), chances > _SURE
    last_sure = np.maximum.accumulate(np.where(sure, place, -_FAR))
    next_sure = np.minimum.accumulate(np.where(sure, place, len(place) + _FAR)[::-1])[::-1]
    certainty = expected @ chances / whole
    columns += [place - last_sure, next_sure - place, np.full(len(place), whole)]
    columns += [np.full(len(place), certainty), chances - certainty]
    return np.array(columns).T
