"""Getting a URL's bytes under policy, which is applied again at every redirect."""

import math
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from cachetools import TTLCache

from webstack.models.extract import Tier
from webstack.net.hop import Hop, Sender, redirects
from webstack.net.memory import MemoryBudget
from webstack.policy.pacing import MAX_SITE_PAUSE_SECONDS, Pacer, Turn
from webstack.policy.robots import Robots
from webstack.read.examiner import Examiner
from webstack.read.freshness import forbids_storing
from webstack.read.loan import Loan
from webstack.read.refresh import refresh_location
from webstack.read.sending import send_politely
from webstack.read.session import ReadSession
from webstack.read.target import Target, follow
from webstack.state.trace import current_trace
from webstack_common.failures import Failure, Reason
from webstack_common.guard import Guard
from webstack_common.robots import MAX_ROBOTS_BYTES, RobotsRules
from webstack_common.sites import SiteList, parents
from webstack_common.wire import Snapshot

_MAX_REDIRECTS = 20  # As in browsers.
_MAX_REFRESHES = 3
_MAX_VISITS = 3  # To one URL, each time with other cookies.
_PERMANENT = (301, 308)
_MAX_CERTIFICATE_BYTES = 64 * 1024
_LINKED_CHARS = 8 * 1024 * 1024
_LINKED_SECONDS = 600


@dataclass(frozen=True, slots=True, repr=False)
class FetchOptions:
    headers: Mapping[str, str] = field(default_factory=dict)
    """Sent on every hop."""
    url_headers: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Sent to that exact URL alone, never across a redirect: keys and validators."""
    body: bytes | None = None
    """Makes the first hop a POST."""
    max_bytes: int | None = None
    """Take this much of any type, and mark the snapshot `cut` beyond it."""
    api: bool = False
    """A site's documented public API, which follows its own terms rather than robots.txt."""
    tier: str = Tier.TRAFILATURA
    via: Sender | None = None
    """That tier's way of asking, for robots.txt too. None: the plain download."""
    stall_share: float | None = None
    """Of the time left, how long to wait for an answer to begin. None: no other tier could do better."""
    completes_chains: bool = True
    loan: Loan | None = None
    """A login. It goes along until the first redirect that it does not cover, and never comes back."""


_PLAIN = FetchOptions()


