"""Text in the shapes of slides and sheets."""

from webstack_tier1.documents.office.amendments import marked
from webstack_tier1.documents.office.package import Element, attribute, put_text
from webstack_tier1.documents.symbols import respelt


def edit_shapes(root: Element) -> Element:
    """Less the hidden ones, with raised text marked and symbols spelt out."""
    for properties in list(root.iter("{*}cNvPr")):
        if properties.get("hidden") in ("1", "true") and len(shape := list(properties.iterancestors())) > 1:
            put_text(shape[1])
    for properties in root.iter("{*}rPr"):
        baseline = properties.get("baseline", "0")
        is_raised = bool(baseline.strip("0%")) and not baseline.startswith("-")
        fonts = [attribute(properties.find(f"{{*}}{name}"), "typeface") or "" for name in ("latin", "sym")]
        for text in properties.itersiblings("{*}t"):
            text.text = marked(respelt(text.text or "", *fonts), is_raised=is_raised)
    return root


def text_of(element: Element) -> str:
    parts = element.iter("{*}p", "{*}br", "{*}t", "{*}text")
    return "".join(each.text or " " * (not each.tag.endswith("}t")) for each in parts)
