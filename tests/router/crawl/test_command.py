"""`webstack crawl`, as a process."""

import json
import signal
import subprocess

import pytest
import yaml

from tests.support.jobs import asked, page, serve_pages
from tests.support.programs import wait_until
from tests.support.server import WEBSTACK, environment
from tests.support.stack import sealed_off


@pytest.fixture
def crawl(server, tmp_path):
    """Through the server."""

    def run(*arguments, code=0):
        env = environment({"url": server.url, "token": server.token})
        done = subprocess.run(
            [WEBSTACK, "crawl", *arguments], env=env, cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == code, done.stderr
        return done

    return run


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_a_folder_gets_a_file_for_each_page_and_then_what_changed(crawl, web, tmp_path):
    web.serve("/", page('Front: "quoted"', "/docs/a.html", "/docs/b.html", "/dead"))
    web.serve("/docs/a.html", page("A", text="The fee is 5."))
    web.serve("/docs/b.html", page("B"))
    out = tmp_path / "out"
    assert "Not read (not_found)" in crawl(web.url(), "--out", "out").stderr
    assert files(out) == ["docs/a.md", "docs/b.md", "index.json", "index.md"]
    front = yaml.safe_load((out / "index.md").read_text().split("---\n")[1])
    assert (front["url"], front["title"], front["date"][:2]) == (web.url(), 'Front: "quoted"', "20")

    web.serve("/docs/a.html", page("A", "c.html", text="The fee is 7."))
    web.serve("/docs/b.html", status=404)
    web.serve("/docs/c.html", page("C"))
    assert "1 new, 1 changed, 1 gone, 1 same" in crawl(web.url(), "--out", "out").stderr
    assert files(out) == ["changes.diff", "docs/a.md", "docs/c.md", "index.json", "index.md"]
    assert "+This is A. The fee is 7." in (out / "changes.diff").read_text()
    index = json.loads((out / "index.json").read_text())
    assert (index["gone"], len(index["pages"])) == ([web.url("/docs/b.html")], 3)


def test_no_url_writes_outside_the_folder_or_over_anothers_file(crawl, web, tmp_path):
    out, outside = tmp_path / "out", tmp_path / "outside"
    out.mkdir()
    outside.mkdir()
    theirs = {out / name: name for name in ("README.md", "index.json", "changes.diff", "plain")}
    for path, text in theirs.items():
        path.write_text(text)
    (out / "linked").symlink_to(outside)
    (out / "dangling.md").symlink_to(outside / "made.md")
    links = ["/README", "/..%2f..%2fup", "/linked/x", "/dangling", "/plain/x", "/.git/config", "/a%00b"]
    links += ["/" + "é" * 300, "/same.html", "/same.php"]
    web.serve("/", page("Front", *links))
    web.handle("*", lambda ask: ask.reply(page(ask.seen.path[:30].replace("%", ""))))
    crawl(web.url(), "--out", "out", "--sitemap", "skip")
    index = json.loads((out / "index-2.json").read_text())
    assert len({page["file"] for page in index["pages"]}) == len(links) + 1
    assert not any(part.startswith(".") for page in index["pages"] for part in page["file"].split("/"))
    theirs[out / "index.md"] = (out / "index.md").read_text() + "My own note."
    (out / "index.md").write_text(theirs[out / "index.md"])
    crawl(web.url(), "--out", "out", "--sitemap", "skip")
    assert {path: path.read_text() for path in theirs} == theirs
    assert (files(outside), sorted(path.name for path in tmp_path.iterdir())) == ([], ["out", "outside"])


@pytest.mark.slow
def test_the_other_outputs(crawl, web, tmp_path):
    url = serve_pages(web, 3)
    (tmp_path / "urls.txt").write_text(f"{web.url('/p/1')}\n{web.url('/dead')}\n")
    lines = sorted(
        map(json.loads, crawl("--input", "urls.txt").stdout.splitlines()), key=lambda line: line["url"]
    )
    assert (lines[0]["error"]["reason"], lines[1]["title"]) == ("not_found", "Page 1")
    crawl(url, "--out", "llms-full.txt")
    assert (tmp_path / "llms-full.txt").read_text().count("\nSource: http") == 3
    assert "not_found" in crawl(web.url("/dead/"), "--out", "llms-full.txt", code=1).stderr
    assert files(tmp_path) == ["llms-full.txt", "urls.txt"]


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_with_no_server_it_goes_on_where_it_was_stopped(site, tmp_path, stop, code):
    command = [WEBSTACK, "crawl", serve_pages(site, 120, delay=0.05), "--out", str(tmp_path)]
    with sealed_off(site, cache_seconds=0) as settings:
        with subprocess.Popen(command, env=environment(settings), stderr=subprocess.PIPE, text=True) as first:
            wait_until(lambda: len(asked(site)) >= 40, 60)
            first.send_signal(stop)
            assert (first.wait(30), "Traceback" in first.stderr.read()) == (code, False)
        second = subprocess.run(
            command, env=environment(settings), capture_output=True, text=True, timeout=90
        )
    assert second.returncode == 0, second.stderr
    assert ("Going on from" in second.stderr, len(list(tmp_path.rglob("*.md")))) == (True, 120)
    assert asked(site).total() <= 120 + 16
