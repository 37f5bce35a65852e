"""Jobs and their results in the database. Each function runs inside a transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from webstack.crawl.database import Transaction
from webstack.crawl.records import FORMAT, JobSeal, Progress, Record, Spec, StoredError, StoredPage
from webstack.models.crawl import CrawlRequest, JobStatus
from webstack.state.seal import Seal

DEAD_SECONDS = 4.0
"""A runner that has not beaten for this long is taken for dead. If it is not, its next write is refused."""
MAX_REPLY_BYTES = 10 * 1024 * 1024

PAGE_KINDS = ("page", "new", "changed", "same")
KEPT = "kept"
"""The earlier run's copy of a page that failed this time. The next run compares with it."""

_COLUMNS = (
    "id, status, has_work, is_attended, runner, beat_at, events_sent, "
    "created_at, finished_at, expires_at, spec, progress"
)


class NotOurs(Exception):
    """The job was cancelled or deleted, or another process has taken it over."""


@dataclass(repr=False)
class StoredJob:
    id: str
    status: JobStatus
    has_work: bool
    """Pages to read, or events to send."""
    is_attended: bool
    """It runs only in a command that asks for it, and no server takes it over."""
    runner: str
    beat_at: float
    """0 once its runner has let go of it in good order."""
    events_sent: int
    created_at: float
    finished_at: float | None
    expires_at: float
    spec: Spec
    progress: Progress
    seal: JobSeal
    is_alive: bool

    @cached_property
    def request(self) -> CrawlRequest:
        known = {
            name: value for name, value in self.spec.request.items() if name in CrawlRequest.model_fields
        }
        if known.get("url"):
            return CrawlRequest.model_validate(known)
        # A list's URLs are rows of their own, and its scope is the default.
        stand_in = CrawlRequest.model_validate(known | {"url": "-"})
        return stand_in.model_copy(update={"url": None})


class StoredResult(NamedTuple):
    number: int
    kind: str
    record: StoredPage | StoredError | None
    """None if it is damaged."""


