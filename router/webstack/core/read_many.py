"""Many URLs side by side, each handed over as it finishes."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext
from typing import TypeVar

import anyio

from webstack.read.target import Target, parse_target
from webstack_common.failures import Failure

T = TypeVar("T")

_AT_ONCE = 20


async def read_many(
    urls: Sequence[str],
    read: Callable[[int, Target | Failure], Awaitable[T]],
    deliver: Callable[[int, T], Awaitable[None]],
    *,
    per_site: int | None = None,
) -> None:
    """Both functions get the URL's position. `read` may ask this process, or a server.

    `per_site` is for reads that each have a time of their own: they wait for their site here, and so
    do not spend it in line.
    """
    sites = defaultdict[str, anyio.Semaphore](lambda: anyio.Semaphore(per_site or 1))
    in_all = anyio.Semaphore(_AT_ONCE) if per_site else nullcontext()

    async def read_one(index: int) -> None:
        target = parse_target(urls[index])
        async with sites[target.site] if per_site and isinstance(target, Target) else nullcontext(), in_all:
            await deliver(index, await read(index, target))

    if len(urls) == 1:  # A task group would add a tenth to a cache hit.
        await read_one(0)
        return
    async with anyio.create_task_group() as reads:
        for index in range(len(urls)):
            reads.start_soon(read_one, index)
