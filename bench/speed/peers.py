"""The peers, used as their own documentation has them used."""

import asyncio
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
import trafilatura

from bench.speed.client import stopwatch
from webstack_tier3 import profile

CRAWL4AI_PAGES_AT_ONCE = 5  # Its default.
# Its default wait returns a script-built page's "Loading...". This one ends as soon as there is text.
_HAS_TEXT = "js:() => document.body.innerText.length > 200"


def read_with_trafilatura(urls: Sequence[str]) -> list[str]:
    with httpx.Client(trust_env=False, verify=False) as client:  # Plain HTTP: load no certificates.
        return [
            trafilatura.extract(
                client.get(url).text,
                url=url,
                output_format="markdown",
                include_links=True,
                with_metadata=True,
            )
            or ""
            for url in urls
        ]


def read_with_crawl4ai(
    chromium: Path, warm_up: Sequence[str], urls: Sequence[str]
) -> tuple[list[str], float]:
    """The pages, and the seconds that `urls` took. It sets the environment, so give it a process."""
    with crawl4ai_home():
        return asyncio.run(_crawl(chromium, warm_up, urls))


@contextmanager
def crawl4ai_home() -> Iterator[None]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ.update(HOME=folder, CRAWL4_AI_BASE_DIRECTORY=folder, CRAWL4AI_NO_CLOUD_NOTICE="1")
        os.environ.update(PLAYWRIGHT_BROWSERS_PATH=folder)
        os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", PYTHON_DOTENV_DISABLED="1")
        yield


async def _install_for_playwright(chromium: Path) -> None:
    """Crawl4AI takes no executable, so ours is linked where Playwright looks for its own."""
    from playwright.async_api import Error, async_playwright

    async with async_playwright() as playwright:
        try:
            await playwright.chromium.launch()
        except Error as error:
            expected = Path(re.findall(r"Executable doesn't exist at (.+)", error.message)[0])
            expected.parent.mkdir(parents=True)
            os.symlink(chromium, expected)  # noqa: PTH211


async def crawl4ai_crawler(chromium: Path, url: str) -> Any:
    from crawl4ai import AsyncWebCrawler, BrowserConfig
    from crawl4ai.async_logger import AsyncLogger

    await _install_for_playwright(chromium)
    # Our own browser's flags, so that it finds no address but the site's, and has the same savings.
    flags = [*profile.launch_flags(url), f"--proxy-server={profile.DEAD_END}"]
    return AsyncWebCrawler(
        config=BrowserConfig(verbose=False, extra_args=flags),
        logger=AsyncLogger(log_file=None, verbose=False),
    )


async def _crawl(chromium: Path, warm_up: Sequence[str], urls: Sequence[str]) -> tuple[list[str], float]:
    from crawl4ai import CrawlerRunConfig

    crawler = await crawl4ai_crawler(chromium, urls[0])
    config = CrawlerRunConfig(
        verbose=False,
        wait_for=_HAS_TEXT,
        delay_before_return_html=0,
        mean_delay=0,  # Its politeness is off, as ours is.
        max_range=0,
        semaphore_count=CRAWL4AI_PAGES_AT_ONCE,
    )
    async with crawler:
        await crawler.arun_many(list(warm_up), config)
        with stopwatch() as seconds:
            results = await crawler.arun_many(list(urls), config)
    texts = {result.url: str(result.markdown or "") for result in results}
    return [texts[url] for url in urls], seconds()
