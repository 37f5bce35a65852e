"""Code blocks as a bare `<pre>` with its language, whatever highlighter wrapped them."""

import re
from itertools import islice

from turbohtml import Element, Text

from webstack_tier1.html.diffs import sign_lines
from webstack_tier1.html.dom import STYLED_AS_BLOCK, child_elements, drop, in_sentence, label, names, plain
from webstack_tier1.html.name_index import NameIndex
from webstack_tier1.html.notation import mark_scripts

_GUTTER = re.compile(r"line-?_?n(?:o|um)|gutter|(?<![a-z])(?:lnt?|nums?|number)(?![a-z])", re.I)
_NUMBERS = re.compile(r"[\d\s.:|]*")
_CODE_TABLE = re.compile(r"(?<![\w-])highlight|syntax|code-?(?:hilite|block)|hljs|crayon|lntable|rouge", re.I)
# Editors and old highlighters that draw code without a <pre> around it.
_UNWRAPPED = (
    "xmp, listing, plaintext, .cm-content, .CodeMirror-code, .ace_text-layer, .view-lines, "
    ".w3-code, .enlighter-raw, div.fragment:has(> div.line), "
    "div[style*=monospace][style*='white-space: pre' i], div[style*=monospace][style*='white-space:pre' i]"
)
_FURNITURE = (
    "button, svg, style, [role=tooltip], [class*=twoslash-popup], .copy-button, .copybtn, "
    ".line-numbers-rows, div.ttc"
)
_LINES = (
    "div, p, li, tr, pre, .line, .code-line, .token-line, .cm-line, .giallo-l, code > .block, "
    f"[data-line]:not(code), {STYLED_AS_BLOCK}"
)
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang[-:]|highlight-(?:source-|text-)?|brush:\s*|sourceCode\s+|hljs\s+(?!lang)|src-)([\w+#-]+)"
)
_BARE_LANGUAGES = names(
    "bash c cpp csharp css go haskell html java javascript js json kotlin perl php python r ruby rust scala "
    "sh shell sql swift toml ts typescript xml yaml"
)
_NO_LANGUAGE = names(
    "default none text plain plaintext txt nohighlight undefined auto code wrapper container"
)


def rewrite_code(body: Element, index: NameIndex) -> None:
    for table in reversed(body.select("table:not(pre table)")):
        _unwrap_gutter_table(table)
    for signature in body.select(index.narrow("table.memname")):
        _rewrite_signature(signature)
    for editor in body.select(index.narrow(_UNWRAPPED)):
        editor.tag = "pre"
    for code in body.select("code:not(pre code)"):
        if _stands_as_block(code):
            code.tag = "pre"
    body.remove(index.narrow(".line-numbers-wrapper, div[class*=language-] > span.lang, .view-source-button"))
    for pre in body.select("pre:not(pre pre)"):
        _drop_numbers_beside(pre)
        language = _language(pre)
        pre.text = _source(pre)
        pre.attrs["class"] = f"language-{language}" if language else ""
        if not pre.text.strip():
            pre.extract()


def _rewrite_signature(table: Element) -> None:
    """Doxygen has a cell for each word, and a second table around that for labels such as `static`."""
    whole = table.closest("table.mlabels") or table
    words = " ".join(filter(None, map(plain, table.select("td"))))
    labels = ", ".join(map(plain, whole.select(".mlabel")))
    whole.replace_with(Element("pre", children=[Text(words + (f"  // {labels}" if labels else ""))]))


def _stands_as_block(code: Element) -> bool:
    if code.select_one("br, div, .line"):
        return not in_sentence(code)
    text = code.text.strip()
    parent = code.parent
    return "\n" in text and isinstance(parent, Element) and parent.tag == "div" and not in_sentence(code)


def _unwrap_gutter_table(table: Element) -> None:
    """Code beside a column of line numbers: in one row, or in a row for each line."""
    first = table.select_one("td")
    if first is None or table.select_one("th, table"):
        return
    has_gutter = _GUTTER.search(label(first)) and table.select_one("pre, code, [class*=code]")
    if not (has_gutter or _CODE_TABLE.search(label(table))):
        return
    rows = [child_elements(row) for row in table.select("tr")]
    if all(len(cells) > 1 and all(_NUMBERS.fullmatch(cell.text) for cell in cells[:-1]) for cells in rows):
        lines = [Element("div", children=list(cells[-1].children)) for cells in rows]
        for line in lines:
            if line.select_one("pre, div"):
                drop(node for node in list(line.children) if isinstance(node, Text) and node.data.isspace())
        table.replace_with(Element("pre", {"class": table.attr("class") or ""}, lines))


def _drop_numbers_beside(pre: Element) -> None:
    """A column of its own may count the lines, under any name."""
    column = next((each for each in islice(pre.previous_siblings, 2) if isinstance(each, Element)), None)
    if column is not None and column.tag in ("div", "span", "ol", "ul") and _NUMBERS.fullmatch(column.text):
        numbers = " ".join(column.strings).split()
        if len(numbers) > 1 and numbers == [str(number + 1) for number in range(len(numbers))]:
            column.extract()


def _source(pre: Element) -> str:
    pre.remove(_FURNITURE)
    drop(part for part in pre.select("[class*=line i], [class*=gutter], .ln, .lnt") if _is_gutter(part))
    sign_lines(pre)
    mark_scripts(pre)
    for line_break in pre.select("br"):
        line_break.replace_with(Text("\n"))
    # Inner lines first: a line that already ends in a newline needs no other.
    for line in reversed(pre.select(_LINES)):
        after = line.next_sibling
        if not line.text.endswith("\n") and not (isinstance(after, Text) and after.data.startswith("\n")):
            line.append(Text("\n"))
    return pre.text.replace("\xa0", " ").replace("\u200b", "").strip("\n").rstrip()


def _is_gutter(part: Element) -> bool:
    return bool(
        _GUTTER.search(part.attr("class") or "") and part.text.strip() and _NUMBERS.fullmatch(part.text)
    )


def _language(pre: Element) -> str | None:
    holders = [*pre.select("code, pre")[:2], pre]
    nearby = list(holders)
    while len(nearby) < len(holders) + 3 and isinstance(parent := nearby[-1].parent, Element):
        if parent.tag not in ("div", "figure"):
            break
        nearby.append(parent)
    for element in nearby:
        listed = element.attr("class") or ""
        found = [element.attr(name) for name in ("data-language", "data-lang", "language")]
        found += _LANGUAGE.findall(listed)
        if element in holders or "highlight" in listed:
            found += [name for name in (*listed.split(), element.attr("lang")) if name in _BARE_LANGUAGES]
        for name in found:
            if name and re.fullmatch(r"[\w+#-]{1,20}", name) and name.lower() not in _NO_LANGUAGE:
                return name.lower()
    return None
