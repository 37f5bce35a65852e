"""robots.txt, by RFC 9309."""

import re
from collections.abc import Awaitable, Callable
from functools import lru_cache

from anyio import to_thread

from webstack.state.cache import SealedCache
from webstack.state.limiter import Limiter
from webstack_common.failures import BOT_WALLS, Failure, Reason
from webstack_common.robots import HIDDEN, RobotsRules
from webstack_common.wire import Snapshot

ROBOTS_SECONDS = 6 * 3600
_KIND = "robots.1"
_UNAVAILABLE_SECONDS = 60
_UNAVAILABLE = b"\0unavailable"
_HIDDEN = HIDDEN.encode()
_INLINE_BYTES = 16 * 1024  # A file at the limit takes a third of a second to parse.
_ROBOTS_URL = re.compile(r"(https?://[^/]+)/robots\.txt")


@lru_cache(maxsize=64)
def _parse(body: bytes) -> RobotsRules:
    return RobotsRules(body.decode("utf-8-sig", "replace"))


class Robots:
    def __init__(self, cache: SealedCache, limiter: Limiter) -> None:
        self._cache = cache
        self._limiter = limiter

    async def rules(
        self, origin: str, site: str, tier: str, download: Callable[[], Awaitable[Snapshot | Failure]]
    ) -> RobotsRules | Failure:
        """If the host cannot be reached or is refused, that failure is the answer."""
        body: bytes | Failure | None = await self._recall(origin, tier)
        if body is None:
            async with self._limiter.lease(self._cache.fingerprint(f"{_KIND} {origin}")):
                body = await self._recall(origin, tier)
                if body is None:
                    body = await self._learn(origin, site, tier, await download())
        if body == _UNAVAILABLE:
            return Failure(Reason.ROBOTS_UNAVAILABLE, retry_after_seconds=_UNAVAILABLE_SECONDS)
        if isinstance(body, Failure):
            return body
        return _parse(body) if len(body) < _INLINE_BYTES else await to_thread.run_sync(_parse, body)

    async def known(self, origin: str, *tiers: str) -> str | None:
        """The file's text, if it is cached, for a browser that must judge later navigations itself."""
        body = await self._recall(origin, *tiers)
        return None if body is None or body == _UNAVAILABLE else body.decode("utf-8-sig", "replace")

    async def _recall(self, origin: str, *tiers: str) -> bytes | None:
        for key in (origin, *(f"{origin} {tier}" for tier in tiers)):
            if (entry := await self._cache.get(_KIND, key)) and entry.fresh:
                return entry.payload
        return None

    async def _learn(self, origin: str, site: str, tier: str, result: Snapshot | Failure) -> bytes | Failure:
        status = (result.origin_status or 0) if isinstance(result, Failure) else result.status
        keys, body, seconds = {origin}, b"", ROBOTS_SECONDS
        if isinstance(result, Failure) and result.reason in BOT_WALLS and status < 500:
            keys, body = {f"{origin} {tier}"}, _HIDDEN
        elif isinstance(result, Failure):
            if result.reason not in (Reason.TOO_MANY_REDIRECTS, Reason.INVALID_URL):
                return result
        elif status >= 500:
            body, seconds = _UNAVAILABLE, _UNAVAILABLE_SECONDS
        elif status == 429:  # It allows, as any 4xx does, but the real rules are yet to be seen.
            seconds = _UNAVAILABLE_SECONDS
        elif status < 300:
            # Half a rule is another rule: `Disallow: /a`, cut short, closes the whole site.
            body = b"\n".join(result.body.splitlines()[:-1]) if result.cut else result.body
        if isinstance(result, Snapshot) and (own := _ROBOTS_URL.fullmatch(result.url)) and site in own[1]:
            keys.add(own[1])  # The apex sent us to the file of `www`, where the page will lead too.
        for key in keys:
            await self._cache.put(_KIND, key, body, site=site, fresh_seconds=seconds)
        return body
