"""The names and the text of OpenDocument's elements."""

from webstack_tier1.documents.office.package import Element

TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"


def text_of(element: Element) -> str:
    """Of its paragraphs, on one line."""
    for space in element.iter(f"{TEXT}s", f"{TEXT}tab", f"{TEXT}line-break"):
        space.text = " "
    paragraphs = ("".join(map(str, each.itertext())) for each in element.iter(f"{TEXT}p", f"{TEXT}h"))
    return " ".join(" ".join(paragraphs).split())
