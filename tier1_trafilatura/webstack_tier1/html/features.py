"""The columns that describe each block from the page alone."""

from collections import Counter
from functools import lru_cache

import numpy as np

from webstack_tier1.html.blocks import BoxTree
from webstack_tier1.html.columns import Columns, neighbours, over
from webstack_tier1.html.hints import DECLARED_KINDS, Hints, find_title, path_of
from webstack_tier1.html.shape import HOLDERS, SPANS, Flags, Floats, Indexes, Shape, running
from webstack_tier1.html.terms import Bag, words_of

_CHARACTERS = {
    "digits": "0123456789",
    "capitals": "".join(filter(str.isupper, map(chr, range(0x530)))),
    "commas": ",;，、；،",
    "stops": ".?!。？！؟।",
    "quotes": '"”“»«」',
    "colons": ":：",
    "ellipses": "…",
    "separators": "|/·•>›–-",
    "brackets": "()[]（）【】",
    "currencies": "$€£¥₹₩元円₽￥",
    "copyrights": "©",
}
_CHARACTER_CLASS = np.zeros(0x10000, dtype=np.uint8)
for _number, _members in enumerate(_CHARACTERS.values(), 1):
    _CHARACTER_CLASS[list(map(ord, _members))] = _number
_TAGS = {"p": "p", "li": "li", "h1": "h1", "h2": "h2", "pre": "pre", "table": "table", "dt": "dd", "dd": "dd"}
_TAG_NUMBERS = {tag: list(_TAGS).index(group) for tag, group in _TAGS.items()}
_REGIONS = {
    "main": {"<main>", "main"},
    "article": {"<article>"},
    "nav": {"<nav>", "navigation", "nav", "menu"},
    "header": {"<header>", "banner"},
    "footer": {"<footer>", "contentinfo", "footer"},
    "aside": {"<aside>", "complementary", "sidebar"},
    "form": {"<form>"},
    "list": {"<li>"},
    "figure": {"<figure>", "caption"},
    "quote": {"<blockquote>"},
    "comments": {"comment", "comments"},
    "reviews": {"review", "reviews"},
    "related": {"related", "recommended", "recommendations"},
    "filters": {"filter", "filters", "facet", "facets"},
    "dialog": {"ariahidden", "modal", "dialog", "popup"},
}
_REGION_NAMES = frozenset[str]().union(*_REGIONS.values())
_PROSE_WORDS = 15
_PROBE_CHARS = 30


