"""The requests that Open WebUI and LibreChat send, as their source writes them."""

from tests.support.pages import PARAGRAPHS

LIBRECHAT = {
    "format": "json",
    "pageno": 1,
    "categories": "general",
    "language": "all",
    "safesearch": 1,
    "engines": "google,bing,duckduckgo",
}


def test_open_webui_search_is_a_bare_list(server, offer):
    query = offer("https://a.example/", "https://b.example/")
    found = server.http.post("/openwebui/search", json={"query": query, "count": 1}).json()
    assert found == [{"link": "https://a.example/", "title": "Hit 1", "snippet": "Snippet 1"}]


def test_open_webui_loads_what_it_can(server, pages):
    (page,) = server.http.post("/openwebui/load", json={"urls": [pages.gone, pages.rich, ""]}).json()
    assert page["metadata"] == {"source": pages.rich, "title": "Field guide"}
    assert PARAGRAPHS[0] in page["page_content"]
    assert f"{pages.gone} (not_found)" in page["page_content"].partition("\n")[0]


def test_open_webui_is_told_when_nothing_could_be_read_for_now(server, web):
    url = web.serve("/busy-for-now", status=429)
    (notice,) = server.http.post("/openwebui/load", json={"urls": [url]}).json()
    assert f"{url} (rate_limited)" in notice["page_content"]
    assert url not in notice["metadata"].values()


def test_librechat_searches_page_by_page(server, offer):
    urls = [f"https://a.example/{n}" for n in range(13)]
    query = LIBRECHAT | {"q": offer(*urls), "time_range": ""}
    first, second = (server.http.get("/searxng/search", params=query | {"pageno": n}).json() for n in (1, 2))
    assert [hit["url"] for hit in first["results"] + second["results"]] == urls
    assert (first["results"][0]["content"], first["suggestions"]) == ("Snippet 1", [])
    assert first["warnings"] == ["Web Stack ignores engines.", "Web Stack ignores safesearch."]


def test_searxng_takes_a_form(server, web, offer):
    form = {"q": f"{offer('https://a.example/')} marée", "language": "fr", "time_range": "year"}
    assert server.http.post("/searxng/search", data=form).json()["query"] == form["q"]
    assert b"language=fr" in web.hits("/search")[-1].body


def test_searxng_does_not_pass_pages_off_as_images_or_json_as_csv(server):
    for field, value, named in (("categories", "images", "images"), ("format", "csv", "format")):
        response = server.http.get("/searxng/search", params=LIBRECHAT | {"q": "tide", field: value})
        assert response.status_code == 400
        assert named in response.json()["error"]


def test_librechat_scrapes_without_raw_html(server, pages):
    request = {"url": pages.rich, "formats": ["markdown", "rawHtml"], "timeout": 7500, "waitFor": None}
    answer = server.http.post("/v2/scrape", json=request).json()
    assert answer["success"] and PARAGRAPHS[0] in answer["data"]["markdown"]
