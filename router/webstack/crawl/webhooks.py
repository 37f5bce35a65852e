"""A job's events, signed and sent in order, through the guard. Each arrives at least once."""

import hmac
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import anyio
import structlog

from webstack.crawl.database import StorageError
from webstack.crawl.ledger import Ledger
from webstack.crawl.pages import public_result
from webstack.crawl.store import PAGE_KINDS, NotOurs, StoredJob
from webstack.models.crawl import CrawledPage, Event, JobStatus, Webhook
from webstack.net.hop import Hop, Sender
from webstack.read.target import Target, parse_target
from webstack_common.failures import Failure
from webstack_common.wire import Snapshot

log = structlog.get_logger()

RETRY_SECONDS = (60.0, 300.0, 900.0)
_ANSWER_SECONDS = 10
_MOST_LOST_IN_A_ROW = 5
_OURS = ("host", "content-length", "transfer-encoding", "connection")

WordEvent = Callable[[StoredJob, Event, CrawledPage | None], Awaitable[bytes]]


@dataclass
class Courier:
    """`events_sent` is 1 after `started`, and one more for each page."""

    ledger: Ledger
    webhook: Webhook
    sender: Sender
    word: WordEvent
    secret: str
    _lost_in_a_row: int = 0

    async def run(self) -> None:
        ledger, sent = self.ledger, self.ledger.job.events_sent
        while True:
            written = ledger.written
            job = await ledger.read(lambda db: ledger.store.get(db, ledger.job.id))
            if not job or job.status is JobStatus.CANCELLED:
                raise NotOurs
            if not sent:
                await self._send(job, "started")
            elif sent <= job.progress.pages and "page" in self.webhook.events:
                read = partial(ledger.store.results, job=job, kinds=PAGE_KINDS, by="page_number")
                results, _ = await ledger.read(partial(read, after=sent - 1, limit=1))
                if isinstance(page := public_result(results[0]), CrawledPage):
                    await self._send(job, "page", page)
            elif job.status.is_over:
                self._lost_in_a_row = 0
                return await self._send(job, "failed" if job.progress.failure else "completed")
            else:
                await written.wait()
                continue
            sent += 1
            with suppress(StorageError):
                await ledger.database.write(partial(ledger.store.note_events, job=ledger.job, sent=sent))

    async def _send(self, job: StoredJob, event: Event, page: CrawledPage | None = None) -> None:
        """After a lost event, the next get one try each: a dead receiver must not keep a job for weeks."""
        if event not in self.webhook.events or self._lost_in_a_row >= _MOST_LOST_IN_A_ROW:
            return
        body = await self.word(job, event, page)
        for seconds in (0, *(() if self._lost_in_a_row else RETRY_SECONDS)):
            await anyio.sleep(seconds)
            if await self._post(body):
                self._lost_in_a_row = 0
                return
        self._lost_in_a_row += 1
        log.warning("webhook_lost", job=job.id, kind=event)

    async def _post(self, body: bytes) -> bool:
        """No redirect is followed."""
        target = parse_target(self.webhook.url)
        assert isinstance(target, Target)
        headers = {
            name.lower(): value for name, value in self.webhook.headers.items() if name.lower() not in _OURS
        }
        headers |= {
            "content-type": "application/json",
            "x-firecrawl-signature": f"sha256={hmac.new(self.secret.encode(), body, 'sha256').hexdigest()}",
        }
        answer: Snapshot | Failure | None = None
        with anyio.move_on_after(_ANSWER_SECONDS):
            hop = Hop(target.url, target.host, target.port, headers, body, max_bytes=4096)
            answer = await self.sender.send(hop)
        return isinstance(answer, Snapshot) and 200 <= answer.status < 300
