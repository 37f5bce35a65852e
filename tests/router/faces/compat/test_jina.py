from urllib.parse import quote

import pytest

from tests.support.pages import article
from tests.support.programs import wait_until

SECRET = "plantedsecret"


def test_the_text_has_jinas_layout(server, pages):
    response = server.http.get(f"/r/{pages.rich}")
    assert response.headers["content-type"] == "text/plain; charset=utf-8"
    assert response.text.startswith(f"Title: Field guide\n\nURL Source: {pages.rich}\n\nMarkdown Content:\n")


def test_json_on_request(server, pages):
    headers = {"Accept": "application/json", "X-With-Links-Summary": "true"}
    answer = server.http.get(f"/r/{pages.rich}", headers=headers).json()
    data = answer["data"]
    assert (answer["code"], data["title"], data["url"]) == (200, "Field guide", pages.rich)
    assert "Bring boots" in data["content"] and data["usage"]["tokens"] > 50
    assert data["links"]["the survey"] == pages.long


def test_dnt_keeps_a_page_out_of_the_cache(server, web):
    url = web.serve("/untracked.txt", "Pools", content_type="text/plain")
    for headers in ({"DNT": "1"}, {}, {}):
        assert server.http.get(f"/r/{url}", headers=headers).text.endswith("Pools")
    assert len(web.hits("/untracked.txt")) == 2


def test_the_target_is_read_as_it_was_written(server, web):
    url = web.serve("/a%2Fb%3Fc?x=1%262&y=%C3%A9", article("Exact"))
    responses = [
        server.http.get(f"/r/{url}"),
        server.http.get(f"/r/{url.replace('://', ':/')}"),
        server.http.get(f"/r/{quote(url, safe='')}"),
        server.http.post(f"/r/{url}"),
        server.http.post("/r/", data={"url": url}),
        server.http.post("/r", json={"url": url}),
    ]
    assert {response.text.partition("\n")[0] for response in responses} == {"Title: Exact"}


def test_headers_and_body_fields_choose_the_content(server, pages):
    def text(headers):
        return server.http.get(f"/r/{pages.rich}", headers=headers).text

    assert text({"X-Target-Selector": ".aside", "X-Respond-With": "text"}) == "Bring boots."
    assert text({"X-Target-Selector": ".aside", "X-Return-Format": "HTML"}) == "<p>Bring boots.</p>\n"
    assert "boots" not in text({"X-Remove-Selector": ".aside"})
    assert pages.long not in text({"X-Retain-Links": "text"})
    assert "Warning: This is cut to the first" in text({"X-Max-Tokens": "40"})
    assert "Warning: Web Stack could not honour X-Wait-For-Selector" in text({"X-Wait-For-Selector": "p"})
    assert "boots" not in server.http.post("/r/", json={"url": pages.rich, "removeSelector": ".aside"}).text


def test_no_cache_asks_the_origin_again(server, web):
    url = web.serve("/changing", article("First"))
    server.http.get(f"/r/{url}")
    web.serve("/changing", article("Second"))
    assert server.http.get(f"/r/{url}", headers={"X-No-Cache": "false"}).text.startswith("Title: First")
    assert server.http.get(f"/r/{url}", headers={"X-No-Cache": "true"}).text.startswith("Title: Second")


@pytest.mark.parametrize("header", ["x-proxy-url", "x-set-cookie", "x-respond-with"])
def test_what_we_lack_is_refused_by_name(server, web, site, header):
    response = server.http.get(f"/r/{web.serve('/unread', article())}", headers={header: site.url()})
    assert response.status_code == 400
    assert header in response.json()["message"]
    assert (web.hits("/unread"), site.connections) == ([], 0)


def test_the_target_reaches_no_log_and_no_file(server, web):
    url = web.serve(f"/{SECRET}?key={SECRET}", article(SECRET))
    read = server.http.get(f"/r/{url}")
    server.http.get(f"/r/{url}", headers={"Authorization": "Bearer wrong"})
    server.http.get(f"/r/{url}", headers={"X-Timeout": SECRET})
    server.http.delete(f"/r/{url}")
    last = server.http.get(f"/r/{web.url(f'/gone/{SECRET}')}")
    wait_until(lambda: last.headers["x-request-id"] in server.log)
    files = [path.read_bytes() for path in server.data_dir.glob("*.db*")]
    kept = b"".join([server.log.encode(), server.http.get("/metrics").content, *files])
    # The controls: the secret did pass through, and this call was logged.
    assert SECRET in read.text and read.headers["x-request-id"].encode() in kept
    assert SECRET.encode() not in kept
