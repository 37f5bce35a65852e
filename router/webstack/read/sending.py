"""One request in its site's turn: how long it is waited for, and when it is sent again."""

import random
from dataclasses import replace

import anyio

from webstack.net.hop import UNREACHABLE, Hop, Sender, retry_after_seconds
from webstack.net.memory import site_timeout
from webstack.policy.pacing import Turn
from webstack.read.target import Target
from webstack.state.trace import phase
from webstack_common.failures import Failure, Reason
from webstack_common.wire import Snapshot

_RETRY_WAITS_SECONDS = (0.2, 0.6)
_LEAST_STALL_SECONDS = 4.0
_MOST_HASTE_SECONDS = 2.0


class Unanswered(Failure):
    """The site took the connection, and then dropped it or said nothing. Some do so to all but browsers."""


async def send_politely(
    sender: Sender,
    hop: Hop,
    target: Target,
    turn: Turn,
    *,
    most_seconds: float,
    stall_share: float | None,
    quota: str | None,
) -> Snapshot | Failure:
    async def request() -> Snapshot | Failure:
        return await _send_in_time(sender, hop, most_seconds, stall_share)

    was_hasty = turn.would_skip_the_gap(target) and not quota
    result = await turn.send(target, request, quota=quota)
    for seconds in _RETRY_WAITS_SECONDS:
        if hop.body is not None or (least_seconds := _wait_before_retry(result, was_hasty)) is None:
            break
        await anyio.sleep(least_seconds + seconds * random.uniform(0.5, 1.5))
        turn.end(target)
        result = await turn.send(target, request, quota=quota)
    return result


async def _send_in_time(
    sender: Sender, hop: Hop, most_seconds: float, stall_share: float | None
) -> Snapshot | Failure:
    """The clock starts when the site's turn has come."""
    has_answer, result = False, None
    left_seconds = anyio.current_effective_deadline() - anyio.current_time()
    with site_timeout(most_seconds) as clock, phase("download"):
        end = clock.deadline

        def note_answer() -> None:
            nonlocal has_answer
            has_answer, clock.deadline = True, end

        if stall_share:
            clock.deadline = min(
                end, anyio.current_time() + max(left_seconds * stall_share, _LEAST_STALL_SECONDS)
            )
        result = await sender.send(replace(hop, on_answer=note_answer))
    if result is None:
        return Failure(Reason.TIMEOUT) if has_answer else Unanswered(Reason.TIMEOUT)
    is_dropped = isinstance(result, Failure) and result.reason is Reason.CONNECTION_FAILED
    return (
        Unanswered(Reason.CONNECTION_FAILED)
        if is_dropped and not has_answer and result != UNREACHABLE
        else result
    )


def _wait_before_retry(result: Snapshot | Failure, was_hasty: bool) -> float | None:
    """None if the answer would be the same a moment later, as a challenge's would, which has a script."""
    if isinstance(result, Failure):
        return 0 if result.reason is Reason.CONNECTION_FAILED else None
    if result.status not in (429, 503):
        return 0 if result.status in (500, 502, 504) else None
    if b"<script" in result.body:
        return None
    stated = retry_after_seconds(result)
    # A limiter with no burst refuses a page that follows its robots.txt or its redirect at once.
    if was_hasty and (stated or 0) <= _MOST_HASTE_SECONDS:
        return stated or 0
    return 0 if result.status == 503 and "retry-after" not in result.headers else None
