"""One render in one tab: go, wait for content, copy the DOM."""

from contextlib import suppress
from typing import Any, TypeVar

import anyio
from playwright.async_api import BrowserContext, CDPSession, Error
from pydantic import BaseModel, ValidationError

from webstack_common.background import background_tasks
from webstack_common.failures import Failure, Reason
from webstack_common.page import BUSY, script
from webstack_common.page.dom import Dom, copy_expression
from webstack_common.page.settle import PageState, Settling, TimeLeft, look_expression
from webstack_common.proxy import ask_proxy, check_url
from webstack_common.wire import Snapshot
from webstack_tier3.traffic import Traffic

M = TypeVar("M", bound=BaseModel)

_POLL_SECONDS = 0.05
_SPIN_SECONDS = 8.0  # A large bundle on a busy machine can hold the page for seconds.
_COPY_SECONDS = 8.0
CRASHED = Failure(Reason.BROWSER_UNAVAILABLE, "The browser's tab crashed on this page.")
_UNREADABLE = Failure(Reason.PARSE_FAILED, "The page's scripts keep its content from being read.")


class Tab:
    def __init__(self, devtools: CDPSession, traffic: Traffic, time_left: TimeLeft) -> None:
        self._devtools = devtools
        self._traffic = traffic
        self._time_left = time_left
        self._settling = Settling()

    async def read(self, url: str) -> Snapshot | Failure:
        async def stop_when_ended() -> None:
            await self._traffic.ended.wait()
            tasks.cancel_scope.cancel()

        result: Snapshot | Failure = Failure(Reason.TIMEOUT)
        async with background_tasks() as tasks:
            tasks.start_soon(stop_when_ended)
            result = await self._read_in_time(url) or await self._read_so_far()
        return self._traffic.outcome or result

    async def _read_in_time(self, url: str) -> Snapshot | Failure | None:
        with anyio.move_on_after(self._time_left.waiting_seconds(anyio.current_time())):
            await self._devtools.send("Page.navigate", {"url": url})
            while await self._settle():
                head = self._traffic.head
                result = await self._copy()
                if self._traffic.head is head and not self._traffic.navigating:
                    return result
        return None

    async def _read_so_far(self) -> Snapshot | Failure:
        if self._time_left.rushed and not self._settling.has_content:
            return BUSY
        if not self._traffic.navigating:
            with anyio.move_on_after(max(_COPY_SECONDS, self._time_left.deadline - anyio.current_time())):
                await self._devtools.send("Emulation.setScriptExecutionDisabled", {"value": True})
                await self._devtools.send("Runtime.terminateExecution")
                return await self._copy()
        return Failure(Reason.TIMEOUT)

    async def _settle(self) -> bool:
        """False if a script holds the page and does not let go."""
        traffic = self._traffic
        while True:
            started = anyio.current_time()
            with anyio.move_on_after(_SPIN_SECONDS) as answer:
                state = await self._evaluate(look_expression(), PageState)
            if answer.cancelled_caught:
                if not traffic.navigating:  # Chromium also holds our questions during a navigation.
                    return False
            elif state and traffic.head and not traffic.navigating:
                seen = {"working": state.working or traffic.working, "status": traffic.head.status}
                if self._settling.is_settled(state.model_copy(update=seen), anyio.current_time()):
                    return True
            # Looking at a large page is slow, and must leave the page time of its own.
            await anyio.sleep(min(max(_POLL_SECONDS, anyio.current_time() - started), 0.25))

    async def _copy(self) -> Snapshot | Failure:
        # If we asked to terminate a script and none was running, our own first try is the one terminated.
        dom = await self._evaluate(copy_expression(), Dom) or await self._evaluate(copy_expression(), Dom)
        if not (dom and (head := self._traffic.head)):
            return _UNREADABLE
        if dom.failed:
            return head if head.status >= 400 else Failure(Reason.EMPTY_BODY)
        return dom.snapshot(head.status, head.headers)

    async def _evaluate(self, expression: str, kind: type[M]) -> M | None:
        """None if the page moved on meanwhile, or broke what the expression needs."""
        with suppress(Error, ValidationError):
            arguments: dict[str, Any] = {"expression": expression, "returnByValue": True}
            return kind.model_validate(
                (await self._devtools.send("Runtime.evaluate", arguments))["result"].get("value")
            )
        return None


async def read_page(
    context: BrowserContext, url: str, time_left: TimeLeft, proxy_url: str
) -> Snapshot | Failure:
    await context.add_init_script(f"({script('instrument')})()")
    page = await context.new_page()
    devtools = await context.new_cdp_session(page)
    traffic = Traffic(page, devtools)
    await traffic.watch()
    page.on("crash", lambda _: traffic.end(CRASHED))
    page.on("close", lambda _: traffic.end(CRASHED))
    context.on("page", lambda popup: popup.close())
    result = await Tab(devtools, traffic, time_left).read(url)
    if traffic.failed_tunnel:
        return await ask_proxy(proxy_url, check_url(traffic.failed_tunnel)) or result
    return result
