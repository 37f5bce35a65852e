"""A CSS schema's records."""

import json

import pytest
from pydantic import ValidationError

from tests.support.mcp import client_of
from tests.support.pages import LOGIN
from tests.support.stack import read
from webstack.faces.invalid import invalid_request
from webstack.models.extract import ExtractRequest
from webstack_common.failures import Reason
from webstack_common.wire import ConvertOptions, Snapshot
from webstack_tier1.convert import convert
from webstack_tier1.html import records

SHOP = """<title>Shop</title><script src=/app.js></script><main>
<div class="item new" data-id=1><h2><a href=/oar>Oar</a></h2><p class=price>£12.50</p>
  <div class=maker><b>Ash</b></div><ul><li>wood</li><li>long</li></ul></div><p class=note>Last one</p>
<div class=item data-id=2><h2><a href=/net>Net</a></h2></div></main>"""
NAMES = {"baseSelector": ".item", "fields": [{"name": "name", "selector": "h2", "type": "text"}]}
TEXT = [{"name": "text", "type": "text"}]
EVERY_KIND = {
    "name": "Items",
    "baseSelector": ".item",
    "baseFields": [{"name": "id", "type": "attribute", "attribute": "data-id"}],
    "fields": [
        {"name": "name", "selector": "h2", "type": "text", "transform": "uppercase"},
        {"name": "classes", "type": "attribute", "attribute": "class"},
        {"name": "link", "selector": "a", "type": "html"},
        {"name": "slug", "selector": "a", "type": ["attribute", "regex"], "attribute": "href",
         "pattern": "/(.+)"},
        {"name": "price", "selector": ".price", "type": "regex", "pattern": r"(?<=£)(\d+)", "default": "ask"},
        {"name": "maker", "selector": ".maker", "type": "nested", "fields": [{**TEXT[0], "selector": "b"}]},
        {"name": "tags", "selector": "li", "type": "list", "fields": TEXT},
        {"name": "lists", "selector": "ul", "type": "nested_list", "fields": [
            {"name": "tags", "selector": "li", "type": "list", "fields": TEXT}]},
        {"name": "note", "source": "+ p.note", "type": "text"},
    ],
}  # fmt: skip


def found(html, *fields, base="body"):
    snapshot = Snapshot(url="http://shop.test/", content_type="text/html; charset=utf-8", body=html.encode())
    return convert(snapshot, ConvertOptions(css_schema={"baseSelector": base, "fields": list(fields)}))


async def test_a_short_list_gives_its_records_with_no_browser_and_then_from_the_cache(stack, site):
    url = site.serve("/shop", SHOP)
    assert (await read(stack, url)).acceptance != "accepted"
    source, again = [await read(stack, url, css_schema=EVERY_KIND) for _ in range(2)]
    assert (source.acceptance, source.error, again.from_cache) == ("accepted", None, True)
    tags = [{"text": "wood"}, {"text": "long"}]
    assert again.records == [
        {
            "id": "1",
            "name": "OAR",
            "classes": ["item", "new"],
            "link": '<a href="/oar">Oar</a>',
            "slug": "oar",
        }
        | {
            "price": "12",
            "maker": {"text": "Ash"},
            "tags": tags,
            "lists": [{"tags": tags}],
            "note": "Last one",
        },
        {"id": "2", "name": "NET", "classes": ["item"], "link": '<a href="/net">Net</a>', "slug": "net"}
        | {"price": "ask", "maker": {}, "tags": [], "lists": []},
    ]


@pytest.mark.slow
def test_crawl4ai_finds_the_same():
    from crawl4ai.extraction_strategy import JsonCssExtractionStrategy

    ours = found(SHOP, *EVERY_KIND["baseFields"], *EVERY_KIND["fields"], base=".item").records
    assert ours == JsonCssExtractionStrategy(EVERY_KIND).extract("", SHOP)


def test_text_keeps_its_spaces_and_numbers_and_leaves_out_what_is_hidden():
    html = "<p>Two <b>oars</b><span hidden>x</span><script>1</script><br>$19<sup>99</sup></p>"
    html += "<script id=d>[1]</script>"
    fields = {"name": "p", "selector": "> p"}, {"name": "data", "selector": "#d"}
    assert found(html, *fields).records == [{"p": "Two oars\n$19.99", "data": "[1]"}]


