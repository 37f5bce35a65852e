"""A file of variables that Compose reads: the mesh's secrets, its tags and the operator's choices."""

import os
import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

_LINE = re.compile(r"""\s*(?:export\s+)?(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(.*?))\s*(?:\s#.*)?""")

_SECRETS = ("TOKEN", "SECRET", "WORKER_TOKEN", "VALKEY_PASSWORD")
_MADE = [f"MESH_{owner}{name}" for owner in ("", "CANARY_") for name in _SECRETS]
_MADE += ["MESH_CAMOFOX_KEY", "MESH_SEARXNG_SECRET", "MESH_POSTGRES_PASSWORD"]


def parse(text: str) -> dict[str, str]:
    matches = filter(None, map(_LINE.fullmatch, text.splitlines()))
    return {match[1]: match[2] or match[3] or match[4] or "" for match in matches}


class EnvFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def text(self) -> str:
        return self.path.read_text("utf-8-sig") if self.path.exists() else ""

    def __getitem__(self, name: str) -> str:
        """Empty if it is unset."""
        return parse(self.text).get(name, "")

    def update(self, **values: str) -> None:
        """Keeps every other line as the operator wrote it."""
        kept = [line for line in self.text.splitlines() if not parse(line).keys() & values.keys()]
        self.write("".join(f"{line}\n" for line in [*kept, *map("=".join, values.items())]))

    def write(self, text: str) -> None:
        with private_file(self.path) as file:
            file.write(text.encode())

    def make_secrets(self) -> None:
        self.update(**{name: secrets.token_hex(32) for name in _MADE if not self[name]})


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """Only its owner can read it, and it takes the place of an older one only when it is complete."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file)
        draft.replace(path)
