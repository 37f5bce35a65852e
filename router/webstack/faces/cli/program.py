"""What all commands share: `--env-file`, and an end with one line and an exit code, never a traceback."""

import errno
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from webstack.faces.cli.safe_text import one_line

_CLOSED_PIPE = 141  # What a shell reports for SIGPIPE.


class Problem(typer.TyperException):
    """Something that the user can mend, in words that say how."""


class Misuse(Problem):
    exit_code = 2


class Program(TyperGroup):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        _add_everywhere(self, _env_file_option())

    def main(self, *args: Any, **kwargs: Any) -> None:
        kwargs["standalone_mode"] = False
        try:
            sys.exit(super().main(*args, **kwargs))
        except typer.TyperException as problem:
            message = problem.format_message()
            is_help = message.startswith("Usage: ")  # A group that was given no command.
            typer.echo(message if is_help else f"webstack: {one_line(message)}", err=True)
            sys.exit(problem.exit_code)

    def invoke(self, ctx: Any) -> Any:
        try:
            try:
                return super().invoke(ctx)
            except ExceptionGroup as group:
                raise _first(group) from None
        except OSError as error:
            if error.errno in (errno.EPIPE, errno.ENOSPC):
                # What could not be written would fail again, and aloud, as Python exits.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if error.errno == errno.EPIPE:
                raise typer.Exit(_CLOSED_PIPE) from None
            place = f"{error.filename}: " if error.filename else ""
            raise Problem(f"{place}{error.strerror or type(error).__name__}.") from None


def _add_everywhere(command: Any, option: Any) -> None:
    command.params.append(option)
    for subcommand in getattr(command, "commands", {}).values():
        _add_everywhere(subcommand, option)


def _env_file_option() -> Any:
    """Typer makes an option only from a command's signature."""
    holder = typer.Typer(add_completion=False)
    option = typer.Option(
        metavar="FILE", help="Read settings from this .env file.", expose_value=False, callback=_name_env_file
    )

    @holder.command()
    def command(env_file: Annotated[str | None, option] = None) -> None: ...

    return typer.main.get_command(holder).params[0]


def _name_env_file(name: str | None) -> None:
    if name is None:
        return
    if not name.strip():
        raise Misuse("--env-file needs a file's name.")
    os.environ["WEBSTACK_ENV_FILE"] = name


def _first(error: Exception) -> Exception:
    """When the output fails, every task that writes to it fails in the same way."""
    return _first(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
