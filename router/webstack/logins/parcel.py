"""A login on its way to another machine, encrypted for that machine alone (HPKE, RFC 9180)."""

from base64 import urlsafe_b64decode, urlsafe_b64encode

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from webstack.logins.login import Login
from webstack.state.seal import Seal
from webstack_common.failures import Failure, Reason

_SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)
_KEY, _PARCEL = "webstack-key.1.", "webstack-login.1."
_NO_KEY = Failure(Reason.INVALID_REQUEST, "This is not a key. `webstack logins key` prints the receiver's.")
_NOT_OURS = Failure(
    Reason.INVALID_REQUEST,
    "This is not a login for this installation: it is damaged, or was exported for another key.",
)


def wrap(login: Login, public_key: str) -> str | Failure:
    try:
        key = X25519PublicKey.from_public_bytes(_decode(public_key, _KEY))
        return _encode(_SUITE.encrypt(login.model_dump_json().encode(), key, info=_PARCEL.encode()), _PARCEL)
    except ValueError:
        return _NO_KEY


class Receiver:
    """Its key comes from the sealing secret, so all routers that share a vault have the same one."""

    def __init__(self, secret: str) -> None:
        self._key = X25519PrivateKey.from_private_bytes(Seal(secret).derive(_KEY))

    @property
    def public_key(self) -> str:
        return _encode(self._key.public_key().public_bytes_raw(), _KEY)

    def unwrap(self, parcel: str) -> Login | Failure:
        try:
            plain = _SUITE.decrypt(_decode(parcel, _PARCEL), self._key, info=_PARCEL.encode())
            return Login.model_validate_json(plain)
        except (InvalidTag, ValueError):
            return _NOT_OURS


def _encode(data: bytes, prefix: str) -> str:
    return prefix + urlsafe_b64encode(data).decode().rstrip("=")


def _decode(text: str, prefix: str) -> bytes:
    text = "".join(text.split())  # Mail and terminals wrap long lines.
    if not text.startswith(prefix):
        raise ValueError
    return urlsafe_b64decode(text.removeprefix(prefix) + "==")
