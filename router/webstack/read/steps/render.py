"""Tiers 3 and 4, and the mobile profile: have a browser render the page."""

from dataclasses import dataclass

import anyio

from webstack.models.extract import Tier
from webstack.net.hop import Hop
from webstack.policy.robots import RobotsRules
from webstack.read.examiner import Examiner
from webstack.read.fetcher import Fetcher, FetchOptions
from webstack.read.loan import Loan
from webstack.read.outcome import Reading
from webstack.read.step import Provisional, Step, StepInput, is_turned_away
from webstack.read.target import Target, follow
from webstack.state.trace import phase
from webstack_common.failures import Action, Failure, Reason
from webstack_common.wire import Renderer, RenderRequest, Snapshot

_CONVERT_SECONDS = 1.5  # Kept back from the deadline, so that the DOM so far can still be converted.
_HUNG_SECONDS = 30.0  # Past its own timeout, a renderer is taken to be hung. This covers a cold start.
_BY_DOWNLOAD = FetchOptions(stall_share=1 / 3)


@dataclass(frozen=True)
class RenderStep(Step):
    fetcher: Fetcher
    examiner: Examiner
    renderer: Renderer
    render_seconds: float
    name: str = Tier.CRAWL4AI

    async def read(self, given: StepInput) -> Reading | Failure | Provisional:
        if refusal := await self._refusal(given.target, given):
            return refusal
        started, most_seconds = anyio.current_time(), self._seconds()
        result, profile_used = await self._read(given, reset_profile=False)
        if profile_used and isinstance(result, Failure) and result.reason is Reason.LOGIN_REQUIRED:
            result, _ = await self._read(given, reset_profile=True)
        is_short = self._seconds() < self.render_seconds
        was_rushed = is_short and anyio.current_time() - started > 0.8 * most_seconds
        return Provisional(result) if was_rushed else result

    def action(self, failure: Failure) -> Action:
        # A cheaper tier may yet read a download, or trust a private authority that the browser does not.
        is_the_browsers = failure.reason in (Reason.UNSUPPORTED_CONTENT_TYPE, Reason.TLS_ERROR)
        return Action.SKIP if is_the_browsers else failure.rule.action

    async def send(self, hop: Hop) -> Snapshot | Failure:
        """For a robots.txt that the site shows to browsers alone."""
        file = await self._render(hop.url, reset_profile=False)
        if isinstance(file, Failure):
            return file
        # A browser cannot vouch for a file's end, but to drop its last rule would allow more.
        return file.model_copy(
            update={"body": file.body[: hop.max_bytes], "cut": len(file.body) > (hop.max_bytes or 0)}
        )

    async def _refusal(self, target: Target, given: StepInput) -> Failure | None:
        fetcher, is_hidden = self.fetcher, is_turned_away(given.evidence)
        if not is_hidden and target.host not in fetcher.robots_exempt:
            rules = await fetcher.robots_rules(target, given.session, _BY_DOWNLOAD)
            is_hidden = rules.is_hidden if isinstance(rules, RobotsRules) else is_turned_away(rules)
            if isinstance(rules, Failure) and not is_hidden:
                return rules
        options = FetchOptions(tier=self.name, via=self) if is_hidden else _BY_DOWNLOAD
        return await fetcher.refusal(target, given.session, options)

    async def _read(self, given: StepInput, *, reset_profile: bool) -> tuple[Reading | Failure, bool]:
        target, loan = given.target, given.session.loan
        page = await given.session.turn.send(
            target, lambda: self._render(target.url, reset_profile=reset_profile, loan=loan)
        )
        if isinstance(page, Failure):
            return page, False
        page = loan.note_answer(page) if loan else page
        # The proxy guards addresses and blackouts, but cannot see which path a navigation ended on.
        final = follow(target, page.url)
        if refusal := final if isinstance(final, Failure) else await self._refusal(final, given):
            return refusal, False
        return await self.examiner.examine(page, given.options, self.name), page.profile_used

    async def _render(self, url: str, *, reset_profile: bool, loan: Loan | None = None) -> Snapshot | Failure:
        seconds = self._seconds()
        request = RenderRequest(
            url=url,
            timeout_seconds=seconds,
            mobile=self.name == Tier.MOBILE,
            reset_profile=reset_profile,
            site_state=loan.state if loan else None,
        )
        with anyio.move_on_after(seconds + _HUNG_SECONDS), phase("render"):
            return await self.renderer.render(request)
        return Failure(Reason.BROWSER_UNAVAILABLE)

    def _seconds(self) -> float:
        left = anyio.current_effective_deadline() - anyio.current_time()
        return min(self.render_seconds, max(left - _CONVERT_SECONDS, left / 2, 0.01))
