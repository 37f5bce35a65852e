"""What a page says about itself. A fact that it does not state is None."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from turbohtml import Document, Element

from webstack_tier1.html.dateline import ELSEWHERE, Dates, date_in_head, distant_dates, near_dates
from webstack_tier1.html.dates import iso_date
from webstack_tier1.html.dom import plain
from webstack_tier1.html.jsonld import Item, types_of
from webstack_tier1.html.links import Resolver
from webstack_tier1.html.name_index import NameIndex
from webstack_tier1.html.title import find_headline, headline_text, without_site
from webstack_tier1.html.vote import ask_title

_WORK = re.compile(r"Article|Posting|Report|Recipe|Review|HowTo|Question|Episode")
_LANGUAGE = re.compile(r"([a-z]{2,3})((?:[-_][a-z0-9]{2,8})*)(?:,.*)?", re.I)
_BY = re.compile(r"^(?:(?:written|posted|story|words) )?(?:by|author|von|par|por|作者)[\s:：]+", re.I)
_NOT_A_NAME = re.compile(
    r"https?:|^@|\d{3}|^(?:about )?(?:the )?authors?:?$|^by$|(?:read|learn) more|view (?:all|profile)", re.I
)
_PUBLISHED = (
    "article:published_time og:article:published_time og:published_time datepublished "
    "citation_publication_date citation_date dc.date.issued dcterms.issued dcterms.created parsely-pub-date "
    "sailthru.date pubdate publishdate publish_date publish-date publication_date published_time dc.date "
    "dcterms.date published-date ms.date date"
)
_MODIFIED = (
    "article:modified_time og:updated_time datemodified dcterms.modified dc.date.modified last-modified"
)
_NOT_WRITING = ("Product", "ProductGroup", "product", "CollectionPage", "SearchResultsPage", "Event")
_MAX_TITLES = 6
_AUTHOR = "author article:author parsely-author dc.creator dcterms.creator sailthru.author byl"
_BYLINES = (
    "[itemprop~=author] [itemprop=name]",
    "[rel~=author], [itemprop~=author]",
    "[class*=author i][class*=name i], .author, .byline a",
    "a[href*='/author/'], a[href*='/authors/'], .byline, .post-author",
)


@dataclass(frozen=True, slots=True)
class Metadata:
    title: str | None
    description: str | None
    author: str | None
    published: str | None
    modified: str | None
    language: str | None
    site_name: str | None
    image: str | None


def read_meta_tags(tree: Document) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for meta in tree.select("meta[content]"):
        keys = set(map(meta.attr, ("name", "property", "http-equiv")))
        if (key := meta.attr("itemprop")) and not meta.closest("body [itemscope]"):
            keys.add(key)
        if content := _clean(meta.attr("content")):
            for key in filter(None, keys):
                tags.setdefault(key.strip().lower(), []).append(content)
    return tags


def read_metadata(
    tree: Document,
    tags: dict[str, list[str]],
    items: list[Item],
    resolver: Resolver,
    visible: Document,
    index: NameIndex,
) -> Metadata:
    def tagged(keys: str) -> list[str]:
        return [value for key in keys.split() for value in tags.get(key, [])]

    def stated(key: str) -> list[str]:
        return [text for work in works if (text := _clean(work.get(key)))]

    works = _works(items)
    by_id = {item["@id"]: item for item in items if isinstance(item.get("@id"), str)}
    sites = [name for item in items if "WebSite" in types_of(item) for name in _names(item, by_id)]
    publishers = [name for work in works for name in _names(work.get("publisher"), by_id)]
    site_names = [*tagged("og:site_name"), *sites, *publishers, *tagged("application-name")]
    host = (urlsplit(resolver.page).hostname or "").removeprefix("www.")
    known_names = [*site_names, host, *host.split(".")[-2:-1]]
    titles = [
        *tagged("citation_title og:title"),
        *map(plain, tree.select("title:not(svg *)")),
        *stated("headline"),
    ]
    titles = list(filter(None, titles))[:_MAX_TITLES]
    headline = find_headline(visible, titles, known_names)
    authors = next(filter(None, (_names(work.get("author"), by_id) for work in works)), [])
    authors = tagged("citation_author") or list(filter(None, map(_person, authors)))
    declared = Dates(
        _first(map(iso_date, [*stated("datePublished"), *tagged(_PUBLISHED)])),
        _first(map(iso_date, [*stated("dateModified"), *tagged(_MODIFIED)])),
    )
    kinds = {name for item in items for name in types_of(item)} | set(tagged("og:type"))
    # Any date on a front page, a list or a shop's page is that of a story, an entry or a review.
    is_writing = urlsplit(resolver.page).path.strip("/") != "" and kinds.isdisjoint(_NOT_WRITING)
    dates = _dates(declared, tree, visible, headline, is_writing=is_writing)
    languages = [root.attr("lang") or root.attr("xml:lang") for root in tree.select("html")]
    return Metadata(
        title=(headline and headline_text(headline))
        or _first(without_site(t, known_names) for t in titles)
        or ask_title(visible),
        description=_first(
            [*tagged("description og:description twitter:description"), *stated("description")]
        ),
        author="; ".join(dict.fromkeys(authors)) or _first(map(_person, tagged(_AUTHOR))) or _byline(index),
        published=dates.published,
        modified=dates.modified,
        language=_first(
            map(_language, [*languages, *tagged("content-language og:locale"), *stated("inLanguage")])
        ),
        site_name=_first(site_names),
        image=_first(map(resolver.web, [*tagged("og:image twitter:image"), *_images(works)])),
    )


def _dates(
    declared: Dates, tree: Document, visible: Document, headline: Element | None, *, is_writing: bool
) -> Dates:
    """Each source is less sure than the one before."""
    if all(declared):
        return declared
    headline = headline or visible.select_one(":is(main, article) h1") or visible.select_one("h1")
    near = near_dates(tree, headline)
    dates = Dates(declared.published or near.published, declared.modified or near.modified)
    if any(dates) or not is_writing:
        return dates
    return distant if any(distant := distant_dates(visible)) else date_in_head(tree)


def _first(values: Iterable[str | None]) -> str | None:
    return next(filter(None, values), None)


def _clean(value: Any) -> str:
    """Sites escape these values twice as often as once."""
    return " ".join(html.unescape(value).split()) if isinstance(value, str) else ""


def _works(items: list[Item]) -> list[Item]:
    """The items that stand for this page: its article first, then the page itself."""
    items = items + [item["mainEntity"] for item in items if isinstance(item.get("mainEntity"), dict)]
    works = [item for item in items if any(map(_WORK.search, types_of(item)))]
    return works + [item for item in items if any(name.endswith("Page") for name in types_of(item))]


def _names(value: Any, by_id: dict[str, Item]) -> list[str]:
    found = []
    for each in value if isinstance(value, list) else [value]:
        if isinstance(each, dict):
            each = each.get("name") or by_id.get(str(each.get("@id")), {}).get("name")
        found.append(_clean(each))
    return list(filter(None, found))


def _images(works: list[Item]) -> Iterator[str]:
    for work in works:
        image = work.get("image")
        image = image[0] if isinstance(image, list) and image else image
        yield _clean(image.get("url") if isinstance(image, dict) else image)


def _language(written: str | None) -> str | None:
    match = _LANGUAGE.fullmatch((written or "").strip())
    return match and match[1].lower() + match[2].replace("_", "-")


def _person(written: str) -> str | None:
    name = _BY.sub("", written).strip(" ,|·")
    return name if 1 < len(name) <= 80 and not _NOT_A_NAME.search(name) else None


def _byline(index: NameIndex) -> str | None:
    for selector in _BYLINES:
        for element in index.select(selector)[:5]:
            name = _person(element.attr("content") or plain(element))
            if name and name.count(" ") < 5 and not element.closest(ELSEWHERE):
                return name
    return None
