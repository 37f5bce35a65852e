"""Tiers 1 and 2: download the page."""

from dataclasses import dataclass

from webstack.models.extract import Tier
from webstack.net.hop import Sender
from webstack.read.embeds import Embeds
from webstack.read.examiner import Examiner
from webstack.read.fetcher import Fetcher, FetchOptions
from webstack.read.freshness import forbids_storing, validators
from webstack.read.options import MAIN_CONTENT
from webstack.read.outcome import Reading
from webstack.read.raw import raw_url
from webstack.read.step import Provisional, Step, StepInput, is_turned_away
from webstack.read.target import follow
from webstack.read.views import as_downloaded
from webstack_common.failures import Action, Failure
from webstack_common.wire import Snapshot

_MARKDOWN_FIRST = {"accept": "text/markdown, text/html;q=0.9, */*;q=0.8"}


@dataclass(frozen=True)
class DownloadStep(Step):
    fetcher: Fetcher
    examiner: Examiner
    name: str = Tier.TRAFILATURA

    async def read(self, given: StepInput) -> Reading | Failure | Provisional:
        page, previous = await self.download(given), given.previous
        if isinstance(page, Failure):
            return page
        if page.status == 304 and previous and previous.is_renewable and page.url == previous.final_url:
            return previous.renewed(page)
        result = await self.examiner.examine(page, given.options, self.name, given.target.url)
        if isinstance(result, Reading):
            result = result.model_copy(update={"validators": validators(page.headers)})
        result = await Embeds(self.fetcher, self.examiner).complete(result, page, given, self.name)
        if isinstance(result, Failure):
            return _as_allowed(result, page)
        return as_downloaded(given.target.url, result)

    async def download(self, given: StepInput) -> Snapshot | Failure:
        """Once for all steps."""
        given.session.page = given.session.page or await self._download(given)
        return given.session.page

    async def _download(self, given: StepInput) -> Snapshot | Failure:
        file_url = None if given.session.loan else raw_url(given.target.url)  # That is another origin.
        target = follow(given.target, file_url) if file_url else given.target
        if isinstance(target, Failure):
            return target
        previous = given.previous
        needs_html = given.options.convert != MAIN_CONTENT or given.options.for_links
        options = FetchOptions(
            stall_share=None if given.is_last else 1 / 3,
            headers={} if needs_html else _MARKDOWN_FIRST,
            url_headers={previous.final_url: previous.validators}
            if previous and previous.is_renewable
            else {},
            loan=given.session.loan,
        )
        return await self.fetcher.fetch(target, given.session, options)


@dataclass(frozen=True)
class ImpersonateStep(Step):
    fetcher: Fetcher
    examiner: Examiner
    sender: Sender
    name: str = Tier.IMPERSONATE

    async def read(self, given: StepInput) -> Reading | Failure | Provisional | None:
        # It comes first only when asked for, or when the route remembers a wall that it got past.
        if not (given.is_first or is_turned_away(given.evidence)):
            return None
        # A page that is merely slow must not be given up twice, so only its robots.txt is hurried.
        options = FetchOptions(
            tier=self.name, via=self.sender, stall_share=None if given.is_last else 1, loan=given.session.loan
        )
        page = await self.fetcher.fetch(given.target, given.session, options)
        if isinstance(page, Failure):
            return page
        given.session.later_page = page
        result = await self.examiner.examine(page, given.options, self.name, given.target.url)
        embeds = Embeds(self.fetcher, self.examiner, FetchOptions(tier=self.name, via=self.sender))
        result = await embeds.complete(result, page, given, self.name)
        if isinstance(result, Failure):
            return _as_allowed(result, page)
        return as_downloaded(given.target.url, result)


def _as_allowed(failure: Failure, page: Snapshot) -> Failure | Provisional:
    """`no-store` covers a 404 too. Every challenge has it, and says nothing by it of the page behind."""
    is_the_answer = failure.rule.action is Action.STOP
    return Provisional(failure) if is_the_answer and forbids_storing(page.headers) else failure
