"""Tiers 1 and 2: download the page."""

from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_tz

from webstack.models.extract import Tier
from webstack.net.hop import Sender
from webstack.read.examiner import MAIN_CONTENT, Examiner
from webstack.read.fetcher import Fetcher, FetchOptions
from webstack.read.outcome import Reading
from webstack.read.raw import raw_url
from webstack.read.step import Step, Visit
from webstack.read.target import follow
from webstack_common.failures import BOT_WALLS, Failure
from webstack_common.wire import Snapshot

_MARKDOWN_FIRST = {"accept": "text/markdown, text/html;q=0.9, */*;q=0.8"}


@dataclass(frozen=True)
class DownloadStep(Step):
    fetcher: Fetcher
    examiner: Examiner
    name: str = Tier.TRAFILATURA

    async def read(self, visit: Visit) -> Reading | Failure:
        previous = visit.previous
        page = visit.page or await self.download(visit)
        if isinstance(page, Failure):
            return page
        if page.status == 304 and previous and previous.validators and page.url == previous.final_url:
            return previous.model_copy(update={"fetched_at": datetime.now(UTC)})
        reading = await self.examiner.examine(page, visit.options, self.name)
        if isinstance(reading, Failure):
            return reading
        return reading.model_copy(update={"validators": _validators(page)})

    async def download(self, visit: Visit) -> Snapshot | Failure:
        file_url = raw_url(visit.target.url)
        target = follow(visit.target, file_url) if file_url else visit.target
        if isinstance(target, Failure):
            return target
        ask = FetchOptions(
            headers=_MARKDOWN_FIRST if visit.options == MAIN_CONTENT else {},  # A selector needs HTML.
            url_headers={visit.previous.final_url: visit.previous.validators} if visit.previous else {},
        )
        return await self.fetcher.fetch(target, ask)


@dataclass(frozen=True)
class ImpersonateStep(Step):
    fetcher: Fetcher
    examiner: Examiner
    sender: Sender
    name: str = Tier.IMPERSONATE

    async def read(self, visit: Visit) -> Reading | Failure | None:
        # It comes first only when asked for, or when the route remembers a wall that it got past.
        if not (visit.is_first or (visit.evidence and visit.evidence.reason in BOT_WALLS)):
            return None
        page = await self.fetcher.fetch(visit.target, via=self.sender)
        return (
            page if isinstance(page, Failure) else await self.examiner.examine(page, visit.options, self.name)
        )


def _validators(page: Snapshot) -> dict[str, str]:
    etag, modified = page.headers.get("etag", ""), page.headers.get("last-modified", "")
    # A page changed within the second that it was sent could change again under the same date.
    if parsedate_tz(modified) == parsedate_tz(page.headers.get("date", "")):
        modified = ""
    validators = {"if-none-match": etag, "if-modified-since": modified}
    return {name: value for name, value in validators.items() if value and value.isascii()}
