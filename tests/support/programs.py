"""Outside programs that some tests need, and helpers for running servers."""

import atexit
import os
import shutil
import socket
import time
from contextlib import suppress
from pathlib import Path
from secrets import randbelow

import pytest

UNPACKED = Path(__file__).parents[2] / ".tools" / "debian"
"""Where `scripts/install-programs` puts the packages that it unpacks instead of installing."""


def require(*names):
    """The path of the first of these programs. Without one, CI fails and other runs skip."""
    for name in names:
        if path := shutil.which(name):
            return path
    return _go_without(names[0])


def debian_path(path, package):
    """Of a package that is installed or unpacked. Without it, CI fails and other runs skip."""
    return next(
        (root / path for root in (Path("/"), UNPACKED) if (root / path).exists()), None
    ) or _go_without(package)


def _go_without(name):
    if os.environ.get("CI"):
        pytest.fail(f"{name} is missing; .ci/run should have installed it")
    pytest.skip(f"{name} is not installed")


def free_port():
    """Below the range that the system hands out, where another test's connection could take it meanwhile.

    Its UDP twin is held to the end of the run, so no other test or worker is given the same number.
    """
    claim = socket.socket(type=socket.SOCK_DGRAM)
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", 20_000 + randbelow(12_000))) as listener:
            claim.bind(listener.getsockname())
            atexit.register(claim.close)
            return listener.getsockname()[1]


def wait_until(condition, seconds=30.0):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(0.03)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
