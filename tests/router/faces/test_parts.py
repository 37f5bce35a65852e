"""One page of several, or another view than the URL names, never passes as the page."""

import pytest

from tests.support import dialects
from tests.support.pages import article
from tests.support.renderer import ScriptedWorker
from tests.support.stack import open_test_stack, read
from webstack.read.views import DEFAULT_VIEW

DROP_INS = [dialects.firecrawl, dialects.tavily, dialects.open_webui, dialects.jina, dialects.jina_json]
VIEWS = ["#/prices", "#!/prices", "#tab=prices", "#?view=prices&year=2"]


@pytest.mark.parametrize("view", VIEWS[::2])
async def test_view_is_read_in_a_browser(site, view):
    url = site.serve("/app", article("Home"))
    with ScriptedWorker(
        lambda request: article("Prices" if request["url"] == url + view else "Home")
    ) as tier3:
        async with open_test_stack(site, tiers="1,3", tier3_url=tier3.url(""), worker_token="x") as stack:
            home, prices = await read(stack, url), await read(stack, url + view)
    assert (home.title, home.tier) == ("Home", "trafilatura")
    assert (prices.title, prices.acceptance, prices.warnings) == ("Prices", "accepted", [])


@pytest.mark.parametrize("view", VIEWS[1::2])
async def test_without_a_browser_the_default_view_says_so(site, view):
    async with open_test_stack(site) as stack:
        source = await read(stack, site.serve("/app", article("Home")) + view)
    assert source.acceptance == "thin"
    assert DEFAULT_VIEW in source.warnings


@pytest.mark.parametrize("fragment", ["#/", "#utm_source=feed&t=30"])
async def test_other_fragments_name_no_view(site, fragment):
    async with open_test_stack(site) as stack:
        source = await read(stack, site.serve("/app", article("Home")) + fragment)
    assert source.acceptance == "accepted"
    assert DEFAULT_VIEW not in source.warnings


@pytest.mark.parametrize("client", DROP_INS)
def test_drop_in_clients_are_told(server, web, client):
    url = web.serve("/long", article() + "<a rel=next href='?page=2'>Next</a>")
    assert f"It goes on at {url}?page=2" in client(server.http, url)
    for view in [*VIEWS[::2], "#page=2"]:
        assert "default view" in client(server.http, web.url("/pools") + view)


async def test_source_names_its_next_page(site):
    url = site.serve("/long", article() + "<a rel=next href='?page=2'>Next</a>")
    async with open_test_stack(site) as stack:
        assert (await read(stack, url)).next_page == f"{url}?page=2"
