import json

import pytest

from tests.support.sources import PROSE, fell_through, is_empty_list, page, params, steps, subject

THEME = '<script>Shopify.shop = "a.myshopify.com"; Shopify.currency = {"active":"EUR","rate":"1.0"};</script>'
VARIANTS = [
    {"title": "S", "price": 1990, "compare_at_price": 2500, "available": False},
    {"title": "L", "price": 2400, "compare_at_price": None, "available": True},
]
COAT = {
    "title": "Rain coat",
    "vendor": "Acme",
    "description": "<p>Keeps you dry in any storm.</p>",
    "variants": VARIANTS,
}


def listed(number):
    return {
        "title": f"Hat {number}",
        "handle": f"hat-{number}",
        "variants": [{"price": "19.90", "available": True}],
    }


@pytest.fixture
def store(internet):
    store = internet.site("shop.example")
    for path in ("/products/coat", "/fr/collections/all/products/coat", "/collections/hats", "/search"):
        store.serve(path, page(f"<h1>Rain coat</h1><p>Keeps you dry in any storm.</p>{PROSE}", THEME))
    store.serve("/products/coat.js", COAT)
    return store


async def test_product_has_its_variants_and_the_rest_of_its_page(store, extract):
    store.serve("/fr/products/coat.js", COAT)
    source = await extract(store.url("/fr/collections/all/products/coat?variant=1"))
    assert steps(source) == [("adapter:shopify", "accepted")]
    assert source.markdown.startswith(
        "# Rain coat\n\n- Price: 19.90 EUR\n- High price: 24 EUR\n- Old price: 25 EUR\n"
        "- Availability: in stock\n- Brand: Acme\n\nKeeps you dry in any storm.\n\n## Variants\n\n"
        "- S · 19.90 EUR · old price 25 EUR · out of stock\n- L · 24 EUR · in stock\n\n"
        "## More from the page\n\nThe ordinary page"
    )


@pytest.mark.parametrize(("second", "count", "acceptance"), [(200, 251, "accepted"), (429, 250, "partial")])
async def test_collection_is_paged(store, extract, second, count, acceptance):
    path = "/collections/hats/products.json?limit=250&page="
    store.serve(f"{path}1", {"products": [listed(number) for number in range(250)]})
    store.serve(f"{path}2", {"products": [listed(250)]}, status=second)
    source = await extract(store.url("/collections/hats"))
    assert (len(source.structured["items"]), source.acceptance) == (count, acceptance)
    assert "- [Hat 0](https://shop.example/products/hat-0) · 19.90 EUR · in stock\n" in source.markdown


async def test_search_and_empty_collection(store, extract):
    hit = {"title": "Hat", "url": "/products/hat?_pos=1", "price": "5.00", "available": False}
    store.serve("/search/suggest.json", {"resources": {"results": {"products": [hit]}}})
    source = await extract(store.url("/search?q=red+%26+hat"))
    assert source.markdown.endswith("- [Hat](https://shop.example/products/hat) · 5 EUR · out of stock")
    assert params(store.requests[-1])["q"] == "red & hat"
    store.serve("/collections/hats/products.json", {"products": []})
    assert is_empty_list(await extract(store.url("/collections/hats")))


async def test_filtered_collection_is_left_to_its_page(store, extract):
    assert steps(await extract(store.url("/collections/hats?filter.color=red"))) == [
        ("trafilatura", "accepted")
    ]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [({"status": 429}, "rate_limited"), ({"body": COAT | {"variants": []}}, "parse_failed")],
)
async def test_failed_product_falls_through(store, extract, reply, reason):
    store.serve("/products/coat.js", **reply)
    assert fell_through(await extract(store.url("/products/coat")), "shopify", reason)


async def test_store_json_obeys_robots_txt(store, extract):
    store.serve("/robots.txt", "User-agent: *\nDisallow: /*.js$", content_type="text/plain")
    assert fell_through(await extract(store.url("/products/coat")), "shopify", "robots_disallow")


@pytest.mark.parametrize(("head", "probes"), [("", 0), ('<link href="https://cdn.shopify.com/a.css">', 1)])
async def test_other_shop_is_probed_once_at_most(internet, extract, head, probes):
    other = internet.site("other.example")
    other.serve("*", page(head=head))
    for name in ("a", "b"):
        assert steps(await extract(other.url(f"/products/{name}"))) == [("trafilatura", "accepted")]
    assert len(other.requests) == len(["robots.txt", "a", "b"]) + probes


