"""What the adapters of marketplaces share. These sites embed no data, so their markup is read."""

import re
from collections.abc import Callable
from typing import TypeVar, cast

import anyio
from lxml import etree, html
from w3lib.encoding import html_to_unicode

from webstack.read.adapters.call import Call
from webstack.read.adapters.errors import SHAPE_CHANGED, Fact, Failed, StandAside
from webstack_common.failures import Failure, Reason
from webstack_common.wire import Snapshot

T = TypeVar("T")
Element = etree._Element

NO_MATCH = re.compile(
    r"no (?:matching )?results|did(?: not|n.t) match any|nenhum resultado|não (?:encontrou nenh|correspond)"
    r"|no hay resultados|sin resultados|ningún resultado|keine ergebnisse|aucun résultat|nessun risultato"
    r"|geen resultaten|brak wyników|inga resultat|見つかりませんでした",
    re.I,
)
OTHERS_INSTEAD = "The site found nothing for these words, and shows other products instead."
SPONSORED = re.compile(
    r"ad|sponsored|anúncio|anuncio|patrocinad[oa]s?|gesponsert|anzeige|sponsorisé|sponsorizzato|スポンサー",
    re.I,
)
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f"))


def how_to_exempt(site: str) -> str:
    return f"The operator can list {site} in WEBSTACK_ROBOTS_EXEMPT_SITES."


async def read_markup(
    call: Call, parse: Callable[[Element], T], wall: Callable[[Snapshot], Reason | None]
) -> T:
    """What `parse` finds in the page. `wall` knows the site's own, and is asked only if nothing is found."""
    try:
        page = await call.download()
    except StandAside:
        refusal = call.given.session.page
        if isinstance(refusal, Failure) and refusal.reason is Reason.ROBOTS_DISALLOW:
            detail = f"The site's robots.txt forbids reading this URL. {how_to_exempt(call.target.site)}"
            raise Failed(Fact(Reason.ROBOTS_DISALLOW, detail)) from None
        raise
    try:
        await call.page()
        return await anyio.to_thread.run_sync(lambda: parse(_tree(page)))
    except (Failed, StandAside):
        if reason := wall(page):
            raise call.walled(Failure(reason, origin_status=page.status)) from None
        raise


def _tree(page: Snapshot) -> Element:
    _, markup = html_to_unicode(page.content_type, page.body)
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    if (root := etree.fromstring(markup.encode(errors="replace"), parser)) is None:
        raise Failed(SHAPE_CHANGED)
    etree.strip_elements(root, "script", "style", "noscript", "template", with_tail=False)
    return root


def has_class(name: str) -> str:
    """As an XPath condition."""
    return f"contains(concat(' ', normalize-space(@class), ' '), ' {name} ')"


def find(root: Element, *paths: str) -> list[Element]:
    """The elements of the first XPath that has any."""
    return next(filter(None, (cast(list[Element], root.xpath(path)) for path in paths)), [])


def text(root: Element, *paths: str) -> str:
    """The first text that an XPath leads to, of an element or an attribute, on one line."""
    found = (each for path in paths or (".",) for each in cast(list[Element | str], root.xpath(path)))
    texts = (each if isinstance(each, str) else str(each.xpath("string()")) for each in found)
    return next(filter(None, (" ".join(each.translate(_DIRECTION_MARKS).split()) for each in texts)), "")


def drop(root: Element, path: str) -> None:
    for element in find(root, path):
        tail = element.tail
        element.clear()
        element.tail = tail


def markup_of(element: Element) -> str:
    return etree.tostring(element, encoding="unicode", method="html", with_tail=False)
