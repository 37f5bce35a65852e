"""Controls and icons: what they say stays, and the rest goes."""

import re
from itertools import islice, pairwise

from turbohtml import Element, Text

from webstack_tier1.html.dom import (
    ALPINE_PANEL,
    ANY_BLOCK,
    ANY_HEADING,
    HEADINGS,
    VALUE_MARK,
    child_elements,
    drop,
    has_few_children,
    in_sentence,
    label,
    make,
    plain,
)
from webstack_tier1.html.icons import rewrite_icons
from webstack_tier1.html.name_index import NameIndex
from webstack_tier1.html.notation import CURRENCY

_NO_TEXT = (
    "svg, canvas, iframe, object, embed, video, audio, map, select, textarea, link, meta, source, "
    "input:not(li [type=checkbox]:is([disabled], [class*=task], :only-child)), "
    ".mw-editsection, i.material-icons, span.material-icons, "
    "[class*=material-symbols], [role=tooltip], .notable-traits, .cm-gutters, "
    # pdoc folds a listing of the source into each module, class and member, so one line would come thrice.
    ".view-source-button, .pdoc-code:has(.linenos), details.source:has(> pre)"
)
_FACT = re.compile(
    rf"(?<![\w/])/[\w{{:]|://|{CURRENCY} ?\d|\d ?{CURRENCY}|\d:\d\d|\d[.,]\d+(?![\dkKM])|\w@\w"
    r"|(?<!\S)--?[a-z]"
    r"|\b(?:GET|POST|PUT|PATCH|DELETE) +\S*[a-z]|\w\(\)|\d ?(?:[GMT]B|[kmc]?[gml]|%)(?!\w)"
)
_MAY_BE_FACT = re.compile(r"[\d/@(-]|GET|POST|PUT|PATCH|DELETE")
_ENDPOINT = re.compile(r"\s*(GET|POST|PUT|PATCH|DELETE)?\s*(/[\w{:][\w{}:./-]*)\s*")
_OPENS_A_NOTE = "[popovertarget], [aria-describedby], [aria-expanded], [class*=note i]"
_TAB_LISTS = "[role=tablist], .tabbed-labels, .nav-tabs, .nav-pills"
_TABS = "[role=tab], .tabbed-labels > label, [data-toggle=tab], [data-bs-toggle=tab], [data-bs-toggle=pill]"
_MAX_TABS = 50
_CELL_ROLES = "[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]"
_PERMALINK_TEXT = re.compile(r"[\s¶#§◆🔗⚓\u200b\ue000-\uf8ff]*")


def rewrite_widgets(body: Element, index: NameIndex) -> None:
    _take_declared_roles(body)
    rewrite_icons(body, index)
    body.remove(index.narrow(_NO_TEXT))
    drop(initial for initial in body.select(index.narrow(".avatar")) if len(initial.text.strip()) <= 2)
    _name_tab_panels(body, index)
    _decode_addresses(body)
    for note in body.select(index.narrow("span.sidenote, span.marginnote, span[popover]")):
        if in_sentence(note):  # A style moves it to the margin.
            note.insert(0, Text(" ("))
            note.append(Text(")"))
    for moment in body.select(":is(time, relative-time, local-time)[datetime]:empty"):
        moment.text = moment.attr("datetime") or ""  # A script would word it.
    for row in body.select(index.narrow(".memberdecls tr:has(> [class$=ItemRight])")):
        _join_cells(row)
    for button in body.select("button"):
        pieces = list(button.stripped_strings)
        # A path may have an element for each segment and each slash.
        is_path = all("/" in a[-1] + b[0] for a, b in pairwise(pieces))
        if button.text.isdecimal() and in_sentence(button) and button.matches(_OPENS_A_NOTE):
            button.tag, button.text = "span", f"[{button.text}]"
        elif is_path and (endpoint := _ENDPOINT.fullmatch("".join(pieces))):
            button.tag, button.text = "span", f" {endpoint[1] or ''} {endpoint[2]} "
            button.attrs[VALUE_MARK] = ""
        elif button.select_one(f"{ANY_HEADING}, p, pre") or _opens_section(button):
            button.tag = "span" if button.closest(ANY_HEADING) else "div"
            if button.tag == "span" and _holds_a_fact(button):
                _part_children(button)
        elif _holds_a_fact(button):
            _part_children(button)
        elif button.closest(ANY_HEADING) or not (
            _is_read_on(button) or button.closest("th, td, dt, summary")
        ):
            button.extract()
    for link in body.select("a[href*='#']"):
        if _PERMALINK_TEXT.fullmatch(link.text) and not link.select_one("img"):
            link.clear()  # It stays, as its id may be the section's.


