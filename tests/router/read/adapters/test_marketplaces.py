"""Amazon, AliExpress and Google Shopping. The pages are written for these tests, in the sites' structure."""

import pytest

from tests.support.pages import SHELL
from tests.support.renderer import ScriptedWorker
from tests.support.sources import PROSE, fell_through, is_empty_list, page, params, steps, subject
from webstack.read.adapters.prices import exact_count, prices_in, stars

ASIN = "B0TESTLAMP"


@pytest.mark.parametrize(
    ("printed", "country", "expected"),
    [
        ("R$1.199", "br", [(1199, "BRL")]),
        ("R$\u00a01.234,56", "us", [(1234.56, "BRL")]),
        ("$1,299.00", "ca", [(1299, "CAD")]),
        ("US $10.50 - US $20", "au", [(10.5, "USD"), (20, "USD")]),
        ("EUR15.49", "us", [(15.49, "EUR")]),
        ("1\u202f299,90\u00a0€", "fr", [(1299.9, "EUR")]),
        ("10,00 € 20,00 €", "de", [(10, "EUR"), (20, "EUR")]),
        ("Kit com 2 R$ 9,99", "br", [(9.99, "BRL")]),
        ("￥12,800", "jp", [(12800, "JPY")]),
        ("₹1,23,456.00", "in", [(123456, "INR")]),
        ("249,00 kr", "se", [(249, "SEK")]),
        ("KWD 12.500", "kw", [(12.5, "KWD")]),
        ("Pack of 2 $9.99", "us", [(9.99, "USD")]),
        ("$9.99", "de", [(9.99, "$")]),
        ("$0.00, or a USB 3 cable for 5 Reais", "us", []),
    ],
)
def test_prices_are_exact(printed, country, expected):
    assert prices_in(printed, country) == expected


def test_ratings_and_counts():
    assert [stars(each) for each in ("4,8 de 5", "5つ星のうち4.3", "5 out of 5", "")] == [4.8, 4.3, 5, None]
    counts = ("(8.400)", "22,978 ratings", "1 299 évaluations", "(8,3 mil)", "(22K)", "")
    assert list(map(exact_count, counts)) == [8400, 22978, 1299, None, None, None]


def price(symbol, whole, fraction, offscreen=" "):
    return (
        f'<span class="a-price"><span class="a-offscreen">{offscreen}</span><span aria-hidden="true">'
        f'<span class="a-price-symbol">{symbol}</span><span class="a-price-whole">{whole}</span>'
        f'<span class="a-price-fraction">{fraction}</span></span></span>'
    )


def text_price(printed, struck=False):
    strike = 'data-a-strike="true"' * struck
    return f'<span class="a-price a-text-price" {strike}><span class="a-offscreen">{printed}</span></span>'


def product(prices):
    return page(f"""<span id="productTitle"> Desk *lamp* </span><a id="bylineInfo">Visit the Lumo Store</a>
<span id="acrPopover" title="4.6 out of 5 stars"></span><span id="acrCustomerReviewText">(1,204)</span>
<div id="corePriceDisplay_desktop_feature_div">{prices}</div>
<div id="availability"><span> In Stock </span><script>{{"a": 1}}</script></div>
<div id="feature-bullets"><h1>About this item</h1><ul><li>Warm light</li></ul>
<div class="aok-hidden">See more</div></div>
<div id="prodDetails"><table><tr><th>Power</th><td>\u200e9 W</td></tr></table></div>
<div id="similar">{price("$", "3.", "00")}</div>
<li data-hook="review"><span class="a-profile-name">Ana</span><a data-hook="review-title">
<i data-hook="review-star-rating">4.0 out of 5 stars</i><span>Good</span></a>
<span data-hook="review-body">Bright enough.</span></li>""")


def result(asin, title, prices="", more=""):
    return f"""<div data-component-type="s-search-result" data-asin="{asin}">{more}<h2>Lumo</h2>
<a href="/x/dp/{asin}/ref=sr?qid=1"><h2>{title}</h2></a><i class="a-icon-alt">4,8 de 5 estrelas</i>
<a aria-label="8.399 classificações" href="/dp/{asin}#customerReviews">(8,3 mil)</a>
<div data-cy="price-recipe">{prices}</div></div>"""


