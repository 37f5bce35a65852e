"""Tiers 3 and 4, and the mobile profile: have a browser render the page."""

from dataclasses import dataclass

import anyio

from webstack.models.extract import Tier
from webstack.net.hop import Hop
from webstack.read.embeds import Embeds
from webstack.read.examiner import Examiner
from webstack.read.fetcher import Fetcher, FetchOptions
from webstack.read.options import Browsing
from webstack.read.outcome import Outcome, Reading
from webstack.read.step import Provisional, Step, StepInput, is_turned_away
from webstack.read.target import Target, follow
from webstack.state.trace import phase
from webstack_common.failures import Action, Failure, Reason
from webstack_common.robots import RobotsRules
from webstack_common.wire import Renderer, RenderRequest, RobotsPolicy, Snapshot

_CONVERT_SECONDS = 1.5  # Kept back from the deadline, so that the DOM so far can still be converted.
_HUNG_SECONDS = 30.0  # Past its own timeout, a renderer is taken to be hung. This covers a cold start.
_ACTION_SECONDS = 5.0
_MOST_SECONDS = 300.0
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

    async def browse(self, given: StepInput) -> Outcome:
        """A page that the gate refuses still has its picture and its controls, beside the failure."""
        target, options = given.target, given.options
        page = await self._refusal(target, given) or await self._open(given, reset_profile=False)
        if isinstance(page, Failure):
            return Outcome(failure=page)
        browsed = page.model_copy(update={"body": b""})
        result = await self.examiner.examine(page, options, self.name)
        if isinstance(result, Reading):
            return Outcome(reading=result, failure=result.wall, browsed=browsed)
        # A form says why it turned the caller away, and a bare "Saved." looks like a shell.
        is_telling = result.reason in (Reason.LOGIN_REQUIRED, Reason.JS_SHELL)
        reading = await self.examiner.whole_text(page, self.name) if is_telling else None
        return Outcome(reading=reading, failure=result, browsed=browsed)

    def action(self, failure: Failure) -> Action:
        # A cheaper tier may yet read a download, or trust a private authority that the browser does not.
        is_the_browsers = failure.reason in (Reason.UNSUPPORTED_CONTENT_TYPE, Reason.TLS_ERROR)
        return Action.SKIP if is_the_browsers else failure.rule.action

    async def send(self, hop: Hop) -> Snapshot | Failure:
        """For a robots.txt that the site shows to browsers alone."""
        file = await self._render(
            RenderRequest(url=hop.url, timeout_seconds=self._seconds(), robots=None, walled=True)
        )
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
        page = await self._open(given, reset_profile=reset_profile)
        if isinstance(page, Failure):
            return page, False
        if not page.headers:
            page = page.model_copy(update={"headers": {"cache-control": self._caching_unseen(given)}})
        given.session.later_page = page
        result = await self.examiner.examine(page, given.options, self.name, given.target.url)
        result = await Embeds(self.fetcher, self.examiner).complete(result, page, given, self.name)
        return result, page.profile_used

    def _caching_unseen(self, given: StepInput) -> str:
        """Tier 4 may see no headers, least of all `no-store`. A challenge's say nothing of the page."""
        if isinstance(shell := given.session.page, Snapshot) and not is_turned_away(given.evidence):
            return shell.headers.get("cache-control", "")
        return "no-store" if self.name == Tier.CAMOFOX else ""

    async def _open(self, given: StepInput, *, reset_profile: bool) -> Snapshot | Failure:
        target, fetcher, browsing = given.target, self.fetcher, given.options.browsing or Browsing()
        rules = await fetcher.robots.known(target.origin, self.name, Tier.TRAFILATURA)
        loan = given.session.loan

        async def render() -> Snapshot | Failure:
            extra_seconds = browsing.wait_seconds + _ACTION_SECONDS * len(browsing.actions)
            request = RenderRequest(
                url=target.url,
                timeout_seconds=self._seconds(extra_seconds),
                mobile=self.name == Tier.MOBILE,
                reset_profile=reset_profile,
                language=fetcher.accept_language,
                robots=RobotsPolicy(
                    files={} if rules is None else {target.origin: rules},
                    exempt_sites=list(fetcher.robots_exempt),
                ),
                walled=is_turned_away(given.evidence),
                wait_ms=browsing.wait_ms,
                actions=list(browsing.actions),
                screenshot=browsing.screenshot,
                list_controls=browsing.list_controls,
                site_state=loan.state if loan else None,
            )
            return await self._render(request)

        page = await given.session.turn.send(target, render)
        if isinstance(page, Failure):
            return page
        page = loan.note_answer(page) if loan else page
        # Tier 4 cannot hold a navigation to robots.txt before it is made.
        final = follow(target, page.url)
        return (final if isinstance(final, Failure) else await self._refusal(final, given)) or page

    async def _render(self, request: RenderRequest) -> Snapshot | Failure:
        with anyio.move_on_after(request.timeout_seconds + _HUNG_SECONDS), phase("render"):
            return await self.renderer.render(request)
        return Failure(Reason.BROWSER_UNAVAILABLE)

    def _seconds(self, extra_seconds: float = 0) -> float:
        left = anyio.current_effective_deadline() - anyio.current_time()
        return min(
            self.render_seconds + extra_seconds, _MOST_SECONDS, max(left - _CONVERT_SECONDS, left / 2, 0.01)
        )
