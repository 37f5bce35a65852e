"""What anydoc misses in an OpenDocument file: hidden and raised text, comments, headers, charts, slides."""

import posixpath
import re

from lxml import etree

from webstack_tier1.documents.office.amendments import (
    END_RAISE,
    END_STRIKE,
    RAISE,
    STRIKE,
    Amendments,
    comment,
)
from webstack_tier1.documents.office.opendocument_sheets import edit_sheets
from webstack_tier1.documents.office.opendocument_text import DRAW, TABLE, TEXT, text_of
from webstack_tier1.documents.office.package import (
    Element,
    Package,
    attribute,
    enclose,
    like,
    local_name,
    put_text,
)
from webstack_tier1.documents.symbols import spelt_out

_RAISED = re.compile(r"super|[1-9]")
_MAX_STYLE_DEPTH = 20


class _Styles:
    def __init__(self, *roots: Element) -> None:
        self._styles = {attribute(each, "name"): each for root in roots for each in root.iter("{*}style")}
        faces = (each for root in roots for each in root.iter("{*}font-face"))
        self._families = {
            attribute(each, "name"): (attribute(each, "font-family") or "").strip("'") for each in faces
        }
        self._found: dict[tuple[str | None, str], str] = {}

    def value(self, element: Element, name: str) -> str:
        return self.named_value(attribute(element, "style-name"), name)

    def named_value(self, style_name: str | None, name: str) -> str:
        """Of a property, in that style or in one that it inherits from."""
        key = style_name, name
        if key not in self._found:
            self._found[key] = self._inherited(*key) if style_name else ""
        return self._found[key]

    def font(self, element: Element) -> str:
        return self._families.get(self.value(element, "font-name")) or ""

    def _inherited(self, style_name: str | None, name: str, depth: int = 0) -> str:
        style = self._styles.get(style_name)
        if style is None or depth > _MAX_STYLE_DEPTH:
            return ""
        own = next(filter(None, (attribute(properties, name) for properties in style)), None)
        return own or self._inherited(attribute(style, "parent-style-name"), name, depth + 1)


def amend_opendocument(package: Package, amendments: Amendments) -> None:
    content, shared = package.tree("content.xml"), package.tree("styles.xml")
    styles = _Styles(shared, content)
    _edit_text(content, styles)
    _edit_slides(content, styles, amendments)
    edit_sheets(content, styles.named_value, amendments)
    _edit_shapes(content, package)
    package.write("content.xml", content)

    if content.find("{*}body/{*}text") is not None:
        _edit_text(shared, _Styles(shared))
        for number in list(shared.iter("{*}page-number", "{*}page-count")):
            put_text(number)
        for margin in shared.iterfind("{*}master-styles/{*}master-page/*"):
            name, text = local_name(margin), text_of(margin)
            if name.startswith(("header", "footer")) and text and attribute(margin, "display") != "false":
                (amendments.headers if name.startswith("header") else amendments.footers).append(text)


def _edit_text(root: Element, styles: _Styles) -> None:
    for element in list(root.iter(f"{TEXT}span", f"{TEXT}p", f"{TEXT}h", f"{TEXT}section")):
        if "none" in (styles.value(element, "display"), attribute(element, "display")):
            put_text(element)
        elif local_name(element) == "span":
            element.text = spelt_out(styles.font(element), element.text or "")
            if _RAISED.match(styles.value(element, "text-position")):
                enclose(element, RAISE, END_RAISE)
            # LibreOffice strikes by the line's type alone, and anydoc by its style.
            has_style = styles.value(element, "text-line-through-style")
            if not has_style and styles.value(element, "text-line-through-type") in ("single", "double"):
                enclose(element, STRIKE, END_STRIKE)
    for field in list(root.iter(f"{TEXT}hidden-text", f"{TEXT}hidden-paragraph")):
        if attribute(field, "is-hidden") == "true":
            parent = field.getparent()
            put_text(parent if parent is not None and local_name(field) == "hidden-paragraph" else field)
    for note in list(root.iter("{*}annotation")):
        parent = note.getparent()
        if parent is not None and parent.tag.startswith(TEXT):
            put_text(note, comment(note.findtext("{*}creator"), text_of(note)) + " ")
    for box in list(root.iter("{*}fieldmark")):
        if (attribute(box, "type") or "").endswith("FORMCHECKBOX"):
            put_text(box, "☒" if any(attribute(each, "value") == "true" for each in box) else "☐")
        elif (attribute(box, "type") or "").endswith("FORMDROPDOWN"):
            given = [(attribute(each, "name"), attribute(each, "value") or "") for each in box]
            entries = (value for name, value in given if name == "Dropdown_ListEntry")
            chosen = dict(given).get("Dropdown_Selected", "0")
            put_text(box, next((entry for at, entry in enumerate(entries) if str(at) == chosen), ""))


def _edit_shapes(content: Element, package: Package) -> None:
    for shape in list(content.iter(f"{DRAW}*")):
        parent = shape.getparent()
        if attribute(shape, "display") == "none" or attribute(shape, "class") == "page-number":
            put_text(shape)
        elif local_name(shape) == "object" and parent is not None:
            name = posixpath.normpath(f"{attribute(shape, 'href')}/content.xml")
            if (figures := package.tree(name).find("{*}body/{*}chart/{*}chart/{*}table")) is not None:
                etree.strip_elements(figures, f"{TEXT}list")  # A label of several levels, once more.
                # A chart on a sheet only repeats its cells.
                parent[:] = (
                    [] if content.find("{*}body/{*}spreadsheet") is not None else [_boxed(shape, [figures])]
                )
        elif parent is not None and parent.tag.startswith(TEXT) and shape.find(f"{TEXT}p") is not None:
            shape.tag = f"{DRAW}frame"  # Or its text would run on from the last word before it.
            shape[:] = [_boxed(shape, list(shape))]


def _boxed(shape: Element, blocks: list[Element]) -> Element:
    box = like(shape, "text-box")
    box.extend(blocks)
    # LibreOffice writes a table within a shape in a namespace of its own.
    for each in box.iter(
        "{*}table", "{*}table-column", "{*}table-row", "{*}table-cell", "{*}covered-table-cell"
    ):
        each.tag = TABLE + local_name(each)
    return box


def _edit_slides(content: Element, styles: _Styles, amendments: Amendments) -> None:
    hidden = []
    for number, slide in enumerate(content.findall("{*}body/{*}presentation/{*}page"), start=1):
        if styles.value(slide, "visibility") == "hidden":
            hidden.append(str(number))
            put_text(slide)
            continue
        # A slide of its own, since anydoc puts a slide's title before all else.
        slide.addprevious(marker := like(slide, "page"))
        _add_line(marker, amendments.hold_slide_marker(number))
        for note in slide.findall("{*}annotation"):
            _add_line(slide, comment(note.findtext("{*}creator"), text_of(note)).strip())
    amendments.name_left_out("slides", hidden)


def _add_line(slide: Element, text: str) -> None:
    slide.append(frame := like(slide, "frame"))
    frame.append(box := like(slide, "text-box"))
    etree.SubElement(box, f"{TEXT}p").text = text