def results(*parts):
    return page(f'<div class="s-main-slot">{"".join(parts)}</div>')


async def test_amazon_product(internet, extract):
    prices = text_price("$0.50") + price("$", "1,299.", "90") + text_price("$1,500.00", struck=True)
    source = await extract(internet.site("www.amazon.com").serve(f"/Lamp/dp/{ASIN}/ref=a", product(prices)))
    assert steps(source) == [("adapter:amazon", "accepted")]
    assert source.markdown == (
        "# Desk \\*lamp\\*\n\n- Brand: Lumo\n- Price: 1299.90 USD\n- Old price: 1500 USD\n"
        f"- Availability: In Stock\n- Rating: 4.6\n- Rating count: 1204\n- Asin: {ASIN}\n- Power: 9 W\n\n"
        "## About this item\n\n- Warm light\n\n## Reviews\n\n### Ana · 4 of 5 · Good\n\nBright enough."
    )


@pytest.mark.parametrize(
    ("host", "prices", "expected"),
    [
        ("www.amazon.com.br", price("R$", "1.879,", "00"), (1879, "BRL")),
        ("www.amazon.ca", price("$", "12", "50"), (12.5, "CAD")),
        ("www.amazon.co.jp", price("￥", "12,800", ""), (12800, "JPY")),
        ("www.amazon.com", price("EUR", "15.", "49"), (15.49, "EUR")),
        ("www.amazon.de", text_price("20,00 €", struck=True), (None, None)),
    ],
)
async def test_amazon_price_is_the_products_own_or_left_out(internet, extract, host, prices, expected):
    found = subject(await extract(internet.site(host).serve(f"/gp/product/{ASIN}", product(prices))))
    assert (found.get("price"), found.get("currency")) == expected


async def test_amazon_search(internet, extract):
    prices = price("R$", "879,", "00", "R$ 879,00") + text_price("R$ 935,11", True) + text_price("R$ 93,51")
    onward = '<a class="s-pagination-next" href="/s?k=abajur&amp;page=2">Próximo</a>'
    advert = '<span class="puis-sponsored-label-text">Patrocinado</span>'
    found = results(result("B000000001", "Abajur", prices, advert), result("B000000002", "Luminária"), onward)
    source = await extract(internet.site("www.amazon.com.br").serve("/s?k=abajur", found))
    assert source.next_page == "https://www.amazon.com.br/s?k=abajur&page=2"
    facts = "brand Lumo · rating 4.8 · rating count 8399"
    assert source.markdown == (
        "# Search: abajur\n\n- [Abajur](https://www.amazon.com.br/dp/B000000001) · sponsored yes · 879 BRL"
        f" · old price 935.11 BRL · {facts}\n- [Luminária](https://www.amazon.com.br/dp/B000000002) · {facts}"
    )


async def test_amazon_empty_changed_and_walled(internet, extract):
    shop, nothing = internet.site("www.amazon.com"), "<div>No results for zzz.</div>"
    assert is_empty_list(await extract(shop.serve("/s?k=a", results(nothing))))
    assert (
        "other products"
        in (await extract(shop.serve("/s?k=b", results(nothing, result(ASIN, "A"))))).warnings[0]
    )
    changed = results(f'<div class="tile"><a href="/dp/{ASIN}">Lamp</a></div>', PROSE)
    assert fell_through(await extract(shop.serve("/s?k=c", changed)), "amazon", "parse_failed")
    assert fell_through(await extract(shop.serve(f"/dp/{ASIN}", page())), "amazon", "parse_failed")
    captcha = page(f'{PROSE}<form action="/errors/validateCaptcha"></form>')
    assert (await extract(shop.serve("/dp/B000000003", captcha))).error.reason == "blocked_captcha"
    assert steps(await extract(shop.serve("/gp/help", page()))) == [("trafilatura", "accepted")]