@pytest.mark.parametrize(
    "body",
    [
        "<script src=/a.js></script><div class=item><h2>Loading…</h2></div>"
        "<div class=item><h2>Loading...</h2></div>",
        "<script src=/a.js></script><div class=item><h2></h2></div><div class=item><h2></h2></div>",
        LOGIN + "<div class=item><h2>Help</h2></div><div class=item><h2>Terms</h2></div>",
    ],
)
async def test_a_shell_or_a_wall_gives_no_records(stack, site, body):
    source = await read(stack, site.serve("/shop", body), css_schema=NAMES)
    assert (source.records, bool(source.error)) == (None, True)


async def test_an_agent_gets_the_records_in_place_of_the_text(stack, site):
    async with client_of(stack) as client:
        for schema in (NAMES, json.dumps(NAMES)):
            result = await client.call_tool(
                "web_extract", {"urls": [site.serve("/shop", SHOP)], "css_schema": schema}
            )
            assert result.content[0].text.splitlines()[1:-1] == ['{"name":"Oar"}', '{"name":"Net"}']


async def test_a_file_that_is_not_html_says_so(stack, site):
    source = await read(stack, site.serve("/a.txt", "Oar, net", content_type="text/plain"), css_schema=NAMES)
    assert source.error.reason is Reason.UNSUPPORTED_CONTENT_TYPE


@pytest.mark.parametrize(
    ("field", "words"),
    [
        (
            {"type": "computed", "expression": "__import__('os')"},
            "fields.0: computed fields are not supported",
        ),
        ({"type": "txt"}, "type must be one of text, attribute"),
        ({"type": "attribute"}, "needs attribute"),
        ({"selecter": "h2"}, "css_schema.fields.0.selecter: unknown field"),
        ({"type": "regex", "pattern": "(a"}, "missing ), unterminated"),
        ({"type": "regex", "pattern": "(a)", "group": 2}, "no such group"),
        ({"type": "nested", "selector": "p"}, "needs fields"),
    ],
)
def test_a_bad_schema_is_refused_with_its_cause(field, words):
    with pytest.raises(ValidationError) as error:
        ExtractRequest(
            urls=["http://shop.test/"], css_schema={"baseSelector": "p", "fields": [{"name": "a", **field}]}
        )
    assert words in invalid_request(error.value.errors()).message


def test_a_bad_selector_is_named_though_no_record_would_reach_it():
    inner = {
        "name": "a",
        "selector": "p",
        "type": "nested",
        "fields": [{"name": "b", "selector": "a:hoverr"}],
    }
    assert (
        "fields.0.fields.0.selector is not a valid CSS selector: unknown pseudo-class"
        in found(SHOP, inner, base="nav").message
    )


def test_a_pattern_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(records, "_PATTERN_SECONDS", 0.05)
    failure = found(f"<p>{'a' * 80}!", {"name": "a", "type": "regex", "pattern": "^(a|aa)+$"})
    assert "patterns took over" in failure.message


def test_records_stop_at_their_limit(monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD_CHARS", 20)
    document = found("<p>first<p>second<p>third", *TEXT, base="p")
    assert (len(document.records), document.cut, "Only the first records" in document.warnings[0]) == (
        2,
        True,
        True,
    )


@pytest.mark.parametrize(
    ("selector", "value"),
    [
        ("dt:contains('Net weight') + dd", "2 kg"),
        ('dt:-soup-contains("none", "a, (b)") + dd', "x"),
        ("dt:-soup-contains-own(weight) + dd", None),
        ("dt:not(:contains(Net)) + dd", "x"),
        ("dd[title=':contains(x)']", "2 kg"),
        (r"dt:contains('\28 b') + dd", "x"),
    ],
)
def test_an_element_can_be_chosen_by_its_text(selector, value):
    html = "<dl><dt>Net\n <b>weight</b><dd title=':contains(x)'>2 kg<dt>a, (b)<dd>x</dl>"
    fields = {"name": "value", "selector": selector}, {"name": "html", "selector": "b", "type": "html"}
    (record,) = found(html, *fields, base="dl:contains(kg)").records
    assert (record.get("value"), record["html"]) == (value, "<b>weight</b>")


async def test_records_come_from_the_part_that_the_selectors_choose(stack, site):
    url = site.serve("/shop", SHOP)
    chosen = await read(stack, url, css_schema=NAMES, selector=".new")
    rest = await read(stack, url, css_schema=NAMES, exclude_selector=".new")
    assert (chosen.records, rest.records) == ([{"name": "Oar"}], [{"name": "Net"}])
    assert "`selector`" in (await read(stack, f"{url}#oar", css_schema=NAMES)).warnings[-1]
