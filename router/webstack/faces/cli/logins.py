"""`webstack logins`. Like the calls, these work here or through WEBSTACK_URL."""

import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TypeVar

import anyio
import typer
from w3lib.encoding import html_to_unicode

from webstack.core.logins import LoginService
from webstack.faces.cli.output import note, print_json, wants_json
from webstack.faces.cli.program import Misuse, Problem
from webstack.faces.cli.session import open_local, open_server, read_settings
from webstack.faces.cli.terminal import show_table
from webstack.logins.advice import no_login
from webstack.logins.login import Login
from webstack.logins.parcel import wrap
from webstack.models.logins import MAX_PARCEL_CHARS, AddLoginRequest, ForgetLoginsRequest, LoginInfo
from webstack.read.target import parse_target
from webstack.settings import Settings
from webstack_common.failures import ErrorClass, Failure

T = TypeVar("T")


def checked(result: T | Failure) -> T:
    if isinstance(result, Failure):
        raise (Misuse if result.rule.error_class is ErrorClass.INVALID_REQUEST else Problem)(result.message)
    return result


@asynccontextmanager
async def open_logins(settings: Settings) -> AsyncIterator[LoginService]:
    async with open_server(settings, "cli") if settings.url else open_local(settings) as backend:
        yield backend.logins


async def hand_over(login: Login, service: LoginService) -> LoginInfo | Failure:
    if isinstance(listed := await service.list(), Failure):
        return listed
    if isinstance(parcel := wrap(login, listed.public_key), Failure):
        return parcel
    if len(parcel) > MAX_PARCEL_CHARS:
        raise Problem("The site's cookies and storage are over the limit of 1 MB.")
    return await service.add(AddLoginRequest(parcel=parcel))


def list_logins(as_json: bool) -> None:
    listed = _ask(lambda service: service.list())
    if wants_json(as_json):
        print_json(listed)
        return
    rows = [
        (
            login.origin,
            f"{login.created_at.astimezone():%Y-%m-%d %H:%M}",
            f"{login.expires_at.astimezone():%Y-%m-%d %H:%M}" if login.expires_at else "when the site says",
            login.cookies,
            login.storage_items,
        )
        for login in listed.logins
    ]
    if rows:
        show_table(("Origin", "Made", "Expires", "Cookies", "Stored items"), rows, numbers_from=3)
    else:
        typer.echo("No logins. `webstack login URL` makes one.")
    for warning in listed.warnings:
        note(warning)


def forget_logins(site: str | None, every: bool, as_json: bool) -> None:
    if bool(site := (site or "").strip()) == every:
        raise Misuse("Name one site, or give --all.")
    if site not in ("", "*"):
        checked(parse_target(site))
    gone = _ask(lambda service: service.forget(ForgetLoginsRequest(site=site or "*")))
    if wants_json(as_json):
        print_json(gone)
        return
    forgot = f"Forgot {', '.join(gone.origins)}. Cached rows removed: {gone.cached_rows:,}."
    typer.echo(forgot if gone.origins else "No logins.")
    if gone.jobs:
        typer.echo(f"Jobs that held pages read with a login, now deleted: {gone.jobs:,}.")


def print_key() -> None:
    typer.echo(_ask(lambda service: service.list()).public_key)


def send_login(url: str) -> None:
    if not read_settings().url:
        raise Misuse("Set WEBSTACK_URL and WEBSTACK_TOKEN to the server that should get the login.")
    login = _kept_here(url)
    typer.echo(
        f"The server now keeps the login for {_ask(lambda service: hand_over(login, service)).origin}."
    )


def export_login(url: str, key: str) -> None:
    typer.echo(checked(wrap(_kept_here(url), key)))


def import_login(file: Path | None) -> None:
    is_piped = not file or str(file) == "-"
    if is_piped and sys.stdin.isatty():
        raise Misuse("Name the file that `webstack logins export` wrote, or pipe it in.")
    with file.expanduser().open("rb") if file and not is_piped else sys.stdin.buffer as stream:
        # PowerShell's `>` writes UTF-16.
        parcel = html_to_unicode(None, stream.read(2 * MAX_PARCEL_CHARS + 4))[1].strip()
    if not 0 < len(parcel) <= MAX_PARCEL_CHARS:
        raise Misuse("This is not what `webstack logins export` prints: it is empty, or over 1 MB.")
    typer.echo(
        f"Kept the login for {_ask(lambda service: service.add(AddLoginRequest(parcel=parcel))).origin}."
    )


def _ask(question: Callable[[LoginService], Awaitable[T | Failure]]) -> T:
    async def ask() -> T | Failure:
        async with open_logins(read_settings()) as service:
            return await question(service)

    return checked(anyio.run(ask))


def _kept_here(url: str) -> Login:
    origin = checked(parse_target(url)).origin

    async def find() -> Login | Failure:
        async with open_local(read_settings()) as stack:
            if isinstance(listed := await stack.logins.list(), Failure):
                return listed
            return await stack.logins.kept.find(origin) or no_login(origin)

    return checked(anyio.run(find))
