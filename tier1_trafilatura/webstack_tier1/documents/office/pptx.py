"""What anydoc misses in a PowerPoint file: where a slide starts, what is hidden or raised, and comments."""

from collections.abc import Iterator

from lxml import etree

from webstack_tier1.documents.office.amendments import Amendments, comment
from webstack_tier1.documents.office.drawingml import edit_shapes, text_of
from webstack_tier1.documents.office.package import Element, Package, like, put_text, relation_id

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"


def amend_pptx(package: Package, main: str, amendments: Amendments) -> None:
    presentation, relations, hidden = package.tree(main), package.relations(main), []
    lists = (package.tree(package.related(main, kind)) for kind in ("commentAuthors", "authors"))
    authors = {each.get("id"): each.get("name") for people in lists for each in people}
    for number, entry in enumerate(presentation.findall("{*}sldIdLst/{*}sldId"), start=1):
        name = relations.get(relation_id(entry), ("", ""))[1]
        slide = package.tree(name)
        if slide.get("show") in ("0", "false"):
            hidden.append(str(number))
            put_text(entry)
            continue
        if (shapes := slide.find("{*}cSld/{*}spTree")) is not None:
            shapes.insert(0, _shape(shapes, amendments.hold_slide_marker(number)))
            shapes.extend(_shape(shapes, text) for text in _comments(package, name, authors))
        package.write(name, edit_shapes(slide))
        if notes := package.related(name, "notesSlide"):
            package.write(notes, edit_shapes(package.tree(notes)))
    package.write(main, presentation)
    amendments.name_left_out("slides", hidden)


def _comments(package: Package, slide: str, authors: dict[str | None, str | None]) -> Iterator[str]:
    for each in package.tree(package.related(slide, "comments")).iter("{*}cm", "{*}reply"):
        for text in each.iterchildren("{*}text", "{*}txBody"):
            yield comment(authors.get(each.get("authorId")), text_of(text)).strip()


def _shape(shapes: Element, text: str) -> Element:
    shape = like(shapes, "sp")
    shape.append(inner := like(shapes, "txBody"))
    for name in ("p", "r", "t"):
        inner = etree.SubElement(inner, _DRAWING + name)
    inner.text = text
    return shape
