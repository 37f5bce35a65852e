"""Tier 2's way of sending one request: with a browser's TLS and headers, under the same guard and limits."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

import anyio

from webstack.net.body import receive
from webstack.net.chains import Chains
from webstack.net.hop import Hop
from webstack.net.idle import IdleConnections
from webstack.net.inflate import ACCEPT_ENCODING
from webstack.net.tls import trust_file
from webstack_common.failures import Failure, Reason
from webstack_common.guard import Guard
from webstack_common.wire import Snapshot

if TYPE_CHECKING:
    from curl_cffi import Response

_REFUSED_CERTIFICATE = Failure(Reason.TLS_ERROR)
_BROKEN_HTTP2 = Failure(Reason.CONNECTION_FAILED)
_CURL_FAILURES = {
    16: _BROKEN_HTTP2,
    28: Failure(Reason.TIMEOUT),
    35: Failure(Reason.TLS_ERROR),
    60: _REFUSED_CERTIFICATE,
    92: _BROKEN_HTTP2,
}
_NO_PARTIAL_CHAIN = 1 << 2  # Else curl takes an intermediate for a root.


class Impersonator:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._chains = Chains(guard)
        self._idle = IdleConnections[_Session]()

    async def send(self, hop: Hop) -> Snapshot | Failure:
        addresses = await self._guard.resolve(hop.host, hop.port)
        if isinstance(addresses, Failure):
            return addresses
        result = await self._send(hop, addresses)
        if result is _REFUSED_CERTIFICATE and await self._chains.complete(hop):
            result = await self._send(hop, addresses)
        return await self._send(hop, addresses, http2=False) if result is _BROKEN_HTTP2 else result

    async def aclose(self) -> None:
        await self._idle.aclose()

    async def _send(self, hop: Hop, addresses: list[str], *, http2: bool = True) -> Snapshot | Failure:
        issuers = self._chains.issuers(hop)
        key = hop.host, hop.port, frozenset(addresses), issuers
        session = (self._idle.take(key) if http2 else None) or _Session(hop.port, addresses, issuers, http2)
        try:
            return await session.send(hop)
        finally:
            await (self._idle.keep(key, session) if session.is_reusable else session.aclose())


class _Session:
    """curl's connection to one host. It carries one request at a time, and keeps no cookie."""

    def __init__(self, port: int, addresses: list[str], issuers: str | None, http2: bool) -> None:
        from curl_cffi import AsyncSession, CurlOpt  # Only a bot wall pays for these.

        self.is_reusable = False
        """The last body was read to its end. Any other is stopped by closing the session."""
        checked = ",".join(f"[{address}]" if ":" in address else address for address in addresses)
        options: dict[CurlOpt, Any] = {
            CurlOpt.RESOLVE: [f"*:{port}:{checked}"],  # Whatever name curl finds in the URL.
            CurlOpt.NOPROXY: "*",
            CurlOpt.HTTP_CONTENT_DECODING: 0,  # curl would pass a cut gzip stream as whole.
        }
        if issuers:
            options |= {CurlOpt.CAINFO_BLOB: issuers.encode(), CurlOpt.SSL_OPTIONS: _NO_PARTIAL_CHAIN}
        self._curl: AsyncSession[Response] = AsyncSession(
            verify=trust_file(),  # type: ignore[arg-type]  # It takes a path too.
            impersonate="chrome",
            http_version=None if http2 else "v1",
            trust_env=False,
            discard_cookies=True,
            curl_options=options,
        )

    async def send(self, hop: Hop) -> Snapshot | Failure:
        from curl_cffi import CurlError

        self.is_reusable = False
        try:
            response = await self._curl.get(
                hop.url,
                headers={name: value for name, value in hop.headers.items() if name.lower() != "user-agent"},
                accept_encoding=ACCEPT_ENCODING,
                allow_redirects=False,
                quote=False,
                timeout=None,
                stream=True,
            )
            async with aclosing(self._chunks(response)) as chunks:
                return await receive(hop, response.status_code, response.headers.raw, chunks, CurlError)
        except CurlError as error:
            return _CURL_FAILURES.get(error.code) or Failure(Reason.CONNECTION_FAILED)

    async def aclose(self) -> None:
        with anyio.CancelScope(shield=True):
            await self._curl.close()

    async def _chunks(self, response: "Response") -> AsyncGenerator[bytes]:
        async for chunk in response.aiter_content():  # type: ignore[no-untyped-call]
            yield chunk
        self.is_reusable = True
