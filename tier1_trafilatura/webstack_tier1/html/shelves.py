"""Rows of goods. They are all that a shop's collection is for, and on one product's page they are adverts."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from webstack_tier1.html.blocks import Block, Box, BoxTree
from webstack_tier1.html.dom import HEADINGS, names
from webstack_tier1.html.mend import Choice
from webstack_tier1.html.notation import ANY_PRICE

_LINK = "a[href]:not([href^='#'], [href^=javascript i], [href=''])"
# A script may have yet to put the picture in its place.
_PICTURE = "img, picture, [style*=background-image], [class*=image i], [class*=thumb i]"
_OPTIONS = names("variant variants variation variations option options swatch swatches grouped")
_OPTION_LEVELS = 3
_PRICE_WORDS = 25
_MAX_PRICE_BLOCKS = 4
_MAX_TILE_BLOCKS = 30
_MIN_TILES = 3
_MIN_GRID_TILES = 8
_MAX_INTRODUCTION_WORDS = 400


@dataclass(slots=True)
class Tile:
    """One of the goods: a picture, a price, and a link to its own page."""

    box: Box
    target: str
    prices: list[int]


Shelf = list[Tile]


def find_shelves(layout: BoxTree, title: int) -> list[Shelf]:
    """Tiles that lie side by side, or in like rows, and lead to different pages."""
    shelves: dict[tuple[int, str, str], Shelf] = defaultdict(list)
    for tile in _tiles(layout, title):
        shelves[tile.box.depth, tile.box.tag, layout.boxes[tile.box.parent].kind].append(tile)
    return [shelf for shelf in shelves.values() if len({tile.target for tile in shelf}) >= _MIN_TILES]


def _tiles(layout: BoxTree, title: int) -> list[Tile]:
    """Around each price, the least box with a picture and a link. It then takes in all that is its alone."""

    def may_be_tile(box: Box) -> bool:
        return box.depth > 0 and box.end - box.start <= _MAX_TILE_BLOCKS and not box.start <= title < box.end

    boxes, tiles = layout.boxes, list[Tile]()
    for number, block in enumerate(layout.blocks):
        if block.words >= _PRICE_WORDS or not ANY_PRICE.search(block.text):
            continue
        if tiles and number < tiles[-1].box.end:
            tiles[-1].prices.append(number)
            continue
        box = boxes[block.box]
        while may_be_tile(box) and not (tiles and box.start < tiles[-1].box.end):
            if target := _target(box):
                tiles.append(Tile(box, target, [number]))
                break
            box = boxes[box.parent]
    ends = [0, *(tile.box.end for tile in tiles)]
    starts = [*(tile.box.start for tile in tiles[1:]), len(layout.blocks)]
    for tile, low, high in zip(tiles, ends, starts, strict=False):
        while may_be_tile(wider := boxes[tile.box.parent]) and low <= wider.start and wider.end <= high:
            tile.box = wider
    return tiles


def _target(box: Box) -> str:
    """Where a box with a picture leads."""
    if not box.element.select_one(_PICTURE):
        return ""
    link = box.element.closest(_LINK) or box.element.select_one(_LINK)
    return (link.attr("href") or "").partition("#")[0] if link else ""


def other_goods(layout: BoxTree, shelves: list[Shelf]) -> Choice:
    """On a product's page. Its own sizes, colours and packs may be set out as goods too, and stay."""
    others = np.zeros(len(layout.blocks), dtype=bool)
    for shelf in shelves:
        pages = Counter(target.partition("?")[0] for target in {tile.target for tile in shelf})
        for tile in shelf:
            if pages[tile.target.partition("?")[0]] < _MIN_TILES and not _is_option(layout, tile.box):
                others[tile.box.start : tile.box.end] = True
    for above in (others[1:] & ~others[:-1]).nonzero()[0].tolist():
        others[above] = layout.boxes[layout.blocks[above].box].tag in HEADINGS - {"h1"}
    return others


def _is_option(layout: BoxTree, box: Box) -> bool:
    for _ in range(_OPTION_LEVELS):
        if box.names & _OPTIONS:
            return True
        box = layout.boxes[box.parent]
    return False


def keep_grid(layout: BoxTree, kept: Choice, shelves: list[Shelf]) -> None:
    """A collection gives the name and the price of all its goods, however long the essay below them."""
    grid = max(shelves, key=len, default=[])
    if len(grid) < _MIN_GRID_TILES:
        return
    before = kept[: grid[0].box.start].nonzero()[0].tolist()
    if sum(layout.blocks[number].words for number in before) <= _MAX_INTRODUCTION_WORDS:
        for tile in grid:
            lines = (n for n in range(tile.box.start, tile.box.end) if n not in tile.prices)
            name = max(lines, key=lambda n: _rank_as_name(layout, layout.blocks[n]), default=tile.prices[0])
            # A shop repeats a price for phones.
            said = {layout.blocks[n].text: n for n in reversed(_price_lines(layout, tile, name))}
            kept[[name, *said.values()]] = True


def _price_lines(layout: BoxTree, tile: Tile, name: int) -> list[int]:
    """Its prices, with such words as "From" and "a month", where a small box sets them apart."""
    lines = set(tile.prices)
    for price in tile.prices:
        box = layout.boxes[layout.blocks[price].box]
        while box.depth and box.end - box.start == 1:
            box = layout.boxes[box.parent]
        if box.end - box.start <= _MAX_PRICE_BLOCKS and not box.start <= name < box.end:
            lines.update(range(box.start, box.end))
    return sorted(lines)


def _rank_as_name(layout: BoxTree, block: Block) -> tuple[int, int]:
    box = layout.boxes[block.box]
    is_named = not (block.names | box.names).isdisjoint(("name", "title"))
    return (box.tag in HEADINGS) + is_named + 2 * (block.href[:1] not in ("", "#")), len(block.text)
