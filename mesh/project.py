"""One Compose project, and the folder that holds its secrets and settings."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from mesh.env_file import EnvFile

ROOT = Path(__file__).resolve().parents[1]

_PROFILES = ("tier4", "tailscale", "jobs")
_JOBS_URL = "postgresql://webstack:{}@postgres:5432/webstack"
_MOUNTED = ("searxng", "mesh/tailscale", "tier4_camofox/tailscale")
_OLDEST_COMPOSE = (2, 24, 4)  # The first with `!override`.
_SETTINGS = (
    "# Web Stack's settings for the mesh, such as WEBSTACK_BRAVE_API_KEY=... `make up` applies them.\n"
)


class MeshError(Exception):
    """Its message is for the operator."""


def output(*command: str | Path) -> str | None:
    """What a command prints, or None if it fails or is not installed."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    except OSError:
        return None
    return None if done.returncode else done.stdout.strip()


@cache
def compose_command() -> list[str]:
    for command in (["docker", "compose"], ["docker-compose"]):
        version = output(*command, "version", "--short") or ""
        # conda-forge's build has no number.
        if version == "dev" or tuple(map(int, re.findall(r"\d+", version))) >= _OLDEST_COMPOSE:
            return command
    raise MeshError("The mesh needs Docker Compose {}.{}.{} or later.".format(*_OLDEST_COMPOSE))


def require_engine() -> None:
    if output("docker", "version") is None:
        raise MeshError("No Docker engine answers. Install or start one, and check that `docker ps` works.")


class Project:
    """MESH_HOME names the folder. A compose.override.yaml in it is laid over the Compose file."""

    def __init__(self, home: Path | None = None) -> None:
        self.home = (home or Path(os.environ.get("MESH_HOME") or ROOT / "secrets")).resolve()
        self.variables = EnvFile(self.home / "mesh.env")
        self.settings = EnvFile(self.home / "settings.env")

    def prepare(self) -> None:
        self.variables.make_secrets()
        self.settings.write(self.settings.text or _SETTINGS)
        self._copy_mounted_folders()

    def _copy_mounted_folders(self) -> None:
        """The containers read these as other users, whom a checkout made under umask 027 shuts out."""
        for name in _MOUNTED:
            copy = shutil.copytree(ROOT / name, self.home / "mounted" / name, dirs_exist_ok=True)
            for path in (copy, *copy.rglob("*")):
                path.chmod(0o755 if path.is_dir() else 0o644)

    def require_started(self) -> None:
        if not self.variables["MESH_TAG"]:
            raise MeshError("This mesh was never started. Run `make up` first.")

    @property
    def is_tier4_alone(self) -> bool:
        return self.variables["MESH_ROLE"] == "tier4"

    @property
    def profiles(self) -> set[str]:
        profiles = set(re.findall(r"[^\s,]+", self.variables["MESH_PROFILES"].lower()))
        if unknown := profiles.difference(_PROFILES):
            raise MeshError(f"MESH_PROFILES takes {', '.join(_PROFILES)}, not {min(unknown)!r}.")
        if self.is_tier4_alone:
            profiles.add("tier4")
        if self.variables["MESH_CANARY_TAG"]:
            profiles |= {"canary", "canary-tier4"} if "tier4" in profiles else {"canary"}
        return profiles

    def compose(
        self, *arguments: str, variables: Mapping[str, str] | None = None, check: bool = True, **options: Any
    ) -> subprocess.CompletedProcess[bytes]:
        """`variables` outrank the files for this call, and `options` are those of `subprocess.run`."""
        files = [ROOT / ("tier4_camofox/compose.yaml" if self.is_tier4_alone else "compose.yaml")]
        files += self.home.glob("compose.override.yaml")
        command = [
            *compose_command(),
            *(f"--file={path}" for path in files),
            *(f"--env-file={file.path}" for file in (self.variables, self.settings)),
            *arguments,
        ]
        done = subprocess.run(command, env=self._environment() | dict(variables or {}), **options)
        if check and done.returncode:
            raise MeshError(
                f"`docker compose {arguments[0]}` failed. {(done.stderr or b'').decode()}".strip()
            )
        return done

    def services(self, variables: Mapping[str, str] | None = None) -> dict[str, Any]:
        """The services of the profiles in use, as Compose understands them."""
        done = self.compose("config", "--format=json", variables=variables, capture_output=True)
        return dict(json.loads(done.stdout)["services"])

    def containers(self, services: Sequence[str] = ()) -> list[dict[str, Any]]:
        """Docker's description of each."""
        ids = self.compose("ps", "--all", "--quiet", *services, capture_output=True).stdout.decode().split()
        return list(json.loads(output("docker", "inspect", *ids) or "[]"))

    def start(self, *services: str) -> None:
        self._copy_mounted_folders()
        self.compose("up", "--detach", "--no-build", "--wait", "--wait-timeout=300", *services)

    def _environment(self) -> dict[str, str]:
        # A shell's variables would outrank the files, and its WEBSTACK_ ones are meant for a client.
        theirs = ("WEBSTACK_", "MESH_", "COMPOSE_PROJECT_NAME")
        profiles = self.profiles
        return {name: value for name, value in os.environ.items() if not name.startswith(theirs)} | {
            "MESH_HOME": str(self.home),
            "MESH_HAS_TIER4": "yes" if "tier4" in profiles else "",
            "MESH_JOBS_URL": _JOBS_URL.format(self.variables["MESH_POSTGRES_PASSWORD"])
            if "jobs" in profiles
            else "",
            "COMPOSE_PROFILES": ",".join(sorted(profiles)),
        }
