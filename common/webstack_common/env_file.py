"""A `.env` file. It can run a program or send secrets away, so it is read only when named."""

import difflib
import io
import os
import re
from collections.abc import Collection
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from pydantic_settings import SettingsError

VARIABLE = "WEBSTACK_ENV_FILE"
_PREFIX = "webstack_"
_MAX_BYTES = 1024 * 1024
_ASSIGNED = re.compile(rb"(?im)(?:^|\r)[^\w#\r\n]*(?:export\W+)?webstack_(\w{1,60})[' \t]*=[ \t]*\S")


def named_env_file() -> Path | None:
    name = os.environ.get(VARIABLE, "").strip()
    # Path.expanduser raises on an unknown ~name.
    return Path(os.path.expanduser(name)).absolute() if name else None  # noqa: PTH111


def read_env_file(names: Collection[str], others: Collection[str]) -> dict[str, str]:
    """The named file's variables, in lower case. `others` are ours too, but for other processes to read."""
    path = named_env_file()
    if path is None:
        _refuse_unnamed(Path(".env"), names)
        return {}
    text = _read_text(path)
    for line in parse_stream(io.StringIO(text)):
        if line.error or (line.key and line.value is None and line.key.lower().startswith(_PREFIX)):
            written = line.original.string
            number = line.original.line + written.removesuffix(written.lstrip()).count("\n")
            raise SettingsError(f"{path}, line {number}: expected NAME=value, with any quotes closed.")
        if line.key and (fault := _name_fault(line.key.lower(), names, others)):
            raise SettingsError(f"{path}: {line.key}: {fault}")
    return {name.lower(): value for name, value in dotenv_values(stream=io.StringIO(text)).items() if value}


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise SettingsError(f"The env file {path} is larger than 1 MiB.")
        # UTF-16 with no byte order mark is valid UTF-8.
        if b"\0" not in data:
            return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except OSError as error:
        raise SettingsError(f"The env file {path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        pass
    raise SettingsError(f"The env file {path} has another encoding than UTF-8. Save it as UTF-8.")


def _name_fault(written: str, names: Collection[str], others: Collection[str]) -> str | None:
    """A misspelt blackout would otherwise be no blackout."""
    if written.startswith(_PREFIX):
        name = written.removeprefix(_PREFIX)
        if name in ("config", "env_file"):
            return "this names a file of settings, so it works only in the environment."
        if name in names or name in others:
            return None
        close = difflib.get_close_matches(name, names, 1)
        return "unknown." + (f" Is it WEBSTACK_{close[0].upper()}?" if close else "")
    for name in filter(written.endswith, names):
        # WEBSTAK_ and WEB_STACK_ are this close. WEBPACK_ is not.
        if difflib.get_close_matches(written.removesuffix(name), [_PREFIX], 1, 0.85):
            return f"unknown. Is it WEBSTACK_{name.upper()}?"
    return None


def _refuse_unnamed(path: Path, names: Collection[str]) -> None:
    """To ignore it in silence would drop a user's blackouts. It may be a stranger's, so it is not parsed."""
    try:
        if not path.is_file():  # Such as a virtual environment, or a pipe that would never answer.
            return
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES).replace(b"\0", b"")  # Our names are ASCII, also in UTF-16.
    except OSError:
        return
    for match in _ASSIGNED.finditer(data):
        if difflib.get_close_matches(match[1].decode().lower(), names, 1, 0.9):
            raise SettingsError(
                f"The .env in this folder sets WEBSTACK_{match[1].decode().upper()}, and is read only when "
                f"named. If you wrote it, add `--env-file .env` or set {VARIABLE}=.env. If not, go on "
                f"without it, since it can run programs and send secrets away: `--env-file {os.devnull}`."
            )
