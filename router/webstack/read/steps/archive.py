"""The last step, when the operator turns it on: the Wayback Machine's newest copy."""

from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from webstack.models.extract import Tier
from webstack.read.examiner import Examiner
from webstack.read.fetcher import Fetcher, FetchOptions
from webstack.read.outcome import Reading
from webstack.read.step import Step, StepInput
from webstack.read.target import follow
from webstack_common.failures import Action, Failure, Reason

_NO_COPY = Failure(Reason.NOT_FOUND, "The archive has no usable copy of this page.")


@dataclass(frozen=True)
class ArchiveStep(Step):
    fetcher: Fetcher
    examiner: Examiner
    archive_url: str
    name: str = Tier.ARCHIVE

    async def read(self, given: StepInput) -> Reading | Failure | None:
        target = given.target
        if target.query or "#" in target.url:  # A query is never told to a third party.
            refusal = Failure(
                Reason.INVALID_REQUEST, "A URL with a query or a route is never sent to the archive."
            )
            return refusal if given.is_first else None
        if refused := await self.fetcher.refusal(target, given.session):
            return refused
        # The archive redirects to its nearest capture. `id_` asks for the bytes as they were.
        capture = follow(target, f"{self.archive_url}/web/{datetime.now(UTC):%Y%m%d%H%M%S}id_/{target.url}")
        page = (
            capture
            if isinstance(capture, Failure)
            else await self.fetcher.fetch(capture, given.session, FetchOptions(api=True))
        )
        if isinstance(page, Failure):
            return page
        try:
            captured = parsedate_to_datetime(page.headers.get("memento-datetime", ""))
        except ValueError:  # Without that header, the page is the archive's own.
            return _NO_COPY
        # Links in the copy are relative to where the page lived.
        reading = await self.examiner.examine(
            page.model_copy(update={"url": target.url}), given.options, self.name
        )
        if isinstance(reading, Failure) or reading.wall:
            return _NO_COPY
        update = {"tier": self.name, "final_url": page.url, "fetched_at": captured.replace(tzinfo=UTC)}
        return reading.model_copy(update=update).with_warning(
            f"This is the Wayback Machine's copy of {captured:%Y-%m-%d}, not the live page."
        )

    def action(self, failure: Failure) -> Action:
        return Action.SKIP  # Nothing that the archive says may hide the page's own failure.
