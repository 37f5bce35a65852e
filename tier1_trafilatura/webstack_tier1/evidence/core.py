"""Where a page's own text stands among the banners and offers that no markup calls navigation."""

from turbohtml import Element

from webstack_tier1.evidence.outline import Outline

_LEAD_LINES = 4  # A trail of links, or a label, over the headline.


def find_core(own: Outline) -> tuple[int, int] | None:
    """The lines of the `main` element, or else of the largest box that opens with the headline."""
    boxes = own.select("main, [role='main']") or _headed_box(own)
    if len(boxes) != 1:
        return None
    span = _span(own, boxes[0])
    return None if span == (0, len(own.lines)) else span


def is_beside_the_text(own: Outline, field: Element) -> bool:
    """Whether the headline and its prose have a box that this field is not in."""
    around = set(field.ancestors)
    headline = own.select("h1")[:1]
    boxes = [
        box for one in headline for box in one.ancestors if isinstance(box, Element) and box not in around
    ]
    return bool(boxes) and any(line.is_prose for line in own.lines[slice(*_span(own, boxes[-1]))])


def _span(own: Outline, box: Element) -> tuple[int, int]:
    inside, start = {box, *box.select("*")}, own.elements[box]
    later = (line for element, line in own.elements.items() if line > start and element not in inside)
    return start, next(later, len(own.lines))


def _headed_box(own: Outline) -> list[Element]:
    headlines = own.select("h1")
    if len(headlines) != 1:
        return []
    first = own.elements[headlines[0]] - _LEAD_LINES
    boxes = [box for box in headlines[0].ancestors if isinstance(box, Element) and box in own.elements]
    return [box for box in boxes if own.elements[box] >= first][-1:]
