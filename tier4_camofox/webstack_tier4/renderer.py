"""The renderer. It answers on time, and closes its tab afterwards for as long as that takes."""

from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

import ada_url
import anyio
import httpx
import structlog
from anyio.abc import TaskGroup

from webstack_common.background import background_tasks
from webstack_common.failures import Failure, Reason
from webstack_common.page import BUSY, is_web_url
from webstack_common.page.settle import TimeLeft
from webstack_common.wire import Component, RenderRequest, Snapshot
from webstack_tier4.actions import unsupported
from webstack_tier4.api import Camofox, CamofoxError
from webstack_tier4.page_load import COPY_SECONDS, NO_PROXY, PageLoad
from webstack_tier4.users import Users

log = structlog.get_logger()

_NO_TAB = Failure(Reason.BROWSER_UNAVAILABLE, "Camofox did not open a tab in time.")


@dataclass
class _Job:
    request: RenderRequest
    deadline: float
    result: Snapshot | Failure = BUSY
    """The answer if time ran out now."""
    done: anyio.Event = field(default_factory=anyio.Event)
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)


class CamofoxRenderer:
    def __init__(self, tasks: TaskGroup, camofox: Camofox, users: Users, max_renders: int) -> None:
        self._tasks = tasks
        self._camofox = camofox
        self._users = users
        self._max_renders = max_renders
        self._renders = 0
        self._lacks_proxy = False

    async def render(self, request: RenderRequest) -> Snapshot | Failure:
        if not is_web_url(request.url):
            return Failure(Reason.INVALID_URL)
        if refusal := unsupported(request):
            return refusal
        if self._renders >= self._max_renders:
            return BUSY
        job = _Job(request, anyio.current_time() + request.timeout_seconds)
        self._renders += 1
        self._tasks.start_soon(self._run, job)
        try:
            with anyio.CancelScope(deadline=job.deadline):
                await job.done.wait()
            if job.result not in (BUSY, _NO_TAB):  # The page is open, and its DOM so far is the answer.
                with anyio.move_on_after(COPY_SECONDS):
                    await job.done.wait()
            return job.result
        finally:
            job.scope.cancel()

    async def _run(self, job: _Job) -> None:
        try:
            with job.scope:
                async with AsyncExitStack() as cleanup:
                    job.result = await self._read(job, cleanup)
                    job.done.set()
        finally:
            self._renders -= 1

    async def _read(self, job: _Job, cleanup: AsyncExitStack) -> Snapshot | Failure:
        request = job.request
        # Actions are off the record: a kept profile is shared by all callers.
        profile = None if request.actions else self._users.profile(ada_url.URL(request.url).hostname)
        user = await cleanup.enter_async_context(self._users.turn(profile))
        job.result = _NO_TAB
        try:
            tab = await cleanup.enter_async_context(self._users.tab(user, request.reset_profile))
            job.result = Failure(Reason.TIMEOUT)
            time_left = TimeLeft.of(request.timeout_seconds, job.deadline, anyio.current_time())
            result = await PageLoad(tab, request).read(time_left)
        except CamofoxError as error:
            return error.failure
        except Exception:
            log.exception("render_fault")
            return Failure(Reason.INTERNAL)
        self._lacks_proxy = result is NO_PROXY
        return (
            result.model_copy(update={"profile_used": bool(profile)})
            if isinstance(result, Snapshot)
            else result
        )

    async def health(self) -> Component:
        try:
            running = await self._camofox.is_running(self._users.name("0"))
        except CamofoxError as error:
            setting = "WEBSTACK_CAMOFOX_KEY" if error.status == 401 else "WEBSTACK_CAMOFOX_URL"
            fix = f"Check that Camofox runs, and check {setting}."
            return Component(name="tier4", state="down", detail=error.failure.message, fix=fix)
        if self._lacks_proxy:
            fix = "Run the egress proxy, and set Camofox's PROXY_HOST and PROXY_PORT to it."
            return Component(name="tier4", state="degraded", detail=NO_PROXY.message, fix=fix)
        if running:
            return Component(name="tier4", state="ok", detail=f"{self._renders} renders in progress.")
        return Component(name="tier4", state="idle", detail="Camofox starts its browser on first need.")


@asynccontextmanager
async def open_camofox(
    *,
    url: str,
    key: str | None,
    tab_group: str,
    persistent_sites: Iterable[str] = (),
    max_tabs: int = 3,
    max_waiting: int = 32,
    sweep_seconds: float = 10.0,
) -> AsyncIterator[CamofoxRenderer]:
    """Leaving closes the tabs that are open."""

    async def keep_sweeping() -> None:
        while True:
            await users.sweep()
            await anyio.sleep(sweep_seconds)

    headers = {"Authorization": f"Bearer {key}"} if key else {}
    # A kept connection may be closed by Camofox just as we use it, and the call be lost.
    limits = httpx.Limits(max_keepalive_connections=0)
    async with (
        httpx.AsyncClient(base_url=url, headers=headers, limits=limits, trust_env=False) as client,
        background_tasks() as tasks,
    ):
        camofox = Camofox(client)
        users = Users(camofox, tab_group, max_tabs, persistent_sites)
        tasks.start_soon(keep_sweeping)
        yield CamofoxRenderer(tasks, camofox, users, max_tabs + max_waiting)
