"""Crawl4AI's breadth-first deep crawl: `python -m bench.crawl.crawl4ai_peer URL PAGES`."""

import asyncio
import sys
import time
from pathlib import Path

from bench.speed.peers import CRAWL4AI_PAGES_AT_ONCE, crawl4ai_crawler, crawl4ai_home
from tests.support.programs import require


async def deep_crawl(url: str, pages: int) -> tuple[int, float]:
    from crawl4ai import CrawlerRunConfig
    from crawl4ai.deep_crawling import BFSDeepCrawlStrategy

    config = CrawlerRunConfig(
        deep_crawl_strategy=BFSDeepCrawlStrategy(max_depth=10, max_pages=pages),
        verbose=False,
        delay_before_return_html=0,
        mean_delay=0,
        max_range=0,
        semaphore_count=CRAWL4AI_PAGES_AT_ONCE,
    )
    async with await crawl4ai_crawler(Path(require("chromium-headless-shell", "chromium")), url) as crawler:
        await crawler.arun(url, CrawlerRunConfig(verbose=False))
        started = time.perf_counter()
        results = await crawler.arun(url, config)
        return sum(result.success for result in results), time.perf_counter() - started


if __name__ == "__main__":
    with crawl4ai_home():
        print(*asyncio.run(deep_crawl(sys.argv[1], int(sys.argv[2]))))
