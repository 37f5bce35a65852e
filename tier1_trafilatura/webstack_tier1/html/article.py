"""The stretch of a page that holds its headline and most of the chosen text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from operator import mul

import numpy as np
from numpy.typing import NDArray

from webstack_tier1.html.blocks import Block, Box, BoxTree
from webstack_tier1.html.dom import names

PROSE_WORDS = 15
SENTENCE_END = tuple('.!?。！？।؟”"')
LEAD_BLOCKS = 12
MIN_LINES = 4
_CORE_SHARE = 0.8
_FURNITURE = names(
    "<nav> <form> navigation nav menu sidebar share sharing sharedaddy social newsletter subscribe "
    "subscription signup related recommended recommendations popular trending ad ads advert advertisement "
    "sponsor sponsored promo toc cta breadcrumb breadcrumbs pagination pager tags comment comments respond "
    "author bio byline feedback navbox modal dialog popup cookie consent privacy embed banner upsell teaser "
    "next prev previous copyright donate footer disclosure disclaimer review reviews gallery carousel slider "
    "credit login"
)
# What a site says between and after an author's paragraphs.
_PLUG = re.compile(
    r"©|copyright|all rights|newsletter|subscri|sign up|log ?in to|follow us|share th|support (?:us|our)"
    r"|donat|become a member|advertis|click here|^\W*(?:related|read (?:more|also|next)|also read"
    r"|more (?:on|from)|you m(?:ay|ight)|recommended|tags?:|trending|watch:)|mehr zum|(?:lesen sie|lies) auch"
    r"|auch interessant|\bteilen\b|abonn|\banzeige\b|\bspenden?\b"
    r"|jetzt bestellen|lire aussi|à lire|partager|suscr[ií]b"
    r"|miembro|(?:lee|leia|lea) (?:tam|m[aá])|te puede interesar|leggi anche|lees ook|les også|läs också"
    r"|читайте|подпис|责任编辑|责编|版权|相关阅读|分享|関連記事|ログイン|会員|관련 ?기사|무단"
)
_MAX_PLUG_WORDS = 60


def is_text(block: Block) -> bool:
    return block.link_chars * 2 < len(block.text)


def is_plug(block: Block) -> bool:
    return block.words <= _MAX_PLUG_WORDS and bool(_PLUG.search(block.text[:200].lower()))


class Article:
    """Boxes and blocks go by their numbers. At least one block must have been kept."""

    def __init__(self, layout: BoxTree, kept: NDArray[np.bool_]) -> None:
        self.boxes, self.blocks = boxes, blocks = layout.boxes, layout.blocks
        self.kept: list[bool] = kept.tolist()
        words = [block.words for block in blocks]
        chars, links = [len(block.text) for block in blocks], [block.link_chars for block in blocks]
        sums = [
            list(accumulate(each, initial=0)) for each in (map(mul, words, self.kept), words, chars, links)
        ]
        self._held, self._words, self._chars, self._links = sums
        chosen: list[int] = np.flatnonzero(kept).tolist()
        self.prose = [number for number in chosen if blocks[number].words >= PROSE_WORDS] or chosen
        self.title = next((number for number in chosen if self.box_of(number).tag == "h1"), chosen[0])
        self.root = self._find_root()
        self._prose_holders = {boxes[self.box_of(number).parent].kind for number in self.prose}
        self.own = {self.root}
        """Its boxes, less the site's furniture among them."""
        self.children: dict[int, list[Box]] = defaultdict(list)
        self.lacking: list[Box] = []
        """Its own boxes after the headline that were not kept whole."""
        for number, box in enumerate(boxes[self.root + 1 :], self.root + 1):
            if box.start >= boxes[self.root].end:
                break
            if box.parent in self.own and (_FURNITURE.isdisjoint(box.names) or not self._is_furniture(box)):
                self.own.add(number)
                self.children[box.parent].append(box)
                if box.start > self.title and self.held(box) < self.words(box):
                    self.lacking.append(box)

    def _find_root(self) -> int:
        boxes, held = self.boxes, self._held
        least = _CORE_SHARE * held[-1]
        root = max(number for number, box in enumerate(boxes) if held[box.end] - held[box.start] >= least)
        while root and not boxes[root].start <= self.title < boxes[root].end - 1:
            root = boxes[root].parent
        declared = boxes[root].element.closest("article, main, [role=main]")
        return next((number for number in range(root, 0, -1) if boxes[number].element == declared), root)

    def _is_furniture(self, box: Box) -> bool:
        named = box.names & _FURNITURE
        if self.holds_most(box):
            return False
        if named == {"toc"} and box.start < self.prose[-1]:
            # A chapter lists the pages that it has, and a page only its own headings.
            return any(block.jump_chars for block in self.blocks[box.start : box.end])
        if named == {"sidebar"} and box.parent and self.boxes[box.parent].kind in self._prose_holders:
            return self.link_share(box) > 0.5  # A book's sidebar is a box among the paragraphs.
        # A section's id is its heading, which may well be "Comments".
        is_amid_prose = self.prose[0] < box.start and box.end <= self.prose[-1]
        return not (is_amid_prose and box.kind == "section.")

    def box_of(self, block: int) -> Box:
        return self.boxes[self.blocks[block].box]

    def inside(self, box: Box) -> Iterator[int]:
        """Its blocks, less the furniture."""
        return (number for number in range(box.start, box.end) if self.blocks[number].box in self.own)

    def held(self, box: Box) -> int:
        """Its words that were kept."""
        return self._held[box.end] - self._held[box.start]

    def holds_most(self, box: Box) -> bool:
        return self.held(box) * 2 > self._held[-1]

    def words(self, box: Box) -> int:
        return self._words[box.end] - self._words[box.start]

    def link_share(self, box: Box) -> float:
        return (self._links[box.end] - self._links[box.start]) / (
            self._chars[box.end] - self._chars[box.start]
        )
