"""Settings to objects. Only this package reads settings, and only it imports the embedded tiers."""

import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

import anyio

from webstack.core.call_log import CallLog
from webstack.core.changes import Comparer
from webstack.core.extract import Extractor
from webstack.core.services import OnNeed, Services
from webstack.core.stack import Stack
from webstack.digest.semantic import OnnxReranker, Reranker
from webstack.policy.blocklists import Blocklists
from webstack.read.reader import Reader
from webstack.read.target import Target
from webstack.settings import Settings
from webstack.wiring.stored import open_stored
from webstack_common.background import background_tasks
from webstack_common.failures import Failure, Reason
from webstack_common.site_state import TakeOver
from webstack_common.wire import Component

if TYPE_CHECKING:
    from webstack.read.live import LiveReader


@asynccontextmanager
async def open_stack(settings: Settings) -> AsyncIterator[Stack]:
    async with AsyncExitStack() as opened:
        stored, guard, reranker = await open_stored(settings, opened), settings.guard(), _reranker(settings)
        tasks = await opened.enter_async_context(background_tasks())

        def build() -> Services:
            from webstack.wiring.services import build_services

            return build_services(settings, stored, guard, extractor, opened, tasks)

        def live_reader() -> "LiveReader":
            if not (services.built or settings.tier1_url):
                from webstack_tier1.pool import ConverterPool

                ConverterPool().prepare()  # Pools share their processes. One starts while the rest loads.
            return services.get().live_reader

        services = OnNeed(build)
        blocklists = Blocklists(
            settings.blocklists,
            lambda url: services.get().download_list(url),
            settings.data_dir / "blocklists",
        )
        reader = Reader(
            live_reader,
            stored.pages,
            settings.site_tiers,
            stored.limiter,
            guard.blackouts,
            blocklists,
            stored.logins,
        )
        extractor = Extractor(reader, reranker, Comparer(reader, stored.tracked))
        await blocklists.load()
        tasks.start_soon(blocklists.run)
        call_log = CallLog(services)
        opened.callback(call_log.flush)
        yield Stack(
            extractor=extractor,
            services=services,
            cache=stored.cache,
            routes=stored.routes,
            telemetry=stored.telemetry,
            call_log=call_log,
            max_calls=settings.max_calls,
        )


async def take_over(
    settings: Settings,
    target: Target,
    origins: Sequence[str],
    on_open: Callable[[], None],
    is_done: anyio.Event,
) -> TakeOver | Failure | None:
    """Shows a person the page, behind the egress proxy. None: the browser opened no window."""
    from webstack_common.proxy import open_proxy

    try:
        from webstack_tier3.install import find_chromium
    except ModuleNotFoundError:  # As in the router's image.
        detail = "This installation has no browser. Sign in on a desktop that has `webstack[browser]`."
        return Failure(Reason.BROWSER_UNAVAILABLE, detail)

    guard = settings.guard()
    if isinstance(refusal := await guard.resolve(target.host, target.port), Failure):
        return refusal
    if isinstance(chromium := find_chromium(settings.chromium), Component):
        return Failure(Reason.BROWSER_UNAVAILABLE, f"{chromium.detail} {chromium.fix}")
    os.environ.pop("DEBUG", None)  # Playwright reads it on import, and would then print every cookie.
    from webstack_tier3.window import show_window

    async with open_proxy(guard) as proxy:
        return await show_window(target.url, origins, chromium, proxy.url, on_open, is_done)


def _reranker(settings: Settings) -> Reranker | None:
    try:
        return OnnxReranker(settings.semantic_model) if settings.semantic_model else None
    except ValueError as error:
        raise SystemExit(f"Bad setting. WEBSTACK_SEMANTIC_MODEL: {error}") from None
