"""robots.txt for the documents that a page goes on to ask for. The proxy sees only their addresses."""

import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache, lru_cache

import ada_url
import anyio
import httpx

from webstack_common.failures import Failure, Reason
from webstack_common.proxy import refusal
from webstack_common.robots import MAX_ROBOTS_BYTES, RobotsRules
from webstack_common.sites import SiteList
from webstack_common.wire import RobotsPolicy, Snapshot

_NO_RULES = (Reason.TOO_MANY_REDIRECTS, Reason.INVALID_URL, Reason.UNSUPPORTED_CONTENT_TYPE)
_DOWNLOAD_SECONDS = 4.0
_KEPT_SECONDS = 600
_MAX_KEPT = 64
_parse = lru_cache(_MAX_KEPT)(RobotsRules)


_tls = cache(httpx.create_ssl_context)


class RobotsFiles:
    """Those that the router did not send. They are kept in memory, for all of this browser's renders."""

    def __init__(
        self, proxy_url: str, user_agent: str, render: Callable[[str], Awaitable[Snapshot | Failure]]
    ) -> None:
        self._proxy_url = proxy_url
        self._user_agent = user_agent
        self._render = render
        self._kept: dict[str, tuple[float, str]] = {}

    async def text(self, origin: str) -> str | Failure:
        if (kept := self._kept.get(origin)) and time.monotonic() < kept[0]:
            return kept[1]
        url = f"{origin}/robots.txt"
        file: Snapshot | Failure | None = None
        with anyio.move_on_after(_DOWNLOAD_SECONDS), suppress(httpx.HTTPError, httpx.InvalidURL, OSError):
            file = await self._download(url)
        # A render costs far more, but some sites answer only browsers.
        if isinstance(text := _text(file or await self._render(url)), str):
            self._kept = dict(list(self._kept.items())[-_MAX_KEPT:])
            self._kept[origin] = time.monotonic() + _KEPT_SECONDS, text
        return text

    async def _download(self, url: str) -> Snapshot | Failure | None:
        async with (
            httpx.AsyncClient(
                proxy=self._proxy_url,
                trust_env=False,
                verify=_tls(),
                follow_redirects=True,
                headers={"User-Agent": self._user_agent, "Accept-Encoding": "identity"},
            ) as client,
            client.stream("GET", url) as response,
        ):
            if refused := refusal(str(response.url), response.status_code):
                return None if refused.reason is Reason.CONNECTION_FAILED else refused
            if "cf-mitigated" in response.headers:
                return None
            body = b""
            async for part in response.aiter_bytes():
                if len(body := body + part) > MAX_ROBOTS_BYTES:
                    break
            return Snapshot(url=url, status=response.status_code, body=body)


def _text(file: Snapshot | Failure) -> str | Failure:
    if isinstance(file, Failure):
        return "" if file.reason in _NO_RULES else file
    if file.status >= 500:
        return Failure(Reason.ROBOTS_UNAVAILABLE)
    body = file.body if file.status < 300 else b""
    if len(body) > MAX_ROBOTS_BYTES:
        body = body[:MAX_ROBOTS_BYTES].rpartition(b"\n")[0]  # Half a rule is another rule.
    return body.decode("utf-8-sig", "replace")


class RobotsCheck:
    """For one render."""

    def __init__(self, policy: RobotsPolicy | None, files: RobotsFiles) -> None:
        self._is_off = policy is None
        self._exempt = SiteList(policy.exempt_sites if policy else ())
        self._texts: dict[str, str | Failure] = dict(policy.files) if policy else {}
        self._files = files
        self._turns: dict[str, anyio.Lock] = defaultdict(anyio.Lock)

    async def refusal(self, url: str) -> Failure | None:
        parsed = ada_url.URL(url)
        if self._is_off or parsed.hostname in self._exempt:
            return None
        async with self._turns[parsed.origin]:
            if parsed.origin not in self._texts:
                self._texts[parsed.origin] = await self._files.text(parsed.origin)
        if isinstance(text := self._texts[parsed.origin], Failure):
            return text
        return None if _parse(text).allows(url) else Failure(Reason.ROBOTS_DISALLOW)
