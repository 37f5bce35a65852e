"""What a site says among and after an author's paragraphs, and came along with them."""

import re
from collections.abc import Iterator

from webstack_tier1.html.article import PROSE_WORDS, SENTENCE_END
from webstack_tier1.html.blocks import Block, BoxTree
from webstack_tier1.html.mend import Choice, leads_away
from webstack_tier1.html.shape import Floats

_LABEL = re.compile(
    r"\W*(?:advertisement|sponsored links?|(?:story|article) continues below(?: \w+){0,2}|anzeige|werbung"
    r"|publicité|publicidade?|pubblicità|advertentie|annonse?|rekla(?:ma?|me)|реклама|广告|広告|광고"
    r"|スポンサー(?:ド)?リンク|click to (?:expand|shrink|enlarge)|zum vergrößern anklicken)\W*",
    re.I,
)
_EMPTY_SECTION = re.compile(
    r"(?:(?:leave a |no )?comments?|leave a reply|(?:keine )?kommentare|commentaires|coment[aá]rios|commenti"
    r"|комментарии|评论|コメント|(?:customer )?reviews|(?:\w+ )?(?:related|similar) \w+|you m\w+ also like"
    r"|share(?: this\D*)?|about the author)\W*",
    re.I,
)
_APPEAL = re.compile(
    r"(?:[^.?]{1,40}\? )?(?:please )?(?:share (?:this|it) (?:with|on|article|story|post)|follow us on"
    r"|like us on|(?:sign up|subscribe) (?:for|to) our|folgen? (?:sie )?uns auf|suivez-nous sur"
    r"|síguenos en|siga-nos n|seguici su|volg ons op)\D*",
    re.I,
)
_POINTER = re.compile(
    r"\W*(?:related(?: story| article| reading)?|read (?:also|next)|also read|(?:lesen sie|lies) auch"
    r"|auch interessant|(?:à )?lire aussi|(?:lee|lea|leia) tamb\w+|leggi anche(?: su)?|lees ook|les også"
    r"|läs också|читайте также) ?:",
    re.I,
)
_LABEL_WORDS = 6
_SENTENCE_WORDS = 10
_APPEAL_WORDS = 25
_DOUBTFUL = 0.5
_UNLIKELY = 0.05
_STORY_WORDS = 200
_MAX_STORIES = 6
_MIN_HEADLINE_WORDS = 4


def trim(layout: BoxTree, kept: Choice, chances: Floats, title: int | None) -> None:
    blocks = layout.blocks
    if title:
        kept[[n for n in kept[:title].nonzero()[0].tolist() if _echoes(layout, n, blocks[title].text)]] = (
            False
        )
    doubtful = kept & (chances < _DOUBTFUL)
    kept[[number for number in doubtful.nonzero()[0].tolist() if _is_a_label(layout, number)]] = False
    chosen: list[int] = kept.nonzero()[0].tolist()
    # A short page may be there for its links, and a manual names the pages to read next.
    is_long = sum(blocks[number].words for number in chosen) >= _STORY_WORDS
    if is_long:
        teasers = [*(n for n in chosen if _is_a_pointer(blocks[n])), *_other_stories(layout, chosen, chances)]
        if teasers and not layout.boxes[0].element.select_one("pre, code, tt"):
            kept[teasers] = False
    for number in kept.nonzero()[0][:0:-1].tolist():
        block = blocks[number]
        if block.words > _APPEAL_WORDS or layout.boxes[block.box].tag in ("li", "dt", "dd", "pre", "table"):
            break
        is_left_over = doubtful[number] and (
            _EMPTY_SECTION.fullmatch(block.text) or _LABEL.fullmatch(block.text)
        )
        if _is_announced(layout, number) or not (is_left_over or (is_long and _APPEAL.fullmatch(block.text))):
            break
        kept[number] = False


def _echoes(layout: BoxTree, number: int, headline: str) -> bool:
    """A breadcrumb, a gallery or a bar that sticks to the top says the headline before the headline does."""
    block = layout.blocks[number]
    is_text = layout.boxes[block.box].tag in ("div", "p", "li")
    return is_text and not block.text.replace(headline, "").strip()


def _is_a_label(layout: BoxTree, number: int) -> bool:
    """Of an advert or a button, beside a paragraph. In a list or among other short lines it is a value."""
    block = layout.blocks[number]
    return (
        block.words <= _LABEL_WORDS
        and bool(_LABEL.fullmatch(block.text))
        and layout.boxes[block.box].tag in ("p", "div")
        and not (block.code_chars or block.bold_chars or _is_announced(layout, number))
        and any(each.words >= PROSE_WORDS for each in layout.blocks[max(number - 1, 0) : number + 2])
    )


def _is_announced(layout: BoxTree, number: int) -> bool:
    return number > 0 and layout.blocks[number - 1].text.endswith((":", "："))


def _is_a_pointer(block: Block) -> bool:
    return bool(block.links and _POINTER.match(block.text)) and leads_away([block])


def _other_stories(layout: BoxTree, chosen: list[int], chances: Floats) -> Iterator[int]:
    """A list of linked headlines right after the last paragraph, which does not lead into it."""
    blocks = layout.blocks
    last = next(
        (n for n in reversed(chosen) if blocks[n].words >= _SENTENCE_WORDS and chances[n] > _UNLIKELY), 0
    )
    if last + 1 < len(blocks) and blocks[last].text.endswith(SENTENCE_END):
        listing = layout.boxes[layout.boxes[blocks[last + 1].box].parent]
        items = range(listing.start, listing.end)
        if listing.tag == "ul" and listing.start > last and 1 < len(items) <= _MAX_STORIES:
            are_headlines = all(
                blocks[n].words >= _MIN_HEADLINE_WORDS and leads_away([blocks[n]]) for n in items
            )
            if are_headlines and chances[items].max() < _UNLIKELY:
                yield from items
