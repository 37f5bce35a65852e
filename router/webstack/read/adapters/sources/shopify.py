"""Shopify stores, on any host: a product with its variants, a collection or a search."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs, unquote, urlencode, urljoin

from webstack.read.adapters.call import Call
from webstack.read.adapters.compose import detail, item_list
from webstack.read.adapters.errors import Failed, anchor
from webstack.read.adapters.service import Service
from webstack.read.adapters.settings import AdapterSettings
from webstack.read.target import Target
from webstack_common.items import DATA_HEADING, MAX_ITEMS, Item, item, listing, number, section
from webstack_common.wire import Document, Snapshot

_PATH = re.compile(
    r"(?P<locale>/[a-z]{2}(?:-[a-zA-Z]{2})?)?"
    r"(?:(?:/collections/[^/.]+)?/products/(?P<product>[^/.]+)|/collections/(?P<collection>[^/.]+)|/search)/?"
)
_MARKS = re.compile(rb"powered-by: Shopify|x-shopid: |x-shopify-stage: |Shopify\.shop ?=")
# A store with a front of its own has these too, and none of the routes.
_HINTS = re.compile(rb"cdn\.shopify\.com|/cdn/shop/|\.myshopify\.com")
_CURRENCY = re.compile(
    rb'(?:Shopify\.currency = \{"active":|"priceCurrency": ?|price:currency" content=)"([A-Z]{3})"'
)
_WALLS = (403, 503)
_PAGE_SIZE = 250
_SUGGESTIONS = 10


def match(target: Target, settings: AdapterSettings) -> re.Match[str] | None:
    if not (path := _PATH.fullmatch(target.path)):
        return None
    # The JSON knows nothing of a list's filters, order or page.
    names = parse_qs(target.query).keys()
    is_search = not path["collection"] and "q" in names and names <= {"q", "type", "options[prefix]"}
    return path if path["product"] or is_search or (path["collection"] and not names) else None


async def read(call: Call, path: re.Match[str]) -> Document:
    def probes(page: Snapshot) -> bool:
        if page.status in _WALLS:  # Too many walled sites have a `/search`.
            return bool(path["product"] or path["collection"])
        return page.status == 200 and bool(_HINTS.search(page.body))

    await call.require_platform(_MARKS, probes)
    page = None if (await call.download()).status in _WALLS else await call.page()
    # The JSON names no currency, and robots.txt closes the cart, which does.
    found = _CURRENCY.search(page.body) if page else None
    currency = found[1].decode() if found else None
    store, locale = Service(call.target.origin), path["locale"] or ""
    if path["product"]:
        return await _read_product(call, store, f"{locale}/products/{path['product']}", page, currency)
    if path["collection"]:
        return await _read_collection(call, store, locale, path["collection"], currency)
    return await _read_search(call, store, locale, currency)


async def _read_product(
    call: Call, store: Service, path: str, page: Snapshot | None, currency: str | None
) -> Document:
    product = await call.json(store, f"{path}.js")
    variants = [_variant(variant, currency, 100) for variant in anchor(product["variants"] or None, list)]
    subject = _product(product, variants, currency, store.base_url + path)
    (description,) = await call.markdown([product.get("description") or ""])
    rest = ""
    if page:  # Sizes, ingredients and reviews are in the theme, not in the JSON.
        with suppress(Failed):
            rest = _not_in((await call.examine(page)).markdown, f"{subject['title']}\n{description}")
    subject["variants"] = variants
    table = section("Variants", listing(variants)) if len(variants) > 1 else ""
    return detail("shopify", subject, description, table, section("More from the page", rest))


async def _read_collection(
    call: Call, store: Service, locale: str, name: str, currency: str | None
) -> Document:
    products: list[Item] = []

    async def add_page() -> bool:
        query = f"limit={_PAGE_SIZE}&page={len(products) // _PAGE_SIZE + 1}"
        reply = await call.json(store, f"{locale}/collections/{name}/products.json?{query}")
        for product in anchor(reply["products"], list):
            variants = [_variant(variant, currency, 1) for variant in product["variants"]]
            url = f"{store.base_url}{locale}/products/{product['handle']}"
            products.append(_product(product, variants, currency, url))
        return len(reply["products"]) == _PAGE_SIZE

    if await add_page():
        with call.optional("The collection", cuts=True):
            while await add_page():
                if len(products) >= MAX_ITEMS:
                    call.cut(f"Only the first {MAX_ITEMS} products are here.")
                    break
    return item_list("shopify", f"Collection: {unquote(name)}", products)


async def _read_search(call: Call, store: Service, locale: str, currency: str | None) -> Document:
    words = parse_qs(call.target.query)["q"][0]
    query = urlencode({"q": words, "resources[type]": "product", "resources[limit]": _SUGGESTIONS})
    reply = await call.json(store, f"{locale}/search/suggest.json?{query}")
    products = [
        _product(
            each,
            [_variant(each, currency, 1)],
            currency,
            urljoin(store.base_url, each["url"].partition("?")[0]),
        )
        for each in anchor(reply["resources"]["results"]["products"], list)
    ]
    if len(products) >= _SUGGESTIONS:
        call.cut(f"The store's search gives only its first {_SUGGESTIONS} products.")
    return item_list("shopify", f"Search: {words}", products)


def _amount(value: Any, units: int) -> int | float | None:
    """A product's own route counts in hundredths, and the lists in whole units."""
    return None if value in (None, "") else number(float(value) / units)


def _variant(variant: Any, currency: str | None, units: int) -> Item:
    """A search's result has the range of its variants instead, or only one end of it."""
    price, high_price, old_price = (
        _amount(variant.get(name, variant.get(f"{name}_min")), units)
        for name in ("price", "price_max", "compare_at_price")
    )
    return item(
        "variant",
        title=variant.get("title"),
        price=price,
        high_price=high_price if price is not None and (high_price or 0) > price else None,
        old_price=old_price if price is not None and (old_price or 0) > price else None,
        currency=None if price is None else currency,
        availability={True: "in stock", False: "out of stock"}.get(variant.get("available")),
        sku=variant.get("sku"),
    )


def _product(product: Any, variants: list[Item], currency: str | None, url: str) -> Item:
    priced = [variant for variant in variants if "price" in variant]
    cheapest: Item = min(priced, key=lambda variant: variant["price"], default={})
    highest = max((variant.get("high_price") or variant["price"] for variant in priced), default=0)
    states = [variant.get("availability") for variant in variants]
    return item(
        "product",
        title=anchor(product["title"], str),
        url=url,
        price=cheapest.get("price"),
        high_price=highest if highest > cheapest.get("price", 0) else None,
        old_price=cheapest.get("old_price"),
        currency=currency if priced else None,
        availability="in stock" if "in stock" in states else next(iter(states), None),
        brand=product.get("vendor"),
    )


def _not_in(prose: str, said: str) -> str:
    blocks = prose.partition(DATA_HEADING)[0].split("\n\n")
    lines = {line.lstrip("# ") for line in said.splitlines()}
    return "\n\n".join(
        block for block in blocks if not {line.lstrip("# ") for line in block.splitlines()} <= lines
    )