def describe(layout: BoxTree, shape: Shape, hints: Hints, wording: list[Bag]) -> Columns:
    own = _own_columns(layout, shape, hints, wording)
    regions = _region_columns(layout, shape)
    words, linked, priced = shape.words, own["linked"], own["priced"]
    prose = words * (1 - linked) * (words >= _PROSE_WORDS)
    all_prose, all_words = max(prose.sum(), 1), words.sum()
    images = np.bincount([at for _, at in layout.images], minlength=len(words) + 1)[:-1].astype(float)
    depth, place, kind = shape.box_depth[shape.box], shape.place, shape.kind
    span_blocks = shape.ends - shape.starts
    near, cards = HOLDERS[:3], ("card", "card_list")
    columns: Columns = {
        **own,
        **regions,
        **_title_columns(layout, shape, hints, prose),
        # Where it lies.
        "depth": depth,
        "depth_below_prose": depth - depth @ (prose + 0.01) / (prose + 0.01).sum(),
        "twins": shape.box_twins[shape.box],
        "share_of_blocks_before": place / len(words),
        "share_of_words_before": running(words)[:-1] / all_words,
        "share_of_prose_before": running(prose)[:-1] / all_prose,
        "images_before": images,
        "blocks_since_heading": place - shape.heading,
        "heading_linked": linked[shape.heading],
        "heading_words": words[shape.heading],
        "heading_topical": own["topical"][shape.heading],
        "prices_before": running(priced)[:-1],
        "blocks_since_section": place - shape.section,
        "section_topical": own["topical"][shape.section],
        "section_is_h1": own["is_h1"][shape.section],
        # Its neighbours, and the other blocks of its kind.
        **neighbours("words", words, shape, (-1, 1)),
        **neighbours("linked", linked, shape, (-1, 1)),
        "same_kind_before": kind.take(place - 1, mode="clip") == kind,
        "same_kind_after": kind.take(place + 1, mode="clip") == kind,
        "kind_blocks": np.bincount(kind)[kind],
        "kind_share_of_prose": np.bincount(kind, prose)[kind] / all_prose,
        "kind_words": shape.mean_of_kind(words),
        "kind_linked": shape.mean_of_kind(linked),
        "kind_leads_away": shape.mean_of_kind(shape.leads_away),
        "kind_cut_short": shape.mean_of_kind(own["ends_in_ellipsis"]),
        "kind_repeated": shape.mean_of_kind(own["repeated"]),
        # What surrounds it.
        **over("linked", shape.means(linked)),
        **over("share_of_prose", shape.totals(prose) / all_prose),
        **over("block_words", shape.span_words / np.maximum(span_blocks, 1)),
        **over("blocks", span_blocks, (*near, *cards)),
        **over("blocks_before", place - shape.starts, ("parent", *cards)),
        **over("images", shape.totals(images), (*near, *cards)),
        **over("share_of_prices", shape.totals(priced) / (priced.sum() + 1), ("tenth_of_page", *cards)),
        **{f"twins_of_{name}": shape.box_twins[shape.holders[name]] for name in (*near, "card")},
        # The page as a whole.
        "page_words": all_words,
        "page_prose": all_prose,
        "page_blocks": len(words),
        "page_prices": priced.sum(),
        "page_linked": linked @ words / all_words,
        "page_stated": own["stated"] @ words / all_words,
        "page_path_levels": hints.path.strip("/").count("/") + bool(hints.path),
        "page_path_chars": len(hints.path),
        "page_title_chars": len(hints.title),
        "page_in_main": regions["in_main"] @ words / all_words,
        "page_in_article": regions["in_article"] @ words / all_words,
        **{f"declared_{name}": bool(kind.search(hints.kinds)) for name, kind in DECLARED_KINDS.items()},
    }
    for name in ("leads_away", "leads_to_peer", "stated"):
        columns |= over(name, shape.totals(own[name]) / np.maximum(span_blocks, 1), ("parent", *cards))
    for name in ("punctuated", "topical", "repeated", "priced"):
        columns |= over(name, shape.means(own[name]), ("grandparent", "tenth_of_page", "card_list"))
    return columns


def _own_columns(layout: BoxTree, shape: Shape, hints: Hints, wording: list[Bag]) -> dict[str, Floats]:
    blocks, description = layout.blocks, hints.description[:40] or "\0"
    topic = {word for word in words_of(f"{hints.title} {hints.description}") if len(word.encode()) > 3}
    texts = [block.text for block in blocks]
    copies, first = Counter(texts), dict(zip(reversed(texts), range(len(texts) - 1, -1, -1), strict=True))
    size, linked, jumping, bold, code, links, shared, terms, count, first_at, described, dotted = np.array(
        [
            (
                len(text), block.link_chars, block.jump_chars, block.bold_chars, block.code_chars,
                block.links, len(topic & words), len(words), copies[text], first[text], description in text,
                text.endswith(("...", "...]", "…]")),
            )
            for block, text, words in zip(blocks, texts, wording, strict=True)
        ],
        dtype=float,
    ).T  # fmt: skip
    # Under a product or a story, the links to others like it share the first folder of its path.
    folder = "".join(hints.path.partition("/")[:2])
    counts, last = _count_characters(texts, size.astype(np.intp))
    tags = np.array([_TAG_NUMBERS.get(box.tag, -1) for box in layout.boxes])[shape.box]
    columns = {
        "words": shape.words,
        "word_length": size / shape.words,
        "linked": np.minimum(linked / size, 1),
        "links": links,
        "linked_within_page": jumping / size,
        "bold": bold / size,
        "code": code / size,
        "topical": shared / (terms + 1),
        "share_of_topic": shared / (len(topic) + 1),
        "repeated": first_at < shape.place,
        "copies": count,
        "leads_away": shape.leads_away,
        "leads_to_peer": [
            bool(folder and block.href) and path_of(block.href).startswith(folder) for block in blocks
        ],
        "stated": [len(text) > _PROBE_CHARS and text[:_PROBE_CHARS] in hints.stated for text in texts],
        "holds_description": described,
        "punctuated": (counts["commas"] + counts["stops"]) / shape.words,
        "priced": counts["currencies"] * counts["digits"] > 0,
        "copyright": counts["copyrights"],
        **{name: counts[name] / size for name in ("digits", "capitals", "colons", "separators", "brackets")},
        "ends_sentence": last["stops"] | last["quotes"],
        "ends_in_ellipsis": last["ellipses"] | (dotted > 0),
        "ends_in_colon": last["colons"],
        "is_heading": shape.is_heading,
        **{f"is_{group}": tags == _TAG_NUMBERS[group] for group in _TAGS.values()},
    }
    return {name: np.asarray(values, dtype=float) for name, values in columns.items()}


