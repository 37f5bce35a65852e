"""What lies over the cells of an XLSX sheet: comments and text boxes."""

import re

from webstack_tier1.documents.office.amendments import Amendments
from webstack_tier1.documents.office.columns import HiddenColumns, column_of
from webstack_tier1.documents.office.drawingml import edit_shapes, text_of
from webstack_tier1.documents.office.package import Package

_COLUMN = re.compile("[A-Z]{1,3}")


def read_asides(
    package: Package, main: str, part: str, sheet: str, hidden: HiddenColumns, amendments: Amendments
) -> None:
    notes = package.tree(package.related(part, "comments"))
    authors = {str(at): each.text for at, each in enumerate(notes.iter("{*}author"))}
    replies = list(package.tree(package.related(part, "threadedComment")).iter("{*}threadedComment"))
    people = package.tree(package.related(main, "person") if replies else "")
    authors |= {each.get("id", ""): each.get("displayName") for each in people}
    threaded = {each.get("ref") for each in replies}  # Each has a note too, which asks for a newer Excel.
    comments = [
        (each, each.get("authorId", ""), "".join(run.text or "" for run in each.iter("{*}t")))
        for each in notes.iter("{*}comment")
        if each.get("ref") not in threaded
    ] + [(each, each.get("personId", ""), each.findtext("{*}text") or "") for each in replies]
    for element, author, text in comments:
        letters = _COLUMN.match(cell := element.get("ref", ""))
        if letters and column_of(letters[0]) not in hidden:
            amendments.add_cell_comment(f"{sheet}!{cell}", authors.get(author), text)

    drawing = edit_shapes(package.tree(package.related(part, "drawing")))
    for box in drawing.iter("{*}txBody"):
        if next(box.iterancestors("{*}Fallback"), None) is None:  # It too asks for a newer Excel.
            amendments.add_text_box(sheet, text_of(box))
