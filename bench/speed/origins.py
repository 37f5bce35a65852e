"""Named sites over TLS that answer late, and what each saw of its visitors."""

import itertools
import socket
import ssl
import time
from contextlib import ExitStack
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from bench.speed.pages import typical_page
from tests.support.internet import AUTHORITY, server_tls
from tests.support.site import Exchange, Site

DELAY_SECONDS = 0.15
ROBOTS = "/robots.txt"


class Served(NamedTuple):
    started: float
    ended: float
    path: str


class Origin(Site):
    """One registrable domain and its `www.`. Every response waits; a TCP or TLS handshake does not.

    A page is at `/NAME/`. `/NAME` leads there by two redirects: to `www.`, and then to the slash.
    """

    def __init__(self, domain: str) -> None:
        super().__init__(tls=server_tls(domain, f"www.{domain}"))
        self.domain = domain
        self.served: list[Served] = []
        self._pages: dict[str, tuple[str, float]] = {}
        self.handle("*", self._answer)

    def page(self, name: str, delay_seconds: float = DELAY_SECONDS) -> str:
        self._pages[f"/{name}/"] = typical_page(name), delay_seconds
        return self.url(f"/{name}/", self.domain)

    def _answer(self, exchange: Exchange) -> None:
        seen = exchange.seen
        page, delay_seconds = self._pages.get(seen.path, (None, DELAY_SECONDS))
        time.sleep(delay_seconds)
        # Noted before the reply, which lets the next request come at once.
        self.served.append(Served(seen.at, time.monotonic(), seen.path))
        if page:
            exchange.reply(page)
        elif seen.path == ROBOTS:
            exchange.reply("User-agent: *\nDisallow: /private/\n", content_type="text/plain")
        elif seen.headers["Host"].startswith("www."):
            exchange.reply(status=301, headers={"Location": f"{seen.path}/"})
        else:
            exchange.reply(status=301, headers={"Location": self.url(seen.path, f"www.{self.domain}")})

    @property
    def most_at_once(self) -> int:
        return max(sum(other.started <= at < other.ended for other in self.served) for at, *_ in self.served)

    @property
    def least_gap_seconds(self) -> float:
        """Between the starts of reads. The first starts with robots.txt, and a redirect starts none."""
        starts: dict[str, float] = {}
        for started, _, path in sorted(self.served):
            if path != ROBOTS:
                starts.setdefault(path.strip("/"), started if starts else min(self.served).started)
        gaps = (later - earlier for earlier, later in itertools.pairwise(starts.values()))
        return min(gaps, default=float("inf"))


class PlainClient:
    """The yardstick. It looks up no name, converts nothing, and keeps its connection between redirects."""

    def __init__(self) -> None:
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        AUTHORITY.configure_trust(self._tls)

    def get(self, url: str) -> str:
        """Each call starts with no connection."""
        connections: dict[str, HTTPConnection] = {}
        with ExitStack() as cleanup:
            while True:
                parts = urlsplit(url)
                if parts.netloc not in connections:
                    plain = socket.create_connection(("127.0.0.1", parts.port))
                    plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                    secure = cleanup.enter_context(
                        self._tls.wrap_socket(plain, server_hostname=parts.hostname)
                    )
                    connections[parts.netloc] = HTTPConnection(parts.netloc)
                    connections[parts.netloc].sock = secure
                connections[parts.netloc].request("GET", parts.path)
                response = connections[parts.netloc].getresponse()
                body = response.read()
                if not (location := response.getheader("Location")):
                    return body.decode()
                url = urljoin(url, location)
