"""A login in a real render: the page gets it, and nothing else in the browser does."""

from functools import partial

import pytest

from tests.support import pages
from tests.support.logins import BROWSER, SECRET_TEXT, SESSION, carried, keep_login, members_only
from tests.support.site import Site
from tests.support.stack import open_test_stack, read

pytestmark = pytest.mark.usefixtures("chromium")


@pytest.fixture(scope="module")
async def world():
    """`neighbour` is the same host on another port, and `stranger` is another site."""
    with Site() as home, Site() as neighbour, Site("127.0.0.2") as stranger:
        async with open_test_stack(home, neighbour, stranger, tiers="1,3", render_seconds=30) as stack:
            yield stack, home, neighbour, stranger


@pytest.fixture
async def sites(world):
    stack, home, *others = world
    await keep_login(stack, home.url(), storage={"token": "t0ken"})
    for site in (home, *others):
        site.requests.clear()
    members_only(home)
    return world


async def render(stack, url, **fields):
    return await read(stack, url, tier=3, mode="deep", fresh=True, **fields)


async def test_the_page_gets_cookies_and_storage_and_what_it_rotates_is_kept(sites):
    stack, home, *_ = sites
    script = """<script>
      document.querySelector("p").append(" It holds " + localStorage.token + ".");
      localStorage.token = "n3xt";
    </script>"""
    headers = {"Set-Cookie": "sid=next; Path=/; HttpOnly"}
    url = members_only(home, "/app", pages.article() + script, headers=headers)
    assert "It holds t0ken." in (await render(stack, url)).markdown
    assert home.hits("/app")[0].headers["User-Agent"] == BROWSER
    state = (await stack.logins.kept.find(home.url(""))).state
    assert ([cookie.value for cookie in state.cookies], state.local_storage) == (["next"], {"token": "n3xt"})

    anonymous = await render(stack, home.serve("/open", pages.article() + script), login=False)
    assert "It holds undefined." in anonymous.markdown
    assert "Cookie" not in home.hits("/open")[0].headers


async def test_no_other_origins_frame_gets_it_or_can_use_it(sites):
    stack, home, neighbour, stranger = sites
    home.serve("/ping", "pong")
    inner = f"""<iframe src="{home.url("/minutes")}"></iframe><script src="{home.url("/ping")}"></script>
        <script>fetch("{home.url("/ping")}", {{credentials: "include", mode: "no-cors"}})</script>"""
    frames = "".join(
        f'<iframe src="{site.serve("/frame", inner)}"></iframe>' for site in (neighbour, stranger)
    )
    frames += f'<iframe src="{members_only(home, "/own", pages.article())}"></iframe>'
    wait = f'<script src="{home.serve("/wait.js", delay=1, content_type="text/javascript")}"></script>'
    script = f'<script src="{neighbour.url("/script.js")}"></script>'
    source = await render(stack, home.serve("/framing", pages.article() + frames + script + wait))
    assert not source.error
    assert SECRET_TEXT not in source.markdown
    assert stranger.hits("/frame")
    assert home.hits("/own")[0].headers["Cookie"]
    assert carried(neighbour) == carried(stranger) == []
    assert {"/minutes", "/ping"}.isdisjoint(carried(home))


async def test_a_subdomains_frame_cannot_use_it_either(sites):
    """To a browser that is the same site, so `SameSite` does not stop it."""
    stack, home, neighbour, _ = sites
    url = partial(home.url, host="app.shore.localhost")
    await keep_login(stack, url())
    inner = f'<iframe src="{url("/minutes")}"></iframe><script src="{url("/ping")}"></script>'
    neighbour.serve("/frame", inner)
    frame = f'<iframe src="{neighbour.url("/frame", host="files.shore.localhost")}"></iframe>'
    home.serve("/wait.js", delay=1, content_type="text/javascript")
    home.serve("/framing", f'{pages.article()}{frame}<script src="/wait.js"></script>')
    assert not (await render(stack, url("/framing"))).error
    assert neighbour.hits("/frame")
    assert (carried(home), carried(neighbour)) == (["/framing", "/wait.js"], [])


@pytest.mark.parametrize("other", [2, 3], ids=["another port", "another site"])
async def test_it_does_not_come_back_through_another_origin_and_is_not_lost(sites, other):
    stack, home, other = *sites[:2], sites[other]
    script = '<script>document.querySelector("p").append(` It holds ${localStorage.token}.`)</script>'
    back = other.redirect("/back", home.serve("/return", pages.article() + script))
    assert "It holds undefined." in (await render(stack, home.redirect("/out", back))).markdown
    assert (carried(home), carried(other)) == (["/out"], [])
    state = (await stack.logins.kept.find(home.url(""))).state
    assert (state.cookies[0].value, state.local_storage) == (SESSION, {"token": "t0ken"})
