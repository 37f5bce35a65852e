"""Two peers for search: a quick stand-in built from SearXNG's recordings, and Debian's real searx."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, quote

from tests.support.programs import free_port, is_listening, require, wait_until
from tests.support.site import Site

RECORDED = Path(__file__).parents[1] / "recorded" / "searxng"


def recording(name):
    return json.loads((RECORDED / f"{name}.json").read_text())


class RecordedSearxng(Site):
    """A `Site` whose `/search` answers as SearXNG did. Its address for settings is `url("")`."""

    def __init__(self):
        super().__init__()
        self.replay("results")

    @property
    def forms(self):
        """The form of each search so far."""
        forms = (dict(parse_qsl(seen.body.decode())) for seen in self.hits("/search"))
        return [form for form in forms if "q" in form]

    def replay(self, name, delay=0.0):
        self.answer_with(lambda form: recording(name), delay)

    def offer(self, *hits, delay=0.0):
        """Find these, best first, for any query. Each is a URL, or a dict of SearXNG's result fields."""
        self.answer_with(lambda form: self.found(*hits if form["pageno"] == "1" else ()), delay)

    @staticmethod
    def found(*hits):
        answer = recording("results")
        model = answer["body"]["results"][0]
        answer["body"]["results"] = [
            model
            | {"title": f"Result {rank}", "content": f"Snippet {rank}", "score": 1 / rank}
            | ({"url": hit} if isinstance(hit, str) else hit)
            for rank, hit in enumerate(hits, start=1)
        ]
        return answer

    def answer_with(self, choose, delay=0.0):
        """`choose` turns the request's form into a recording. Its `answered` lists those engines."""

        def handler(exchange):
            form = dict(parse_qsl(exchange.seen.body.decode()))
            self.closing.wait(delay)
            answer = choose({"pageno": "1"} | form)
            if "q" not in form and answer["status"] == 200:  # The limiter and the format are checked first.
                answer = recording("no-query")
            timed = (f"total_{n}_{name};dur=1.5" for n, name in enumerate(answer.get("answered", ())))
            timing = {"Server-Timing": ", ".join(["total;dur=2.5", "render;dur=0", *timed])}
            exchange.reply(answer["body"], answer["status"], answer["content_type"], timing)

        self.handle("/search", handler)


@contextmanager
def real_searx(folder, engine_url, names=("alpha",)):
    """Run Debian's searx with these engines, and yield its URL.

    Each asks `engine_url?q=...&p=...&name=...`, which answers `{"items": [{"url", "title", "snippet"}]}`.
    """
    program, port = require("searx-run"), free_port()
    engine = {
        "engine": "json_engine",
        "categories": "general",
        "enable_http": True,
        "paging": True,
        "time_range_support": True,
        "timeout": 10,
        "results_query": "items",
        "url_query": "url",
        "title_query": "title",
        "content_query": "snippet",
    }
    search_url = engine_url + "?q={query}&p={pageno}"
    # Debian ships no defaults to merge with, so the settings are complete and name no outside engine.
    settings = {
        "general": {"debug": False, "instance_name": "test"},
        "search": {"safe_search": 0, "autocomplete": "", "default_lang": ""}
        | {"ban_time_on_fail": 0, "max_ban_time_on_fail": 0},
        "server": {"port": port, "bind_address": "127.0.0.1", "secret_key": "test-only", "base_url": False}
        | {"image_proxy": False, "http_protocol_version": "1.0"},
        "ui": {"default_theme": "oscar", "default_locale": ""}
        | {f"{kind}_path": f"/usr/share/python3-searx/{kind}" for kind in ("static", "templates")},
        "outgoing": {"request_timeout": 10},
        "locales": {"en": "English"},
        "doi_resolvers": {"none": "http://127.0.0.1/"},
        "default_doi_resolver": "none",
        "engines": [
            engine | {"name": name, "shortcut": name[:2], "search_url": f"{search_url}&name={quote(name)}"}
            for name in names
        ],
    }
    path = folder / "settings.yml"
    path.write_text(json.dumps(settings))
    environment = {"PATH": os.defpath, "SEARX_SETTINGS_PATH": str(path)}
    with (folder / "searx.log").open("w") as log:
        process = subprocess.Popen([program], env=environment, stdout=log, stderr=log)
    try:
        wait_until(lambda: is_listening(port) or process.poll() is not None, seconds=90)
        assert process.poll() is None, (folder / "searx.log").read_text()
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()