@dataclass(frozen=True)
class Fetcher:
    sender: Sender
    guard: Guard
    robots: Robots
    pacer: Pacer
    examiner: Examiner
    memory: MemoryBudget
    robots_exempt: SiteList
    accept_language: str
    site_headers: Mapping[str, Mapping[str, str]] = field(repr=False)
    hop_seconds: float
    linked_files: TTLCache[str, str] = field(
        default_factory=lambda: TTLCache(
            _LINKED_CHARS, _LINKED_SECONDS, getsizeof=lambda text: len(text) + 1024
        ),
        repr=False,
    )
    """The latest style sheets and scripts, by URL, since a site's pages share theirs."""

    @contextmanager
    def session(self, *, yields: bool = False) -> Iterator[ReadSession]:
        trace = current_trace()
        turn = Turn(self.pacer, (trace.request_id, trace.client) if trace else (), yields)
        with closing(turn), self.memory.reservation() as memory:
            yield ReadSession(turn, memory)

    async def fetch(
        self, target: Target, session: ReadSession, options: FetchOptions = _PLAIN
    ) -> Snapshot | Failure:
        """Any status that is not a redirect comes back as a snapshot."""
        loan = options.loan
        if loan and target.origin != loan.login.origin:
            options = replace(options, loan=None)
        page = await self._follow(target, session, options, obey_robots=not options.api)
        return loan.note_answer(page) if loan and isinstance(page, Snapshot) else page

    async def refusal(
        self, target: Target, session: ReadSession, options: FetchOptions = _PLAIN
    ) -> Failure | None:
        """Why this URL may not be fetched, if it may not."""
        if (refusal := await self._address_refusal(target)) or target.host in self.robots_exempt:
            return refusal
        rules = await self.robots_rules(target, session, options)
        if isinstance(rules, Failure):
            return rules
        return None if rules.allows(target.url) else Failure(Reason.ROBOTS_DISALLOW)

    async def robots_rules(
        self, target: Target, session: ReadSession, options: FetchOptions = _PLAIN
    ) -> RobotsRules | Failure:
        async def download() -> Snapshot | Failure:
            asked = FetchOptions(
                headers={"accept": "text/plain, */*;q=0.8"} if options.tier == Tier.TRAFILATURA else {},
                max_bytes=MAX_ROBOTS_BYTES,
                via=options.via,
                stall_share=options.stall_share and options.stall_share / 3,  # A small file is seldom slow.
                completes_chains=options.completes_chains,
            )
            file = follow(target, "/robots.txt")
            answer = (
                file
                if isinstance(file, Failure)
                else await self._follow(file, session, asked, obey_robots=False)
            )
            if isinstance(answer, Failure):
                return answer
            if not (wall := await self.examiner.find_bot_wall(answer)) and answer.status in (429, 503):
                session.turn.end(target)  # The page must not ride past the pause that this may have begun.
            return wall or answer

        return await self.robots.rules(target.origin, target.site, options.tier, download)

    @asynccontextmanager
    async def crawl_delay(
        self, target: Target, session: ReadSession, *, waits: bool = True
    ) -> AsyncIterator[Failure | None]:
        """Around a request that nobody named. The delay binds all crawls of the site together."""
        rules = (
            None
            if target.host in self.robots_exempt
            else await self.robots_rules(target, session, FetchOptions(stall_share=1 / 3))
        )
        key = f"crawl:{target.host}:{target.port}"
        seconds = (
            min(rules.crawl_delay_seconds, MAX_SITE_PAUSE_SECONDS) if isinstance(rules, RobotsRules) else 0
        )
        if not (seconds and waits):
            yield None
            await self.pacer.pause(key, seconds)
            return
        async with self.pacer.spaced(key, seconds, math.inf) as refusal:
            detail = f"The site's robots.txt sets a Crawl-delay of {seconds:g} s. Wait, then try again."
            yield refusal and replace(refusal, detail=detail)

    async def _address_refusal(self, target: Target) -> Failure | None:
        # The dialer checks again. Checking here refuses at once, without waiting for the site's turn.
        addresses = await self.guard.resolve(target.host, target.port)
        return addresses if isinstance(addresses, Failure) else None

    async def _follow(
        self, target: Target, session: ReadSession, options: FetchOptions, *, obey_robots: bool
    ) -> Snapshot | Failure:
        site, refreshes = target.site, _MAX_REFRESHES if obey_robots and not options.max_bytes else 0
        cookies_sent: dict[str, list[str]] = {}
        asked_url, may_lead_elsewhere = target.url, False
        for _ in range(_MAX_REDIRECTS + 1):
            is_exempt = not obey_robots and (not options.api or target.site == site)
            if refusal := await (
                self._address_refusal(target) if is_exempt else self.refusal(target, session, options)
            ):
                return refusal
            cookies_sent.setdefault(target.url, []).append((options.loan or session.cookies).header(target))
            page = await self._send(target, session, options)
            if isinstance(page, Failure):
                return page
            if may_lead_elsewhere and target.url != asked_url:  # As `/latest` does, with `no-store`.
                page = page.model_copy(update={"headers": page.headers | {"cache-control": "no-store"}})
            may_lead_elsewhere |= page.status not in _PERMANENT and forbids_storing(page.headers)
            is_redirect = redirects(page)
            location = (
                page.headers["location"] if is_redirect else refresh_location(page) if refreshes else None
            )
            if location is None:
                return page
            onward = follow(target, location)
            if isinstance(onward, Failure):
                return onward if is_redirect else page
            if options.loan and not options.loan.covers(onward):
                options = replace(options, loan=None)
            before = cookies_sent.get(onward.url, [])
            if (options.loan or session.cookies).header(onward) in before or len(before) == _MAX_VISITS:
                return Failure(Reason.TOO_MANY_REDIRECTS) if is_redirect else page
            target, options, refreshes = onward, replace(options, body=None), refreshes - (not is_redirect)
        return Failure(Reason.TOO_MANY_REDIRECTS)

    async def _send(self, target: Target, session: ReadSession, options: FetchOptions) -> Snapshot | Failure:
        hop = Hop(
            target.url,
            target.host,
            target.port,
            self._headers(target, session, options),
            options.body,
            options.max_bytes,
            on_cookie=partial((options.loan or session.cookies).take, target),
            fetch_file=partial(self._fetch_certificate, target, session)
            if options.completes_chains
            else None,
            memory=session.memory,
        )
        return await send_politely(
            options.via or self.sender,
            hop,
            target,
            session.turn,
            most_seconds=self.hop_seconds,
            stall_share=options.stall_share,
            quota=f"api:{target.host}" if options.api else None,
        )

    def _headers(self, target: Target, session: ReadSession, options: FetchOptions) -> dict[str, str]:
        headers = {"accept-language": self.accept_language, **options.headers}
        for site in reversed(list(parents(target.host))):
            headers.update(self.site_headers.get(site, {}))
        if options.loan and options.loan.state.user_agent:
            headers["user-agent"] = options.loan.state.user_agent
        if cookies := (options.loan or session.cookies).header(target):
            headers["cookie"] = "; ".join(filter(None, [headers.get("cookie"), cookies]))
        return headers | dict(options.url_headers.get(target.url, {}))

    async def _fetch_certificate(self, server: Target, session: ReadSession, url: str) -> Snapshot | Failure:
        if isinstance(file := follow(server, url), Failure):
            return file
        options = FetchOptions(max_bytes=_MAX_CERTIFICATE_BYTES, completes_chains=False)
        return await self.fetch(file, ReadSession(session.turn.inside(server), session.memory), options)
