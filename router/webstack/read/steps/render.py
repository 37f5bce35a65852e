"""Tiers 3 and 4, and the mobile profile: have a browser render the page."""

from dataclasses import dataclass

import anyio

from webstack.models.extract import Tier
from webstack.read.examiner import Examiner
from webstack.read.fetcher import Fetcher
from webstack.read.outcome import Reading
from webstack.read.step import Provisional, Step, StepInput
from webstack.read.target import follow
from webstack.state.trace import phase
from webstack_common.failures import Action, Failure, Reason
from webstack_common.wire import Renderer, RenderRequest, Snapshot

_CONVERT_SECONDS = 1.5  # Kept back from the deadline, so that the DOM so far can still be converted.
_HUNG_SECONDS = 30.0  # Past its own timeout, a renderer is taken to be hung. This covers a cold start.


@dataclass(frozen=True)
class RenderStep(Step):
    fetcher: Fetcher
    examiner: Examiner
    renderer: Renderer
    render_seconds: float
    name: str = Tier.CRAWL4AI

    async def read(self, given: StepInput) -> Reading | Failure | Provisional:
        if refusal := await self.fetcher.refusal(given.target):
            return refusal
        started, most_seconds = anyio.current_time(), self._seconds()
        result, profile_used = await self._read(given, reset_profile=False)
        if profile_used and isinstance(result, Failure) and result.reason is Reason.LOGIN_REQUIRED:
            result, _ = await self._read(given, reset_profile=True)
        was_rushed = (
            self._seconds() < self.render_seconds and anyio.current_time() - started > 0.8 * most_seconds
        )
        return Provisional(result) if was_rushed else result

    def action(self, failure: Failure) -> Action:
        # A browser does not hand over downloads, which a cheaper tier may yet read.
        return Action.SKIP if failure.reason is Reason.UNSUPPORTED_CONTENT_TYPE else failure.rule.action

    async def _read(self, given: StepInput, *, reset_profile: bool) -> tuple[Reading | Failure, bool]:
        page = await self.fetcher.pacer.send(
            given.target.site, lambda: self._render(given, reset_profile=reset_profile)
        )
        if isinstance(page, Failure):
            return page, False
        # The proxy guards addresses and blackouts, but cannot see which path a navigation ended on.
        final = follow(given.target, page.url)
        if refusal := final if isinstance(final, Failure) else await self.fetcher.refusal(final):
            return refusal, False
        return await self.examiner.examine(page, given.options, self.name), page.profile_used

    async def _render(self, given: StepInput, *, reset_profile: bool) -> Snapshot | Failure:
        seconds = self._seconds()
        request = RenderRequest(
            url=given.target.url,
            timeout_seconds=seconds,
            mobile=self.name == Tier.MOBILE,
            reset_profile=reset_profile,
        )
        with anyio.move_on_after(seconds + _HUNG_SECONDS), phase("render"):
            return await self.renderer.render(request)
        return Failure(Reason.BROWSER_UNAVAILABLE)

    def _seconds(self) -> float:
        left = anyio.current_effective_deadline() - anyio.current_time()
        return min(self.render_seconds, max(left - _CONVERT_SECONDS, left / 2, 0.01))
