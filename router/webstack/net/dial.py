"""Opening a connection. The guard sits here, so the address checked is the address dialled."""

import ssl
from collections.abc import Sequence
from contextlib import suppress

import anyio
import httpcore

from webstack.net.hop import UNREACHABLE
from webstack_common.failures import Failure, Reason
from webstack_common.guard import Guard

_CONNECT_SECONDS = 8.0
_HEAD_START_SECONDS = 0.25  # RFC 8305
_MAX_ADDRESSES = 6
_UNKNOWN_ISSUER = (2, 20, 21)  # OpenSSL's codes for a chain that ends too early.

UNKNOWN_ISSUER = Failure(Reason.TLS_ERROR)
"""This very object, where an intermediate certificate may be all that is missing."""


async def dial(
    guard: Guard, host: str, port: int, tls: ssl.SSLContext | None, *, http2: bool = False
) -> httpcore.AsyncNetworkStream | Failure:
    addresses = await guard.resolve(host, port)
    if isinstance(addresses, Failure):
        return addresses
    with anyio.move_on_after(_CONNECT_SECONDS):
        stream = await _first_to_answer(addresses, port)
        if stream is None:
            return UNREACHABLE
        return await _shake_hands(stream, host, tls, http2) if tls else stream
    return Failure(Reason.TIMEOUT)


async def _first_to_answer(addresses: Sequence[str], port: int) -> httpcore.AsyncNetworkStream | None:
    opened: list[httpcore.AsyncNetworkStream] = []

    async def connect(address: str, failed: anyio.Event) -> None:
        with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
            opened.append(await httpcore.AnyIOBackend().connect_tcp(address, port))
            attempts.cancel_scope.cancel()
        failed.set()

    try:
        async with anyio.create_task_group() as attempts:
            for address in addresses[:_MAX_ADDRESSES]:
                attempts.start_soon(connect, address, failed := anyio.Event())
                with anyio.move_on_after(_HEAD_START_SECONDS):
                    await failed.wait()
        return opened.pop(0) if opened else None
    finally:
        with anyio.CancelScope(shield=True):
            for spare in opened:
                await spare.aclose()


async def _shake_hands(
    stream: httpcore.AsyncNetworkStream, host: str, tls: ssl.SSLContext, http2: bool
) -> httpcore.AsyncNetworkStream | Failure:
    # The context is shared, but nothing else runs between here and the start of the handshake.
    tls.set_alpn_protocols(["h2", "http/1.1"] if http2 else ["http/1.1"])
    try:
        return await stream.start_tls(tls, host.strip("[]").rstrip("."))
    except BaseException as error:
        with anyio.CancelScope(shield=True):
            await stream.aclose()
        if isinstance(error, httpcore.ConnectError | httpcore.ConnectTimeout | OSError):
            return _handshake_failure(error)
        raise


def _handshake_failure(error: BaseException | None) -> Failure:
    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    if error is None or isinstance(error, ssl.SSLWantReadError | ssl.SSLEOFError):
        return Failure(Reason.CONNECTION_FAILED)
    is_short = isinstance(error, ssl.SSLCertVerificationError) and error.verify_code in _UNKNOWN_ISSUER
    return UNKNOWN_ISSUER if is_short else Failure(Reason.TLS_ERROR)