def _count_characters(texts: list[str], sizes: Indexes) -> tuple[dict[str, Floats], dict[str, Flags]]:
    """For each of `_CHARACTERS`: how many each text has, and whether it ends in one."""
    points = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), dtype=np.uint32)
    classes, width = _CHARACTER_CLASS.take(points, mode="clip"), len(_CHARACTERS) + 1
    ends, marked = sizes.cumsum(), np.flatnonzero(classes)
    cells = ends.searchsorted(marked, side="right") * width + classes[marked]
    counts = np.bincount(cells, minlength=len(texts) * width).reshape(-1, width).T.astype(float)
    last = classes[ends - 1]
    return (
        dict(zip(_CHARACTERS, counts[1:], strict=True)),
        {name: last == number for number, name in enumerate(_CHARACTERS, 1)},
    )


@lru_cache(maxsize=1024)
def _region_bits(names: Bag) -> int:
    return sum(1 << bit for bit, region in enumerate(_REGIONS.values()) if not region.isdisjoint(names))


def _region_columns(layout: BoxTree, shape: Shape) -> dict[str, Indexes]:
    inherited = [0]
    for box in layout.boxes[1:]:
        inherited.append(inherited[box.parent] | _region_bits(box.names & _REGION_NAMES))
    bits = np.array(inherited)[shape.box] >> np.arange(len(_REGIONS))[:, None] & 1
    return {f"in_{name}": row for name, row in zip(_REGIONS, bits, strict=True)}


def _title_columns(layout: BoxTree, shape: Shape, hints: Hints, prose: Floats) -> Columns:
    """How far each block lies from the headline. Many older sites set theirs in a plain `div`."""
    title = find_title(layout, hints.title)
    is_heading = title is not None
    if title is None:
        stated = hints.title
        echoes = (
            n for n, b in enumerate(layout.blocks) if len(b.text) * 3 > len(stated) and b.text in stated
        )
        title = max(echoes, key=lambda number: -layout.blocks[number].link_chars, default=0)
    common = shape.first_ancestor((shape.box_start <= title) & (title < shape.box_end))[shape.box]
    words_before, prose_before = running(shape.words)[:-1], running(prose)[:-1]
    headings_before = shape.is_heading.cumsum()
    return {
        "title_certainty": int(is_heading) + bool(title),
        "blocks_past_title": shape.place - title,
        "words_past_title": words_before - words_before[title],
        "prose_past_title": prose_before - prose_before[title],
        "headings_past_title": headings_before - headings_before[title],
        "card_list_past_title": shape.starts[SPANS.index("card_list")] - title,
        "share_in_box_with_title": shape.box_share[common],
        "levels_to_box_with_title": shape.box_depth[shape.box[title]] - shape.box_depth[common],
    }
