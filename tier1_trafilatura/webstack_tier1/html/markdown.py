"""A cleaned tree to Markdown in few tokens, with the place of each anchor in it."""

from itertools import islice

from turbohtml import Element, Markdown, Text

from webstack_tier1.html.anchors import Places, lift_anchors, mark_anchors
from webstack_tier1.html.arrangement import write_stacked_fractions
from webstack_tier1.html.cascade import Cascade
from webstack_tier1.html.dom import ANY_BLOCK, ANY_HEADING, BLOCK_TAGS, make, plain
from webstack_tier1.html.entries import settle_headings
from webstack_tier1.html.inline import escape_before_links, escape_text, rewrite_images, rewrite_links
from webstack_tier1.html.links import Resolver
from webstack_tier1.html.lists import rewrite_lists
from webstack_tier1.html.notation import rewrite_notation
from webstack_tier1.html.spacing import part_neighbours
from webstack_tier1.html.tables import square_tables

# The library would escape every bracket and underscore. `escape_text` escapes only what needs it.
_STYLE = Markdown(
    escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
    tables=Markdown.Tables(cell_blocks="text"),
)
_EMPHASIS = {"b, strong": "**", "i, em": "*", "s, del, strike": "~~"}
_MAX_LOOK_BACK = 20
_CODE = "code, kbd, samp, tt"


def to_markdown(
    body: Element, resolver: Resolver, cascade: Cascade, *, link_targets: bool
) -> tuple[str, Places]:
    settle_headings(body)
    _rewrite_signatures(body)
    write_stacked_fractions(body, cascade)
    rewrite_notation(body)
    part_neighbours(body, cascade)
    rewrite_images(body, resolver, targets=link_targets)
    rewrite_links(body, resolver, targets=link_targets)
    _rewrite_code_spans(body)
    escape_text(body)
    _rewrite_emphasis(body)
    escape_before_links(body)
    marks = mark_anchors(body)
    _drop_empty(body)
    _rewrite_wrappers(body)
    rewrite_lists(body)
    square_tables(body, _STYLE)
    _rewrite_breaks(body)
    return lift_anchors(body.to_markdown(_STYLE), marks)


def _rewrite_signatures(body: Element) -> None:
    """Sphinx sets an API signature in italics, whose marks would mix with its `*args`."""
    for signature in body.select("dt.sig, dt:has(> .descname)"):
        signature.remove("a:has(.viewcode-link)")
        text = plain(signature)
        signature.clear()
        signature.append(make("code", text))


def _rewrite_wrappers(body: Element) -> None:
    """An inline or custom element that holds blocks is a block."""
    for legend in body.select("legend"):
        legend.tag = "p"  # The library would join it to the first label.
    for block in body.select(f":not({ANY_BLOCK}) > :is({ANY_BLOCK})"):
        for wrapper in block.ancestors:
            if not isinstance(wrapper, Element) or wrapper.tag in BLOCK_TAGS:
                break
            wrapper.tag = "div"


def _rewrite_code_spans(body: Element) -> None:
    for code in body.select(f":is({_CODE}):not(:is({_CODE}) *)"):
        if code.select_one("pre"):
            code.tag = "div"
            continue
        link = code.select_one("a[href]")
        text = code.text
        if link and link.text.strip() == text.strip():
            code.wrap(Element("a", {"href": link.attr("href")}))
        before = code.previous_sibling
        if isinstance(before, Element) and before.tag == "code":
            before.append(Text(f" {text}" if code.tag == "kbd" else text))
            code.extract()
        else:
            code.tag, code.text = "code", text
            _move_edge_spaces(code)


def _move_edge_spaces(element: Element) -> None:
    text = element.text
    if text[:1].isspace():
        element.insert_before(Text(" "))
    if text[-1:].isspace():
        element.insert_after(Text(" "))
    if text != text.strip():
        texts = [node for node in element.descendants if isinstance(node, Text)]
        for nodes, strip in ((texts, str.lstrip), (texts[::-1], str.rstrip)):
            for node in nodes:
                node.data = strip(node.data)
                if node.data:
                    break


def _drop_empty(body: Element) -> None:
    """Each would cost a blank line. One that parts two texts goes on parting them."""
    for element in body.select(":not(br, img, input, caption, thead, tbody, tfoot, tr, td, th)"):
        text = element.text
        if text and not text.isspace():
            continue
        inside = element.select("br, input, img") if len(element) else []
        if any(each.tag == "img" for each in inside):
            continue
        if element.tag in BLOCK_TAGS and _has_text_before(element):
            element.replace_with(Element("br"), Element("br"))
        elif rest := [*inside[:2], *([Text(" ")] if text else [])]:
            element.replace_with(*rest)
        else:
            element.extract()


def _rewrite_emphasis(body: Element) -> None:
    """The library falls back to HTML tags beside punctuation, which is most emphasis in Chinese."""
    for tags, mark in _EMPHASIS.items():
        everything = body.select(tags)
        marked = set()
        for element in body.select(f":is({tags}):not(:is({tags}) *)"):
            is_implied = mark != "~~" and element.closest(f"{ANY_HEADING}, th")
            spans_blocks = element.select_one(f"{ANY_BLOCK}, br + br")
            if is_implied or spans_blocks or not any(map(str.isalnum, element.text)):
                continue
            _move_edge_spaces(element)
            for edge, move in ((0, element.insert_before), (-1, element.insert_after)):
                while isinstance(end := element[edge], Element) and end.tag == "br":
                    move(end)
            if (before := element.previous_sibling) in marked and before is not None:
                before[-1].extract()  # Two runs that touch are one.
            else:
                element.insert(0, Text(mark))
            element.append(Text(mark))
            marked.add(element)
        for element in everything:
            element.tag = "span"


def _rewrite_breaks(body: Element) -> None:
    """Two breaks in a row part paragraphs, and one at the edge of a block says nothing."""
    for line_break in body.select("br"):
        if not _has_text_before(line_break):
            line_break.tag = "p"


def _has_text_before(node: Element) -> bool:
    """On the same line."""
    while True:
        for sibling in islice(node.previous_siblings, _MAX_LOOK_BACK):
            if isinstance(sibling, Element) and (sibling.tag == "br" or sibling.tag in BLOCK_TAGS):
                return False
            if isinstance(sibling, Text | Element) and sibling.text.strip():
                return not (isinstance(sibling, Element) and sibling.select_one("br:last-child, p"))
        parent = node.parent
        if not isinstance(parent, Element) or parent.tag in BLOCK_TAGS:
            return False
        node = parent
