"""What anydoc misses in a Word file: raised, hidden and monospaced runs, boxes, comments and headers."""

import re
from itertools import groupby
from typing import NamedTuple

from webstack_common.markdown import fenced
from webstack_tier1.documents.marks import code_span
from webstack_tier1.documents.office.amendments import (
    Amendments,
    comment,
    is_shifted_up,
    marked,
    without_page_numbers,
)
from webstack_tier1.documents.office.package import Element, Package, attribute, like, local_name, relation_id
from webstack_tier1.documents.symbols import is_symbol_font, spelt_out, symbol

_MONOSPACE = re.compile(r"mono(?!type)|courier|consol|menlo|monaco|typewriter|\bcode\b", re.I)
_OFF = ("0", "false", "off")
_SPACES = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_TYPED_CHARS, _TYPED_SHARE = 3000, 0.9
_MAX_STYLE_DEPTH = 20


class _Look(NamedTuple):
    is_hidden: bool = False
    is_raised: bool = False
    rise_half_points: int = 0
    font: str = ""

    def amended(self, properties: Element | None) -> "_Look":
        look = self
        for each in () if properties is None else properties:
            match local_name(each):
                case "vanish":
                    look = look._replace(is_hidden=attribute(each, "val") not in _OFF)
                case "vertAlign":
                    look = look._replace(is_raised=attribute(each, "val") == "superscript")
                case "position":
                    rise = re.fullmatch(r"(\d{1,4})(pt)?", attribute(each, "val") or "")
                    look = look._replace(rise_half_points=int(rise[1]) * (2 if rise[2] else 1) if rise else 0)
                case "rFonts" if font := attribute(each, "ascii"):
                    look = look._replace(font=font)
        return look


class _Styles:
    def __init__(self, styles: Element) -> None:
        # A default in monospace is a typewriter's look, and marks no code.
        named = (each for each in styles.iter("{*}style") if attribute(each, "default") in (None, *_OFF))
        self._styles = {attribute(each, "styleId"): each for each in named}
        self._looks: dict[tuple[str | None, str | None], _Look] = {}

    def look(self, paragraph_style: str | None, run: Element) -> _Look:
        properties = run.find("{*}rPr")
        key = paragraph_style, None if properties is None else attribute(properties.find("{*}rStyle"), "val")
        if key not in self._looks:
            self._looks[key] = self._amend(self._amend(_Look(), key[0]), key[1])
        return self._looks[key].amended(properties)

    def _amend(self, look: _Look, name: str | None, depth: int = 0) -> _Look:
        style = self._styles.get(name)
        if style is None or depth > _MAX_STYLE_DEPTH:
            return look
        base = self._amend(look, attribute(style.find("{*}basedOn"), "val"), depth + 1)
        return base.amended(style.find("{*}rPr"))


def amend_docx(package: Package, main: str, amendments: Amendments) -> None:
    editor = _Editor(_Styles(package.tree(package.related(main, "styles"))), amendments)
    for each in editor.edited(package.tree(package.related(main, "comments"))).iter("{*}comment"):
        text = " ".join(map(_text, each.iter("{*}p")))
        editor.comments[attribute(each, "id")] = comment(attribute(each, "author"), text)
    for name in filter(None, (package.related(main, kind) for kind in ("footnotes", "endnotes"))):
        package.write(name, editor.edited(package.tree(name)))
    document = editor.edited(package.tree(main), with_code=True)
    package.write(main, document)

    relations = package.relations(main)
    has_even = package.tree(package.related(main, "settings")).find("{*}evenAndOddHeaders") is not None
    seen = set()
    for section in document.iter("{*}sectPr"):
        is_shown = {"first": section.find("{*}titlePg") is not None, "even": has_even}
        for reference in section.iter("{*}headerReference", "{*}footerReference"):
            kind, name = relations.get(relation_id(reference), ("", ""))
            if name not in seen and is_shown.get(attribute(reference, "type") or "", True):
                seen.add(name)
                texts = amendments.headers if kind == "header" else amendments.footers
                texts += _margin_texts(editor.edited(package.tree(name)))


