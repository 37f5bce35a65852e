"""The facts of a product, which are short lines among a shop's buttons and badges."""

import re

from webstack_tier1.html.article import is_plug, is_text
from webstack_tier1.html.blocks import BoxTree
from webstack_tier1.html.dom import HEADINGS, names
from webstack_tier1.html.mend import Choice
from webstack_tier1.html.notation import ANY_PRICE

_RATINGS = names("rating stars")
_OUT_OF = re.compile(r"(?<![\d.,])[0-5](?:[.,]\d\d?)?\D{1,16}5(?![\d%])|(?<![\d.,])\d{1,3} ?%")
_SPECIFICATIONS = names("attributes spec specs specification specifications")
_REACH_BLOCKS = 15
_LINE_WORDS = 10
_MAX_PRICES = 4
_PRICES = names("price prices preis prix precio prezzo preco prijs")
_SUMMARY_BLOCKS = 25
_FACTS_LABEL = re.compile(
    r"(?:\w+ ){0,2}(?:spec(?:ification)?s?|specifics|dimensions|measurements|ingredients|nutrition\w*"
    r"|(?:product|technical|item) (?:details|data)|requirements|technische (?:daten|details)|produktdetails"
    r"|spezifikationen|abmessungen|maße|zutaten|inhaltsstoffe|caractéristiques|fiche technique|ingrédients"
    r"|e?specifica\w+|características|ficha técnica|dimensi\w+|ingredient\w+|caratteristiche|scheda tecnica"
    r"|specyfikacja|dane techniczne|характеристики|состав|(?:商品|製品)?仕様|スペック|规格(?:参数)?|사양)"
    r"(?: \w+)?\W*",
    re.I,
)
_DIGIT = re.compile(r"\d")
_LABEL_WORDS = 4
_MAX_FACT_BLOCKS = 300


def shows_offer(layout: BoxTree, title: int) -> bool:
    """Whether a page that declares no product has a price, or a score, in a small box with its headline."""
    blocks, boxes = layout.blocks, layout.boxes
    box = boxes[blocks[title].box]
    if box.tag != "h1":
        return False
    while box.parent and boxes[box.parent].end - boxes[box.parent].start <= _SUMMARY_BLOCKS:
        box = boxes[box.parent]
    for block in blocks[title + 1 : min(max(box.end, title + 3), title + _REACH_BLOCKS)]:
        holder = boxes[block.box]
        if holder.tag in HEADINGS and block.links:
            break  # Other goods begin.
        if block.words < _LINE_WORDS and not block.links:
            named = block.names | holder.names
            is_price = named & _PRICES or block is blocks[title + 1]
            if (is_price and ANY_PRICE.search(block.text)) or (
                named & _RATINGS and _OUT_OF.search(block.text)
            ):
                return True
    return False


def keep_offer(layout: BoxTree, kept: Choice, title: int) -> None:
    """The first price and the first score below a product's name are its own."""
    blocks = layout.blocks
    near = [n for n in range(title, min(title + _REACH_BLOCKS, len(blocks))) if blocks[n].words < _LINE_WORDS]
    prices = [number for number in near if ANY_PRICE.search(blocks[number].text)]
    # The lines that follow it at once are the former price, the sale's, and the price by weight.
    kept[[n for place, n in enumerate(prices[:_MAX_PRICES]) if n == prices[0] + place]] = True
    for number in near:
        block = blocks[number]
        if (block.names | layout.boxes[block.box].names) & _RATINGS and _OUT_OF.search(block.text):
            kept[number] = True
            break
    for box in layout.boxes:
        if box.tag == "table" and box.start > title and not blocks[box.start].link_chars:
            is_in_tab = box.element.closest("[role=tabpanel], details") and box.element.select_one("th + td")
            if box.names & _SPECIFICATIONS or is_in_tab:
                kept[box.start] = True


def keep_specifications(layout: BoxTree, kept: Choice, own: Choice) -> None:
    """Of the product's `own` blocks: tables of named values, and what stands under a label like "Specs"."""
    blocks, reached = layout.blocks, 0
    said = {blocks[number].text for number in kept.nonzero()[0].tolist()}
    for number in (own & ~kept).nonzero()[0].tolist():
        block, box = blocks[number], layout.boxes[blocks[number].box]
        if (
            box.tag == "table"
            and block.text not in said
            and is_text(block)
            and box.element.select_one("th + td")
        ):
            kept[number] = True
            said.add(block.text)
    for label in own.nonzero()[0].tolist():
        block = blocks[label]
        if label < reached or block.words > _LABEL_WORDS or not _FACTS_LABEL.fullmatch(block.text):
            continue
        section = _section(layout, label)
        reached = section.stop
        facts = [n for n in section if own[n] and is_text(blocks[n]) and not is_plug(blocks[n])]
        # A shop says them again for phones. And a row of tabs has labels alone.
        fresh = [blocks[n] for n in facts if blocks[n].text not in said]
        if any(each.words > _LABEL_WORDS or _DIGIT.search(each.text) for each in fresh):
            kept[[label, *facts]] = True
            said.update(each.text for each in fresh)


def _section(layout: BoxTree, label: int) -> range:
    """The rest of the box that a label opens. A heading's ends at the next of its rank, wherever it is."""
    own = box = layout.boxes[layout.blocks[label].box]
    while box.depth and box.end <= label + 1:
        box = layout.boxes[box.parent]
    end = min(box.end, label + _MAX_FACT_BLOCKS + 1)
    if own.tag in HEADINGS:
        tags = ((n, layout.boxes[layout.blocks[n].box].tag) for n in range(label + 1, end))
        end = next((n for n, tag in tags if tag in HEADINGS and tag <= own.tag), end)
    elif box.start < label:
        return range(0)
    return range(label + 1, end) if end - label <= _MAX_FACT_BLOCKS else range(0)
