"""What a command starts from: the settings, and the stack here or the server elsewhere."""

import os
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from webstack.core.backend import Backend
from webstack.faces.cli.program import Problem
from webstack.settings import Settings
from webstack.state.secrets import load_secret, read_secret
from webstack_common import startup
from webstack_common.logs import configure_logging
from webstack_common.settings import load_settings
from webstack_common.sites import is_loopback

if TYPE_CHECKING:
    from webstack.core.stack import Stack
    from webstack.faces.remote import Remote

CHOOSE_FOLDER = "Mend that, or set WEBSTACK_DATA_DIR to a folder of your own."


def read_settings() -> Settings:
    """For a one-off command, which logs its calls only if the operator chose a log level."""
    settings = load_settings(Settings)
    configure_logging(settings.log_level if "log_level" in settings.model_fields_set else "warning")
    return settings


def folder_fault(folder: Path) -> str | None:
    """Makes the data folder if it is missing, and says what keeps it from being used."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        return f"The data folder {folder} cannot be made: {error.strerror}."
    return (
        None
        if os.access(folder, os.R_OK | os.W_OK | os.X_OK)
        else f"The data folder {folder} is not writable."
    )


def require_folder(settings: Settings) -> None:
    if fault := folder_fault(settings.data_dir):
        raise Problem(f"{fault} {CHOOSE_FOLDER}")


def server_token(settings: Settings) -> str:
    """The token that a server with these settings takes. It is made if there is none yet."""
    if settings.token:
        return settings.token.get_secret_value()
    require_folder(settings)
    return load_secret(settings.data_dir / "token")


def open_backend(settings: Settings, client_name: str) -> AbstractAsyncContextManager[Backend]:
    return open_server(settings, client_name) if settings.url else open_local(settings)


def open_server(settings: Settings, client_name: str) -> AbstractAsyncContextManager["Remote"]:
    from webstack.faces.remote import open_remote

    startup.end()
    return open_remote(settings.url or "", token_to_send(settings), client_name)


def token_to_send(settings: Settings) -> str:
    """The data folder's token is this machine's server's, so no other server gets it."""
    if settings.token:
        return settings.token.get_secret_value()
    is_local = is_loopback(urlsplit(settings.url or "").hostname or "")
    return read_secret(settings.data_dir / "token") if is_local else ""


@asynccontextmanager
async def open_local(settings: Settings) -> AsyncIterator["Stack"]:
    from webstack.wiring import open_stack

    require_folder(settings)
    async with open_stack(settings) as stack:
        startup.end()
        yield stack