def pieces(*parts):
    return "".join(f'<span style="currency-symbol:R$;decimal_point:,">{part}</span>' for part in parts)


def card(number, title, prices, more=""):
    return f"""<div class="x1 card-out-wrapper"><a href="//pt.aliexpress.com/item/{number}.html?algo=1">
<h3>{title}</h3><div>{prices}</div>{more}</a></div>"""


STRUCK = '<span style="text-decoration:line-through">R$1.199</span>'
ITEM = page(f"""<h1>Aliexpress</h1>{card(9, "Another", pieces("R$", "1"))}
<div class="pdp-info"><h1 data-pl="product-title">Teclado</h1>
<div>{pieces("R$", "918", ",", "05")}</div>{STRUCK}</div>""")
REVIEWS = {
    "productEvaluationStatistic": {"evarageStar": 4.9, "totalNum": 30},
    "evaViewList": [
        {"buyerName": "A***a", "buyerEval": 80, "evalDate": "12 Dez 2025", "buyerFeedback": "# Bom"},
        {"buyerEval": 100},
    ],
}


@pytest.fixture
def feedback(internet):
    feedback = internet.site("feedback.aliexpress.com")
    feedback.serve("/pc/searchEvaluation.do", {"data": REVIEWS})
    return feedback


async def test_aliexpress_item_is_read_from_the_browsers_page(internet, reader, feedback):
    url = internet.site("pt.aliexpress.com").serve("/item/1005.html", SHELL)
    with ScriptedWorker(ITEM) as browser:
        source = await (await reader(tiers="1,3", tier3_url=browser.url(""), worker_token="x"))(url)
    assert (source.tier, steps(source)[0]) == ("adapter:aliexpress", ("trafilatura", "js_shell"))
    assert source.markdown == (
        "# Teclado\n\n- Price: 918.05 BRL\n- Old price: 1199 BRL\n- Rating: 4.9\n- Rating count: 30\n\n"
        "## Reviews (1 of 30)\n\n### A\\*\\*\\*a · 4 of 5 · 12 Dez 2025\n\n\\# Bom"
    )
    assert params(feedback.hits("/pc/searchEvaluation.do")[0])["productId"] == "1005"


async def test_forbidden_reviews_cost_only_a_warning(internet, extract, feedback):
    feedback.serve("/robots.txt", "User-agent: *\nDisallow: /", content_type="text/plain")
    source = await extract(internet.site("pt.aliexpress.com").serve("/item/1005.html", ITEM))
    assert subject(source)["price"] == 918.05 and "WEBSTACK_ROBOTS_EXEMPT_SITES" in source.warnings[0]
    assert not feedback.hits("/pc/searchEvaluation.do")


async def test_aliexpress_searches(internet, extract):
    shop, more = (
        internet.site("pt.aliexpress.com"),
        "<span>4.9</span><span>168 vendido(s)</span><span>6 × R$153</span>",
    )
    cards = card(1, "Um", pieces("R$", "5") + STRUCK, more) + card(2, "Dois", "", "<span>Anúncio</span>")
    source = await extract(
        shop.serve("/w/wholesale-mini-teclado.html", page(f'<div class="card-out-wrapper">{cards}</div>'))
    )
    assert source.markdown == (
        "# Search: mini teclado\n\n- [Um](https://pt.aliexpress.com/item/1.html) · 5 BRL · old price 1199 BRL"
        " · rating 4.9 · sales 168 vendido(s)\n"
        "- [Dois](https://pt.aliexpress.com/item/2.html) · sponsored yes"
    )
    instead = await extract(
        shop.serve("/w/wholesale-c.html", page(f"Your search did not match any products. {cards}"))
    )
    assert "other products" in instead.warnings[0]
    empty = page('<div class="card-out-wrapper"><div class="comet-empty"></div></div>')
    assert is_empty_list(await extract(shop.serve("/w/wholesale-a.html", empty)))
    assert fell_through(
        await extract(shop.serve("/w/wholesale-b.html", page())), "aliexpress", "parse_failed"
    )


