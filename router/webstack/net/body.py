"""A response body, held to the limit of its format."""

from collections.abc import AsyncIterator, Callable, Iterable
from string import punctuation
from urllib.parse import quote

from webstack.net.hop import Hop
from webstack.net.inflate import DAMAGED, inflater_for
from webstack_common.failures import Failure, Reason
from webstack_common.formats import MAX_BYTES, MIB, SNIFF_BYTES, Format, sniff
from webstack_common.wire import Snapshot

_ERROR_PAGE_BYTES = 2 * MIB
_SINGLE = {"content-length", "content-type", "date", "etag", "last-modified", "location", "retry-after"}

_CUT_SHORT = Failure(Reason.CONNECTION_FAILED, "The site ended its answer early. Try again later.")
_UNDECODABLE = Failure(
    Reason.PARSE_FAILED, "The site's compression is damaged or unknown. Use another source."
)


async def receive(
    hop: Hop,
    status: int,
    headers: Iterable[tuple[bytes, bytes | None]],
    chunks: AsyncIterator[bytes],
    broken: type[Exception],
) -> Snapshot | Failure:
    """Reads no more of `chunks` than it has to. They raise `broken` when the connection fails."""
    kept = _read_headers(headers, hop.on_cookie)
    head = Snapshot(url=hop.url, status=status, content_type=kept.get("content-type", ""), headers=kept)
    # An error page is only evidence, so its type, size and damage must not hide its status.
    is_error = status >= 300
    body = _Body(head, hop.max_bytes or (_ERROR_PAGE_BYTES if is_error else None))
    if (failure := await body.fill(chunks, broken)) and not is_error:
        return failure
    data = bytes(memoryview(body.data)[: body.limit])
    return head.model_copy(update={"body": data, "cut": len(data) < len(body.data) or status == 206})


def _read_headers(
    headers: Iterable[tuple[bytes, bytes | None]], on_cookie: Callable[[str], None] | None
) -> dict[str, str]:
    kept: dict[str, str] = {}
    for raw_name, raw in headers:
        name, value = raw_name.decode("latin-1").lower(), (raw or b"").decode(errors="replace")
        if name == "set-cookie":
            if on_cookie:
                on_cookie(value)
            continue
        if name == "location":  # A browser asks for these very bytes, whatever their encoding.
            value = quote(raw or b"", safe=punctuation)
        # A site behind a proxy often sends a header twice. Only a list may be joined.
        kept[name] = f"{kept[name]}, {value}" if name in kept and name not in _SINGLE else value
    return kept


class _Body:
    def __init__(self, head: Snapshot, limit: int | None) -> None:
        self.data = bytearray()
        self.limit = limit
        """None until the first bytes have shown the format."""
        self._head = head
        self._over_limit: Failure | None = None

    async def fill(self, chunks: AsyncIterator[bytes], broken: type[Exception]) -> Failure | None:
        inflater = inflater_for(self._head.headers.get("content-encoding", ""))
        if inflater is None:
            return _UNDECODABLE
        try:
            async for chunk in chunks:
                for piece in inflater.inflate(chunk):
                    self.data += piece
                    if len(self.data) >= SNIFF_BYTES and (refusal := self._choose_limit()):
                        return refusal
                    if self.limit is not None and len(self.data) > self.limit:
                        return self._over_limit
        except DAMAGED:
            return _UNDECODABLE
        except broken:
            return _CUT_SHORT
        return self._choose_limit() if inflater.is_finished else _CUT_SHORT

    def _choose_limit(self) -> Failure | None:
        if self.limit is not None:
            return None
        found, status = sniff(self._head.content_type, bytes(self.data[:SNIFF_BYTES])), self._head.status
        if found is Format.UNSUPPORTED:
            return Failure(Reason.UNSUPPORTED_CONTENT_TYPE, origin_status=status)
        self.limit = MAX_BYTES[found]
        if found is not Format.TEXT:  # Half a text file is still of use.
            detail = (
                f"The content is over the {self.limit // MIB} MiB limit for its type. Use another source."
            )
            self._over_limit = Failure(Reason.TOO_LARGE, detail, origin_status=status)
        declared = self._head.headers.get("content-length", "")
        return self._over_limit if declared.isdecimal() and int(declared) > self.limit else None
