"""Tier 3: a URL to a snapshot, in Chromium. Importing this needs neither Playwright nor Crawl4AI."""

from webstack_tier3.browser import Browser, open_browser

__all__ = ["Browser", "open_browser"]
