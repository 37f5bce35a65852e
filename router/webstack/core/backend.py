"""What a face may ask, of the stack in this process or of a server elsewhere."""

import secrets
from dataclasses import dataclass, field
from typing import Protocol

from webstack.models.acquire import AcquireRequest, AcquireResponse
from webstack.models.answer import AnswerRequest, AnswerResponse
from webstack.models.extract import ExtractRequest, ExtractResponse
from webstack.models.health import Health
from webstack.models.map import MapRequest, MapResponse
from webstack.models.search import SearchRequest, SearchResponse
from webstack_common.failures import Failure


@dataclass(frozen=True, slots=True)
class Caller:
    """Who asks, for logs and telemetry."""

    face: str = "python"
    client: str = ""
    request_id: str = field(default_factory=lambda: secrets.token_hex(8))


class Backend(Protocol):
    async def search(
        self, request: SearchRequest, caller: Caller | None = None
    ) -> SearchResponse | Failure: ...

    async def extract(
        self, request: ExtractRequest, caller: Caller | None = None
    ) -> ExtractResponse | Failure: ...

    async def acquire(
        self, request: AcquireRequest, caller: Caller | None = None
    ) -> AcquireResponse | Failure: ...

    async def map(self, request: MapRequest, caller: Caller | None = None) -> MapResponse | Failure: ...

    async def answer(
        self, request: AnswerRequest, caller: Caller | None = None
    ) -> AnswerResponse | Failure: ...

    async def health(self) -> Health | Failure: ...
