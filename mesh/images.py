"""Immutable images: a tag is named after the code in it, and an image that exists is never built again."""

import hashlib
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from mesh.project import ROOT, MeshError, Project, output


def checkout_tag() -> str:
    """The commit, or a digest of the files that a build reads if they differ from it."""
    allowed = re.findall(r"^!(.+)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    inputs = ["Dockerfile", *allowed]
    if _git("status", "--porcelain", "--", *inputs) == "" and (commit := _commit("HEAD")):
        return commit
    digest = hashlib.sha256()
    for path in sorted(path for name in inputs for path in (ROOT / name, *(ROOT / name).rglob("*"))):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(bytes(path.relative_to(ROOT)) + hashlib.sha256(path.read_bytes()).digest())
    return f"local-{digest.hexdigest()[:12]}"


def provide(project: Project, wanted: str) -> str:
    """Builds the missing images of a tag, a git revision or, with neither, the checkout. Gives the tag."""
    # A branch moves, so it never becomes a tag itself.
    tag = (_commit(wanted) or wanted) if wanted else checkout_tag()
    if not re.fullmatch(r"\w[\w.-]{0,127}", tag, re.ASCII):
        raise _unknown(wanted)
    # Tier 4 too, used or not: by the time it is turned on, the checkout may have changed.
    services = project.services({"MESH_TAG": tag, "COMPOSE_PROFILES": "tier4"})
    missing = [
        name
        for name, service in services.items()
        if "build" in service and not output("docker", "image", "inspect", service["image"])
    ]
    if missing:
        with _source(wanted and tag) as source:
            for name in missing:  # One at a time, so that each finds the shared layers of the one before.
                print(f"Building {services[name]['image']}", flush=True)
                month = time.strftime("%Y-%m")
                variables = {"MESH_TAG": tag, "MESH_SOURCE": str(source), "MESH_PACKAGES_AS_OF": month}
                project.compose("build", name, variables=variables)
    return tag


@contextmanager
def _source(tag: str) -> Iterator[Path]:
    if not tag or tag == checkout_tag():
        yield ROOT
        return
    if not _commit(tag):
        raise _unknown(tag)
    if _git("cat-file", "-e", f"{tag}:Dockerfile") is None:
        raise MeshError(f"Commit {tag} has no Dockerfile.")
    with TemporaryDirectory() as folder:
        export(tag, Path(folder))
        yield Path(folder)


def export(revision: str, folder: Path) -> None:
    archive = subprocess.run(["git", "-C", ROOT, "archive", revision], stdout=subprocess.PIPE, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)


def _unknown(tag: str) -> MeshError:
    return MeshError(
        f"{tag!r} is not a git revision, and its images are not all here (`docker images 'webstack-*'`). "
        "Name a commit, a branch or a git tag, or leave TAG out to build this checkout."
    )


def _commit(revision: str) -> str | None:
    commit = _git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    return commit and commit[:12]


def _git(*arguments: str) -> str | None:
    return output("git", "-C", ROOT, *arguments)
