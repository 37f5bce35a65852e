"""`webstack login URL`: a person takes over a browser, and what they leave in it is kept."""

import os
import signal
import sys
import threading
from asyncio import get_running_loop
from contextlib import suppress

import anyio
import typer

from webstack.core.backend import Caller
from webstack.faces.cli.logins import checked, hand_over
from webstack.faces.cli.output import note
from webstack.faces.cli.program import Problem
from webstack.faces.cli.session import open_local, open_server, read_settings
from webstack.logins.login import Login
from webstack.logins.signs import is_sign_in, is_sign_out, is_signed_in
from webstack.models.extract import ExtractRequest
from webstack.read.target import Target, parse_target
from webstack.settings import Settings
from webstack.wiring import take_over
from webstack_common.background import background_tasks
from webstack_common.failures import Failure
from webstack_common.site_state import TakeOver

_ELSEWHERE = (
    "Run this command on a machine with a screen, with WEBSTACK_URL and WEBSTACK_TOKEN set to this server's, "
    "and the login is handed over encrypted. If that machine cannot reach this one, sign in there, and "
    "carry it with `webstack logins key`, `export` and `import`. Or connect with `ssh -X`."
)


def log_in(url: str) -> None:
    settings, target = read_settings(), checked(parse_target(url))
    if sys.platform != "darwin" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise Problem(f"There is no display to show a browser on. {_ELSEWHERE}")
    anyio.run(_log_in, settings, target)


async def _log_in(settings: Settings, target: Target) -> None:
    async with open_server(settings, "cli") if settings.url else open_local(settings) as backend:
        checked(await backend.logins.list())  # Before the person has done the work.
        left = await _let_them(settings, target)
        login = _login_from(left, target)
        checked(await hand_over(login, backend.logins))
        typer.echo(f"Kept the login for {login.origin}{' on the server' if settings.url else ''}.")
        last = parse_target(left.urls[-1] if left.urls else login.origin)
        if isinstance(last, Target) and last.origin != login.origin:
            note(f"You ended on {last.origin}, where it is not used. To read that, run this command for it.")
        url = login.origin + target.url.removeprefix(target.origin)
        if not (is_sign_in(url) or is_sign_out(url)):
            request = ExtractRequest(urls=[url], metadata_only=True)
            read = await backend.extract(request, Caller("cli", "cli"))
            if failure := read if isinstance(read, Failure) else read.failure:
                note(f"But the page could not be read with it ({failure.reason}). {failure.message}")


async def _let_them(settings: Settings, target: Target) -> TakeOver:
    is_done, left = anyio.Event(), None

    def on_open() -> None:
        note(f"Sign in to {target.origin} in the browser. Then close its window, or press Enter here.")
        _set_on_enter(is_done)

    async with background_tasks() as tasks:
        with anyio.CancelScope() as visit:
            tasks.start_soon(_cancel_on_signal, visit)
            left = await take_over(settings, target, _spellings(target), on_open, is_done)
    if visit.cancel_called:
        note("Stopped. Nothing was kept.")
        raise typer.Exit(130)
    if left is None:
        raise Problem(
            f"The browser could not open a window. Check DISPLAY and WEBSTACK_CHROMIUM. {_ELSEWHERE}"
        )
    return checked(left)


def _login_from(left: TakeOver, target: Target) -> Login:
    """Closing the window is also how a person gives up, and that must not replace a login that works."""
    signed_in = is_signed_in(left.markup)
    if not (left.state.cookies or left.state.local_storage):
        raise Problem(f"{left.state.origin} left no cookie or stored item in the browser. Nothing was kept.")
    last_url = left.urls[-1] if left.urls else ""
    is_seen = left.markup and last_url.startswith(f"{left.state.origin}/")
    if is_sign_in(last_url) and not signed_in and (b'type="password"' in left.markup or not is_seen):
        raise Problem("The browser was still on the sign-in form. Nothing was kept.")
    return Login(site=target.site, state=left.state, is_account=signed_in or any(map(is_sign_in, left.urls)))


def _spellings(target: Target) -> list[str]:
    """A site may answer `http://example.com` from `https://www.example.com`."""
    scheme, _, host = target.origin.partition("://")
    hosts = (host, host.removeprefix("www.") if host.startswith("www.") else f"www.{host}")
    return [f"{each}://{name}" for name in hosts for each in dict.fromkeys([scheme, "https"])]


def _set_on_enter(event: anyio.Event) -> None:
    """On a thread that nobody waits for. The end of input is no answer: a script may have given none."""
    loop = get_running_loop()

    def wait() -> None:
        with suppress(OSError, RuntimeError):
            if os.read(0, 1024):
                loop.call_soon_threadsafe(event.set)

    threading.Thread(target=wait, daemon=True).start()


async def _cancel_on_signal(scope: anyio.CancelScope) -> None:
    """Or the browser's folder would outlive us."""
    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
        async for _ in signals:
            scope.cancel()
