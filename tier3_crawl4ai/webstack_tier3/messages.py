"""What passes between the service and its browser process: one line of JSON each."""

import anyio
from anyio.abc import ByteReceiveStream
from anyio.streams.buffered import BufferedByteReceiveStream
from pydantic import BaseModel

from webstack_common.formats import MAX_BYTES
from webstack_common.wire import RenderRequest
from webstack_common.wire_base import Wire

SOCKET_NAME = "renders"
HUNG_UP = (OSError, anyio.BrokenResourceError, anyio.IncompleteRead)
_MAX_LINE_BYTES = 2 * max(MAX_BYTES.values())


class Launch(Wire):
    executable: str
    proxy_url: str
    max_tabs: int
    for_looks: bool = False
    """It loads images and fonts."""


class Launched(Wire):
    version: str
    sandboxed: bool
    process_groups: set[int]
    """Playwright gives Chromium a group of its own."""


class RenderOrder(Wire):
    request: RenderRequest
    left_seconds: float
    """Of the request's timeout, after the wait for a tab."""


def is_for_looks(request: RenderRequest) -> bool:
    """Actions need images too: a button may be nothing else."""
    return bool(request.actions or request.screenshot)


def encode(message: BaseModel) -> bytes:
    return message.model_dump_json().encode() + b"\n"


async def read_line(stream: ByteReceiveStream) -> bytes:
    return await BufferedByteReceiveStream(stream).receive_until(b"\n", _MAX_LINE_BYTES)
