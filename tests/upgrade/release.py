"""Some version of our code, run through its real command on the dependencies that are installed now."""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from mesh.images import export
from tests.support.server import Process, environment

# The checkout is installed too, and would quietly stand in for any package that is missing.
_START = """
import importlib.util, os
for name in ("webstack", "webstack_common", "webstack_tier1"):
    origin = importlib.util.find_spec(name).origin
    assert origin.startswith(tuple(os.environ["PYTHONPATH"].split(os.pathsep))), origin
from webstack.faces.cli import main
main()"""


@dataclass(frozen=True)
class Release:
    folders: tuple[Path, ...]
    """Where its packages are. They outrank the installed ones."""

    @classmethod
    def of_checkout(cls, root):
        return cls(tuple({package.parents[1] for package in root.glob("*/webstack*/__init__.py")}))

    @classmethod
    def build(cls, revision, folder):
        """Builds the wheel of a commit of this repository, and installs that alone in `folder`."""
        source, installed = folder / "source", folder / "installed"
        source.mkdir()
        export(revision, source)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run(
            [*pip, "--no-deps", "--no-index", "--no-build-isolation", "--target", installed, source],
            check=True,
        )
        return cls((installed,))

    def run(self, settings, *arguments):
        """What the command prints. It must succeed."""
        done = subprocess.run(
            self._command(*arguments),
            env=environment(settings) | self._path,
            cwd=self.folders[0],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def serve(self, settings, token):
        process = Process(self._command("serve"), settings)
        process.env |= self._path
        headers = {"Authorization": f"Bearer {token}"}
        with (
            process,
            httpx.Client(base_url=process.url, headers=headers, timeout=120, trust_env=False) as http,
        ):
            yield Api(http)

    def _command(self, *arguments):
        return [sys.executable, "-P", "-c", _START, *map(str, arguments)]

    @property
    def _path(self):
        return {"PYTHONPATH": os.pathsep.join(map(str, self.folders))}


@dataclass(frozen=True)
class Api:
    http: httpx.Client

    def get(self, route):
        return self.http.get(f"/v1/{route}").raise_for_status().json()["data"]

    def post(self, route, **fields):
        return self.http.post(f"/v1/{route}", json=fields).json()["data"]

    def read(self, url, **fields):
        """The one source: whole, unless `max_chars` says otherwise."""
        defaults = {"max_chars": 1_000_000, "deadline_seconds": 90}
        (source,) = self.post("extract", urls=[url], **defaults | fields)["results"]
        return source