def _take_declared_roles(body: Element) -> None:
    """Component libraries build headings, paragraphs and tables from `div` and `span`."""
    for heading in body.select(":is(div, span, p)[role=heading]"):
        heading.tag = tag if (tag := f"h{heading.attr('aria-level')}") in HEADINGS else "h2"
    for words in body.select(f":is({ANY_HEADING}) > div"):
        if (
            words.parent
            and words.parent.text.strip() == words.text.strip()
            and not words.select_one(ANY_BLOCK)
        ):
            words.tag = "span"  # Or its line would not count as a heading's.
    for paragraph in body.select("span[data-as=p]"):
        paragraph.tag = "p"
    for grid in body.select("div:is([role=table], [role=grid]):not(:has(table, [role=table], [role=grid]))"):
        rows = [row.select(_CELL_ROLES) for row in grid.select("[role=row]")]
        for cell in (cell for cells in rows for cell in cells):
            cell.tag = "th" if "header" in (cell.attr("role") or "") else "td"
        lines = [Element("tr", children=cells) for cells in rows if cells]
        grid.append(Element("table", children=[Element("tbody", children=lines)]))


def _join_cells(row: Element) -> None:
    """Doxygen sets a member's type and its name in two columns. They are one declaration."""
    first, *others = child_elements(row)
    for cell in others:
        first.extend([Text(" "), *cell.children])
        cell.extract()


def _holds_a_fact(button: Element) -> bool:
    """Such as an endpoint, a command to copy, or a size with its price. Other buttons only give orders."""
    text = " ".join(button.strings)
    return bool(button.select_one("code, time") or (_MAY_BE_FACT.search(text) and _FACT.search(text)))


def _part_children(button: Element) -> None:
    for part in [button, *child_elements(button)]:
        part.insert_before(Text(" "))
    button.insert_after(Text(" "))


def _is_read_on(button: Element) -> bool:
    """Whether its words are part of a sentence, whose other words may have elements of their own."""
    if in_sentence(button):
        return True
    line = button.closest(ANY_BLOCK)
    if line is None or line.tag != "p" or not has_few_children(line, _MAX_TABS):
        return False
    return len(plain(line)) > 2 * sum(len(plain(each)) for each in line.select("button"))


def _opens_section(button: Element) -> bool:
    """An accordion's button is the section's heading, or its question."""
    if heading := button.closest(ANY_HEADING):
        return heading.text.strip() == button.text.strip()
    folds = button.attr("aria-expanded") is not None and button.attr("aria-haspopup") is None
    below = next((each for each in islice(button.next_siblings, 2) if isinstance(each, Element)), None)
    folds = folds or (below is not None and below.matches(ALPINE_PANEL))
    return folds or plain(button).endswith(("?", "？")) or "accordion" in label(button)


def _name_tab_panels(body: Element, index: NameIndex) -> None:
    """Panels are read one after another, so each needs its tab's name above it."""
    for tab_list in body.select(index.narrow(_TAB_LISTS)):
        tabs = tab_list.select(_TABS)
        panels = _panels_near(tab_list)
        if len(panels) == len(tabs) and not tab_list.select_one("[role=tabpanel], pre"):
            for tab, panel in zip(tabs, panels, strict=True):
                panel.insert(0, Element("p", children=[make("b", plain(tab))]))
            drop(tabs)


def _panels_near(tab_list: Element) -> list[Element]:
    for holder in islice(tab_list.ancestors, 3):
        if not has_few_children(holder, _MAX_TABS):
            break
        if panels := holder.select("[role=tabpanel], .tabbed-block, .tab-pane"):
            return panels
    return []


def _decode_addresses(body: Element) -> None:
    """Cloudflare scrambles whatever looks like an e-mail address, `user@host` in a command included."""
    for scrambled in body.select("[data-cfemail]"):
        if re.fullmatch(r"(?:[0-9a-f]{2})+", digits := scrambled.attr("data-cfemail") or ""):
            key, *data = bytes.fromhex(digits)
            scrambled.replace_with(Text(bytes(byte ^ key for byte in data).decode(errors="replace")))
