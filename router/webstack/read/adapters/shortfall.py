"""An adapter's failure, told in the reply, so that a poorer read or a vaguer error does not hide it."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from webstack.read.outcome import Outcome, Reading
from webstack_common.failures import BOT_WALLS, Action, Failure, Reason
from webstack_common.wire import Acceptance

# These say only that the ordinary way was closed too.
_VAGUE = (Reason.JS_SHELL, Reason.EMPTY_BODY, Reason.BROWSER_UNAVAILABLE)


@dataclass(frozen=True, slots=True)
class Shortfall(Failure):
    lacking: str = ""
    """What the adapter would have given, and an ordinary read does not."""

    @classmethod
    def of(cls, failure: Failure, adapter: str, lacking: str) -> "Shortfall":
        detail = failure.detail
        if failure.reason is Reason.RATE_LIMITED and (seconds := failure.retry_after_seconds):
            reset = datetime.now(UTC) + timedelta(seconds=min(seconds, 366 * 86_400))
            detail = f"The {adapter} source takes no more requests until {reset:%Y-%m-%dT%H:%M:%SZ}. {detail}"
        return cls(
            failure.reason, detail.strip(), failure.retry_after_seconds, failure.origin_status, lacking
        )

    def may_pass(self, best: Reading | None) -> bool:
        """Whether a later read may do better, so that this one is not to be cached."""
        if not best:
            return self.rule.retryable
        return self._spoils(best) and (self.rule.retryable or self.rule.action is Action.CLIMB)

    def told_in(self, outcome: Outcome) -> Outcome:
        reading, last = outcome.reading, outcome.failure
        why = f"({self.reason}). {self.detail}".strip()
        if reading and self._spoils(reading):
            reading = reading.with_warning(
                f"This is the ordinary page. {self.lacking} could not be read {why}"
            )
            is_whole = reading.acceptance is Acceptance.ACCEPTED
            cut = reading.model_copy(update={"acceptance": Acceptance.PARTIAL}) if is_whole else reading
            return outcome.model_copy(update={"reading": cut})
        if reading or not last:
            return outcome
        if isinstance(last, Shortfall) or self._explains(last):
            plain = Failure(self.reason, self.detail, self.retry_after_seconds, self.origin_status)
            return outcome.model_copy(update={"failure": plain})
        if self.reason is Reason.RATE_LIMITED and self.detail and last.reason is not self.reason:
            return outcome.model_copy(
                update={"failure": replace(last, detail=f"{last.message} {self.detail}")}
            )
        return outcome

    def _spoils(self, reading: Reading) -> bool:
        return bool(self.lacking) and not reading.tier.startswith("adapter:")

    def _explains(self, last: Failure) -> bool:
        if last.reason is Reason.ROBOTS_DISALLOW:
            return self.reason is not last.reason
        if last.reason in BOT_WALLS:
            return self.reason is Reason.RATE_LIMITED
        return last.reason in _VAGUE and self.reason is not Reason.PARSE_FAILED
