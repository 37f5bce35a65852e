"""Tries each engine, tier and adapter once, and says what to change."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import anyio

from webstack.core.backend import Backend, Caller
from webstack.core.sources import failed_source
from webstack.faces.golden.cases import Case
from webstack.faces.golden.content import Content
from webstack.faces.golden.samples import Samples
from webstack.models.base import MAX_BUDGET, Mode
from webstack.models.extract import ExtractRequest, Tier
from webstack.models.search import EngineName, SearchRequest
from webstack.models.source import Source
from webstack.read.target import Target, parse_target
from webstack_common.failures import RULES, ErrorClass, Failure, Reason
from webstack_common.wire import Acceptance, Component

State = Literal["ok", "idle", "off", "degraded", "down"]

_AT_ONCE = 4
_SECONDS_EACH = 60
_WORKERS = {Tier.TRAFILATURA: "tier1", Tier.CRAWL4AI: "tier3", Tier.MOBILE: "tier3", Tier.CAMOFOX: "tier4"}
_SWITCHES = {Tier.ARCHIVE: "ARCHIVE", Tier.CAMOFOX: "TIER4_URL"}
_CLOCK_OR_FILTER = "Check the clock. If a firewall here opens TLS, put its authority in SSL_CERT_FILE."
_NO_ROUTE = "Check the connection and the firewall. Pages are fetched directly, never through HTTPS_PROXY."
# When every site fails in one of these ways, the cause is on our side.
_NETWORK_FIXES = {
    Reason.DNS_FAIL: "Check the connection, or name a DNS server in WEBSTACK_DNS_SERVERS.",
    Reason.CONNECTION_FAILED: _NO_ROUTE,
    Reason.TIMEOUT: _NO_ROUTE,
    Reason.DEADLINE_EXCEEDED: _NO_ROUTE,
    Reason.TLS_ERROR: _CLOCK_OR_FILTER,
    Reason.PRIVATE_ADDRESS: "A VPN or a filter answers names with private addresses. Name a public DNS "
    "server in WEBSTACK_DNS_SERVERS, or list the VPN's range in WEBSTACK_ALLOW_ADDRESSES.",
}
_QUOTA_SETTINGS = {
    "gist": "GITHUB_TOKEN",
    "github": "GITHUB_TOKEN",
    "gitlab": "GITLAB_TOKEN",
    "papers": "CONTACT_EMAIL",
    "stackexchange": "STACKEXCHANGE_KEY",
    "wikimedia": "CONTACT_EMAIL",
}
_REPORT = "Please report this. The sample page may have changed, or our reading of it may be wrong."
_WALLED = "The site turns this machine away. `webstack login URL` lets a person pass its challenge."


@dataclass
class LiveCheck:
    backend: Backend
    samples: Samples
    parts: Sequence[Component]
    """Each part's own report, which says what is set up."""
    adapters: Collection[str] | None
    """Those that are on. None: a server's, which we cannot know."""
    _outcomes: dict[str, str] = field(default_factory=dict)
    """By row, what came of asking its site."""

    async def run(self) -> list[Component]:
        engines = [EngineName(part.name) for part in self.parts if part.name in set(EngineName)]
        trials: list[Callable[[], Awaitable[Component]]] = [
            *(partial(self._try_engine, engine) for engine in engines),
            *(partial(self._try_tier, tier, case) for tier, case in self.samples.tiers.items()),
            *(
                partial(self._try_adapter, name)
                for name in sorted({*self.samples.adapters, *(self.adapters or ())})
            ),
        ]
        rows: dict[int, Component] = {}
        room = anyio.Semaphore(_AT_ONCE)

        async def run(index: int) -> None:
            async with room:
                rows[index] = await trials[index]()

        async with anyio.create_task_group() as tasks:
            for index in range(len(trials)):
                tasks.start_soon(run, index)
        return self._with_network([rows[index] for index in sorted(rows)])

    def _with_network(self, rows: list[Component]) -> list[Component]:
        """One cause gets one fix, and not twenty that blame the sites."""
        outcomes = list(self._outcomes.values())
        if len(outcomes) < 2 or not all(outcome in _NETWORK_FIXES for outcome in outcomes):
            return rows
        reason = Reason(max(outcomes, key=outcomes.count))
        network = _row("network", "down", f"No site could be reached ({reason}).", _NETWORK_FIXES[reason])
        return [
            network,
            *(row.model_copy(update={"fix": None}) if row.name in self._outcomes else row for row in rows),
        ]

    async def _try_engine(self, engine: EngineName) -> Component:
        name, started = f"engine:{engine}", anyio.current_time()
        if not self.samples.query:
            return _row(name, "idle", "Not tried: the samples have no query.")
        request = SearchRequest(query=self.samples.query, engines=[engine], fresh=True)
        found = await self.backend.search(request, _caller())
        if isinstance(found, Failure):
            return _row(name, "down", "The search failed.", found.message)
        sites = {target.site for hit in found.results if isinstance(target := parse_target(hit.url), Target)}
        detail = f"Answered in {_since(started)}. Results: {len(found.results)}. Sites: {len(sites)}."
        # An encyclopedia's own search answers too, when the web engines behind a front end are blocked.
        if len(sites) < 2:
            fix = "That is no web search. Choose another engine in WEBSTACK_SEARCH_ENGINES."
            return _row(name, "down", detail, " ".join([*found.warnings, fix]))
        return _row(name, "degraded" if found.warnings else "ok", detail, " ".join(found.warnings))

    async def _try_tier(self, tier: Tier, case: Case) -> Component:
        name, started = f"tier:{tier}", anyio.current_time()
        worker = next((part for part in self.parts if part.name == _WORKERS.get(tier)), None)
        if worker and worker.state in ("off", "down"):
            return _row(name, "off" if worker.state == "off" else "idle", f"Not tried: see {worker.name}.")
        source = await self._read(case, tier)
        if not (error := source.error):
            self._outcomes[name] = Acceptance.ACCEPTED
            return _judged(name, case, source, started)
        if error.reason is Reason.BROWSER_UNAVAILABLE and not source.attempts:
            return _row(name, "off", "", f"WEBSTACK_{_SWITCHES.get(tier, 'TIERS')} turns it on.")
        return self._failed(name, error.reason, error.message)

    async def _try_adapter(self, adapter: str) -> Component:
        name, started = f"adapter:{adapter}", anyio.current_time()
        if self.adapters is not None and adapter not in self.adapters:
            return _row(name, "off", "It is in WEBSTACK_ADAPTERS_OFF, or is not installed.")
        if not (case := self.samples.adapters.get(adapter)):
            return _row(name, "idle", "Not tried: it has no sample.", "Give it one with --samples FILE.")
        source = await self._read(case, None)
        if source.tier == name and not source.error:
            self._outcomes[name] = Acceptance.ACCEPTED
            return _judged(name, case, source, started)
        outcome = next((step.outcome for step in source.attempts if step.tier == name), None)
        reason = Reason(outcome) if outcome in RULES else source.error and source.error.reason
        if not reason:
            self._outcomes[name] = Acceptance.ACCEPTED
            fix = (
                _REPORT
                if self.adapters is not None
                else f"Check the server's WEBSTACK_ADAPTERS_OFF. Else: {_REPORT}"
            )
            return _row(name, "degraded", f"It did not take its sample, which {source.tier} read.", fix)
        advice = (
            source.error.message if source.error and source.error.reason is reason else RULES[reason].advice
        )
        if reason is Reason.PARSE_FAILED:
            advice = f"The site has changed. Please report this, and add {adapter} to WEBSTACK_ADAPTERS_OFF."
        elif reason is Reason.RATE_LIMITED and adapter in _QUOTA_SETTINGS:
            advice = f"Wait, or set WEBSTACK_{_QUOTA_SETTINGS[adapter]} for a larger quota."
        elif reason is Reason.ROBOTS_DISALLOW:
            advice = "If you may read the site all the same, list it in WEBSTACK_ROBOTS_EXEMPT_SITES."
        row = self._failed(name, reason, advice)
        return (
            row
            if source.error
            else _row(name, "degraded", f"{row.detail} {source.tier} read the page.", row.fix)
        )

    def _failed(self, name: str, reason: Reason, advice: str) -> Component:
        """A site's refusal is no fault of this installation, so it does not count as down."""
        error_class, detail = RULES[reason].error_class, f"It failed with {reason}."
        if error_class is not ErrorClass.UNAVAILABLE and reason is not Reason.DOMAIN_BLACKOUT:
            self._outcomes[name] = reason
        if reason in (Reason.ROBOTS_DISALLOW, Reason.DOMAIN_BLACKOUT):
            return _row(name, "off", f"Not allowed: {reason}.", advice)
        if error_class is ErrorClass.BLOCKED:
            return _row(name, "degraded", detail, _WALLED)
        if error_class is ErrorClass.NOT_FOUND:
            return _row(name, "degraded", detail, _REPORT)
        return _row(name, "degraded" if reason is Reason.RATE_LIMITED else "down", detail, advice)

    async def _read(self, case: Case, tier: Tier | None) -> Source:
        request = ExtractRequest(
            urls=[case.url],
            tier=tier,
            mode=Mode.DEEP if tier else Mode.LOOKUP,  # An adapter that fails must not start every browser.
            max_chars=MAX_BUDGET,
            deadline_seconds=_SECONDS_EACH,
            fresh=True,
            login=False,
        )
        answer = await self.backend.extract(request, _caller())
        return failed_source(case.url, answer) if isinstance(answer, Failure) else answer.results[0]


def _judged(name: str, case: Case, source: Source, started: float) -> Component:
    """No word of the page is repeated: a captive portal's or a firewall's would name the user's network."""
    content = Content.of(source.markdown)
    detail = f"Read {content.counts['words']:,} words in {_since(started)}."
    if faults := list(case.shortfalls(source, content)):
        # An adapter says why it gave only a part, such as a video without its transcript.
        state: State = "degraded" if source.warnings else "down"
        return _row(name, state, " ".join([detail, *faults]), " ".join(source.warnings) or _REPORT)
    return _row(name, "ok", " ".join([detail, *source.warnings]))


def _row(name: str, state: State, detail: str, fix: str | None = None) -> Component:
    return Component(name=name, state=state, detail=detail, fix=fix or None)


def _since(started: float) -> str:
    return f"{anyio.current_time() - started:.1f} s"


def _caller() -> Caller:
    return Caller("cli", "doctor")
