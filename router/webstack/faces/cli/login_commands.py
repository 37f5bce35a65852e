"""The commands that make and look after logins."""

from pathlib import Path
from typing import Annotated

import typer

from webstack.faces.cli.options import Json, option

login_commands = typer.Typer()
logins = typer.Typer(help="List, forget or hand over logins.", no_args_is_help=True)
login_commands.add_typer(logins, name="logins")

Origin = Annotated[str, typer.Argument(help="Any URL of the login's origin.")]


@login_commands.command()
def login(url: Annotated[str, typer.Argument(help="A page of the site.")]) -> None:
    """Open a browser to sign in or solve a challenge, and keep that site's state.

    Later reads of URLs on that origin use it. With WEBSTACK_URL, it goes to that server, encrypted.
    """
    from webstack.faces.cli.take_over import log_in

    log_in(url)


@logins.command("list")
def logins_list(as_json: Json = False) -> None:
    """List the origins that a login is kept for."""
    from webstack.faces.cli.logins import list_logins

    list_logins(as_json)


@logins.command("forget")
def logins_forget(
    site: Annotated[
        str | None, typer.Argument(help="A URL for one origin, or a site for all its hosts.")
    ] = None,
    every: Annotated[bool, option("--all", help="Every login.")] = False,
    as_json: Json = False,
) -> None:
    """Delete a login, and the pages that were cached with it."""
    from webstack.faces.cli.logins import forget_logins

    forget_logins(site, every, as_json)


@logins.command("send")
def logins_send(url: Origin) -> None:
    """Hand this machine's login to the server at WEBSTACK_URL, encrypted."""
    from webstack.faces.cli.logins import send_login

    send_login(url)


@logins.command("key")
def logins_key() -> None:
    """Print the public key that `export` needs on another machine."""
    from webstack.faces.cli.logins import print_key

    print_key()


@logins.command("export")
def logins_export(
    url: Origin, key: Annotated[str, option("--key", value="KEY", help="What `key` prints on the receiver.")]
) -> None:
    """Print this machine's login, encrypted for one receiver."""
    from webstack.faces.cli.logins import export_login

    export_login(url, key)


@logins.command("import")
def logins_import(
    file: Annotated[
        Path | None, typer.Argument(help="What `export` printed. Default: standard input.")
    ] = None,
) -> None:
    """Keep a login that was exported for this installation."""
    from webstack.faces.cli.logins import import_login

    import_login(file)
