"""Observing the structure of an HTML page. The gate, in the router, decides what it means."""

import re
from collections.abc import Iterator
from itertools import pairwise

import turbohtml
from turbohtml import Element

from webstack_common.evidence import (
    AMPLE_WORDS,
    FRAMED_WORDS,
    PROSE_WORDS,
    Authorship,
    Evidence,
    Line,
    Paywall,
)
from webstack_common.failures import Reason
from webstack_common.locales import LOCALE
from webstack_common.markdown import without_images, without_link_targets
from webstack_common.wire import Document
from webstack_common.words import count_words
from webstack_tier1.evidence.core import find_core, is_beside_the_text
from webstack_tier1.evidence.gaps import find_gaps
from webstack_tier1.evidence.markup import MARKUP
from webstack_tier1.evidence.outline import Outline, read_outline
from webstack_tier1.evidence.paywall import observe_paywall, with_what_is_shown
from webstack_tier1.evidence.scripts import Scripts
from webstack_tier1.html.name_index import NameIndex
from webstack_tier1.html.page import ParsedPage

MAX_OVERLAYS = 5
_PARAGRAPH_CHARS = 100
_ARTICLE_CHARS = 3500
_SAMPLE_PIECES = 500
_SAMPLE_ALERTS = 3
_SMALL_PRINT_CHARS = 800
_MAX_BOXES = 20
_NOT_ARTICLE = (
    "nav, footer, aside, dialog, [role$='dialog'], [hidden], "
    "div:is([id*='consent' i], [class*='consent' i], [id*='cookie' i], [class*='cookie' i], [class*='modal'])"
)
_NOT_TEXT = "svg, select"
_FIELD = "textarea, input:is(:not([type]), [type='text'], [type='email'], [type='tel'], [type='password'])"
_SEARCH_FIELD = "[name='q'], [name='s'], [name*='search' i]"
_NOT_A_FIELD = f"{_SEARCH_FIELD}, [name*='captcha' i], [id*='captcha' i], [name*='response']"
_DATE = (
    "meta[property='article:published_time'], [itemprop='datePublished'], "
    "article :is(time, .published, .dt-published)"
)
_MEDIA = "img, picture, video, audio, iframe, object, embed, canvas"
_LOCALE_FRONT = re.compile(
    rf"(?:(?:https?:)?//[^/]+)?(?:/{LOCALE.pattern}){{1,2}}/?(?:index\.\w+|home/?)?"
    rf"|(?:https?:)?//(?:{LOCALE.pattern}\.[^/]+|[^/]+\.{LOCALE.pattern})/?"
    r"|[^?]*\?(?:.*&)?(?:country|region|locale|lang|market|store)=[\w-]{2,12}(?:&.*)?"
)
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_REQUEST_ID = re.compile(r"\bID\b|^[\da-fA-F.:\s-]{7,}$")


