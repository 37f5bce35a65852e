"""Many URLs side by side, each handed over as it finishes."""

import math
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Protocol, TypeVar

import anyio

from webstack.read.target import Target, parse_target
from webstack_common.failures import Failure, Reason

_AT_ONCE = 20
_MAX_RETRIES = 3
_UNSTATED_WAIT_SECONDS = 2.0
_LEAST_WAIT_SECONDS = 0.1
_TIME_TO_READ_SECONDS = 1.0


class Result(Protocol):
    @property
    def failure(self) -> Failure | None: ...


R = TypeVar("R", bound=Result)


@dataclass(frozen=True, slots=True)
class Patience:
    """With a site that says it is busy."""

    seconds: float
    """The longest that it is waited for, without a page from it."""
    deadline: float = math.inf
    on_wait: Callable[[str, float], None] = lambda site, seconds: None
    is_one_of_many: bool = False
    """The URLs are a few of a job's, so even a lone one waits."""


async def read_many(
    urls: Sequence[str],
    read: Callable[[int, Target | Failure], Awaitable[R]],
    deliver: Callable[[int, R], Awaitable[None]],
    patience: Patience,
    *,
    per_site: int | None = None,
) -> None:
    """Both functions get the URL's position. `read` may ask this process, or a server.

    `per_site` is for reads that each have a time of their own: they wait for their site here, and so
    do not spend it in line.
    """
    # Its caller can choose whether to wait. A task group would add a tenth to a hit.
    if len(urls) == 1 and not patience.is_one_of_many:
        await deliver(0, await read(0, parse_target(urls[0])))
        return
    targets = list(map(parse_target, urls))
    counts = Counter(map(_site, targets))
    sites = defaultdict[str, anyio.Semaphore](lambda: anyio.Semaphore(per_site or len(urls)))
    in_all = anyio.Semaphore(_AT_ONCE) if per_site else nullcontext()
    busy_since: dict[str, float] = {}

    def wait_seconds(site: str, failure: Failure | None, retries: int) -> float | None:
        if not (failure and _is_busy(failure)):
            busy_since.pop(site, None)
            return None
        now, stated = anyio.current_time(), failure.retry_after_seconds
        if stated is None and counts[site] == 1 and not patience.is_one_of_many:
            return None  # Our own pace is not the cause, so waiting is a blind guess.
        seconds = _UNSTATED_WAIT_SECONDS * 2**retries if stated is None else stated
        until = min(
            busy_since.setdefault(site, now) + patience.seconds, patience.deadline - _TIME_TO_READ_SECONDS
        )
        return max(seconds, _LEAST_WAIT_SECONDS) if now + seconds < until and retries < _MAX_RETRIES else None

    async def read_one(index: int) -> None:
        target, site, retries = targets[index], _site(targets[index]), 0
        async with sites[site]:
            while True:
                async with in_all:
                    result = await read(index, target)
                    if (seconds := wait_seconds(site, result.failure, retries)) is None:
                        return await deliver(index, result)
                patience.on_wait(site, seconds)
                await anyio.sleep(seconds)
                retries += 1

    async with anyio.create_task_group() as reads:
        for index in range(len(urls)):
            reads.start_soon(read_one, index)


def _site(target: Target | Failure) -> str:
    return target.site if isinstance(target, Target) else ""


def _is_busy(failure: Failure) -> bool:
    is_down_for_now = failure.reason is Reason.SERVER_ERROR and failure.retry_after_seconds is not None
    return is_down_for_now or failure.reason in (Reason.RATE_LIMITED, Reason.OVERLOADED)
