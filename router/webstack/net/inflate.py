"""Decompression in bounded steps. A few hundred bytes can inflate to hundreds of megabytes."""

import sys
import zlib
from collections.abc import Iterator

import brotli

from webstack_common.formats import MAX_BYTES

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"

_STEP_BYTES = 256 * 1024
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_ZSTD_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 23}  # 8 MiB: RFC 9659.
_MAX_LAYERS = 3


class _Bomb(Exception):
    pass


DAMAGED = (zlib.error, brotli.error, zstd.ZstdError, _Bomb)


class Plain:
    is_finished = True

    def inflate(self, chunk: bytes) -> Iterator[bytes]:
        yield chunk


class _Gzip(Plain):
    def __init__(self, window_bits: int = _GZIP_OR_ZLIB) -> None:
        self._stream = zlib.decompressobj(window_bits)
        self._is_padding = False

    def inflate(self, chunk: bytes) -> Iterator[bytes]:
        piece = b""
        while chunk or (len(piece) == _STEP_BYTES and not self._stream.eof):
            if self._stream.eof:
                self._is_padding |= not chunk.startswith(b"\x1f")
                if self._is_padding:  # Browsers ignore it too, and all that follows.
                    return
                self._stream = zlib.decompressobj(_GZIP_OR_ZLIB)  # gzip may hold several members.
            yield (piece := self._stream.decompress(chunk, _STEP_BYTES))
            self.is_finished = self._stream.eof
            chunk = self._stream.unused_data if self._stream.eof else self._stream.unconsumed_tail


class _Deflate(Plain):
    """Meant to have zlib's header, but many servers send none. The first two bytes tell."""

    def __init__(self) -> None:
        self._start = b""
        self._stream: _Gzip | None = None

    def inflate(self, chunk: bytes) -> Iterator[bytes]:
        if self._stream is None:
            chunk = self._start = self._start + chunk
            if len(chunk) < 2:
                self.is_finished = not chunk
                return
            is_zlib = chunk[0] & 0x8F == zlib.DEFLATED and int.from_bytes(chunk[:2]) % 31 == 0
            self._stream = _Gzip() if is_zlib or chunk.startswith(b"\x1f\x8b") else _Gzip(-zlib.MAX_WBITS)
        yield from self._stream.inflate(chunk)
        self.is_finished = self._stream.is_finished


class _Brotli(Plain):
    def __init__(self) -> None:
        self._stream = brotli.Decompressor()

    def inflate(self, chunk: bytes) -> Iterator[bytes]:
        while piece := self._stream.process(chunk, output_buffer_limit=_STEP_BYTES):
            yield piece
            chunk = b""
        self.is_finished = self._stream.is_finished()


class _Zstd(Plain):
    def __init__(self) -> None:
        self._stream = zstd.ZstdDecompressor(options=_ZSTD_WINDOW)

    def inflate(self, chunk: bytes) -> Iterator[bytes]:
        while chunk or not (self._stream.needs_input or self._stream.eof):
            if self._stream.eof:  # Another frame follows.
                self._stream = zstd.ZstdDecompressor(options=_ZSTD_WINDOW)
            yield self._stream.decompress(chunk, _STEP_BYTES)
            self.is_finished = self._stream.eof
            chunk = self._stream.unused_data if self._stream.eof else b""


class _Stacked(Plain):
    def __init__(self, outer: Plain, inner: Plain) -> None:
        self._outer, self._inner = outer, inner
        self._left_bytes = max(MAX_BYTES.values())

    def inflate(self, chunk: bytes) -> Iterator[bytes]:
        for piece in self._outer.inflate(chunk):
            self._left_bytes -= len(piece)
            if self._left_bytes < 0:  # Endless padding inflates to nothing, so no other limit would see it.
                raise _Bomb
            if piece:
                yield from self._inner.inflate(piece)
        self.is_finished = self._outer.is_finished and self._inner.is_finished


_INFLATERS = {"gzip": _Gzip, "x-gzip": _Gzip, "deflate": _Deflate, "br": _Brotli, "zstd": _Zstd}


def inflater_for(content_encoding: str) -> Plain | None:
    """None for an encoding that we cannot undo. As in browsers, a name that is no encoding is ignored."""
    codings = [coding.strip() for coding in content_encoding.lower().split(",")]
    layers = [_INFLATERS[coding] for coding in codings if coding in _INFLATERS]
    if len(layers) > _MAX_LAYERS or {"compress", "dcb", "dcz"}.intersection(codings):
        return None
    inflater = layers[0]() if layers else Plain()
    for layer in layers[1:]:
        inflater = _Stacked(layer(), inflater)
    return inflater
