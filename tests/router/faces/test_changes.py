from firecrawl import Firecrawl

from tests.support.pages import article


def test_firecrawls_client_tracks_a_page_until_its_copy_is_deleted(server, web, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    client = Firecrawl(api_key=server.token, api_url=server.url)

    def scrape(**reply):
        formats = ["markdown", {"type": "changeTracking", "modes": ["git-diff"], "tag": "sdk"}]
        return client.scrape(web.serve("/tracked", **reply), formats=formats)

    assert scrape(body=article("Prices", "It costs $35.")).change_tracking["changeStatus"] == "new"
    page = scrape(body=article("Prices", "It costs $39."))
    (chunk,) = page.change_tracking["diff"]["json"]["files"][0]["chunks"]
    changes = [(change["type"], change["content"]) for change in chunk["changes"] if "ln" in change]
    assert changes == [("del", "-It costs $35."), ("add", "+It costs $39.")]
    assert page.markdown.startswith("# Prices")
    assert scrape(status=404).change_tracking["changeStatus"] == "removed"
    assert server.http.delete("/v1/tracked", params={"site": "not a site"}).status_code == 400
    assert server.http.delete("/v1/tracked", params={"site": web.host}).json()["data"] == {"purged": 1}
    assert scrape(body=article()).change_tracking["changeStatus"] == "new"
