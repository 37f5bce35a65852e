"""Lists of sites, where a site takes in its subdomains."""

import re
from collections.abc import Iterable, Iterator

import ada_url


def parse_site(text: str) -> str:
    """The host in what an operator typed: `Example.com`, `*.example.com` or a whole URL."""
    text = text.strip().removeprefix("*").removeprefix(".")
    try:
        return ada_url.URL(text if "://" in text else f"http://{text}").hostname.rstrip(".")
    except ValueError:
        raise ValueError(f"{text!r} is not a site name such as example.com") from None


def is_loopback(host: str) -> bool:
    return bool(re.fullmatch(r"localhost|::1|127(\.\d+){3}", host))


def parents(host: str) -> Iterator[str]:
    """`a.example.com`, then `example.com`, then `com`."""
    host = host.lower().rstrip(".")
    while host:
        yield host
        host = host.partition(".")[2]


class SiteList:
    def __init__(self, sites: Iterable[str]) -> None:
        self._sites = frozenset(map(parse_site, sites))

    def __contains__(self, host: str) -> bool:
        return bool(self._sites) and not self._sites.isdisjoint(parents(host))

    def __iter__(self) -> Iterator[str]:
        return iter(self._sites)

    def __bool__(self) -> bool:
        return bool(self._sites)
