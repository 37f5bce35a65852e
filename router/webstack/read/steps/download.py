"""Tiers 1 and 2: download the page."""

from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_tz

from webstack.models.extract import Tier
from webstack.net.hop import Sender
from webstack.read.examiner import Examiner
from webstack.read.fetcher import Fetcher, FetchOptions
from webstack.read.options import MAIN_CONTENT
from webstack.read.outcome import Reading
from webstack.read.raw import raw_url
from webstack.read.step import Step, StepInput
from webstack.read.target import follow
from webstack_common.failures import BOT_WALLS, Failure
from webstack_common.wire import Snapshot

_MARKDOWN_FIRST = {"accept": "text/markdown, text/html;q=0.9, */*;q=0.8"}


@dataclass(frozen=True)
class DownloadStep(Step):
    fetcher: Fetcher
    examiner: Examiner
    name: str = Tier.TRAFILATURA

    async def read(self, given: StepInput) -> Reading | Failure:
        previous = given.previous
        page = await self.download(given)
        if isinstance(page, Failure):
            return page
        if page.status == 304 and previous and previous.validators and page.url == previous.final_url:
            return previous.model_copy(update={"fetched_at": datetime.now(UTC)})
        reading = await self.examiner.examine(page, given.options, self.name)
        if isinstance(reading, Failure):
            return reading
        return reading.model_copy(update={"validators": _validators(page)})

    async def download(self, given: StepInput) -> Snapshot | Failure:
        """Once for all steps."""
        given.session.page = given.session.page or await self._download(given)
        return given.session.page

    async def _download(self, given: StepInput) -> Snapshot | Failure:
        file_url = raw_url(given.target.url)
        target = follow(given.target, file_url) if file_url else given.target
        if isinstance(target, Failure):
            return target
        needs_html = given.options.convert != MAIN_CONTENT or given.options.for_links
        ask = FetchOptions(
            headers={} if needs_html else _MARKDOWN_FIRST,
            url_headers={given.previous.final_url: given.previous.validators} if given.previous else {},
        )
        return await self.fetcher.fetch(target, ask)


@dataclass(frozen=True)
class ImpersonateStep(Step):
    fetcher: Fetcher
    examiner: Examiner
    sender: Sender
    name: str = Tier.IMPERSONATE

    async def read(self, given: StepInput) -> Reading | Failure | None:
        # It comes first only when asked for, or when the route remembers a wall that it got past.
        if not (given.is_first or (given.evidence and given.evidence.reason in BOT_WALLS)):
            return None
        page = await self.fetcher.fetch(given.target, via=self.sender)
        return (
            page if isinstance(page, Failure) else await self.examiner.examine(page, given.options, self.name)
        )


def _validators(page: Snapshot) -> dict[str, str]:
    etag, modified = page.headers.get("etag", ""), page.headers.get("last-modified", "")
    # A page changed within the second that it was sent could change again under the same date.
    if parsedate_tz(modified) == parsedate_tz(page.headers.get("date", "")):
        modified = ""
    validators = {"if-none-match": etag, "if-modified-since": modified}
    return {name: value for name, value in validators.items() if value and value.isascii()}