@dataclass(frozen=True)
class JobStore:
    seal: Seal

    def key(self, text: str) -> bytes:
        return self.seal.derive("job link", text)[:16]

    def create(self, db: Transaction, job_id: str, series: str, spec: Spec, progress: Progress) -> bool:
        """False if there is one with this id. It is attended until it is given to a server."""
        seal, now = JobSeal(self.seal, job_id), db.now()
        expires_at = now + spec.request["deadline_seconds"] + spec.keep_seconds
        return bool(
            db.change(
                f"INSERT INTO jobs (format, series, {_COLUMNS}) "
                "VALUES (?, ?, ?, 'running', 1, 1, '', 0, 0, ?, NULL, ?, ?, ?) ON CONFLICT DO NOTHING",
                *(FORMAT, series, job_id, now, expires_at),
                *(seal.close(spec, b"spec"), seal.close(progress, b"progress")),
            )
        )

    def get(self, db: Transaction, job_id: str) -> StoredJob | None:
        return next(iter(self._select(db, "id = ?", job_id)), None)

    def newest(self, db: Transaction, count: int) -> list[StoredJob]:
        """However old, those with work to do are among them."""
        jobs = self._select(db, "1 = 1 ORDER BY has_work DESC, created_at DESC LIMIT ?", count)
        return sorted(jobs, key=lambda job: -job.created_at)

    def statuses(self, db: Transaction) -> dict[str, JobStatus]:
        """By id, newest first. No job is opened."""
        rows = db.rows("SELECT id, status FROM jobs WHERE expires_at > ? ORDER BY created_at DESC", db.now())
        return {job_id: JobStatus(status) for job_id, status in rows}

    def with_work(self, db: Transaction) -> list[StoredJob]:
        return self._select(db, "has_work = 1 ORDER BY created_at")

    def with_logins(self, db: Transaction, is_meant: Callable[[str], bool]) -> list[str]:
        """Those that read with the login of such an origin, and then those that kept pages of theirs."""
        found: list[str] = []
        for job in self._select(db, "1 = 1 ORDER BY created_at"):
            if any(map(is_meant, job.progress.logins)) or job.spec.previous in found:
                found.append(job.id)
        return found

    def last_completed(self, db: Transaction, series: str) -> str | None:
        jobs = self._select(
            db, "series = ? AND status = 'completed' ORDER BY created_at DESC LIMIT 1", series
        )
        return jobs[0].id if jobs else None

    def offer(self, db: Transaction, job_id: str, *, is_attended: bool) -> None:
        """It is about to be started, so nobody need rescue it just yet."""
        db.change(
            "UPDATE jobs SET is_attended = ?, runner = '', beat_at = ? WHERE id = ?",
            *(int(is_attended), db.now(), job_id),
        )

    def claim(self, db: Transaction, job_id: str, runner: str) -> StoredJob | None:
        """Gives the job as its last runner left it, unless that one is at work still."""
        db.change("UPDATE jobs SET runner = runner WHERE id = ?", job_id)  # Waits for that one's last write.
        job = self.get(db, job_id)
        if not (job and job.has_work) or (job.is_alive and job.runner not in ("", runner)):
            return None
        job.progress.crashes += bool(job.runner and job.beat_at)
        db.change(
            "UPDATE jobs SET runner = ?, beat_at = ?, progress = ? WHERE id = ?",
            *(runner, db.now(), job.seal.close(job.progress, b"progress"), job_id),
        )
        job.runner = runner
        return job

    def beat(self, db: Transaction, job: StoredJob) -> JobStatus:
        self._update(db, job, "beat_at = ?", db.now())
        return JobStatus(db.rows("SELECT status FROM jobs WHERE id = ?", job.id)[0][0])

    def let_go(self, db: Transaction, job: StoredJob, *, is_done: bool) -> None:
        self._update(db, job, "beat_at = 0, has_work = ?", int(not is_done))

    def note_events(self, db: Transaction, job: StoredJob, sent: int) -> None:
        self._update(db, job, "events_sent = ?", sent)

    def hold(self, db: Transaction, job: StoredJob) -> None:
        """Comes first in each write of results, so that there are none after a cancel or from two runners."""
        if self.beat(db, job).is_over:
            raise NotOurs

    def save(self, db: Transaction, job: StoredJob, progress: Progress) -> None:
        self._update(db, job, "progress = ?", job.seal.close(progress, b"progress"))

    def finish(self, db: Transaction, job: StoredJob, status: JobStatus) -> bool:
        """False if it was over already."""
        now = db.now()
        has_work = status is not JobStatus.CANCELLED and bool(job.request.webhook)
        return bool(
            db.change(
                "UPDATE jobs SET status = ?, has_work = ?, finished_at = ?, expires_at = ? "
                "WHERE id = ? AND status = 'running'",
                *(status.value, int(has_work), now, now + job.spec.keep_seconds, job.id),
            )
        )

    def expired(self, db: Transaction) -> list[str]:
        return [job_id for (job_id,) in db.rows("SELECT id FROM jobs WHERE expires_at <= ?", db.now())]

    def expire(self, db: Transaction, job_id: str) -> None:
        """From now on it is not found, and its runner can write nothing."""
        db.change("UPDATE jobs SET expires_at = 0, has_work = 0, runner = '' WHERE id = ?", job_id)

    def delete_some(self, db: Transaction, job_id: str) -> bool:
        """True at the end. Small steps keep the database free, and need little room on the disk."""
        for table, column in (("job_results", "number"), ("job_links", "key")):
            some = f"SELECT {column} FROM {table} WHERE job = ? LIMIT 500"
            if db.change(f"DELETE FROM {table} WHERE job = ? AND {column} IN ({some})", job_id, job_id):
                return False
        db.change("DELETE FROM jobs WHERE id = ?", job_id)
        return True

    def add_result(
        self, db: Transaction, job: StoredJob, progress: Progress, kind: str, key: bytes, record: Record
    ) -> None:
        progress.results += 1
        progress.pages += kind in PAGE_KINDS
        size = len(record.markdown) + len(record.diff or "") if isinstance(record, StoredPage) else 0
        db.change(
            "INSERT INTO job_results (job, number, kind, page_number, key, size, sealed) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(job.id, progress.results, kind, progress.pages if kind in PAGE_KINDS else None, key, size),
            job.seal.close(record, key),
        )

    def results(
        self,
        db: Transaction,
        job: StoredJob,
        kinds: Sequence[str],
        after: int,
        limit: int,
        *,
        by: str = "number",
    ) -> tuple[list[StoredResult], bool]:
        """And whether there are more. `by` is `number`, or `page_number` to count pages alone."""
        where = f"FROM job_results WHERE job = ? AND kind IN ({', '.join('?' * len(kinds))}) AND {by} > ?"
        sizes = db.rows(f"SELECT size {where} ORDER BY {by} LIMIT ?", job.id, *kinds, after, limit + 1)
        count = total = 0
        for (size,) in sizes[:limit]:
            if (total := total + size) > MAX_REPLY_BYTES and count:
                break
            count += 1
        rows = db.rows(
            f"SELECT {by}, kind, key, sealed {where} ORDER BY {by} LIMIT ?", job.id, *kinds, after, count
        )
        return [_result(job.seal, *row) for row in rows], len(sizes) > count

    def page(self, db: Transaction, job_id: str, key: bytes) -> StoredPage | None:
        rows = db.rows("SELECT kind, sealed FROM job_results WHERE job = ? AND key = ?", job_id, key)
        pages = (sealed for kind, sealed in rows if kind in (*PAGE_KINDS, KEPT))
        return next((JobSeal(self.seal, job_id).open(StoredPage, sealed, key) for sealed in pages), None)

    def _update(self, db: Transaction, job: StoredJob, changes: str, *values: object) -> None:
        if not db.change(
            f"UPDATE jobs SET {changes} WHERE id = ? AND runner = ?", *values, job.id, job.runner
        ):
            raise NotOurs

    def _select(self, db: Transaction, condition: str, *values: object) -> list[StoredJob]:
        now = db.now()
        rows = db.rows(
            f"SELECT {_COLUMNS} FROM jobs WHERE format <= ? AND expires_at > ? AND {condition}",
            *(FORMAT, now, *values),
        )
        return [job for row in rows if (job := self._opened(row, now))]

    def _opened(self, row: Sequence[Any], now: float) -> StoredJob | None:
        job_id, status, has_work, is_attended, runner, beat_at, sent, created, finished, expires = row[:10]
        seal = JobSeal(self.seal, job_id)
        spec, progress = seal.open(Spec, row[10], b"spec"), seal.open(Progress, row[11], b"progress")
        if not (spec and progress):
            return None
        return StoredJob(
            id=job_id,
            status=JobStatus(status),
            has_work=bool(has_work),
            is_attended=bool(is_attended),
            runner=runner,
            beat_at=beat_at,
            events_sent=sent,
            created_at=created,
            finished_at=finished,
            expires_at=expires,
            spec=spec,
            progress=progress,
            seal=seal,
            is_alive=abs(now - beat_at) < DEAD_SECONDS,
        )


def _result(seal: JobSeal, number: int, kind: str, key: bytes, sealed: bytes) -> StoredResult:
    if kind in ("error", "gone"):
        return StoredResult(number, kind, seal.open(StoredError, sealed, key))
    return StoredResult(number, kind, seal.open(StoredPage, sealed, key))
