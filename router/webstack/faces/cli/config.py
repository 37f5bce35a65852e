"""`webstack config show`."""

import json
import re
from typing import Any

from webstack.faces.cli.output import print_json, wants_json
from webstack.faces.cli.session import read_settings
from webstack.settings import config_path
from webstack_common.env_file import named_env_file

_MASK = "**********"  # As pydantic writes a secret.
_URL_SECRETS = re.compile(r"(?<=://)[^/?#]+(?=@)|(?<=\?).+")


def show_settings(as_json: bool) -> None:
    settings = read_settings()
    values = {name: _masked(value) for name, value in sorted(settings.model_dump(mode="json").items())}
    if wants_json(as_json):
        print_json(values)
        return
    from webstack.faces.cli.terminal import console, show_table

    if env_file := named_env_file():
        console().print(f"Env file: {env_file}")
    console().print(f"Config file: {config_path()}{'' if config_path().exists() else ' (none yet)'}\n")
    chosen = {name: "set" if name in settings.model_fields_set else "" for name in values}
    rows = [(f"WEBSTACK_{name.upper()}", chosen[name], _written(value)) for name, value in values.items()]
    show_table(("Setting", "", "Value"), rows)


def _masked(value: Any) -> Any:
    """A service's URL may hold a password, and a list's URL a key."""
    if isinstance(value, list):
        return list(map(_masked, value))
    return _URL_SECRETS.sub(_MASK, value) if isinstance(value, str) and "://" in value else value


def _written(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(str, value))
    return "" if value in (None, {}) else value if isinstance(value, str) else json.dumps(value)
