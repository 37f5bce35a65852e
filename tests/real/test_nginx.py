"""A real nginx as the site, read by `webstack serve` at default settings."""

import pytest

from tests.support.defaults import run_default_server
from tests.support.manual import manual_folder, missing_from
from tests.support.mcp import mcp_client
from tests.support.nginx import Nginx

pytestmark = pytest.mark.slow

PAGES = ["tutorial-select.html", "tutorial-join.html", "tutorial-agg.html", "tutorial-window.html"]
# One request in 1.5 s, so a visitor who keeps our gap of a second is still refused.
STRICT_RATE = "40r/m"


def extract(server, urls):
    answer = server.http.post("/v1/extract", json={"urls": urls, "max_chars": 200_000})
    return answer.json()["data"]["results"]


def assert_read(sources, pages):
    assert [(source["error"], source["acceptance"]) for source in sources] == [(None, "accepted")] * len(
        pages
    )
    for source, page in zip(sources, pages, strict=True):
        assert missing_from(source["markdown"], page) == []


def test_pages_come_compressed_over_one_http2_connection_through_redirects():
    # The limiter allows one read's requests in a burst, and little more.
    directives = """
        limit_req zone=visitors burst=3 nodelay;
        rewrite ^/current/(.*) /$1 permanent;
    """
    with Nginx(manual_folder(), directives, rate="3r/s") as nginx, run_default_server(nginx) as server:
        sources = extract(server, [nginx.url(f"/current/{page}", www=False) for page in PAGES])
        requests = nginx.requests

    assert_read(sources, PAGES)
    assert [source["final_url"] for source in sources] == [nginx.url(f"/{page}") for page in PAGES]
    assert {request.protocol for request in requests} == {"HTTP/2.0"}
    for page in PAGES:
        *redirects, served = (request for request in requests if request.path.endswith(page))
        assert [request.status for request in (*redirects, served)] == [301, 301, 200]
        assert float(served.gzip_ratio) > 2
    for host in (nginx.domain, f"www.{nginx.domain}"):
        assert len({request.connection for request in requests if request.host == host}) == 1
    # The span, since a busy machine may hold up any one request.
    starts = [
        request.at for request in requests if request.host == nginx.domain and request.path.endswith(".html")
    ]
    assert starts[-1] - requests[0].at > len(PAGES) - 1.5


@pytest.mark.parametrize(
    ("refusal", "status"),
    [
        ("", 503),
        ("limit_req_status 429;", 429),
        ("limit_req_status 429; add_header Retry-After 2 always;", 429),
    ],
    ids=["503", "429", "429 with Retry-After"],
)
def test_pages_that_the_rate_limiter_refuses_are_read_later(refusal, status):
    directives = f"location ~ html$ {{ limit_req zone=visitors; {refusal} }}"
    with Nginx(manual_folder(), directives, rate=STRICT_RATE) as nginx, run_default_server(nginx) as server:
        sources = extract(server, [nginx.url(f"/{page}") for page in PAGES])
        requests = nginx.requests

    assert status in [request.status for request in requests]
    assert_read(sources, PAGES)


async def test_an_mcp_client_reads_a_page_of_the_manual():
    page = "tutorial-window.html"
    with Nginx(manual_folder()) as nginx, run_default_server(nginx) as server:
        async with mcp_client(server.url, server.token) as client:
            result = await client.call_tool("web_extract", {"urls": [nginx.url(f"/{page}", www=False)]})

    (block,) = result.content
    assert not result.is_error
    assert "Window Functions" in block.text.partition("\n")[0]
    assert missing_from(block.text, page) == []
    assert (
        "\nSELECT depname, empno, salary, avg(salary) OVER (PARTITION BY depname) FROM empsalary;\n"
        in block.text
    )
