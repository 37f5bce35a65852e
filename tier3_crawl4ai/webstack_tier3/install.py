"""Find a browser on this machine, or say how to get one."""

import os
import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from webstack_common.wire import Component

_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "brave-browser",
    "brave",
    "microsoft-edge",
)
_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_MAC_APPS = ("Chromium", "Google Chrome", "Brave Browser", "Microsoft Edge")
_PLAYWRIGHT_PATTERNS = ("chromium-*/chrome-linux*/chrome", "chromium-*/chrome-mac*/*.app/Contents/MacOS/*")

_PLAYWRIGHT_SHELLS = ("chromium_headless_shell-*/chrome-*/*headless[-_]shell",)

_GET_EXTRA = "Install the `browser` extra: pip install 'webstack[browser]'."
GET_CHROMIUM = (
    "Install Chromium (apt install chromium chromium-headless-shell, or python -m playwright install "
    "chromium), or set WEBSTACK_CHROMIUM to the path of Chrome, Brave or Edge."
)


def _in_playwrights_cache(patterns: tuple[str, ...]) -> Iterator[Path]:
    home = Path("~").expanduser()
    caches = [home / ".cache/ms-playwright", home / "Library/Caches/ms-playwright"]
    if chosen := os.environ.get("PLAYWRIGHT_BROWSERS_PATH"):
        caches = [Path(chosen)]
    for cache in caches:
        for pattern in patterns:
            yield from sorted(cache.glob(pattern), reverse=True)


def _candidates(chromium: str | None, prefers_shell: bool) -> Iterator[str | Path]:
    if chromium:
        path = Path(chromium).expanduser()
        yield path / "Contents/MacOS" / path.stem if path.suffix == ".app" else path
        return
    if prefers_shell:
        yield from _SHELLS
        yield from _in_playwrights_cache(_PLAYWRIGHT_SHELLS)
    yield from _COMMANDS
    for folder in (Path("/Applications"), Path("~/Applications").expanduser()):
        yield from (folder / f"{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS)
    yield from _in_playwrights_cache(_PLAYWRIGHT_PATTERNS)
    yield from _SHELLS
    yield from _in_playwrights_cache(_PLAYWRIGHT_SHELLS)


def find_chromium(chromium: str | None, *, prefers_shell: bool = False) -> Path | Component:
    """The executable, or the health of a tier that cannot run. Nothing is imported or started."""
    path = next(filter(None, (shutil.which(str(name)) for name in _candidates(chromium, prefers_shell))), "")
    problems = {}
    if not (find_spec("crawl4ai") and find_spec("playwright")):
        problems["Crawl4AI is not installed."] = _GET_EXTRA
    if not path:
        problem = (
            "WEBSTACK_CHROMIUM is not a program." if chromium else "No Chromium-based browser was found."
        )
        problems[problem] = GET_CHROMIUM
    if path and not problems:
        return Path(path).absolute()
    state: Literal["down", "off"] = "down" if chromium else "off"
    return Component(name="tier3", state=state, detail=" ".join(problems), fix=" ".join(problems.values()))
