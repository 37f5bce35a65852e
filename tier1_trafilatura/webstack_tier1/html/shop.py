"""Whether a page sells one product or many, and what follows from that for its content.

The block model cannot learn this from its labels, which often leave out a shop's prices and even its goods.
"""

import numpy as np

from webstack_tier1.html.blocks import BoxTree
from webstack_tier1.html.hints import Hints
from webstack_tier1.html.mend import Choice
from webstack_tier1.html.notation import ANY_PRICE
from webstack_tier1.html.offer import keep_offer, keep_specifications, shows_offer
from webstack_tier1.html.shelves import find_shelves, keep_grid, other_goods

# These four are on the scale of the model's likenesses.
_MAY_SELL = 1.5
_SURELY_SELLS = 2.5
_LEAD = 1.5
_SURE_LEAD = 3.0
_OWN_PRICE_REACH = 15
_PRICE_WORDS = 10
_REPEATED_WORDS = {"product": 12, "collection": 100}
"""In a collection, two products may share a blurb."""


class Shop:
    """On a page that sells nothing, it changes nothing."""

    def __init__(
        self, layout: BoxTree, hints: Hints, title: int | None, likeness: dict[str, float], asked: Choice
    ) -> None:
        """`asked` are the blocks outside the site's menus."""
        self._layout, self._hints, self._title, self._likeness = layout, hints, title, likeness
        self._asked = asked
        is_said = title is not None and (hints.is_product or shows_offer(layout, title))
        may_sell = max(likeness["product"], likeness["collection"]) >= _MAY_SELL
        shelves = find_shelves(layout, title or 0) if may_sell else []
        self._shelves = [shelf for shelf in shelves if asked[shelf[0].box.start]]
        lead = likeness["product"] - likeness["collection"]
        has_price = may_sell and lead > 0 and self._has_own_price()
        self._has_offer = is_said or has_price
        self._has_facts = may_sell and (self._has_offer or lead > _SURE_LEAD)
        # Many a collection declares a product. It takes more to say that the goods are not the content.
        least = _LEAD if is_said and not hints.is_list else _SURE_LEAD
        is_product = has_price and lead > least and likeness["product"] >= _SURELY_SELLS
        self._is_collection = not is_product and lead <= _SURE_LEAD and likeness["article"] < 0
        self.adverts = other_goods(layout, self._shelves if is_product else [])
        """The other goods on a product's page, whose prices would pass for its own."""
        self.adverts[title or 0] = False

    def _has_own_price(self) -> bool:
        """By its headline, and on no shelf."""
        if (title := self._title) is None:
            return False
        shelved = {number for shelf in self._shelves for tile in shelf for number in tile.prices}
        near = range(max(title - _OWN_PRICE_REACH, 0), min(title + _OWN_PRICE_REACH, len(self._asked)))
        return any(self._asked[n] and n not in shelved and self._is_price(n) for n in near)

    def _is_price(self, number: int) -> bool:
        block = self._layout.blocks[number]
        return block.words < _PRICE_WORDS and bool(ANY_PRICE.search(block.text))

    def keep_facts(self, kept: Choice) -> None:
        layout, title = self._layout, self._title or 0
        if self._has_offer:
            keep_offer(layout, kept, title)
        if self._has_facts:
            keep_specifications(layout, kept, self._asked & ~self.adverts & (np.arange(len(kept)) > title))
        if self._is_collection:
            keep_grid(layout, kept, self._shelves)

    @property
    def repeated_words(self) -> int | None:
        """Its repeated prose goes, from this length on."""
        best = max(self._likeness, key=self._likeness.__getitem__)
        if best == "product" and self._hints.is_product:
            return _REPEATED_WORDS[best]
        # By its names alone, the model may take an API's reference for a shop.
        if best not in _REPEATED_WORDS or self._likeness[best] < _SURELY_SELLS:
            return None
        has_price = any(map(self._is_price, range(len(self._asked))))
        sells = has_price and not self._layout.boxes[0].element.select_one("pre, code")
        return _REPEATED_WORDS[best] if sells else None