def observe(parsed: ParsedPage, document: Document) -> Evidence:
    page = parsed.tree
    body = parsed.last_draft().select_one("body, frameset")
    assert body is not None  # The parser makes one of the two.

    scripts = Scripts(page)
    paywall = observe_paywall(parsed, scripts)
    if paywall == Paywall() and document.word_count >= AMPLE_WORDS and _has_long_article(body):
        texts = _strip_to_visible(body)
        gaps = find_gaps(body, texts) if scripts.could_write else []
        return Evidence(ample=True, page_words=_estimate_words(texts), gaps=gaps)

    # What is not shown counts for these.
    title = " ".join(" ".join(title.text for title in page.select("title:not(svg *)")[:1]).split())[:300]
    markers = _markers(scripts, parsed.index)
    asks_for_scripts = any("javascript" in notice.text.lower() for notice in page.select("noscript"))

    texts = _strip_to_visible(body)
    own = read_outline(body)

    def shown(selector: str) -> list[Element]:
        return own.select(parsed.index.narrow(selector))

    inputs = shown(_FIELD)
    fields = [field for field in inputs if not field.matches(_NOT_A_FIELD)]
    passwords = [field for field in fields if field.matches("[type='password']")]
    # These tell only on a page that has little else.
    is_small = own.substance < AMPLE_WORDS
    return Evidence(
        title=title,
        lines=own.lines,
        core=find_core(own) if own.substance < FRAMED_WORDS else None,
        overlay=_dialog_lines(own) or _picture_lines(own),
        small_print=_small_print(own) if is_small else "",
        page_words=_estimate_words(texts),
        recovered_words=_recovered_words(document.markdown, " ".join(texts)) if is_small else 0,
        authorship=frozenset(_authorship(page, own))
        | ({"samples"} if _are_samples(shown(MARKUP.page.alert)) else set()),
        scripts=scripts.could_write,
        asks_for_scripts=asks_for_scripts,
        empty_mount=_has_empty_mount(shown(MARKUP.page.mount)),
        busy=bool(shown(MARKUP.page.busy)),
        redirects=_refreshes_elsewhere(page) or scripts.redirect,
        empty_content=is_small and _is_empty(shown(MARKUP.page.content)),
        illustrated=own.substance < PROSE_WORDS and _is_illustrated(own),
        gaps=find_gaps(body, texts) if scripts.could_write else [],
        markers=markers,
        named_error=is_small and not fields and _is_named_error(body, shown(MARKUP.page.error)),
        locale_links=_count_locale_links(own) if is_small else 0,
        captcha=_is_lone_captcha(shown(MARKUP.page.captcha), inputs, fields),
        password_field=bool(passwords),
        password_line=own.elements[passwords[-1]] if passwords else None,
        password_aside=bool(passwords) and is_small and is_beside_the_text(own, passwords[0]),
        fields=len(fields),
        noindex=page.select_one("meta[name='robots' i][content*='noindex' i]") is not None,
        paywall=with_what_is_shown(paywall, body, own, parsed.index),
    )


def _has_long_article(body: Element) -> bool:
    """A quick look that spares most real pages the full one."""
    chars = 0
    for paragraph in body.select("p"):
        length = len(paragraph.text.strip())
        if length > _PARAGRAPH_CHARS and paragraph.closest(_NOT_ARTICLE) is None:
            chars += length
            if chars > _ARTICLE_CHARS:
                return True
    return False


def _strip_to_visible(body: Element) -> list[str]:
    """Remove drawings and lists of options, and give the texts that are left."""
    return list(body.remove(_NOT_TEXT).stripped_strings)


def _estimate_words(texts: list[str]) -> int:
    """From an even sample: counting them all by script would take longer than parsing the page."""
    pieces = " ".join(texts).split()
    step = len(pieces) // _SAMPLE_PIECES + 1
    return count_words(" ".join(pieces[::step])) * step


def _dialog_lines(own: Outline) -> list[Line]:
    return [line for overlay in own.overlays[:MAX_OVERLAYS] for line in read_outline(overlay).lines]


def _picture_lines(own: Outline) -> list[Line]:
    """Some error pages are one picture, with the message as its description."""
    texts = [text[:300] for element in own.select("[alt]") if (text := element.attr("alt"))]
    return [Line(role="text", text=text, words=count_words(text)) for text in texts[:MAX_OVERLAYS]]


def _markers(scripts: Scripts, index: NameIndex) -> frozenset[Reason]:
    walls = MARKUP.walls
    return frozenset(
        wall.reason for wall in walls if index.select(wall.selector) or scripts.mention(wall.scripts)
    )


def _recovered_words(markdown: str, visible: str) -> int:
    """Only the letters at the ends of each line are compared, since Markdown adds marks of its own."""
    seen = _NOT_LETTERS.sub("", visible[:500_000])
    words = 0
    for line in markdown[:50_000].splitlines():
        line = without_link_targets(without_images(line))
        letters = _NOT_LETTERS.sub("", line)
        is_script_notice = "javascript" in letters.lower() and len(letters) < 300
        if not is_script_notice and letters[:20] not in seen and letters[-20:] not in seen:
            words += count_words(line)
        if words >= AMPLE_WORDS:
            break
    return words


