"""What adapters remember between reads: which platform a host runs, and an API's tokens."""

import json
from typing import Any

from webstack.read.target import Target
from webstack.state.cache import SealedCache

_VERDICT = "platform.1"
_TOKENS = "tokens.1"
_VERDICT_SECONDS = 86_400


class Memory:
    def __init__(self, cache: SealedCache) -> None:
        self._cache = cache

    async def verdict(self, platform: str, target: Target) -> bool | None:
        entry = await self._cache.get(_VERDICT, f"{platform} {target.origin}")
        return entry.payload == b"yes" if entry and entry.fresh else None

    async def remember(self, platform: str, target: Target, verdict: bool) -> None:
        key, payload = f"{platform} {target.origin}", b"yes" if verdict else b"no"
        await self._cache.put(_VERDICT, key, payload, site=target.site, fresh_seconds=_VERDICT_SECONDS)

    async def tokens(self, account: str) -> dict[str, Any]:
        entry = await self._cache.get(_TOKENS, account)
        return dict(json.loads(entry.payload)) if entry and entry.fresh else {}

    async def keep_tokens(self, account: str, tokens: dict[str, Any], seconds: float) -> None:
        await self._cache.put(_TOKENS, account, json.dumps(tokens).encode(), fresh_seconds=seconds)