async def test_a_wall_that_a_browser_meets_is_named(internet, reader):
    url = internet.site("www.aliexpress.us").serve("/item/1.html", SHELL)
    slider = page(f'{PROSE}<script>go("/item/1.html/_____tmd_____/punish?x5step=1")</script>')
    with ScriptedWorker(slider) as browser:
        source = await (await reader(tiers="1,3", tier3_url=browser.url(""), worker_token="x"))(url)
    assert source.error.reason == "blocked_captcha"


def offers(*labels, inner=""):
    entry = (
        '<product-viewer-entrypoint>{}<div role="button" aria-label="{}"></div></product-viewer-entrypoint>'
    )
    return page("".join(entry.format(inner, label) for label in labels))


@pytest.fixture
def google(internet):
    google = internet.site("www.google.com")
    google.serve("/robots.txt", "User-agent: *\nDisallow: /search", content_type="text/plain")
    return google


async def test_robots_txt_is_obeyed_and_the_exemption_is_named(google, extract):
    source = await extract(google.serve("/search?udm=28&q=lamp", page()))
    assert source.error.reason == "robots_disallow" and not google.hits("/search")
    assert "google.com in WEBSTACK_ROBOTS_EXEMPT_SITES" in source.error.message


async def test_google_shopping_results(google, reader):
    extract = await reader(robots_exempt_sites="google.com")
    brazilian = (
        "Abajur Mod. 6.8 de R$ 10.  Preço atual: R$ 1.759,05. Loja.com.br e mais. Devolução em até 7 dia(s)."
        " Avaliado com 4,8 de 5. 1,6 mil avaliações. "
    )
    found = offers(
        brazilian,
        brazilian,
        "Lamp.  Sponsored. Current Price: $24.99. Was $30. Lumo & more. Rated 5 out of 5. ",
        "Phone.  Current Price: $27.78/mo for 36 months. Telco. ",
        "Bulb.  Save $5. Current price: $15. Free delivery. ",
    )
    source = await extract(google.serve("/search?udm=28&q=lamp", found))
    assert (source.tier, source.markdown.split("\n")[2:]) == (
        "adapter:google_shopping",
        [
            "- Abajur Mod. 6.8 de R$ 10 · 1759.05 BRL · seller Loja.com.br · rating 4.8"
            " · details Devolução em até 7 dia(s), 1,6 mil avaliações",
            "- Lamp · sponsored yes · 24.99 USD · old price 30 USD · seller Lumo · rating 5",
            "- Phone · seller Telco · details Current Price: $27.78/mo for 36 months",
            "- Bulb · 15 USD · details Save $5, Free delivery",
        ],
    )
    titled = offers(
        "St. Ives. Current price: $5. Shop.", inner='<div style="-webkit-line-clamp:3">St. Ives</div>'
    )
    found = subject(await extract(google.serve("/search?tbm=shop&q=a&gl=ca", titled)))
    assert (found["title"], found["price"], found["currency"]) == ("St. Ives", 5, "CAD")


async def test_google_empty_changed_and_walled(google, reader):
    extract = await reader(robots_exempt_sites="google.com")
    nothing = page("Your search did not match any shopping results.")
    assert is_empty_list(await extract(google.serve("/search?udm=28&q=a", nothing)))
    changed = await extract(google.serve("/search?udm=28&q=b", page()))
    assert fell_through(changed, "google_shopping", "parse_failed")
    relabelled = offers("Open", inner=f'<div style="-webkit-line-clamp:3">Lamp</div>{PROSE}')
    assert steps(await extract(google.serve("/search?udm=28&q=e", relabelled)))[0][1] == "parse_failed"
    google.serve("/sorry/index", page())
    assert (
        await extract(google.redirect("/search?udm=28&q=c", "/sorry/index"))
    ).error.reason == "blocked_captcha"
    assert steps(await extract(google.serve("/search?q=d", page()))) == [("trafilatura", "accepted")]