class _Editor:
    def __init__(self, styles: _Styles, amendments: Amendments) -> None:
        self._styles = styles
        self._amendments = amendments
        self.comments: dict[str | None, str] = {}

    def edited(self, root: Element, *, with_code: bool = False) -> Element:
        code: dict[Element, list[Element]] = {}
        for paragraph in list(root.iter("{*}p")):
            if runs := self._edit(paragraph):
                code[paragraph] = runs
        for mark in list(root.iter("{*}checkBox", "{*}ddList", "{*}commentReference")):
            self._spell_out(mark)
        if with_code and code and not _is_typed(root, code):
            self._mark_code(root, code)
        return root

    def _edit(self, paragraph: Element) -> list[Element]:
        """Returns its runs in monospace."""
        style, monospaced = attribute(paragraph.find("{*}pPr/{*}pStyle"), "val"), []
        for run in list(paragraph.iter("{*}r")):
            if next(run.iterancestors("{*}p"), None) is not paragraph:
                continue  # It is in a text box.
            look = self._styles.look(style, run)
            for mark in run.findall("{*}sym"):
                run.replace(mark, like(mark, "t", _symbol(mark)))
            if look.rise_half_points and is_shifted_up(_text(run), look.rise_half_points):
                look = look._replace(is_raised=True)
            if look.is_hidden:
                # A field's marks stay, or the rest of the document would be taken for its code.
                run[:] = [each for each in run if local_name(each) in ("fldChar", "instrText")]
            elif look.is_raised or is_symbol_font(look.font):
                for text in run.iterchildren("{*}t"):
                    text.text = marked(spelt_out(look.font, text.text or ""), is_raised=look.is_raised)
            elif _MONOSPACE.search(look.font) and _text(run):
                monospaced.append(run)
        return monospaced

    def _spell_out(self, mark: Element) -> None:
        text: str | None
        match local_name(mark):
            case "checkBox":
                state = next(
                    (each for name in ("checked", "default") for each in mark.iter(f"{{*}}{name}")), None
                )
                text = "☒" if state is not None and attribute(state, "val") not in _OFF else "☐"
            case "ddList":
                chosen = next(
                    (each for name in ("result", "default") for each in mark.iter(f"{{*}}{name}")), None
                )
                entries = {str(at): each for at, each in enumerate(mark.iter("{*}listEntry"))}
                text = attribute(entries.get(attribute(chosen, "val") or "0"), "val")
            case _:
                text = self.comments.get(attribute(mark, "id"))
        if text and (run := next(mark.iterancestors("{*}r"), None)) is not None:
            run.addprevious(_run(run, text))

    def _mark_code(self, root: Element, code: dict[Element, list[Element]]) -> None:
        def is_code(block: Element) -> bool:
            if local_name(block) != "p" or block.find("{*}pPr/{*}numPr") is not None:
                return False
            return _text(block).strip() == "".join(map(_text, code.get(block, ()))).strip() and not _has_more(
                block
            )

        for body in root.iterchildren("{*}body"):
            for is_listing, group in groupby(list(body), is_code):
                paragraphs = list(group)
                if is_listing and any(each in code for each in paragraphs):
                    listing = fenced("\n".join(map(_text, paragraphs)).strip("\n").replace("\xa0", " "))
                    for each in paragraphs:
                        code.pop(each, None)
                        each.clear()
                    paragraphs[0].append(_run(paragraphs[0], self._amendments.hold(listing)))
        for paragraph, runs in code.items():
            is_in_table = next(paragraph.iterancestors("{*}tc"), None) is not None
            for span in _neighbours(runs):
                text = "".join(map(_text, span))
                if text.strip() and "\n" not in text:
                    marked = code_span(text.strip().replace("|", "\\|" if is_in_table else "|"))
                    span[0].addprevious(
                        _run(span[0], text.replace(text.strip(), self._amendments.hold(marked)))
                    )
                    for run in span:
                        run[:] = [each for each in run if local_name(each) not in ("t", *_SPACES)]


def _symbol(mark: Element) -> str:
    code = re.fullmatch("[0-9A-Fa-f]{1,4}", attribute(mark, "char") or "")
    return symbol(attribute(mark, "font") or "", int(code[0], 16)) if code else ""


def _is_typed(root: Element, code: dict[Element, list[Element]]) -> bool:
    """A script or a court's filing is all in Courier."""
    chars = sum(len(_text(run)) for runs in code.values() for run in runs)
    return chars > _TYPED_CHARS and chars > _TYPED_SHARE * len(_text(root))


def _has_more(paragraph: Element) -> bool:
    others = (
        "drawing",
        "pict",
        "object",
        "oMath",
        "sectPr",
        "footnoteReference",
        "endnoteReference",
        "fldChar",
    )
    return next(paragraph.iter(*(f"{{*}}{name}" for name in others)), None) is not None


def _neighbours(runs: list[Element]) -> list[list[Element]]:
    """Word parts a name into runs wherever it checked the spelling."""
    spans: list[list[Element]] = []
    for run in runs:
        if (
            not spans
            or next(run.itersiblings("{*}r", "{*}hyperlink", preceding=True), None) is not spans[-1][-1]
        ):
            spans.append([])
        spans[-1].append(run)
    return spans


def _margin_texts(part: Element) -> list[str]:
    for fallback in list(part.iter("{*}Fallback")):  # A second copy of a text box.
        fallback.clear()
    watermarks = [each.get("string", "") for each in part.iter("{*}textpath")]
    texts = (" ".join(text.split()) for text in [*watermarks, *map(_text, part.iterchildren())])
    return without_page_numbers(texts)


def _text(element: Element) -> str:
    parts = []
    for each in element.iter("{*}t", "{*}p", *(f"{{*}}{name}" for name in _SPACES)):
        name, parent = local_name(each), each.getparent()
        if name == "p":
            parts.append("" if each is element else " ")
        elif parent is not None and local_name(parent) == "r":  # A paragraph's tab stops are `tab` too.
            parts.append(_SPACES.get(name) or each.text or "")
    return "".join(parts)


def _run(beside: Element, text: str) -> Element:
    run, letters = like(beside, "r"), like(beside, "t", text)
    letters.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    run.append(letters)
    return run
