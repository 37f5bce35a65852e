"""A page's outline, and the part of it that a URL's fragment names."""

from collections import Counter
from collections.abc import Iterable
from urllib.parse import unquote

import regex

from webstack.digest.api_anchors import find_in_api
from webstack.digest.interrupt import checked
from webstack.digest.layout import Layout, Section, Span
from webstack.models.source import Heading
from webstack_common.wire import Document

MAX_HEADINGS = 60
_BANNER_BLOCKS = 4

_PAGE = regex.compile(r"(?i)(?:^|&)page=0*([0-9]{1,9})(?![0-9])")
_NOT_IN_SLUG = regex.compile(r"[^\w\- ]")
_TERM = regex.compile(r"[\w.-]+")
_CALLED = regex.compile(r"([\w.]+) ?\(")
_LOOKS_CODED = regex.compile(r"^--?\w|[a-z][A-Z]|\w[_.]\w")
_NOT_A_LETTER = regex.compile(r"[\W_]")


def list_headings(document: Document, layout: Layout, span: Span) -> list[Heading]:
    """A long outline loses its deepest levels first, and is then sampled evenly."""
    pages = document.pages
    if pages and pages.bookmarks:  # They lead to the pages that are not here, too.
        marks = ((mark, f"page={mark.page}") for mark in pages.bookmarks)
        found = [(mark.level, mark.title, name, document.anchors.get(name, 0)) for mark, name in marks]
    else:
        named = _name_sections(document, layout)
        found = [(s.level, s.title, name, s.start) for name, s in named if span.start <= s.start < span.end]
    for deepest in range(6, 1, -1):
        upper = [each for each in found if each[0] < deepest]
        # A lone title above hundreds of headings would be no outline.
        if len(found) > MAX_HEADINGS and len(upper) >= 5:
            found = upper
    step = max(1, -(-len(found) // MAX_HEADINGS))
    return [
        Heading(level=level, title=title, anchor=name, start=at) for level, title, name, at in found[::step]
    ]


def page_number(fragment: str) -> int | None:
    page = _PAGE.search(unquote(fragment).strip())
    return int(page[1]) if page else None


def find_section(document: Document, layout: Layout, fragment: str) -> Span | None:
    name = unquote(fragment).strip()
    if (number := page_number(fragment)) and (document.kind == "pdf" or f"page={number}" in document.anchors):
        return _find_page(document, f"page={number}")
    starts = {
        anchor: section.start for anchor, section in _name_sections(document, layout)
    } | document.anchors
    if document.kind == "api" and (start := find_in_api(document.anchors, fragment)) is not None:
        return _read_from(document, layout, "", {"": start})
    if document.kind == "api" and name.startswith(("section/", "description/")):
        name = name.rpartition("/")[2]
    if name not in starts:
        name = fragment if fragment in starts else _spelt_like(name, starts)
    if name in starts:
        return _read_from(document, layout, name, starts)
    # A term that has no anchor is known by its first words, as in `#--amend`.
    typed = unquote(fragment).strip().casefold()
    entry = next((each for each in checked(layout.entries) if typed in _terms(each.title)), None)
    return layout.extent(entry) if entry else None


def _spelt_like(name: str, anchors: Iterable[str]) -> str:
    """Sites differ in how they make slugs, and people type a heading as they see it."""
    letters = _letters(name)
    return next((anchor for anchor in checked(anchors) if _letters(anchor) == letters), name)


def entry_named(layout: Layout, span: Span, query: str) -> tuple[Span, str] | None:
    """The one entry whose term the query spells, such as `work_mem`, and the rest of the query."""
    words = [word.strip(".") for word in _TERM.findall(query)] if layout.entries else []
    found = {
        entry: word
        for word in words
        if len(words) == 1 or _LOOKS_CODED.search(word)
        for entry in checked(layout.entries)
        if word in entry.title
        and span.start < entry.start < span.end
        and word.casefold() in _terms(entry.title)
    }
    if len(found) != 1:
        return None
    ((entry, word),) = found.items()
    return layout.extent(entry), query.replace(word, " ")


def _terms(subject: str) -> list[str]:
    """What an entry is known by: its first word, the name that it calls, or any of its options."""
    title = subject.casefold()
    first, *others = _TERM.findall(title) or [title]
    return [title, first, *_CALLED.findall(title)[:1], *(other for other in others if other.startswith("-"))]


def _read_from(document: Document, layout: Layout, name: str, starts: dict[str, int]) -> Span | None:
    blocks = layout.blocks_in(Span(starts[name], len(layout.text)))
    if not blocks:
        return None
    start, section = blocks[0].start, layout.section_at(blocks[0].start)
    if end := document.anchor_ends.get(name):
        # A banner may hold a heading, and not what that heads.
        inside = layout.blocks_in(Span(start, end))[:_BANNER_BLOCKS]
        heading = next((layout.section_at(block.start) for block in inside if block.kind == "heading"), None)
        is_open = heading and (heading.start == start or len(inside) < _BANNER_BLOCKS)
        return Span(start, max(end, layout.extent(heading).end) if heading and is_open else end)
    # An anchor on a paragraph reads from there to the end of the entry or the section around it.
    ends = [layout.extent(section).end if section else len(layout.text)]
    if "." in name and not (section and start < section.end):
        # An API reference: `json.load` ends where `json.loads` starts, and a class takes in its methods.
        others = (at for other, at in starts.items() if "." in other and not other.startswith(f"{name}."))
        ends += (at for at in others if at > blocks[0].end)
    # Texinfo puts the anchors of its index just below the term that they stand for.
    if section and section.stop is not None and not layout.text[section.end : start].strip():
        start = section.start
    return Span(start, min(ends))


def _find_page(document: Document, name: str) -> Span | None:
    pages = sorted((at, len(page), page) for page, at in document.anchors.items() if page.startswith("page="))
    ends = [*(at for at, _, _ in pages[1:]), len(document.markdown)]
    return next(
        (Span(at, end) for (at, _, page), end in zip(pages, ends, strict=False) if page == name), None
    )


def _name_sections(document: Document, layout: Layout) -> list[tuple[str, Section]]:
    """Each heading under the page's own id if that reads like it, or else under a slug like GitHub's."""
    ids = {at: name for name, at in reversed(document.anchors.items()) if not name.startswith("page=")}
    taken = set(document.anchors)
    repeats: Counter[str] = Counter()
    named = []
    for section in checked(layout.sections):
        if not section.title:
            continue
        name = slug = _NOT_IN_SLUG.sub("", section.title.lower()).replace(" ", "-") or "section"
        if document.anchors.get(slug) != section.start:
            while name in taken:
                repeats[slug] += 1
                name = f"{slug}-{repeats[slug]}"
            own = ids.get(section.start, "")
            # An agent picks a section by this name, so `siteNotice` or `id7` will not do.
            name = own if _resemble(own, section.title) else name
        taken.add(name)
        named.append((name, section))
    return named


def _resemble(name: str, title: str) -> bool:
    shorter, longer = sorted((_letters(name), _letters(title)), key=len)
    return bool(shorter) and shorter in longer


def _letters(name: str) -> str:
    return _NOT_A_LETTER.sub("", name.casefold())
