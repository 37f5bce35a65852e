"""One render in one Camofox tab: check the way out, go, wait for content, copy the DOM."""

from contextlib import suppress
from typing import TypeVar

import anyio
from pydantic import BaseModel, ValidationError

from webstack_common.failures import Failure, Reason
from webstack_common.page import BUSY, is_web_url
from webstack_common.page.dom import Dom, copy_expression
from webstack_common.page.settle import PageState, Settling, TimeLeft, look_expression
from webstack_common.proxy import CHECK_URL, check_url, read_verdict, refusal
from webstack_common.wire import Snapshot
from webstack_tier4.api import CamofoxError, Tab

M = TypeVar("M", bound=BaseModel)

COPY_SECONDS = 5.0
_POLL_SECONDS = 0.25
_NAVIGATION_SECONDS = 29.0  # Camofox reports its own limit of 30 s as it does any failed navigation.
_SOME_SERVER_ERROR = 502

NO_PROXY = Failure(Reason.BROWSER_UNAVAILABLE, "Camofox is not behind the egress proxy, or cannot reach it.")
_NOT_OPENED = Failure(Reason.CONNECTION_FAILED, "The connection failed, or the URL is a download.")


class PageLoad:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._status: int | None = None
        """What the navigation reported, for a browser whose pages do not know their own status."""
        self._settling = Settling()

    async def read(self, url: str, time_left: TimeLeft) -> Snapshot | Failure:
        # Camofox has no address guard, so no page is opened until the proxy has answered in this tab.
        verdict: Failure | None = Failure(Reason.BROWSER_UNAVAILABLE, "Camofox is too slow to answer.")
        with anyio.CancelScope(deadline=time_left.deadline):
            verdict = await self._ask_proxy(url)
        if verdict:
            return verdict
        failure = Failure(Reason.TIMEOUT)
        with anyio.move_on_after(time_left.waiting_seconds(anyio.current_time())) as wait:
            if not_opened := await self._go(url):
                failure = not_opened
            else:
                await self._settle()
        if wait.cancelled_caught and time_left.rushed and not self._settling.has_content:
            return BUSY
        with anyio.move_on_after(COPY_SECONDS):
            return await self._copy(failure)
        return failure

    async def _go(self, url: str) -> Failure | None:
        started = anyio.current_time()
        try:
            self._status = (await self._tab.navigate(url)).get("httpStatus")
        except CamofoxError as error:
            if error.is_about_page:
                timed_out = anyio.current_time() - started >= _NAVIGATION_SECONDS
                return Failure(Reason.TIMEOUT) if timed_out else _NOT_OPENED
            if error.code != "destination_unavailable":
                raise
            self._status = _SOME_SERVER_ERROR  # The page is there, and may be a challenge.
        return None

    async def _settle(self) -> None:
        while True:
            if state := await self._evaluate(look_expression(), PageState):
                state = state.model_copy(update={"status": state.status or self._reported_status})
                if self._settling.is_settled(state, anyio.current_time()):
                    return
            await anyio.sleep(_POLL_SECONDS)

    @property
    def _reported_status(self) -> int:
        """The report goes stale when a challenge moves on to the real page."""
        return self._status if self._status and len(self._settling.documents) <= 1 else 200

    async def _copy(self, failure: Failure) -> Snapshot | Failure:
        dom = await self._evaluate(copy_expression(), Dom) or await self._evaluate(copy_expression(), Dom)
        if not dom or dom.url.startswith(CHECK_URL) or not is_web_url(dom.url):
            return failure
        status = dom.status or self._reported_status
        if refused := refusal(dom.url, status):
            return refused
        if dom.failed and dom.status and dom.status >= 400:
            return Snapshot(url=dom.url, status=status)  # An error status with no body.
        if dom.failed:
            return await self._ask_proxy(dom.url) or Failure(Reason.CONNECTION_FAILED)
        if not dom.status and status == _SOME_SERVER_ERROR and (refused := await self._ask_proxy(dom.url)):
            return refused
        return dom.snapshot(status, {})

    async def _ask_proxy(self, url: str) -> Failure | None:
        try:
            await self._tab.navigate(check_url(url))
        except CamofoxError as error:
            if error.is_about_page or error.code == "destination_unavailable":
                return NO_PROXY
            raise
        page = await self._evaluate(copy_expression(), Dom)
        verdict = read_verdict(page.text or "" if page else "")
        return NO_PROXY if verdict and verdict.reason is Reason.BROWSER_UNAVAILABLE else verdict

    async def _evaluate(self, expression: str, kind: type[M]) -> M | None:
        with suppress(ValidationError):
            return kind.model_validate(await self._tab.evaluate(expression))
        return None
