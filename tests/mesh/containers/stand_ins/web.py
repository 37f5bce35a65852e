"""The only web that the test mesh has. Every page echoes its query's `q`, as real pages do."""

import json
from urllib.parse import parse_qs, urlsplit

from tests.support.documents import pdf, text
from tests.support.pages import SHELL, article
from tests.support.site import Site

site = Site("0.0.0.0", 80)


def route(path, make_body, delay=0):
    def handler(exchange):
        site.closing.wait(delay)
        exchange.reply(make_body(parse_qs(urlsplit(exchange.seen.target).query).get("q", [""])[0]))

    site.handle(path, handler)


def static(echo):
    return article("Tide pools", f"You asked for {echo}.")


def scripted(echo):
    script = f"<script>window.page = {json.dumps(static(echo))}</script>"
    return SHELL.replace("</head>", f"{script}</head>")


def long(echo):
    return article("Tide tables", *(f"On day {day}, {echo} saw the tide turn twice." for day in range(600)))


def tides():
    """A table, so that liteparse is asked too."""
    rows = [["Port", "High", "Low"], ["Leith", "5.6", "0.8"], ["Oban", "4.0", "0.7"]]
    return "".join(
        text(72 + 100 * x, 700 - 16 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)
    )


def results(echo):
    return {"items": [{"url": f"http://found.example/static?q={echo}", "title": echo, "snippet": "Pools"}]}


def visits(echo):
    """When each page with this echo was asked for."""
    pages = (seen for seen in site.requests if seen.path != "/visits")
    return [seen.at for seen in pages if f"q={echo}" in seen.target]


route("/static", static)
route("/scripted", scripted)
route("/slow", static, delay=8)
route("/long", long)
route("/engine", results)
route("/visits", visits)
site.serve("/app.js", "document.body.innerHTML = window.page", content_type="text/javascript")
site.serve("/tides.pdf", pdf(tides()), content_type="application/pdf")
site.serve("/broken.pdf", "%PDF-1.7 and no more", content_type="application/pdf")
site.serve_forever()
