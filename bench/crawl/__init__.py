"""Crawl jobs beside other crawlers, and at scale."""
