import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

from scripts.check_python import problem

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("minor", range(9, 17))
def test_make_and_pip_take_the_same_pythons(minor):
    declared = SpecifierSet(
        tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    )
    assert (
        (not problem((3, minor), "Linux", "x86_64", (2, 36)))
        == (f"3.{minor}" in declared)
        == (11 <= minor <= 14)
    )


@pytest.mark.parametrize(
    ("system", "machine", "release", "words"),
    [
        ("Darwin", "arm64", (15, 0), ""),
        ("Darwin", "x86_64", (15, 1), "arm64"),
        ("Darwin", "arm64", (14, 6), "macOS 15"),
        ("Linux", "aarch64", (2, 34), ""),
        ("Linux", "x86_64", (2, 31), "glibc 2.34"),
        ("Linux", "x86_64", (), "glibc"),
        ("Linux", "armv7l", (2, 36), "arm64"),
        ("Windows", "AMD64", (), "Linux or macOS"),
    ],
)
def test_a_machine_without_wheels_is_named(system, machine, release, words):
    found = problem((3, 12), system, machine, release)
    assert words in found and bool(found) == bool(words)


def test_make_checks_before_it_installs(tmp_path):
    """With a Python that says it runs on Windows."""
    for name in ("Makefile", "mesh", "scripts", "pyproject.toml", "constraints.txt"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "sitecustomize.py").write_text("import platform; platform.system = lambda: 'Windows'")
    command = ["make", "run", f"PYTHON=PYTHONPATH=. {sys.executable}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode and "Linux or macOS" in done.stderr and not (tmp_path / ".venv").exists()
