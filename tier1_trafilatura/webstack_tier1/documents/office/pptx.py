"""What anydoc misses in a PowerPoint file: where a slide starts, and what is hidden or raised."""

from lxml import etree

from webstack_tier1.documents.office.amendments import END_RAISE, RAISE, Amendments
from webstack_tier1.documents.office.package import Element, Package, like, put_text, relation_id

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"


def amend_pptx(package: Package, main: str, amendments: Amendments) -> None:
    presentation, relations, hidden = package.tree(main), package.relations(main), []
    for number, entry in enumerate(presentation.findall("{*}sldIdLst/{*}sldId"), start=1):
        name = relations.get(relation_id(entry), ("", ""))[1]
        slide = package.tree(name)
        if slide.get("show") in ("0", "false"):
            hidden.append(str(number))
            put_text(entry)
            continue
        if (shapes := slide.find("{*}cSld/{*}spTree")) is not None:
            shapes.insert(0, _shape(shapes, amendments.hold_slide_marker(number)))
        package.write(name, _edited(slide))
        if notes := package.related(name, "notesSlide"):
            package.write(notes, _edited(package.tree(notes)))
    package.write(main, presentation)
    amendments.name_left_out("slides", hidden)


def _edited(slide: Element) -> Element:
    for properties in list(slide.iter("{*}cNvPr")):
        if properties.get("hidden") in ("1", "true") and len(shape := list(properties.iterancestors())) > 1:
            put_text(shape[1])
    for properties in slide.iter("{*}rPr"):
        baseline = properties.get("baseline", "0")
        if baseline.strip("0%") and not baseline.startswith("-"):
            for text in properties.itersiblings("{*}t"):
                text.text = f"{RAISE}{text.text or ''}{END_RAISE}"
    return slide


def _shape(shapes: Element, text: str) -> Element:
    shape = like(shapes, "sp")
    shape.append(inner := like(shapes, "txBody"))
    for name in ("p", "r", "t"):
        inner = etree.SubElement(inner, _DRAWING + name)
    inner.text = text
    return shape