GAME_URL = "https://store.steampowered.com/app/620/Portal_2/"
PRICE = {"currency": "BRL", "initial": 3299, "final": 659}
GAME = {"name": "Portal 2", "price_overview": PRICE, "about_the_game": "<b>Think</b>", "pc_requirements": []}


def deal(amount):
    return {"price": {"amount": amount, "currency": "BRL"}, "cut": 90, "timestamp": "2023-07-01T00:00:00Z"}


@pytest.fixture
def steam(internet):
    steam = internet.site("store.steampowered.com")
    steam.serve("*", page())
    steam.serve("/api/appdetails", {"620": {"success": True, "data": GAME}})
    steam.serve(
        "/appreviews/620", {"query_summary": {"review_score_desc": "Very Positive", "total_reviews": 9}}
    )
    internet.site("api.steampowered.com").serve("*", {"response": {"player_count": 77}})
    return steam


async def test_game_with_its_price_history(steam, internet, reader):
    itad = internet.site("api.isthereanydeal.com")
    itad.serve("/games/lookup/v1", {"found": True, "game": {"id": "g1"}})
    itad.serve("/games/storelow/v2", [{"lows": [deal(3.29)]}])
    changes = [
        {"timestamp": "2024-01-02T00:00:00Z", "deal": deal(4)},
        {"timestamp": "2024-02-01", "deal": None},
    ]
    itad.serve("/games/history/v2", changes)
    source = await (await reader(itad_key="k3y", steam_country="br"))(GAME_URL)
    assert source.markdown == (
        "# Portal 2\n\n- Price: 6.59 BRL\n- Old price: 32.99 BRL\n- Verdict: Very Positive\n"
        "- Total reviews: 9\n- Players now: 77\n\n## Price history, from IsThereAnyDeal\n\n"
        "- Lowest ever, 2023-07-01 · 3.29 BRL · discount 90%\n- 2024-01-02 · 4 BRL · discount 90%\n\n"
        "## About\n\n**Think**"
    )
    assert params(steam.hits("/api/appdetails")[0])["cc"] == "BR"
    assert {params(seen)["key"] for seen in itad.requests} == {"k3y"}
    assert json.loads(itad.hits("/games/storelow/v2")[0].body) == ["g1"]


async def test_game_outlives_its_extras(steam, internet, extract):
    itad = internet.site("api.isthereanydeal.com")
    steam.serve("/appreviews/620", status=429)
    source = await extract(GAME_URL)
    assert (subject(source)["price"], source.acceptance, itad.requests) == (6.59, "accepted", [])
    assert source.warnings == ["The reviews could not be read in full (rate_limited)."]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"status": 429}, "rate_limited"),
        ({"body": {"620": {"success": False}}}, "not_found"),
        ({"body": {"620": {"success": True, "data": []}}}, "parse_failed"),
    ],
)
async def test_failed_game_falls_through(steam, extract, reply, reason):
    steam.serve("/api/appdetails", **reply)
    assert fell_through(await extract(GAME_URL), "steam", reason)


async def test_steam_search(steam, extract):
    steam.serve("/api/storesearch/", {"items": [{"id": 620, "name": "Portal 2", "metascore": ""}] * 10})
    source = await extract(steam.url("/search/?term=portal"))
    assert source.acceptance == "partial" and source.markdown.endswith(
        f"- [Portal 2]({steam.url('/app/620/')})"
    )
    steam.serve("/api/storesearch/", {"items": []})
    assert is_empty_list(await extract(steam.url("/search/?term=zzz")))


async def test_search_results_give_what_prices_they_have(store, extract):
    prices = [{"price": "5.00", "price_max": "9.00"}, {"price": "5.00"}, {"price_min": "5.00"}, {}]
    found = [{"title": "Hat", "url": "/products/hat?_pos=1"} | price for price in prices]
    store.serve("/search/suggest.json", {"resources": {"results": {"products": found}}})
    items = (await extract(store.url("/search?q=hat"))).structured["items"]
    assert [(each.get("price"), each.get("high_price")) for each in items] == [
        (5, 9),
        (5, None),
        (5, None),
        (None, None),
    ]
