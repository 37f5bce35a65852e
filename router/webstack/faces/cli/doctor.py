"""`webstack doctor`: each part's own report, the data folder, and a trial of the tiers that run here."""

import os
import shlex
import shutil
from pathlib import Path

import anyio
import typer
from rich.text import Text

from webstack.faces.cli.output import print_json, wants_json
from webstack.faces.cli.program import Misuse
from webstack.faces.cli.safe_text import one_line
from webstack.faces.cli.session import CHOOSE_FOLDER, folder_fault, open_local, open_server, read_settings
from webstack.faces.cli.terminal import show_table
from webstack.models.health import Health
from webstack.settings import Settings
from webstack.state.vault_file import VAULT_FILE
from webstack_common import __version__
from webstack_common.failures import Failure
from webstack_common.wire import Component

_LOW_DISK_BYTES = 100 * 1024**2
_COLOURS = {"ok": "green", "idle": "green", "off": "dim", "degraded": "yellow", "down": "bold red"}


def doctor(as_json: bool, live: bool, samples_file: Path | None) -> None:
    if samples_file and not live:
        raise Misuse("--samples needs --live.")
    settings = read_settings()
    if live:
        from webstack.faces.cli.doctor_live import check_live, read_samples

        samples = read_samples(samples_file)
    parts = anyio.run(_check_server if settings.url else _check_here, settings)
    if live:
        parts = anyio.run(check_live, settings, samples, parts)
    states = {part.state for part in parts}
    if wants_json(as_json):
        status = "degraded" if states & {"degraded", "down"} else "ok"
        print_json(Health.model_validate({"status": status, "version": __version__, "components": parts}))
    else:
        show_table((), [(part.name, Text(part.state, _COLOURS[part.state]), _advice(part)) for part in parts])
    raise typer.Exit(int("down" in states))


async def _check_server(settings: Settings) -> list[Component]:
    async with open_server(settings, "cli") as server:
        health = await server.health()
    if isinstance(health, Failure):
        detail, _, fix = health.message.partition(". ")
        return [Component(name="server", state="down", detail=f"{detail}.", fix=fix or None)]
    return [Component(name="server", state="ok", detail=f"Version {health.version}."), *health.components]


async def _check_here(settings: Settings) -> list[Component]:
    from webstack.faces.cli.trial import try_tiers

    folder = check_folder(settings.data_dir)
    if folder.state == "down":
        return [folder]
    async with open_local(settings) as stack:
        health = await stack.health()
    return [folder, *await try_tiers(settings, health.components)]


def check_folder(folder: Path) -> Component:
    if fault := folder_fault(folder):
        return Component(name="data", state="down", detail=fault, fix=CHOOSE_FOLDER)
    files = [
        path
        for name in ("token", "secret", VAULT_FILE, "cache.db", "telemetry.db")
        if (path := folder / name).exists()
    ]
    quoted = shlex.quote(str(folder))
    if barred := [path.name for path in files if not os.access(path, os.R_OK)]:
        detail = f"You may not read {', '.join(barred)} in {folder}."
        return Component(name="data", state="down", detail=detail, fix=f'sudo chown -R "$USER" {quoted}')
    is_open = folder.stat().st_mode & 0o022
    if exposed := ["the folder"] * bool(is_open) + [
        path.name for path in files if path.stat().st_mode & 0o077
    ]:
        detail = f"Other users have access to {', '.join(exposed)} in {folder}."
        return Component(name="data", state="degraded", detail=detail, fix=f"chmod -R go-rwx {quoted}")
    if (free := shutil.disk_usage(folder).free) < _LOW_DISK_BYTES:
        detail = f"The disk of {folder} has {free // 1024**2} MiB free."
        return Component(name="data", state="degraded", detail=detail, fix="Free some space on it.")
    return Component(name="data", state="ok", detail=str(folder))


def _advice(part: Component) -> Text:
    lines = [Text(one_line(part.detail))] if part.detail else []
    if part.fix:
        label = "Fix" if part.state in ("degraded", "down") else "Optional"
        lines.append(Text(f"{label}: {one_line(part.fix)}", "cyan"))
    return Text("\n").join(lines)
