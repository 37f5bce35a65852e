"""Each finished call's log line and metrics."""

import asyncio
from dataclasses import dataclass, field

import structlog

from webstack.core.services import OnNeed, Services
from webstack.state.trace import Trace

log = structlog.get_logger()

# Written at once, a call's line would hold up its client's next call for a fifth of a cache hit.
_GATHER_SECONDS = 0.025


@dataclass
class CallLog:
    services: OnNeed[Services]
    _waiting: list[Trace] = field(default_factory=list)

    def add(self, trace: Trace) -> None:
        if not self._waiting:
            asyncio.get_running_loop().call_later(_GATHER_SECONDS, self.flush)
        self._waiting.append(trace)

    def flush(self) -> None:
        traces, self._waiting = self._waiting, []
        for trace in traces:
            if services := self.services.built:  # A server has built them before its first call.
                services.metrics.observe(trace)
            log.info(
                "call",
                request_id=trace.request_id,
                face=trace.face,
                operation=trace.operation,
                outcome=trace.outcome,
                ms=round(trace.ms),
            )
