"""`webstack mcp`."""

import signal

import anyio
from mcp.server.stdio import stdio_server

from webstack.core.backend import Backend
from webstack.faces.cli.session import open_backend, read_settings
from webstack.faces.mcp.server import create_server
from webstack.faces.mcp.tools import create_tools
from webstack.models.health import Health
from webstack.settings import Settings

_ASK_SECONDS = 8  # A client gives up on a server that is slow to start.


def serve_stdio() -> None:
    settings = read_settings()
    # The thread that reads standard input cannot be cancelled. Our children end when their pipes close.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    anyio.run(_serve, settings, backend_options={"use_uvloop": True})


async def _serve(settings: Settings) -> None:
    async with open_backend(settings, "mcp-stdio") as service:
        can_answer = await _server_can_answer(service) if settings.url else bool(settings.provider_order)
        server = create_server(create_tools(lambda: service, can_answer=can_answer))
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())


async def _server_can_answer(service: Backend) -> bool:
    """A server that is down does not stop the start: each tool says so until it is back."""
    with anyio.move_on_after(_ASK_SECONDS):
        if isinstance(health := await service.health(), Health):
            return any(part.name.startswith("answer:") for part in health.components)
    return False
