"""Clients of the tiers that run as their own services."""

from dataclasses import dataclass, field

import anyio
import httpx
from pydantic import ValidationError

from webstack_common.failures import Failure, Reason
from webstack_common.wire import (
    Component,
    ConvertOptions,
    ConvertRequest,
    Document,
    RenderRequest,
    Snapshot,
    WorkerReply,
)
from webstack_common.wire_base import Wire

# A worker that is down must be skipped quickly. How long its work may take is the caller's business.
_TIMEOUT = httpx.Timeout(None, connect=1.5)
_HEALTH_SECONDS = 4.0


@dataclass(frozen=True)
class _Worker:
    client: httpx.AsyncClient
    name: str
    """`tier1`, `tier3` or `tier4`."""
    url: str
    token: str = field(repr=False)

    async def health(self) -> Component:
        detail, setting = "does not answer", f"WEBSTACK_{self.name.upper()}_URL"
        try:
            with anyio.fail_after(_HEALTH_SECONDS):
                response = await self.client.get(f"{self.url}/health", headers=self._headers)
            if response.status_code != 401:
                return Component.model_validate_json(response.content).model_copy(update={"name": self.name})
            detail, setting = "refuses our token", "WEBSTACK_WORKER_TOKEN"
        except (httpx.HTTPError, ValidationError, TimeoutError):
            pass
        fix = f"Check that the worker runs, and check {setting} on both sides."
        return Component(name=self.name, state="down", detail=f"The worker {detail}.", fix=fix)

    async def _call(self, path: str, request: Wire) -> WorkerReply:
        """An empty reply stands for a worker that is down."""
        try:
            response = await self.client.post(
                self.url + path, content=request.model_dump_json(), headers=self._headers, timeout=_TIMEOUT
            )
            if response.status_code != 401:
                return WorkerReply.model_validate_json(response.content, extra="ignore")
        except (httpx.HTTPError, ValidationError):
            pass
        return WorkerReply()

    @property
    def _headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}


class RemoteConverter(_Worker):
    def prepare(self) -> None:
        """The worker keeps a converter ready by itself."""

    async def convert(self, snapshot: Snapshot, options: ConvertOptions) -> Document | Failure:
        reply = await self._call("/convert", ConvertRequest(snapshot=snapshot, options=options))
        return reply.document or reply.failure or Failure(Reason.CONVERTER_UNAVAILABLE)


class RemoteRenderer(_Worker):
    async def render(self, request: RenderRequest) -> Snapshot | Failure:
        reply = await self._call("/render", request)
        return reply.snapshot or reply.failure or Failure(Reason.BROWSER_UNAVAILABLE)
