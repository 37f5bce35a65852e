"""When a site may be asked: the gap between reads, `Crawl-delay`, and the pauses that it asks for."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

import anyio

from webstack.net.hop import retry_after_seconds
from webstack.state.limiter import Limiter
from webstack_common.failures import Failure, Reason
from webstack_common.wire import Snapshot

MAX_SITE_PAUSE_SECONDS = 3600


@dataclass(frozen=True)
class Pacer:
    limiter: Limiter
    concurrency: int
    gap_seconds: float

    async def send(
        self, site: str, request: Callable[[], Awaitable[Snapshot | Failure]], *, quota: str | None = None
    ) -> Snapshot | Failure:
        """Make the request in the site's turn. An API's `quota` is paused apart from the site's pages."""
        if refusal := await self.wait_out(quota or site):
            return refusal
        async with self.limiter.slot(site, concurrency=self.concurrency, gap_seconds=self.gap_seconds):
            result = await self.wait_out(quota or site) or await request()  # A pause may have begun since.
            if isinstance(result, Snapshot) and (seconds := retry_after_seconds(result)):
                await self.pause(quota or site, min(seconds, MAX_SITE_PAUSE_SECONDS))
            return result

    async def pause(self, key: str, seconds: float) -> None:
        await self.limiter.pause(key, seconds)

    async def wait_out(self, key: str, patience_seconds: float = 0) -> Failure | None:
        """Sit out a pause. One that outlasts the patience or the deadline fails at once."""
        while (seconds := await self.limiter.paused_seconds(key)) > 0:
            if seconds > min(patience_seconds, anyio.current_effective_deadline() - anyio.current_time()):
                return Failure(Reason.RATE_LIMITED, retry_after_seconds=round(seconds, 1))
            await anyio.sleep(seconds)
        return None

    @asynccontextmanager
    async def spaced(
        self, key: str, gap_seconds: float, patience_seconds: float
    ) -> AsyncIterator[Failure | None]:
        """One at a time, with a rest after each, as `Crawl-delay` and some APIs' terms ask."""
        async with self.limiter.lease(key):
            refusal = await self.wait_out(key, patience_seconds)
            try:
                yield refusal
            finally:
                if not refusal:
                    with anyio.CancelScope(shield=True):
                        await self.pause(key, gap_seconds)
