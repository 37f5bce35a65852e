"""What a page says of itself, and which of its blocks is the headline."""

import re
from dataclasses import dataclass

from webstack_tier1.html.blocks import BoxTree
from webstack_tier1.html.dom import HEADINGS

DECLARED_KINDS = {
    "article": re.compile("article|blogposting", re.I),
    "product": re.compile("product", re.I),
    "thread": re.compile("forum|qapage|question", re.I),
    "list": re.compile("itemlist|collection", re.I),
}
_FRONT_PAGE = re.compile(r"(?:https?:)?//[^/?#]+/?|/")


@dataclass(slots=True)
class Hints:
    """What the page says of itself."""

    title: str
    description: str
    kinds: str
    """Its Open Graph and schema.org types."""
    stated: str
    """The descriptions and texts in its JSON-LD."""
    path: str
    """Of its canonical address."""
    buttons: str
    """What they say."""

    @property
    def is_product(self) -> bool:
        return "product" in self.kinds.lower()

    @property
    def is_list(self) -> bool:
        return bool(DECLARED_KINDS["list"].search(self.kinds))

    @property
    def said(self) -> dict[str, str]:
        """Its words about itself, by where they stand."""
        return {"title": self.title, "kind": self.kinds, "path": self.path, "button": self.buttons}


def path_of(href: str) -> str:
    return href.partition("//")[2].partition("/")[2] if "//" in href[:8] else href.removeprefix("/")


def find_title(layout: BoxTree, title: str) -> int | None:
    """The block that is the page's headline: an `h1` or a heading that the title repeats, and best both."""
    title = title.lower()
    best, best_rank = None, (0, 0)
    for number, block in enumerate(layout.blocks):
        tag = layout.boxes[block.box].tag
        if tag in HEADINGS:
            repeated = len(block.text) * 3 > len(title) and block.text.lower() in title
            # An `h1` that leads to the front page is the site's name.
            is_h1 = tag == "h1" and not _FRONT_PAGE.fullmatch(block.href)
            leads = is_h1 and layout.boxes[block.box].element.closest("main, article") is not None
            rank = (3 * repeated + 2 * is_h1 + 2 * leads, len(block.text) * repeated)
            if rank > best_rank:
                best, best_rank = number, rank
    return best
