from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.support.programs import require
from tests.support.site import Site
from webstack_common.proxy import open_proxy
from webstack_common.settings import GuardSettings
from webstack_tier3 import open_browser


@pytest.fixture(scope="session")
def chromium():
    return require("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
async def web(chromium):
    """The browsers that a user gets by default. The guard allows `site` and `other`, and not `unlisted`."""
    with ExitStack() as stack:
        site, other, unlisted = (
            stack.enter_context(Site(host)) for host in ("127.0.0.1", "127.0.0.2", "127.0.0.1")
        )
        async with (
            open_proxy(GuardSettings(allow_addresses=[site.address, other.address]).guard()) as proxy,
            open_browser(proxy_url=proxy.url, max_tabs=6) as browser,
        ):
            for listener in (site, other):
                listener.serve("/robots.txt", "User-agent: *\nDisallow: /closed", content_type="text/plain")
            yield SimpleNamespace(browser=browser, site=site, other=other, unlisted=unlisted)
