"""Rules that keep what qualifies an article: its notes, its references and its corrections."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from urllib.parse import unquote

from turbohtml import Node

from webstack_tier1.html.article import (
    LEAD_BLOCKS,
    MIN_LINES,
    SENTENCE_END,
    Article,
    is_text,
)
from webstack_tier1.html.blocks import Box
from webstack_tier1.html.dom import names, plain

_CORRECTIONS = names("correction corrections erratum errata")
_NOTES = names("references footnotes footnote endnotes bibliography citations reflist refs")
_NOTES_HEADING = re.compile(
    r"(?:\d+\.? )?(?:(?:foot|end)?notes?|references?|sources?|bibliogra\w+|works cited|see also|citations"
    r"|literatur\w*|quellen?|einzelnachweise|anmerkungen|fußnoten|références|refer[eê]ncias|fuentes|fontes"
    r"|fonti|notas|bronnen|przypisy|źródła|källor|kaynak\w+|примечания|источники|литература"
    r"|zdroje|prameny|poznámky|lähteet|viitteet|kilder|noter|források|surse|sumber|джерела|πηγές|المراجع|المصادر"
    r"|参考文献|参考资料|脚注|注释|出典|각주|참고 ?문헌)(?: (?:and|&) \w+(?: \w+)?)?[:：]?",
    re.I,
)
_AMENDMENT = re.compile(
    r"correct(?:ion|ed)|clarif|amended|erratum|retract|editor.?s.? note|(?:was|been) updated|earlier version"
    r"|^\W*(?:update[ds]?|edit|p\.? ?s\.?)\b.{0,30}:(?!\d\d)|korr[ei]|berichtig|nachtrag|rectifi|corrig"
    r"|(?:früheren|vorherigen|ursprünglichen) (?:version|fassung)|anmerkung der redaktion|previous version"
    r"|version (?:précédente|antérieure)|précédente version|mise à jour ?:|versi[oó]n anterior|fe de err"
    r"|versione precedente|versão anterior|eerdere versie|rättelse|sprostowanie"
    r"|^\W*(?:oprava|oikaisu|düzeltme|rettelse|helyesbítés|erată|ralat|koreksi|đính chính|διόρθωση|تصحيح)"
    r"|correcci|correção|rettific|исправл|поправк|更正|訂正|정정"
)
_NOTICE = re.compile(
    r"(?:this|these|you.{1,4}(?:reading|viewing)) .{0,40}(?:article|page|post|document\w*|docs|version|guide)"
    r".{0,60}(?:deprecated|outdated|out of date|obsolete|superseded|retracted|archived|no longer|years? old)"
)
_MARKER = re.compile(r"[\[(]?(?:(?:note |fn ?)?\d{1,3}|[a-z]|[*†‡§]{1,3})[\])]?")
_SIGN = r"[*†‡]{1,3}|※\d?|注\d\d?|[¹²³⁴-⁹]"
_OPENING_MARK = re.compile(rf"[\[(（]?(\d\d?(?![\d:/-]|[.,]\d)|{_SIGN})[\]).）:：]? ?[^\W\d]")
_SIGNS = re.compile(rf"(?![*†‡]+\w)(?:{_SIGN})")
_CITATION = re.compile(r"\[(\d{1,3})\]")
_MAX_NOTE_WORDS = 400


def footnotes(article: Article) -> Iterator[int]:
    """What a marker in the kept text points to, wherever it stands."""
    body = article.boxes[0].element
    links = [link for link in body.select("a[href*='#']") if _MARKER.fullmatch(link.text.strip())]
    if not links:
        return
    boxes: dict[Node, Box] = {box.element: box for box in article.boxes}

    def box_around(node: Node) -> Box:
        return boxes.get(node) or next(boxes[each] for each in node.ancestors if each in boxes)

    kept_links = (link for link in links if article.held(box_around(link)) > 1)
    wanted = {unquote((link.attr("href") or "").partition("#")[2]) for link in kept_links} - {""}
    for target in body.select("[id], a[name]") if wanted else ():
        if (target.attr("id") or target.attr("name")) in wanted:
            box = box_around(target)
            if box.start > article.title and article.words(box) <= _MAX_NOTE_WORDS:
                # Some put the note's number in one box, and its text in the next.
                is_number = article.words(box) == 1 and box.end < len(article.blocks)
                yield from range(box.start, box.end + is_number)


def unlinked_notes(article: Article) -> Iterator[int]:
    """A line that opens with a mark which the kept text has raised, or an asterisk that it ends on."""
    first, end = article.prose[0] + 1, article.boxes[article.root].end
    opening = [
        (number, mark[1])
        for number, block in enumerate(article.blocks[first:], first)
        if not article.kept[number]
        and (mark := _OPENING_MARK.match(block.text))
        and (number < end or block.text.endswith(SENTENCE_END))
    ]
    if opening:
        held = [number for number, is_kept in enumerate(article.kept) if is_kept]
        paragraphs = {box.element for box in map(article.box_of, held) if box.end - box.start == 1}
        marks = {plain(mark).strip("[]()") for each in paragraphs for mark in each.select("sup:not(:has(a))")}
        marks.update(mark for number in held for mark in _SIGNS.findall(article.blocks[number].text))
        yield from (number for number, mark in opening if mark in marks and is_text(article.blocks[number]))


def references(article: Article) -> Iterator[int]:
    """Named so, headed so, or a numbered list that is as long as the text's highest `[n]`."""
    cited = {int(n) for block in article.prose for n in _CITATION.findall(article.blocks[block].text)}
    reached = article.prose[0]
    for box in article.lacking:
        is_cited = box.tag == "ol" and 1 in cited and len(box.element.select("li")) >= max(cited)
        if box.start >= reached and (is_cited or box.names & _NOTES):
            reached = box.end
            yield from article.inside(box)
    for parent, boxes in article.children.items():
        for heading, notes in zip_longest(boxes, boxes[1:]):
            is_line = heading.end - heading.start == 1 and heading.start > article.prose[0]
            if is_line and _NOTES_HEADING.fullmatch(article.blocks[heading.start].text):
                if heading.end < len(article.blocks) and article.blocks[heading.end].box == parent:
                    yield from (heading.start, heading.end)  # They have no box of their own.
                elif notes:
                    yield from (heading.start, *article.inside(notes))


def amendments(article: Article) -> Iterator[int]:
    for box in article.lacking:
        block = article.blocks[box.start]
        is_worded = (
            box.end - box.start == 1 and block.words > 4 and _AMENDMENT.search(block.text[:120].lower())
        )
        if box.names & _CORRECTIONS or (is_worded and is_text(block)):
            yield from article.inside(box)


def postscript(article: Article) -> Iterator[int]:
    """Bare text that ends the box of the paragraphs, as an edit to a post does."""
    last = article.prose[-1]
    holders = (article.blocks[last].box, article.box_of(last).parent)
    for number, block in enumerate(article.blocks[last + 1 : last + MIN_LINES], last + 1):
        if block.box in holders and is_text(block) and _AMENDMENT.search(block.text[:120].lower()):
            yield number


def notices(article: Article) -> Iterator[int]:
    """A line near the headline, even above it, that says the text no longer holds."""
    start = max(article.title - LEAD_BLOCKS, 0)
    for number, block in enumerate(article.blocks[start : article.title + LEAD_BLOCKS], start):
        if is_text(block) and _NOTICE.search(block.text[:300].lower()):
            yield number
