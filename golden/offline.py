"""The offline site on loopback, and a stack that can reach nothing else."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from golden import FOLDER
from tests.support import documents, pages
from tests.support.site import Exchange, Site
from tests.support.stack import open_test_stack, read
from webstack.core.backend import Backend

_START_TRIES = 4


@asynccontextmanager
async def open_offline(*, needs_browser: bool) -> AsyncIterator[tuple[Backend, str]]:
    """The stack, and the site's origin."""
    with Site() as site:
        _fill(site)
        async with open_test_stack(site, tiers="1,2,3") as stack:
            if needs_browser:
                await _start_browser(stack, site)
            yield stack, site.url("")


async def _start_browser(stack: Backend, site: Site) -> None:
    """On a busy machine its start can outlast a render, and the first page would go to the next tier."""
    for _ in range(_START_TRIES):
        if not (await read(stack, site.url("/article.html"), tier=3)).error:
            return


def _fill(site: Site) -> None:
    for file in (FOLDER / "site").iterdir():
        site.serve(f"/{file.name}", file.read_bytes(), content_type=mimetypes.guess_type(file)[0])
    japanese = (FOLDER / "site" / "japanese.html").read_text(encoding="utf-8")
    site.serve("/japanese.html", japanese.encode("shift_jis"), content_type="text/html; charset=Shift_JIS")
    site.serve("/challenge", pages.CHALLENGE)
    site.serve("/members", pages.LOGIN)
    site.handle("/browsers-only", _serve_browsers_only)
    site.serve("/report", _report(), content_type="application/octet-stream")
    site.serve("/minutes.docx", documents.docx(" ".join(pages.PARAGRAPHS)), content_type=None)


def _serve_browsers_only(exchange: Exchange) -> None:
    if "Sec-Fetch-Mode" in exchange.seen.headers:
        exchange.reply(pages.article())
    else:
        exchange.reply(pages.CHALLENGE, 403)


def _report() -> bytes:
    first = documents.text(72, 720, "Shore survey", size=22, font="bold") + documents.lines(
        72,
        680,
        [
            "Twelve volunteers walked the north shore on the lowest tide of March, and",
            "counted every limpet inside forty frames laid from the cliff to the water.",
            "The frames nearest the cliff held the fewest, as they have in each year",
            "since the survey began, and the middle of the shore held the most.",
        ],
    )
    second = documents.text(72, 720, "Findings", size=16, font="bold") + documents.lines(
        72,
        690,
        [
            "The count rose by a tenth where the weed had been torn away by winter",
            "storms. We will lay the same frames again in September, to learn whether",
            "the young limpets have lasted through the summer.",
        ],
    )
    return bytes(documents.pdf(first, second, info="/Title (Shore survey)"))
