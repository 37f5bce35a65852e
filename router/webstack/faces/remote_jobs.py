"""A running server's jobs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

from webstack.models.crawl import Job, JobResults, Jobs, ResultsRequest
from webstack_common.failures import Failure

if TYPE_CHECKING:
    from webstack.faces.remote import Remote


@dataclass(frozen=True)
class RemoteJobs:
    remote: "Remote"

    async def list(self) -> Jobs | Failure:
        return await self.remote._ask("crawl", Jobs)

    async def results(self, job_id: str, request: ResultsRequest) -> JobResults | Failure:
        query = urlencode(request.model_dump(exclude_none=True))
        return await self.remote._ask(f"{_route(job_id)}?{query}", JobResults)

    async def cancel(self, job_id: str) -> Job | Failure:
        return await self.remote._ask(f"{_route(job_id)}/cancel", Job, method="POST")

    async def resume(self, job_id: str) -> Job | Failure:
        return await self.remote._ask(f"{_route(job_id)}/resume", Job, method="POST")

    async def delete(self, job_id: str) -> Job | Failure:
        return await self.remote._ask(_route(job_id), Job, method="DELETE")


def _route(job_id: str) -> str:
    return f"crawl/{quote(job_id.strip(), safe='').replace('.', '-') or '-'}"
