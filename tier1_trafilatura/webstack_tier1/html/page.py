"""A page, parsed once. Its content, metadata, links and evidence are all read from here."""

import re
from copy import copy
from functools import cached_property

from turbohtml import Document, Element

from webstack_common.wire import Snapshot
from webstack_tier1.html.cascade import Cascade
from webstack_tier1.html.code import rewrite_code
from webstack_tier1.html.compose import flatten_shadows, place_reordered, place_streamed
from webstack_tier1.html.diffs import rewrite_diffs
from webstack_tier1.html.dom import MANUAL_MARK, child_elements
from webstack_tier1.html.fields import rewrite_fields
from webstack_tier1.html.formulas import rewrite_formulas
from webstack_tier1.html.grids import tabulate_boxes
from webstack_tier1.html.hidden import drop_hidden
from webstack_tier1.html.hints import Hints, path_of
from webstack_tier1.html.jsonld import json_ld, types_of
from webstack_tier1.html.links import Resolver
from webstack_tier1.html.lists import number_items
from webstack_tier1.html.metadata import Metadata, read_meta_tags, read_metadata
from webstack_tier1.html.name_index import NameIndex
from webstack_tier1.html.notation import inline_cents
from webstack_tier1.html.paid import read_payment
from webstack_tier1.html.parse import decode, parse
from webstack_tier1.html.sheet import Sheet
from webstack_tier1.html.tables import unfold_layout_tables
from webstack_tier1.html.widgets import rewrite_widgets

_MAX_FRAME_DEPTH = 3
_MAX_STATED_CHARS = 10_000
_MAX_BUTTONS = 60
_MANUAL_GENERATOR = re.compile(
    r"javadoc|rustdoc|doxygen|docbook|publican|makeinfo|texi2|latex2html|g(?:tk|i)-doc", re.I
)


class ParsedPage:
    """Its trees are shared, so nothing may change them. `draft` gives a copy to change."""

    def __init__(
        self,
        html: str,
        url: str,
        *,
        rendered: bool = False,
        depth: int = 0,
        style_sheets: dict[str, str] | None = None,
    ) -> None:
        self._depth = depth
        """How many frames lie around it."""
        self.html = html
        self.url = url
        self.rendered = rendered
        self.style_sheets = style_sheets or {}
        self.tree = parse(html)
        """All of the page, with its scripts and what it hides."""
        flatten_shadows(self.tree)
        place_streamed(self.tree)
        place_reordered(self.tree)
        self.index = NameIndex(self.tree)
        self.resolver = Resolver(self.tree, url)
        self.items = json_ld(self.tree)
        self.payment = read_payment(self.tree, self.index)

    @classmethod
    def of(cls, snapshot: Snapshot) -> "ParsedPage":
        return cls(
            decode(snapshot), snapshot.url, rendered=snapshot.rendered, style_sheets=snapshot.style_sheets
        )

    @cached_property
    def tags(self) -> dict[str, list[str]]:
        return read_meta_tags(self.tree)

    @cached_property
    def metadata(self) -> Metadata:
        return read_metadata(self.tree, self.tags, self.items, self.resolver, self.visible, self.index)

    @cached_property
    def visible(self) -> Document:
        """What a visitor sees, or unfolds with a click."""
        sheet = Sheet(self.tree, self._linked_sheet if self.style_sheets else None)
        tree = _copy_without_code(self.tree)
        body = body_of(tree)
        if any(map(_MANUAL_GENERATOR.match, self.tags.get("generator", []))):
            body.attrs[MANUAL_MARK] = ""
        rewrite_formulas(body, self.index)
        drop_hidden(body, sheet, paid=self.payment.is_asked, rendered=self.rendered)
        tree.remove("head > :is(script, style, link, meta)")  # Each draft would copy them.
        for frame in body.select("iframe[srcdoc]:not([width='0'], [width='1'], [height='0'], [height='1'])"):
            if self._depth < _MAX_FRAME_DEPTH:
                inner = ParsedPage(frame.attr("srcdoc") or "", self.url, depth=self._depth + 1)
                frame.replace_with(Element("div", children=list(body_of(inner.visible).children)))
        return tree

    @cached_property
    def cascade(self) -> Cascade:
        return Cascade(self.tree, self._linked_sheet if self.style_sheets else None)

    def _linked_sheet(self, href: str) -> str:
        return self.style_sheets.get(self.resolver.web(href) or "", "")

    def draft(self) -> Document:
        return copy(self.visible)

    def last_draft(self) -> Document:
        """Spares the copy. Whoever asks for `visible` after this has it made anew."""
        tree = self.visible
        del self.visible
        return tree

    @cached_property
    def hints(self) -> Hints:
        kinds = [*self.tags.get("og:type", []), *(name for item in self.items for name in types_of(item))]
        title, description = self.metadata.title or "", self.metadata.description or ""
        stated = (item.get(key) for item in self.items for key in ("description", "articleBody"))
        canonical = [link.attr("href") or "" for link in self.tree.select("link[rel=canonical]")]
        return Hints(
            title,
            description,
            " ".join(kinds),
            stated=" ".join(text[:_MAX_STATED_CHARS] for text in stated if isinstance(text, str))[
                :_MAX_STATED_CHARS
            ],
            path=path_of([*canonical, *self.tags.get("og:url", []), ""][0]),
            buttons=" ".join([button.text[:100] for button in self.visible.select("button")[:_MAX_BUTTONS]]),
        )


def _copy_without_code(tree: Document) -> Document:
    """The parser leaves the text of scripts and styles in the source. A copy takes 8 bytes a character."""
    code = [*tree.select("script:not([type^='math/tex'])"), *tree.select("style")]
    holders = [each for each in code if len(each) == 1]
    texts = [holder[0].extract() for holder in holders]
    try:
        return copy(tree)
    finally:
        for holder, text in zip(holders, texts, strict=True):
            holder.append(text)


def body_of(tree: Document) -> Element:
    """Without a selector, which would index the whole of a fresh copy."""
    parts = child_elements(tree.root) if tree.root else []
    return next((part for part in parts if part.tag == "body"), None) or Element(
        "body"
    )  # A frameset has none.


def simplify(body: Element, page: ParsedPage) -> None:
    """Turn controls, highlighted code and layout tables into plain elements."""
    index = page.index
    rewrite_fields(body, index)
    rewrite_diffs(body, index)
    tabulate_boxes(body, page.cascade)
    rewrite_widgets(body, index)
    rewrite_code(body, index)
    unfold_layout_tables(body)
    number_items(body)
    inline_cents(body)
