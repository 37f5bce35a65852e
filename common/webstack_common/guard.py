"""The one way out: resolve a name, check every address, and dial a checked one."""

import time
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from webstack_common.addresses import Address, AddressPolicy, parse_endpoint
from webstack_common.failures import Failure, Reason
from webstack_common.sites import SiteList

if TYPE_CHECKING:
    from dns.asyncresolver import Resolver
    from dns.resolver import Answer

_RESOLV_CONF = "/etc/resolv.conf"
_DNS_SECONDS = 5.0
_WAIT_FOR_AAAA_SECONDS = 0.1
_MIN_TTL_SECONDS = 10.0  # So that the hops of one read ask once.
_MAX_NAMES = 2000
_DNS_TIMEOUT = Failure(Reason.TIMEOUT, "The DNS server did not answer in time. Try again later.")


class Guard:
    def __init__(self, policy: AddressPolicy, blackouts: SiteList, dns_servers: Sequence[str]) -> None:
        self.blackouts = blackouts
        self._policy = policy
        self._dns_servers = dns_servers
        self._answers: dict[str, tuple[float, list[Address]]] = {}
        self._resolver: Resolver | None = None
        self._configuration: object = None

    async def resolve(self, host: str, port: int) -> list[str] | Failure:
        """The addresses to dial, IPv4 and IPv6 in turn. Dial these, never the name: its answer may change."""
        if host in self.blackouts or f"[{host}]" in self.blackouts:
            return Failure(Reason.DOMAIN_BLACKOUT)
        addresses = await self._look_up(host.strip("[]").rstrip(".").lower())
        if isinstance(addresses, Failure):
            return addresses
        if not all(self._policy.permits(address, port) for address in addresses):
            return Failure(Reason.PRIVATE_ADDRESS)
        families = ([str(each) for each in addresses if each.version == version] for version in (4, 6))
        return list(filter(None, chain(*zip_longest(*families))))

    async def _look_up(self, host: str) -> list[Address] | Failure:
        with suppress(ValueError):
            return [ip_address(host)]
        if host.rpartition(".")[2] == "localhost":  # RFC 6761: never asked of DNS.
            return [ip_address("127.0.0.1")]
        self._notice_a_new_network()
        expires_at, known = self._answers.get(host, (0.0, []))
        if expires_at > time.time():
            return known
        answers = await self._ask_both(host)
        found = [answer for answer in answers if not isinstance(answer, Failure)]
        if not found:
            return _DNS_TIMEOUT if _DNS_TIMEOUT in answers else Failure(Reason.DNS_FAIL)
        addresses = [ip_address(record.address) for answer in found for record in answer]
        # Without IPv4 addresses, the question for them may have failed, so it is soon asked again.
        has_ipv4 = any(address.version == 4 for address in addresses)
        expires_at = min(answer.expiration for answer in found) if has_ipv4 else 0.0
        self._answers.pop(host, None)
        self._answers[host] = max(expires_at, time.time() + _MIN_TTL_SECONDS), addresses
        if len(self._answers) > _MAX_NAMES:
            del self._answers[next(iter(self._answers))]
        return addresses

    async def _ask_both(self, host: str) -> "list[Answer | Failure]":
        """Some servers fail or ignore AAAA. An answer that is not waited for is not dialled either."""
        import dns.exception
        import dns.resolver

        answers: list[Answer | Failure] = []

        async def ask(kind: str, patience_seconds: float) -> None:
            try:
                answers.append(
                    await self._configured().resolve(host, kind, search=False, lifetime=_DNS_SECONDS)
                )
                questions.cancel_scope.deadline = anyio.current_time() + patience_seconds
            except dns.exception.Timeout:
                answers.append(_DNS_TIMEOUT)
            except dns.resolver.NXDOMAIN:
                if kind == "A":
                    questions.cancel_scope.deadline = anyio.current_time() + patience_seconds
            except (dns.exception.DNSException, UnicodeError):
                pass

        async with anyio.create_task_group() as questions:
            questions.start_soon(ask, "A", _WAIT_FOR_AAAA_SECONDS)
            questions.start_soon(ask, "AAAA", _DNS_SECONDS)  # Many machines cannot reach IPv6.
        return answers

    def _notice_a_new_network(self) -> None:
        """A laptop that moves, or joins a VPN, gets other servers, which may give other answers."""
        if self._dns_servers:
            return
        with suppress(OSError):  # The file is missing for a moment while it is replaced.
            file = Path(_RESOLV_CONF).stat()
            if (version := (file.st_ino, file.st_mtime_ns, file.st_size)) != self._configuration:
                self._configuration, self._resolver = version, None
                self._answers.clear()

    def _configured(self) -> "Resolver":
        """On first need: dnspython's imports would be a fifth of a cached read from the command line."""
        import dns.asyncresolver
        import dns.nameserver
        import dns.resolver

        if self._resolver:
            return self._resolver
        resolver = dns.asyncresolver.Resolver(_RESOLV_CONF, configure=not self._dns_servers)
        if self._dns_servers:
            resolver.nameservers = [
                dns.nameserver.Do53Nameserver(str(address), port or 53)
                for address, port in map(parse_endpoint, self._dns_servers)
            ]
        self._resolver = resolver
        return resolver
