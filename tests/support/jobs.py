"""Small sites to crawl, and a job's results as /v1 gives them."""

from collections import Counter
from types import SimpleNamespace

from tests.support.pages import article
from tests.support.programs import wait_until


def page(title, *links, text=""):
    return article(
        title, f"This is {title}. {text}", " ".join(f'<a href="{link}">more</a>' for link in links)
    )


def serve_pages(site, count, delay=0.0):
    """`/` and `/p/1` onwards, `count` in all, as a tree."""
    for number in range(count):
        links = [f"/p/{child}" for child in range(5 * number + 1, min(5 * number + 6, count))]
        site.serve(f"/p/{number}" if number else "/", page(f"Page {number}", *links), delay)
    return site.url()


def serve_robots(site, *lines):
    site.serve("/robots.txt", "\n".join(["User-agent: *", *lines]), content_type="text/plain")


def asked(site):
    """How often each of `serve_pages`' pages was."""
    return Counter(seen.path for seen in site.requests if seen.path == "/" or seen.path.startswith("/p/"))


def start(server, url=None, **fields):
    response = server.http.post("/v1/crawl", json={"url": url, **fields})
    assert response.is_success, response.text
    return response.json()["data"]["id"]


def state(server, job_id):
    return (
        server.http.get(f"/v1/crawl/{job_id}", params={"limit": 0}).raise_for_status().json()["data"]["job"]
    )


def finish(server, job_id, seconds=60, **query):
    wait_until(lambda: state(server, job_id)["status"] not in ("running", "paused"), seconds)
    done = SimpleNamespace(pages=[], errors=[], gone=[])
    part = {"cursor": 0, "has_more": True}
    while part["has_more"]:
        part = server.http.get(f"/v1/crawl/{job_id}", params={"cursor": part["cursor"], **query}).json()[
            "data"
        ]
        for name in ("pages", "errors", "gone"):
            getattr(done, name).extend(part[name])
    done.job = part["job"]
    done.paths = sorted(path_of(page["final_url"]) for page in done.pages)
    done.failed = {path_of(error["url"]): error["error"]["reason"] for error in done.errors}
    done.skipped = {skip["reason"]: skip["count"] for skip in done.job["skipped"]}
    return done


def crawl(server, url=None, **fields):
    return finish(server, start(server, url, **fields))


def path_of(url):
    return "/" + url.split("/", 3)[-1]
