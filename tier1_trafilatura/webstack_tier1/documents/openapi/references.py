"""Following `$ref` among the files that the router has downloaded. Nothing here opens a file or a socket."""

import re
from functools import partial
from types import UnionType
from typing import Any
from urllib.parse import unquote

from ada_url import join_url
from w3lib.encoding import html_to_unicode

from webstack_common.api_files import pointer_step
from webstack_common.wire import Snapshot
from webstack_tier1.documents.openapi.loading import Json, Unreadable, as_mapping, load

_MAX_HOPS = 50
_INDEX = re.compile("[0-9]{1,9}")
_META_TAG = re.compile(rb"<(?=meta)", re.I)
# The standard allows no reference for these texts and lists, but the tools that join split files take one.
_SPLICED = {
    "description",
    "summary",
    "source",
    "tags",
    "servers",
    "security",
    "parameters",
    "enum",
    "required",
}
_DATA_FILES = (".json", ".yaml", ".yml")


class References:
    def __init__(self, snapshot: Snapshot) -> None:
        self.unresolved: dict[str, None] = {}
        self.missing_files: dict[str, None] = {}
        self._url = snapshot.url.partition("#")[0]
        self._snapshots = snapshot.referred
        self._named: dict[str, Json] = {}
        """Schemas by their `$id` or `$anchor`."""
        self._files: dict[str, Any] = {}
        self._targets: dict[str, Any] = {}
        self.root = self._files[self._url] = as_mapping(self._load(snapshot, ""))

    def follow(self, value: object) -> Json:
        """The object at the end of a chain of references, under what stands beside them.

        Where the chain breaks, that reference is still in the result.
        """
        found = as_mapping(value)
        for _ in range(_MAX_HOPS):
            if not isinstance(reference := self.spliced(found).get("$ref"), str):
                return found
            if (target := self.target(reference)) is None:
                return found
            beside = {key: each for key, each in found.items() if key != "$ref"}
            found = as_mapping(target) | beside if beside else as_mapping(target)
        self.unresolved[str(reference)] = None
        return found

    def spliced(self, mapping: Json) -> Json:
        """The same object, with each text or list that stands elsewhere put in its place."""
        for key in sorted(mapping.keys() & _SPLICED):
            if isinstance(reference := as_mapping(mapping[key]).get("$ref"), str):
                url = _absolute(self._url, reference)
                is_prose = url in self._snapshots and not url.partition("?")[0].endswith(_DATA_FILES)
                found = _text_of(self._snapshots[url]) if is_prose else self.target(reference, str | list)
                if isinstance(found, str | list):
                    mapping[key] = found
        return mapping

    def target(self, reference: str, also: type | UnionType = bool) -> Any:
        """An object, or what else may stand in that place."""
        if reference not in self._targets:
            self._targets[reference] = self._find(reference)
        if isinstance(found := self._targets[reference], (dict, also)):
            return found
        self.unresolved[reference] = None
        return None

    def _find(self, reference: str) -> Any:
        address, _, pointer = reference.partition("#")
        # Early Swagger tools name a definition with no pointer.
        if address in (definitions := as_mapping(self.root.get("definitions"))):
            return definitions[address]
        url = _absolute(self._url, address)
        found = self._named.get(url) or self._file(url)
        if pointer and not pointer.startswith(("/", "%2F")):
            return self._named.get(f"{url}#{pointer}")
        for step in unquote(pointer).split("/")[1:] if pointer != "/" else ():
            if isinstance(found, list) and _INDEX.fullmatch(step) and int(step) < len(found):
                found = found[int(step)]
            else:
                found = as_mapping(found).get(pointer_step(step))
        return found

    def _file(self, url: str) -> Any:
        if url not in self._files:
            self._files[url] = None
            if url in self._snapshots:
                try:
                    self._files[url] = self._load(self._snapshots[url], url)
                except Unreadable:
                    return None
            elif url.startswith(("http://", "https://")):
                self.missing_files[url] = None
        return self._files[url]

    def _load(self, file: Snapshot, asked_url: str) -> Any:
        return load(_text_of(file), partial(self._note, file.url, asked_url))

    def _note(self, url: str, asked_url: str, mapping: Json) -> Json:
        """`asked_url` is empty for the main file. In any other, references are made absolute."""
        if asked_url and isinstance(reference := mapping.get("$ref"), str):
            address, mark, pointer = reference.partition("#")
            mapping["$ref"] = (_absolute(url, address) if address else asked_url) + mark + pointer
        if isinstance(name := mapping.get("$id"), str):
            self._named[_absolute(url, name)] = mapping
        if isinstance(name := mapping.get("$anchor"), str):
            self._named[f"{asked_url or self._url}#{name}"] = mapping
        return mapping


def _text_of(file: Snapshot) -> str:
    # A description may quote HTML, whose charset is not the file's.
    body = _META_TAG.sub(b"<\x7f", file.body)
    return html_to_unicode(file.content_type, body, url=file.url)[1].replace("<\x7f", "<")


def _absolute(base: str, address: str) -> str:
    try:
        return join_url(base, address) if address else base
    except ValueError:
        return f"invalid:{address}"


def name_of(reference: str) -> str:
    """`Pet`, for `#/components/schemas/Pet` or `pet/Pet.yaml`. Nothing for a part of another schema."""
    address, _, pointer = reference.partition("#")
    steps = unquote(pointer).strip("/").split("/")
    if steps == [""]:
        return address.rpartition("/")[2].removesuffix(".json").removesuffix(".yaml").removesuffix(".yml")
    is_named = len(steps) == 1 or steps[-2] in ("schemas", "definitions", "$defs")
    return pointer_step(steps[-1]) if is_named else ""
