"""`/mcp`. Its library takes a tenth of the service's memory, so it is loaded for the first client."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import anyio
from anyio import to_thread
from starlette.types import Receive, Scope, Send

from webstack.core.backend import Backend
from webstack.faces.http.host_guard import HostGuard

if TYPE_CHECKING:
    from webstack.faces.mcp.over_http import McpApp


class McpRoute:
    _app: "McpApp"

    def __init__(
        self, service: Callable[[], Backend], allowed_hosts: Sequence[str], can_answer: bool
    ) -> None:
        self._service, self._can_answer = service, can_answer
        self._guard = HostGuard(allowed_hosts)
        self._is_wanted, self._is_ready = anyio.Event(), anyio.Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refusal := self._guard.refusal(scope):
            return await refusal(scope, receive, send)
        if not self._is_ready.is_set():
            self._is_wanted.set()
            await self._is_ready.wait()
        return await self._app(scope, receive, send)

    async def run(self) -> None:
        """For as long as the server does."""
        await self._is_wanted.wait()
        self._app = await to_thread.run_sync(self._load)
        async with self._app.sdk.run():
            self._is_ready.set()
            await anyio.sleep_forever()

    def _load(self) -> "McpApp":
        from webstack.faces.mcp.over_http import McpApp
        from webstack.faces.mcp.tools import create_tools

        return McpApp(create_tools(self._service, can_answer=self._can_answer))
