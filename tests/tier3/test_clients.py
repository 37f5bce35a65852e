"""Real clients use real sites through `webstack serve`: Gitea, and a DataTables table."""

import base64
import io
import os
import re
from pathlib import Path

import httpx
import pytest
from firecrawl import Firecrawl
from PIL import Image

from tests.support.gitea import PASSWORD, PRIVATE, PRIVATE_PHRASE, USER, Gitea
from tests.support.mcp import mcp_client
from tests.support.scripted_pages import article, data_table, fact, page, serve_libraries
from tests.support.server import TOKEN, run_server
from tests.support.site import Site

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def world(chromium):
    with Gitea() as gitea, Site() as site, run_server(gitea, site, tiers="1,3", log_level="debug") as server:
        serve_libraries(site)
        yield server, gitea, site
        assert PASSWORD not in server.log


def look_at(name, picture):
    """Set TEST_PICTURES to a folder, to keep them."""
    if folder := os.environ.get("TEST_PICTURES"):
        Path(folder, f"{name}.png").write_bytes(picture)
    image = Image.open(io.BytesIO(picture))
    assert (image.format, image.width) == ("PNG", 1366)
    assert len(image.convert("L").getcolors()) > 20


def plots(markdown):
    return [int(number) for number in re.findall(r"Plot (\d+)\.", markdown)]


def test_firecrawl_signs_in_and_pages_through_a_table(world):
    server, gitea, site = world
    client = Firecrawl(api_key=TOKEN, api_url=server.url)
    sign_in = [
        {"type": "click", "selector": "#user_name"},
        {"type": "write", "text": USER},
        {"type": "press", "key": "Tab"},
        {"type": "click", "selector": "#password"},
        {"type": "write", "text": PASSWORD},
        {"type": "screenshot"},
        {"type": "press", "key": "Enter"},
        {"type": "wait", "selector": "#readme"},
    ]
    url = gitea.url(f"/user/login?redirect_to={PRIVATE}")
    document = client.scrape(url, formats=["markdown", "screenshot"], actions=sign_in)
    assert PRIVATE_PHRASE in document.markdown
    look_at("firecrawl-form", httpx.get(document.actions["screenshots"][0], trust_env=False).content)
    look_at("firecrawl-gitea", httpx.get(document.screenshot, trust_env=False).content)
    with pytest.raises(Exception, match=r"404|not exist"):  # Neither the session nor the page was kept.
        client.scrape(gitea.url(PRIVATE), formats=["markdown"], wait_for=1)

    turn = [{"type": "click", "selector": "#plots_next"}, {"type": "scrape"}]
    table = data_table(site, "/plots", 57)
    document = client.scrape(table, formats=["markdown", "screenshot"], actions=turn * 2)
    assert [plots(scrape["html"])[0] for scrape in document.actions["scrapes"]] == [11, 21]
    assert plots(document.markdown) == list(range(21, 31))
    look_at("firecrawl-table", httpx.get(document.screenshot, trust_env=False).content)
    assert plots(client.scrape(table, formats=["markdown"]).markdown) == list(range(1, 58))


async def test_an_mcp_client_finds_its_way_by_the_listed_controls(world):
    server, gitea, site = world

    async def browse(name, url, *actions):
        reply = await client.call_tool(
            "web_browse", {"url": url, "actions": list(actions), "screenshot": True}
        )
        [words], [picture] = (
            [part for part in reply.content if part.type == kind] for kind in ("text", "image")
        )
        look_at(name, base64.b64decode(picture.data))
        return words.text

    def selector(reply, control):
        return re.search(rf'^{control}[^"]*": (.+)', reply, re.M)[1]

    async with mcp_client(server.url, TOKEN) as client:
        url = gitea.url(f"/user/login?redirect_to={PRIVATE}")
        form = await browse("mcp-form", url)
        signed_in = await browse(
            "mcp-gitea",
            url,
            {"type": "write", "selector": selector(form, "text.*Username"), "text": USER},
            {"type": "write", "selector": selector(form, "password.*Password"), "text": PASSWORD},
            {"type": "click", "selector": selector(form, "button.*Sign In")},
        )
        assert PRIVATE_PHRASE in signed_in

        table = data_table(site, "/plots", 57)
        turn = {"type": "click", "selector": selector(await browse("mcp-first", table), '.*"Next')}
        assert plots(await browse("mcp-table", table, turn, turn, turn)) == list(range(31, 41))


def test_extract_gives_a_frame_and_a_growing_list_with_nothing_asked(world):
    server, _, site = world
    rows = "".join(
        f"<li style='height: 200px'>Plot {n}. It lies east of the creek.</li>" for n in range(1, 21)
    )
    script = """onscroll = () => { for (let n = 0; n < 20 && rows.children.length < 90; n++)
      rows.insertAdjacentHTML("beforeend",
        rows.firstChild.outerHTML.replace("1.", rows.children.length + 1 + ".")) }"""
    inner = site.serve("/inner", page(article("inner").replace("<p>", "<p>Inside: ")))
    urls = [
        site.serve("/list/growing", page(f'<main><h1>Plots</h1><ul id="rows">{rows}</ul></main>', script)),
        site.serve(
            "/outer",
            page(article("outer").replace("</article>", f'<iframe src="{inner}"></iframe></article>')),
        ),
    ]
    growing, framed = server.http.post("/v1/extract", json={"urls": urls}).json()["data"]["results"]
    assert plots(growing["markdown"]) == list(range(1, 91))
    assert framed["markdown"].index(fact("outer")) < framed["markdown"].index(fact("inner"))
    assert growing["warnings"] == framed["warnings"] == []
