"""schema.org JSON-LD as items: products, lists, homes, recipes, jobs and events."""

import re
from collections.abc import Iterator
from typing import Any

from webstack_common.items import MAX_ITEMS, Item, item, number, structured
from webstack_tier1.html.jsonld import types_of
from webstack_tier1.html.page import ParsedPage
from webstack_tier1.structured.fields import FIELDS, read_offer
from webstack_tier1.structured.values import Graph, Node, text

_KINDS = {
    "product": "Product|ProductGroup|ProductModel|IndividualProduct|Vehicle|Car|Motorcycle",
    "property": "RealEstateListing|Accommodation|Apartment(?:Complex)?|House|(?:SingleFamily)?Residence",
    "recipe": "Recipe",
    "job": "JobPosting",
    "event": r"[A-Za-z]{0,20}Event|Festival|Hackathon",
    "list": "ItemList|OfferCatalog",
    "offer": "Offer|AggregateOffer",
}
_KIND = re.compile("|".join(f"(?P<{kind}>{types})" for kind, types in _KINDS.items()))


def read_schema(page: ParsedPage) -> dict[str, Any] | None:
    nodes = page.items
    graph = Graph(nodes, page.url)
    found: dict[tuple[Any, ...], Item] = {}
    has_empty_list = False
    for node, is_listed in _subjects(graph, nodes):
        if _kind(node) == "list":
            has_empty_list |= node.get("itemListElement") == []
        elif "SiteNavigationElement" not in types_of(node) and (thing := _read(graph, node, is_listed)):
            _keep(found, thing)
        if len(found) > MAX_ITEMS:
            break
    if not (found or has_empty_list):
        return None
    crumbs = _breadcrumbs(graph, nodes)
    # Beside real items, a list of bare links is a menu.
    items = [thing for thing in found.values() if thing["type"] != "link"] or list(found.values())
    return structured("schema.org", items) | ({"breadcrumbs": crumbs} if crumbs else {})


def _kind(node: Node) -> str | None:
    kinds = {found.lastgroup for name in types_of(node) if (found := _KIND.fullmatch(name))}
    # A home for sale is often typed as a product, too.
    return "property" if "property" in kinds else next((kind for kind in _KINDS if kind in kinds), None)


def _subjects(graph: Graph, nodes: list[Node]) -> Iterator[tuple[Node, bool]]:
    """The nodes that the page is about, each once, and whether each stands in a list."""
    pending, seen = [(node, False) for node in reversed(nodes)], set()
    while pending:
        node, is_listed = pending.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        kind = _kind(node)
        if kind == "list":
            pending += [(entry, True) for entry in reversed(_entries(graph, node))]
        if kind or is_listed:
            yield node, is_listed
        else:
            pending += [(main, False) for main in reversed(graph.all(node, "mainEntity"))]


def _entries(graph: Graph, node: Node) -> list[Node]:
    entries = sorted(graph.all(node, "itemListElement"), key=lambda entry: number(entry.get("position")) or 0)
    return [
        {"url": entry.get("item")} | entry | graph.one(entry, "item")
        if isinstance(entry.get("item"), dict)
        else {"url": entry.get("item")} | entry
        for entry in entries
    ]


def _keep(found: dict[tuple[Any, ...], Item], thing: Item) -> None:
    """A theme and a review widget often describe one product twice, each with some of its facts."""
    key: tuple[Any, ...] = (thing["title"].casefold(),)
    twin = found.get(key, {})
    marks = [name for name in ("url", "start", "address") if name in twin and name in thing]
    if any(str(twin[name]).partition("?")[0] != str(thing[name]).partition("?")[0] for name in marks):
        key += tuple(thing[name] for name in marks)
    found[key] = found.get(key, {}) | thing | found.get(key, {})


def _read(graph: Graph, node: Node, is_listed: bool) -> Item | None:
    kind = _kind(node)
    if kind == "offer":
        node = {
            "name": node.get("name"),
            "url": node.get("url"),
            **graph.one(node, "itemOffered"),
            "offers": node,
        }
        kind = _kind(node) or "offer"
    if kind == "property":  # A listing holds the price, and the home in it the rooms.
        node = graph.one(node, "mainEntity") | graph.one(node, "about") | node
    offer = read_offer(graph, node)
    title = text(node.get("name")) or text(node.get("title")) or text(node.get("headline"))
    if not title or (kind == "offer" and "price" not in offer):
        return None
    rating = graph.one(node, "aggregateRating")
    scale = number(rating.get("bestRating"))
    fields = {
        "title": title,
        "url": graph.url(node.get("url")) or graph.url(graph.one(node, "offers").get("url")),
        **offer,
        **(FIELDS[kind](graph, node) if kind in FIELDS else {}),
        "rating": number(rating.get("ratingValue")),
        "rating_scale": None if scale == 5 else scale,
        "rating_count": number(rating.get("ratingCount") or rating.get("reviewCount")),
        "image": graph.url(node.get("image")),
        "description": "" if is_listed else text(node.get("description"), keep_lines=True),
    }
    return item(kind or "link", **fields)


def _breadcrumbs(graph: Graph, nodes: list[Node]) -> list[str]:
    trail = next((node for node in nodes if "BreadcrumbList" in types_of(node)), {})
    return [name for entry in _entries(graph, trail) if (name := text(entry.get("name")))]
