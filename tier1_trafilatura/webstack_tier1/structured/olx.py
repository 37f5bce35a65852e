"""The adverts that OLX's pages carry as JSON."""

import re
from collections.abc import Iterator
from typing import Any

import ada_url
from turbohtml import Document

from webstack_common.items import Item, item, number, structured
from webstack_common.sites import parents
from webstack_tier1.html.jsonld import fields_of, load_json
from webstack_tier1.html.page import ParsedPage
from webstack_tier1.structured.values import Graph, Node, text

_CHUNK = "self.__next_f.push("
_ADS = re.compile(r'"ads"\s*:\s*(?=\[)')
_DETAIL = re.compile(r"-\d{6,}/?$")
_MAX_LISTS = 20
_MAX_SLOTS = 10


def read_olx(page: ParsedPage) -> dict[str, Any] | None:
    """None when the page does not hold the data in a known form."""
    if "olx.com.br" not in page.url:
        return None
    address = ada_url.URL(page.url)
    if "olx.com.br" not in parents(address.hostname):
        return None
    tree, graph = page.tree, Graph([], page.url)
    if _DETAIL.search(address.pathname):
        holder = tree.select_one("script#initial-data[data-json]")
        data = load_json(holder.attr("data-json") or "") if holder else None
        advert = _advert(graph, graph.one(data, "ad")) if isinstance(data, dict) else None
        return advert and structured("olx", [advert])
    if not (lists := list(_lists(tree))):
        return None
    entries = [entry for entry in max(lists, key=len) if isinstance(entry, dict)]
    listed = [entry for entry in entries if entry.get("listId")]  # The others are slots for banners.
    adverts = [advert for entry in listed if (advert := _advert(graph, entry | {"body": None}))]
    has_changed = not adverts and (
        listed or len(entries) > _MAX_SLOTS or any("subject" in e for e in entries)
    )
    return None if has_changed else structured("olx", adverts)


def _lists(tree: Document) -> Iterator[list[Any]]:
    for script in tree.select("script#__NEXT_DATA__"):
        yield from (
            ads for key, ads in fields_of(load_json(script.text)) if key == "ads" and isinstance(ads, list)
        )
    # A value can span two chunks, so they are joined first.
    chunks = (load_json(call) for script in tree.select("script") for call in script.text.split(_CHUNK)[1:])
    stream = "".join(chunk[1] for chunk in chunks if isinstance(chunk, list) and chunk[:1] == [1])
    for found in list(_ADS.finditer(stream))[:_MAX_LISTS]:
        if isinstance(ads := load_json(stream[found.end() :]), list):
            yield ads


def _advert(graph: Graph, ad: Node) -> Item | None:
    if not (title := text(ad.get("subject") or ad.get("title"))):
        return None
    place = graph.one(ad, "locationDetails") or graph.one(ad, "location")
    properties = ((text(each.get("label")), text(each.get("value"))) for each in graph.all(ad, "properties"))
    price = _reais(ad.get("priceValue"))
    return item(
        "advert",
        title=title,
        url=graph.url(ad.get("url") or ad.get("friendlyUrl")),
        price=price,
        old_price=_reais(ad.get("oldPrice")),
        currency=None if price is None else "BRL",
        address=", ".join(
            filter(None, (text(place.get(name)) for name in ("neighbourhood", "municipality", "uf")))
        ),
        properties={label: value for label, value in properties if label and value},
        image=graph.url(graph.one(ad, "images").get("original")),
        description=text(ad.get("body"), keep_lines=True),
    )


def _reais(value: Any) -> float | None:
    """In `R$ 260.000` the point groups thousands."""
    return number(value.replace(".", "") if isinstance(value, str) else value)
