"""`webstack-hermes setup`: point one Hermes profile at a Web Stack server."""

import argparse
import getpass
import os
import shutil
import sys
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from hermes_cli import profiles
from ruamel.yaml import YAML, YAMLError  # Every Hermes has it, and only the older ones have PyYAML.
from utils import atomic_roundtrip_yaml_update

from .client import DEFAULT_URL, CallFailed, Client

_NAME = "webstack"


def main() -> None:
    parser = argparse.ArgumentParser(prog="webstack-hermes")
    setup = parser.add_subparsers(dest="command", required=True).add_parser(
        "setup",
        help="point a Hermes profile at Web Stack",
        description="The token comes from WEBSTACK_TOKEN, else from standard input or a prompt.",
    )
    setup.add_argument("--profile", "-p", help="default: the one that `hermes` would use")
    setup.add_argument("--url", help=f"default: WEBSTACK_URL, else the profile's own, else {DEFAULT_URL}")
    arguments = parser.parse_args()
    try:
        _set_up(_home(arguments.profile), arguments.url)
    except (OSError, ValueError, YAMLError) as error:
        raise SystemExit(str(error)) from None


def _home(profile: str | None) -> Path:
    chosen = Path(os.environ.get("HERMES_HOME", ""))
    if not profile and chosen.parent.name == "profiles":
        return chosen
    return Path(profiles.resolve_profile_env(profile or profiles.get_active_profile()))


def _set_up(home: Path, url: str | None) -> None:
    os.environ["HERMES_HOME"] = str(home)
    from hermes_cli import config  # It works on the profile that the environment names.

    config_path, env_path = home / "config.yaml", home / ".env"
    changes = _changes(config_path)
    url = (url or config.get_env_value("WEBSTACK_URL") or DEFAULT_URL).strip()
    client = Client(url, _read_token(), profiles.get_active_profile_name())
    _check(client)

    config.ensure_hermes_home()
    _install(home / "plugins" / _NAME)
    env_path.touch(0o600)
    env_path.chmod(0o600)  # Hermes would keep a looser mode.
    for name, value in (("WEBSTACK_URL", client.url), ("WEBSTACK_TOKEN", client.token)):
        config.save_env_value(name, value)
        if config.load_env().get(name) != value:
            raise SystemExit(f"Hermes did not save {name} in {env_path}.")
    for key, setting in changes.items():
        atomic_roundtrip_yaml_update(config_path, key, setting)
    print(
        f"The profile {client.profile} now searches and reads through Web Stack. Restart Hermes if it runs."
    )
    print(f"Changed: {config_path} ({', '.join(changes)}) and {env_path}")


def _install(folder: Path) -> None:
    """As a directory plugin, which outlives Hermes' updates, unless pip has installed it."""
    source = Path(__file__).resolve().parent
    if entry_points(group="hermes_agent.plugins", name=_NAME) or source == folder.resolve():
        return
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
    print(f"Installed the plugin in {folder}")


def _changes(path: Path) -> dict[str, Any]:
    """Worked out before anything is written, so that a damaged file is left alone."""
    written: Any = {}
    if path.exists():
        with path.open("rb") as file:
            written = YAML(typ="safe", pure=True).load(file) or {}
    if not isinstance(written, dict):
        raise ValueError(f"{path} does not hold a YAML mapping.")
    web, plugins = (written.get(name) or {} for name in ("web", "plugins"))
    if not (isinstance(web, dict) and isinstance(plugins, dict)):
        raise ValueError(f"In {path}, web and plugins must be mappings.")
    enabled, disabled = (plugins.get(name) or [] for name in ("enabled", "disabled"))
    if not (isinstance(enabled, list) and isinstance(disabled, list)):
        raise ValueError(f"In {path}, plugins.enabled and plugins.disabled must be lists.")

    # With these on, Hermes sends what we refuse or fail to read to third parties.
    changes: dict[str, Any] = {"web.keyless_rescue": False, "web.keyless_fallback": False}
    if _NAME not in enabled:
        changes["plugins.enabled"] = [*enabled, _NAME]
    if _NAME in disabled:
        changes["plugins.disabled"] = [name for name in disabled if name != _NAME]
    outranking = [key for key in ("search_backend", "extract_backend") if web.get(key)]
    return changes | {f"web.{key}": _NAME for key in ("backend", *outranking)}


def _read_token() -> str:
    """Never from an argument, which the process list and the shell's history would show."""
    token = os.environ.get("WEBSTACK_TOKEN") or (
        getpass.getpass("Web Stack's token: ") if sys.stdin.isatty() else sys.stdin.readline()
    )
    if not token.strip():
        raise ValueError("No token was given. Pipe in what `webstack config token` prints.")
    return token.strip()


def _check(client: Client) -> None:
    try:
        client.check()
    except CallFailed as failure:
        if failure.reason == "bad_token":
            raise ValueError("That is not the server's token. `webstack config token` prints it.") from None
        if failure.reason == "wrong_url":
            raise ValueError("--url does not lead to a Web Stack server.") from None
        print("The server did not answer, so the token was not checked. Is it running?", file=sys.stderr)
