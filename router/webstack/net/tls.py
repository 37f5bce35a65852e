"""Whose certificates we trust, and which servers we can talk to."""

import ssl
from functools import cache

import certifi

# Python's own list, then the older suites that Chrome still offers, RSA key exchange among them.
_CIPHERS = (
    "@SECLEVEL=2:ECDH+AESGCM:ECDH+CHACHA20:ECDH+AES+SHA256:ECDH+AES+SHA384:DHE+AESGCM:DHE+AES+SHA256:"
    "ECDHE-RSA-AES128-SHA:ECDHE-RSA-AES256-SHA:AES128-GCM-SHA256:AES256-GCM-SHA384:AES128-SHA:AES256-SHA:"
    "!aNULL:!eNULL:!aDSS"
)
_OP_LEGACY_SERVER_CONNECT = 0x4  # `ssl` names it from Python 3.12.


@cache
def trust_file() -> str:
    """The system's bundle, which `SSL_CERT_FILE` replaces, or Mozilla's where the system has none."""
    return ssl.get_default_verify_paths().cafile or certifi.where()


@cache
def tls_context() -> ssl.SSLContext:
    context = empty_context()
    context.load_verify_locations(trust_file())
    return context


def empty_context() -> ssl.SSLContext:
    """It trusts nobody yet. Only a self-signed certificate that is loaded into it can end a chain."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_ciphers(_CIPHERS)
    # Like Chrome, talk to servers from before RFC 5746, but never renegotiate.
    context.options |= _OP_LEGACY_SERVER_CONNECT | ssl.OP_NO_RENEGOTIATION
    return context
