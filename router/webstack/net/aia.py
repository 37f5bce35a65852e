"""Finding a certificate's issuers by the addresses inside it (Authority Information Access)."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from cryptography.x509.verification import (
    Criticality,
    ExtensionPolicy,
    PolicyBuilder,
    Store,
    VerificationError,
)

from webstack.net.hop import Hop
from webstack.net.tls import tls_context
from webstack_common.wire import Snapshot

_MAX_FETCHES = 5  # As in Chrome.
_MAX_CERTIFICATES_PER_FILE = 16
_FORMATS: list[Callable[[bytes], list[x509.Certificate]]] = [
    lambda data: [x509.load_der_x509_certificate(data)],
    x509.load_pem_x509_certificates,
    pkcs7.load_der_pkcs7_certificates,
    pkcs7.load_pem_pkcs7_certificates,
]
_MALFORMED = (ValueError, x509.InvalidVersion, x509.DuplicateExtension, x509.UnsupportedGeneralNameType)


async def find_issuers(hop: Hop, sent_pem: str, known_pem: str) -> str | None:
    """As PEM, the path from the server's certificate to a root that we already trust, if there is one."""
    if not (sent := _parse(sent_pem.encode())):
        return None
    roots = Store([root for der in tls_context().get_ca_certs(binary_form=True) for root in _parse(der)])
    candidates, asked = sent[1:] + _parse(known_pem.encode()), set[str]()
    # The last certificate sent is the one whose issuer is missing, unless the server sent a wrong one.
    urls = [url for certificate in sent for url in _issuer_urls(certificate)]
    while not (path := _valid_path(hop.host, sent[0], candidates, roots)):
        urls = [url for url in urls if url not in asked]
        if not urls or not hop.fetch_file or len(asked) == _MAX_FETCHES:
            return None
        asked.add(url := urls.pop())
        file = await hop.fetch_file(url)
        if isinstance(file, Snapshot) and file.status == 200:
            fetched = _parse(file.body)[:_MAX_CERTIFICATES_PER_FILE]
            candidates += fetched
            urls += [url for certificate in fetched for url in _issuer_urls(certificate)]
    if all(certificate in sent for certificate in path[:-1]):  # Nothing was missing, so the refusal stands.
        return None
    return "".join(certificate.public_bytes(Encoding.PEM).decode() for certificate in path[1:])


def _valid_path(
    host: str, leaf: x509.Certificate, candidates: list[x509.Certificate], roots: Store
) -> list[x509.Certificate] | None:
    """Checks signatures, dates, names and who may issue. The handshake then checks it all again."""
    anything = ExtensionPolicy.permit_all()  # Private authorities seldom meet the public web's profile.
    builder = PolicyBuilder().store(roots)
    builder = builder.extension_policies(
        ca_policy=anything.require_present(x509.BasicConstraints, Criticality.AGNOSTIC, None),
        ee_policy=anything.require_present(x509.SubjectAlternativeName, Criticality.AGNOSTIC, None),
    )
    with suppress(VerificationError, *_MALFORMED):
        return builder.build_server_verifier(_subject(host)).verify(leaf, candidates)
    return None


def _subject(host: str) -> x509.IPAddress | x509.DNSName:
    with suppress(ValueError):
        return x509.IPAddress(ip_address(host.strip("[]")))
    return x509.DNSName(host.rstrip("."))


def _parse(data: bytes) -> list[x509.Certificate]:
    with warnings.catch_warnings(action="ignore"):  # Old roots break rules that came after them.
        for load in _FORMATS:
            with suppress(*_MALFORMED, UnsupportedAlgorithm):
                return load(data)
    return []


def _issuer_urls(certificate: x509.Certificate) -> list[str]:
    """Plain HTTP only, as in Chrome: a file behind TLS could need the very certificate that it holds."""
    with suppress(x509.ExtensionNotFound, *_MALFORMED):
        return [
            entry.access_location.value
            for entry in certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
            if entry.access_method == AuthorityInformationAccessOID.CA_ISSUERS
            and isinstance(entry.access_location, x509.UniformResourceIdentifier)
            and entry.access_location.value.lower().startswith("http://")
        ][::-1]  # They are taken from the end.
    return []
