"""Getting a URL's bytes under policy, which is applied again at every redirect."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

import anyio

from webstack.net.hop import Hop, Sender
from webstack.policy.pacing import Pacer
from webstack.policy.robots import MAX_ROBOTS_BYTES, Robots, RobotsRules
from webstack.read.target import Target, follow
from webstack.state.trace import phase
from webstack_common.failures import Failure, Reason
from webstack_common.guard import Guard
from webstack_common.sites import SiteList, parents
from webstack_common.wire import Snapshot

_MAX_REDIRECTS = 10
_RETRY_WAITS_SECONDS = (0.2, 0.6)
_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(frozen=True, slots=True, repr=False)
class FetchOptions:
    """How to ask for a URL."""

    headers: Mapping[str, str] = field(default_factory=dict)
    """Sent on every hop."""
    url_headers: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Sent to that exact URL alone, never across a redirect: keys and validators."""
    body: bytes | None = None
    """Makes the first hop a POST."""
    max_bytes: int | None = None
    """Take this much of any type, and mark the snapshot `cut` beyond it."""
    api: bool = False
    """A site's documented public API, which follows its own terms rather than robots.txt."""


@dataclass(frozen=True)
class Fetcher:
    sender: Sender
    guard: Guard
    robots: Robots
    pacer: Pacer
    robots_exempt: SiteList
    site_headers: Mapping[str, Mapping[str, str]] = field(repr=False)
    hop_seconds: float

    async def fetch(
        self, target: Target, ask: FetchOptions | None = None, via: Sender | None = None
    ) -> Snapshot | Failure:
        """Any status that is not a redirect comes back as a snapshot."""
        ask = ask or FetchOptions()
        return await self._follow(target, ask, via or self.sender, obey_robots=not ask.api)

    async def refusal(self, target: Target) -> Failure | None:
        """Why this URL may not be fetched, if it may not."""
        return await self._address_refusal(target) or await self._robots_refusal(target)

    async def robots_rules(self, target: Target) -> RobotsRules | Failure:
        async def download() -> Snapshot | Failure:
            file = follow(target, "/robots.txt")
            ask = FetchOptions(headers={"accept": "text/plain, */*;q=0.8"}, max_bytes=MAX_ROBOTS_BYTES)
            return (
                file
                if isinstance(file, Failure)
                else await self._follow(file, ask, self.sender, obey_robots=False)
            )

        return await self.robots.rules(target.origin, target.site, download)

    async def _address_refusal(self, target: Target) -> Failure | None:
        # The dialer checks again. Checking here refuses at once, without waiting for the site's turn.
        addresses = await self.guard.resolve(target.host, target.port)
        return addresses if isinstance(addresses, Failure) else None

    async def _robots_refusal(self, target: Target) -> Failure | None:
        if target.host in self.robots_exempt:
            return None
        rules = await self.robots_rules(target)
        if isinstance(rules, Failure):
            return rules
        return None if rules.allows(target.url) else Failure(Reason.ROBOTS_DISALLOW)

    async def _follow(
        self, target: Target, ask: FetchOptions, sender: Sender, *, obey_robots: bool
    ) -> Snapshot | Failure:
        first, body, seen = target, ask.body, set[str]()
        while target.url not in seen and len(seen) <= _MAX_REDIRECTS:
            seen.add(target.url)
            is_exempt = not obey_robots and (not ask.api or target.site == first.site)
            if refusal := await (self._address_refusal(target) if is_exempt else self.refusal(target)):
                return refusal
            hop = Hop(target.url, target.host, target.port, self._headers(target, ask), body, ask.max_bytes)
            result = await self._send(hop, target, sender, api=ask.api)
            if (
                isinstance(result, Failure)
                or result.status not in _REDIRECTS
                or "location" not in result.headers
            ):
                return result
            onward = follow(target, result.headers["location"])
            if isinstance(onward, Failure):
                return onward
            target, body = onward, None
        return Failure(Reason.TOO_MANY_REDIRECTS)

    def _headers(self, target: Target, ask: FetchOptions) -> dict[str, str]:
        headers = dict(ask.headers)
        for site in reversed(list(parents(target.host))):
            headers.update(self.site_headers.get(site, {}))
        return headers | dict(ask.url_headers.get(target.url, {}))

    async def _send(self, hop: Hop, target: Target, sender: Sender, *, api: bool) -> Snapshot | Failure:
        async def timed() -> Snapshot | Failure:  # The clock starts when the site's turn has come.
            with anyio.move_on_after(self.hop_seconds), phase("download"):
                return await sender.send(hop)
            return Failure(Reason.TIMEOUT)

        attempt = partial(self.pacer.send, target.site, timed, quota=f"api:{target.host}" if api else None)
        result = await attempt()
        for seconds in _RETRY_WAITS_SECONDS:
            if hop.body is not None or not _is_passing(result):
                break
            await anyio.sleep(seconds * random.uniform(0.5, 1.5))
            result = await attempt()
        return result


def _is_passing(result: Snapshot | Failure) -> bool:
    if isinstance(result, Failure):
        return result.reason is Reason.CONNECTION_FAILED
    # A 503 that names a wait or carries a script (a challenge) will be the same a moment later.
    is_deliberate = result.status == 503 and ("retry-after" in result.headers or b"<script" in result.body)
    return result.status in (500, 502, 503, 504) and not is_deliberate
