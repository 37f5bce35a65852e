"""Streams as a compound file, after [MS-CFB]. olefile reads these, but cannot make a stream longer."""

import struct
from collections.abc import Mapping

_SECTOR = 4096
"""In version 4. No stream is shorter than this, so there is no mini stream."""
_FAT_SECTOR, _END, _FREE = 0xFFFFFFFD, 0xFFFFFFFE, 0xFFFFFFFF
_STREAM, _ROOT, _BLACK = 2, 5, 1
_SIGNATURE = bytes.fromhex("d0cf11e0a1b11ae1")


def number(data: bytes, at: int, size: int = 2) -> int:
    return int.from_bytes(data[at : at + size], "little")


def pack(streams: Mapping[str, bytes | bytearray]) -> bytes:
    """The directory comes first, then the streams, padded with zeros, and then the table of their sectors."""
    chains, parts = [_END], []
    entries = [_entry("Root Entry", _ROOT, _FREE, 1, _END, 0)]
    for name in sorted(streams, key=lambda name: (len(name), name.upper())):
        count, first = len(streams[name]) // _SECTOR + 1, len(chains)
        following = len(entries) + 1 if len(entries) < len(streams) else _FREE
        entries.append(_entry(name, _STREAM, following, _FREE, first, count * _SECTOR))
        parts.append(streams[name].ljust(count * _SECTOR, b"\0"))
        chains += [*range(first + 1, first + count), _END]
    entries += [_entry("", 0, _FREE, _FREE, 0, 0)] * (_SECTOR // 128 - len(entries))
    tables = range(len(chains), len(chains) + len(chains) // (_SECTOR // 4 - 1) + 1)
    chains += [_FAT_SECTOR] * len(tables)
    header = struct.pack(
        "<8s16x5H6x9I", _SIGNATURE, 0x3E, 4, 0xFFFE, 12, 6, 1, len(tables), 0, 0, _SECTOR, _END, 0, _END, 0
    )
    header += struct.pack(f"<{len(tables)}I", *tables).ljust(109 * 4, b"\xff")
    table = struct.pack(f"<{len(chains)}I", *chains).ljust(len(tables) * _SECTOR, b"\xff")
    return b"".join([header.ljust(_SECTOR, b"\0"), *entries, *parts, table])


def _entry(name: str, kind: int, right: int, child: int, first: int, size: int) -> bytes:
    letters = f"{name}\0".encode("utf-16-le") if name else b""
    colour = _BLACK if name else 0
    return struct.pack(
        "<64sHBB3I36xIQ", letters, len(letters), kind, colour, _FREE, right, child, first, size
    )
