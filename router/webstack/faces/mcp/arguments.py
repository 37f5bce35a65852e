"""Arguments as clients really send them, made into what a tool's schema says."""

import difflib
import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from pydantic.alias_generators import to_snake

Schema = Mapping[str, Any]

_OTHER_NAME = {"url": "urls", "urls": "url", "site": "sites"}
_UNSET = ("", "null", "none", "undefined", "default", "auto", "0", "[]", "{}")
_UNSET_QUERY = ("", "null")  # The others are words that a programmer looks for.
# A URL may hold commas, and in its query even a list of other URLs.
_BETWEEN_URLS = re.compile(r",?[\r\n]+|[,;]?[ \t](?=https?://)|, (?=[\w-]+\.\w)", re.I)
_BARE_COMMA = re.compile(r",(?=https?://)", re.I)


def read_arguments(
    sent: Mapping[str, Any], schema: Schema, request_fields: Collection[str]
) -> tuple[dict[str, Any], list[str]]:
    """The tool's arguments that are set, and the names of those that seem meant for it but are not its own.

    Any others pass in silence, since n8n adds its workflow's fields to each call. The request's model reads
    numbers and booleans that come as text.
    """
    properties = schema["properties"]
    arguments = {name: kind["default"] for name, kind in properties.items() if "default" in kind}
    ignored = []
    # An argument under its own name outranks one under another.
    for written, value in sorted(sent.items(), key=lambda item: item[0] in properties):
        name = to_snake(written[:40].strip())
        name = name if name in properties else _OTHER_NAME.get(name, name)
        if name in properties:
            value = _read(name, value, properties[name]["type"], name in schema.get("required", ()))
            if value is not None:
                arguments[name] = value
        elif value and not _is_unset(value, _UNSET) and _seems_meant(name, properties, request_fields):
            ignored.append(to_snake(written[:40].strip()))
    return arguments, ignored


def _seems_meant(name: str, properties: Collection[str], request_fields: Collection[str]) -> bool:
    return name in request_fields or bool(difflib.get_close_matches(name, properties, 1, 0.85))


def _read(name: str, value: Any, kind: str, is_required: bool) -> Any:
    """None is unset."""
    if kind == "array":
        return _items(value) or None
    if name == "url" and len(urls := _items(value)) <= 1:
        return urls[0] if urls else None
    if kind == "boolean" and (value is False or value == "0"):
        return False
    if is_required:
        value = value if value != "" else None
    elif _is_unset(value, _UNSET_QUERY if name == "query" else _UNSET):
        return None
    return str(value) if kind == "string" and isinstance(value, int | float) else value


def _is_unset(value: Any, words: Collection[str]) -> bool:
    return value.strip().lower() in words if isinstance(value, str) else not value


def _items(value: Any) -> list[Any]:
    entries = _decoded(value)
    # A client that knows the schema wraps its model's JSON text in a list.
    found = [item for entry in entries for item in _decoded(entry) if not _is_unset(item, _UNSET)]
    return [part for item in found for part in (_parted(item) if isinstance(item, str) else [item])]


def _decoded(value: Any) -> list[Any]:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{", '"')):
        for text in (value, value.replace("'", '"')):  # The second is a list as Python prints it.
            with suppress(ValueError, RecursionError):
                value = json.loads(text)
                break
    return value if isinstance(value, list) else [value]


def _parted(text: str) -> list[str]:
    lines = filter(None, map(str.strip, _BETWEEN_URLS.split(text)))
    return [url for line in lines for url in ([line] if "?" in line else _BARE_COMMA.split(line))]
