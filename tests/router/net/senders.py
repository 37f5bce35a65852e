"""The two senders on their own, so that no retry of the fetcher's can hide a failure."""

from contextlib import aclosing
from urllib.parse import urlsplit

from tests.support.stack import OnlyThese
from webstack.net.download import Downloader
from webstack.net.hop import Hop


def open_sender(*allowed, kind=Downloader, dns=None):
    settings = OnlyThese(allow_addresses=list(allowed), dns_servers=[dns.address] if dns else [])
    return aclosing(kind(settings.guard()))


def hop(url, **fields):
    parts = urlsplit(url)
    return Hop(url, parts.hostname, parts.port, **fields)
