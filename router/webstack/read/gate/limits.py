"""Status 429 comes with requests to slow down, and with challenges that a browser can pass."""

from webstack.read.gate import thresholds
from webstack.read.gate.phrases import find_notice, fold, phrases
from webstack_common.failures import BOT_WALLS, Failure, Reason
from webstack_common.wire import Acceptance, Document, Snapshot


def find_challenge(page: Snapshot, document: Document, verdict: Acceptance | Failure) -> Reason | None:
    if not isinstance(verdict, Failure):
        return None
    title = document.evidence.title if document.evidence else ""
    if asks_to_slow_down(
        f"{title}\n{document.title or ''}\n{document.markdown[: thresholds.PLAIN_WALL_CHARS]}"
    ):
        return None
    has_script = b"<script" in page.body.lower()
    if verdict.reason in BOT_WALLS:
        return verdict.reason if has_script or verdict.reason is Reason.BLOCKED_CAPTCHA else None
    is_only_script = has_script and not document.word_count and "retry-after" not in page.headers
    return Reason.BLOCKED_BOT if is_only_script else None


def asks_to_slow_down(text: str) -> bool:
    return any(
        find_notice(Reason.RATE_LIMITED, line) or phrases(Reason.RATE_LIMITED, "codes").search(line)
        for line in map(fold, text.splitlines())
    )