def _authorship(page: turbohtml.Document, own: Outline) -> Iterator[Authorship]:
    has_text = any(line.role != "quote" for line in own.lines)
    if has_text and any(map(_is_example, own.select("pre, code"))):
        yield "code"
    if any(count_words(steps.text) >= 3 * PROSE_WORDS for steps in own.select("ol")):
        yield "steps"
    if own.select("th"):
        yield "table"
    if sum(_opens_section(*pair) for pair in pairwise(own.lines)) >= 3:
        yield "sections"
    if page.select_one(_DATE):
        yield "date"


def _is_example(element: Element) -> bool:
    """Code in a block or a sentence. Error pages set a request's id or a bare error name as code, too."""
    if not element.text.strip() or _REQUEST_ID.search(element.text):
        return False
    sentence = element.closest("p, li, dd")
    return element.tag == "pre" or (sentence is not None and count_words(sentence.text[:500]) >= PROSE_WORDS)


def _opens_section(line: Line, following: Line) -> bool:
    return line.role == "heading" and following.is_prose


def _are_samples(alerts: list[Element]) -> bool:
    """A style guide shows several alerts at once, and a page that has failed shows one."""
    outer = [
        alert
        for alert in alerts[:_MAX_BOXES]
        if alert.text.strip() and not alert.select_one(MARKUP.page.alert)
    ]
    return len(outer) >= _SAMPLE_ALERTS


def _small_print(own: Outline) -> str:
    boxes = [box for box in own.navigation if box.tag != "nav"]
    texts = (" ".join(box.stripped_strings)[:_SMALL_PRINT_CHARS] for box in boxes[:1] + boxes[1:][-2:])
    return "\n".join(texts)


def _is_empty(holders: list[Element]) -> bool:
    return bool(holders) and not any(
        holder.text.strip() or holder.select_one(_MEDIA) for holder in holders[:_MAX_BOXES]
    )


def _is_illustrated(own: Outline) -> bool:
    headings = (index for index, line in enumerate(own.lines) if line.role == "heading")
    first = next(headings, len(own.lines))
    return any(own.elements[picture] > first for picture in own.select(MARKUP.page.picture))


def _is_named_error(body: Element, boxes: list[Element]) -> bool:
    return body.matches(MARKUP.page.error) or any(
        box.text.strip() and not box.closest("pre, code, table") for box in boxes[:_MAX_BOXES]
    )


def _is_lone_captcha(captchas: list[Element], inputs: list[Element], fields: list[Element]) -> bool:
    """A picture's answer needs a field, whatever that is called."""
    if not fields:
        return bool(captchas)
    typed = [field for field in inputs if not field.matches(_SEARCH_FIELD)]
    is_for_answer = len(typed) == 1 and typed[0].matches(
        "input:is(:not([type]), [type='text'], [type='tel'])"
    )
    return is_for_answer and any(captcha.tag == "img" for captcha in captchas)


def _count_locale_links(own: Outline) -> int:
    addresses = {(link.attr("href") or "").lower() for link in own.select("a")}
    return sum(bool(_LOCALE_FRONT.fullmatch(address)) for address in addresses)


def _has_empty_mount(mounts: list[Element]) -> bool:
    return any(
        count_words(" ".join(mount.strings)[:2000]) < 4 and not mount.select_one("li a[href], td a[href]")
        for mount in mounts[:10]
    )


def _refreshes_elsewhere(page: turbohtml.Document) -> bool:
    refresh = page.select_one("meta[http-equiv='refresh' i]")
    return bool(refresh and re.match(r"\s*(\d|10)(\.\d*)?\s*[;,]\s*\S", refresh.attr("content") or ""))
