"""One running Chromium, launched by Crawl4AI, and its tabs."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, Self

import anyio
from crawl4ai import BrowserConfig
from crawl4ai.async_logger import AsyncLogger
from crawl4ai.browser_manager import BrowserManager
from playwright.async_api import Browser, BrowserContext, Error

from webstack_common.failures import Failure
from webstack_common.page import BUSY
from webstack_common.page.settle import TimeLeft
from webstack_common.wire import RenderRequest, Snapshot
from webstack_tier3 import profile
from webstack_tier3.messages import Job, Launch
from webstack_tier3.tab import CRASHED, read_page

_HUNG_SECONDS = 30.0


async def _launch(launch: Launch, home: Path, sandboxed: bool) -> Browser:
    config = BrowserConfig(
        verbose=False, memory_saving_mode=True, extra_args=profile.launch_flags(launch.proxy_url)
    )
    # The default logger writes every URL to a file.
    manager = BrowserManager(config, logger=AsyncLogger(log_file=None, verbose=False))
    options: dict[str, Any] = manager._build_browser_args()
    options["args"].remove("--no-sandbox")  # Playwright adds it again unless `chromium_sandbox` is set.
    options |= {
        "executable_path": launch.executable,
        "chromium_sandbox": sandboxed,
        "proxy": {"server": profile.DEAD_END},
        "env": {**os.environ, "HOME": str(home)},
    }
    manager._build_browser_args = lambda: options  # BrowserConfig has no field for an executable.
    await manager.start()
    browser: Browser = manager.browser
    return browser


class Chromium:
    def __init__(
        self, browser: Browser, launch: Launch, sandboxed: bool, user_agent: str, on_lost: Callable[[], None]
    ) -> None:
        self.version = browser.version
        self.sandboxed = sandboxed
        self._browser = browser
        self._proxy_url = launch.proxy_url
        self._tabs = anyio.Semaphore(launch.max_tabs)
        self._user_agent = user_agent
        self._on_lost = on_lost
        browser.on("disconnected", lambda _: on_lost())

    @classmethod
    async def start(cls, launch: Launch, home: Path, on_lost: Callable[[], None]) -> Self:
        browser = None
        if os.geteuid():
            with suppress(Error):  # The sandbox needs user namespaces, which a locked-down container lacks.
                browser = await _launch(launch, home, sandboxed=True)
        sandboxed = browser is not None
        browser = browser or await _launch(launch, home, sandboxed=False)
        version = await (await browser.new_browser_cdp_session()).send("Browser.getVersion")
        return cls(browser, launch, sandboxed, version["userAgent"], on_lost)

    @asynccontextmanager
    async def render(self, job: Job) -> AsyncIterator[Snapshot | Failure]:
        """Yields the result before closing the tab, so that the caller need not wait for that.

        The page is driven here and not by Crawl4AI's `arun`, which shares cookies between calls, reports the
        first hop's status, and loses the DOM when time runs out.
        """
        request, deadline = job.request, anyio.current_time() + job.left_seconds
        async with AsyncExitStack() as stack:
            with anyio.CancelScope(deadline=deadline) as queue:
                await stack.enter_async_context(self._tabs)
            if queue.cancelled_caught:
                yield BUSY
                return
            time_left = TimeLeft.of(request.timeout_seconds, deadline, anyio.current_time())
            try:
                context = await stack.enter_async_context(self._context(request))
                result = await read_page(context, request.url, time_left, self._proxy_url)
            except Error:
                result = CRASHED
            if result is CRASHED:
                await self._expect_browser()
            yield result

    @asynccontextmanager
    async def _context(self, request: RenderRequest) -> AsyncIterator[BrowserContext]:
        options = profile.context_options(request.url, self._proxy_url, self._user_agent, request.mobile)
        async with self._uninterrupted():
            context = await self._browser.new_context(**options)
        try:
            yield context
        finally:
            async with self._uninterrupted():
                await context.close()

    async def _expect_browser(self) -> None:
        """If the whole browser has gone, give no answer: the service tries again in a new one."""
        async with self._uninterrupted():
            await (await self._browser.new_browser_cdp_session()).detach()

    @asynccontextmanager
    async def _uninterrupted(self) -> AsyncIterator[None]:
        """Cancelling would leave a context that nobody closes. A browser that fails at this is lost."""
        with anyio.move_on_after(_HUNG_SECONDS, shield=True), suppress(Exception):
            yield
            return
        self._on_lost()
