"""Scrapy with Trafilatura: `python scrapy_peer.py URL` prints the pages and the seconds."""

import sys
import time
from urllib.parse import urlsplit

import scrapy
import trafilatura
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor

START = sys.argv[1]
moments = []


class Manual(scrapy.Spider):
    name = "manual"
    start_urls = (START,)
    allowed_domains = (urlsplit(START).hostname,)
    links = LinkExtractor(allow=f"^{START}")

    def parse(self, response):
        trafilatura.extract(
            response.text, url=response.url, output_format="markdown", include_links=True, with_metadata=True
        )
        moments.append(time.perf_counter())
        yield from response.follow_all(self.links.extract_links(response))


process = CrawlerProcess(
    {
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
        "HTTPPROXY_ENABLED": False,
        "DOWNLOAD_DELAY": 0,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
    }
)
process.crawl(Manual)
process.start()
print(len(moments), moments[-1] - moments[0])
