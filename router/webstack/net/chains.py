"""Servers that leave intermediate certificates out of their chain."""

import ssl

import anyio

from webstack.net.dial import dial
from webstack.net.hop import Hop
from webstack.net.tls import empty_context
from webstack_common.failures import Failure
from webstack_common.guard import Guard

_MAX_HOSTS = 256


class Chains:
    """A completed chain serves its own host alone, and is never added to what we trust."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._issuers: dict[tuple[str, int], str] = {}

    def issuers(self, hop: Hop) -> str | None:
        """As PEM, the intermediates that this host needs and the trusted root that they lead to."""
        return self._issuers.get((hop.host, hop.port))

    async def complete(self, hop: Hop) -> bool:
        """Call it when a certificate was refused. True if `issuers` has changed, so a new try may work."""
        from webstack.net.aia import find_issuers  # Few sites pay for importing X.509.

        before, found = self.issuers(hop), None
        if sent := await self._sent_by(hop):
            found = await find_issuers(hop, sent, "".join(set(self._issuers.values())))
        self._issuers.pop((hop.host, hop.port), None)
        if found:
            self._issuers[hop.host, hop.port] = found
            if len(self._issuers) > _MAX_HOSTS:
                del self._issuers[next(iter(self._issuers))]
        return found != before

    async def _sent_by(self, hop: Hop) -> str:
        """A failed handshake keeps no certificate, so shake hands again, unchecked, and send nothing."""
        unchecked = empty_context()
        unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
        stream = await dial(self._guard, hop.host, hop.port, unchecked)
        if isinstance(stream, Failure):
            return ""
        try:
            # Public from Python 3.13.
            chain = stream.get_extra_info("ssl_object")._sslobj.get_unverified_chain()
            return "".join(certificate.public_bytes() for certificate in chain or ())
        finally:
            with anyio.CancelScope(shield=True):
                await stream.aclose()
