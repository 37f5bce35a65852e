"""A page's title: its headline where that is what the page is about, or else what its tags state."""

import re
from collections.abc import Iterator, Sequence
from copy import copy

from turbohtml import Document, Element, Text

from webstack_tier1.html.dom import drop, plain
from webstack_tier1.html.terms import words_of

_SEPARATOR = re.compile(r" [-|–—·•»/:]{1,2} |[|｜]|(?<=[^\x00-\x7f])[_-]| ?—— ?")
_CONTROLS = "button, svg, [role=button], [aria-hidden=true], .headerlink, .sr-only, .visually-hidden"
_FRONT_PAGE = re.compile(r"(?=.)(?:(?:https?:)?//[^/?#]+)?(?:\.{0,2}/)*(?:index\.\w+)?")
_MAX_HEADLINE_CHARS = 200
_MAX_HEADINGS = 30
_MIN_FIT = 0.3
"""The share of their words that an `h1` and a stated title must have in common. A slogan has fewer."""
_MIN_LESSER_FIT = 0.75


def find_headline(visible: Document, stated: Sequence[str], site_names: Sequence[str]) -> Element | None:
    """The heading that best echoes the stated titles. With none stated, the first `h1`."""
    sites = set(map(_letters, site_names))
    stated = [without_site(title, site_names) for title in stated]
    titles = list(map(words_of, stated))
    openings = {_letters(_SEPARATOR.split(title, maxsplit=1)[0]) for title in stated}

    def fitted(selector: str) -> Iterator[tuple[Element, str, list[float]]]:
        for heading in visible.select(selector)[:_MAX_HEADINGS]:
            if len(text := plain(heading)) <= _MAX_HEADLINE_CHARS and (words := words_of(text)):
                yield heading, text, [2 * len(words & title) / (len(words) + len(title)) for title in titles]

    best, best_fit = None, 0.0
    for heading, text, fits in fitted("h1"):
        if (letters := _letters(text)) in sites:
            continue
        if not titles:
            return heading
        if (fits[0] and max(fits) >= _MIN_FIT) or letters in openings:
            # Any other `h1` that fits is the page's own.
            fit = 0.5 if letters not in openings and _is_masthead(heading) else max(fits) + 0.5
            if fit > best_fit:
                best, best_fit = heading, fit
    for heading, text, fits in fitted("h2, h3") if titles and best_fit < 1 else ():
        if fits[0] >= _MIN_LESSER_FIT and fits[0] > best_fit and _letters(text) not in sites:
            best, best_fit = heading, fits[0]
    return best


def _is_masthead(heading: Element) -> bool:
    """The site's name, as a link to its front page."""
    link = heading.select_one("a[href]") or heading.closest("a[href]")
    return bool(link and _FRONT_PAGE.fullmatch(link.attr("href") or "") and plain(link) == plain(heading))


def headline_text(heading: Element) -> str:
    heading = copy(heading)
    drop(heading.select(_CONTROLS))
    for part in heading.select("br, div, p"):
        part.insert_before(Text(" "))
    return plain(heading).strip("#¶\u200b ")


def without_site(title: str, site_names: Sequence[str]) -> str:
    """Without the site's name, at either end."""
    sites = set(map(_letters, site_names))
    for separator in _SEPARATOR.finditer(title[:500]):
        before, after = title[: separator.start()].strip(), title[separator.end() :].strip()
        if not (before and after):
            continue
        if _letters(before) in sites:
            return after
        if _letters(after) in sites:
            return before
    return title


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.lower())
