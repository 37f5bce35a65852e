"""Says, before the install, whether the pinned dependencies have wheels for this Python and this machine.

Without one, pip compiles for minutes and then fails on a missing compiler. Any Python 3 can run this file.
"""

import platform
import sys

_BUILD = " With compilers for C, C++ and Rust, `make FROM_SOURCE=1` tries to build them."


def problem(python: "tuple[int, ...]", system: str, machine: str, release: "tuple[int, ...]") -> str:
    """`release` is that of macOS, or of Linux's glibc, and is empty for another C library."""
    if not (3, 11) <= python < (3, 15):
        return "Python 3.11 to 3.14 is needed. Remove any .venv, and name one: make PYTHON=python3.14"
    if system == "Darwin" and (machine != "arm64" or release < (15,)):
        return "Some dependencies have wheels only for macOS 15 or later, with an arm64 Python." + _BUILD
    if system == "Linux" and (machine not in ("x86_64", "aarch64") or release < (2, 34)):
        return "Some dependencies have wheels only for x86-64 and arm64, with glibc 2.34 or later." + _BUILD
    return "" if system in ("Darwin", "Linux") else "Linux or macOS is needed."


def main() -> None:
    library, version = platform.libc_ver()
    release = platform.mac_ver()[0] or (version if library == "glibc" else "")
    numbers = tuple(int(part) for part in release.split(".") if part.isdigit())
    found = problem(sys.version_info[:2], platform.system(), platform.machine(), numbers)
    is_accepted = found.endswith(_BUILD) and "--from-source" in sys.argv
    sys.exit(found if found and not is_accepted else 0)


if __name__ == "__main__":
    main()
