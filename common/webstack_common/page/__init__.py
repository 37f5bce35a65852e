"""What both browser tiers do inside a page: watch it until its content has settled, then copy its DOM."""

from functools import cache
from importlib.resources import files

import ada_url

from webstack_common.failures import Failure, Reason

BUSY = Failure(Reason.OVERLOADED, retry_after_seconds=2)


@cache
def script(name: str) -> str:
    """One of the JavaScript files here. Each is a function expression."""
    return files(__name__).joinpath(f"{name}.js").read_text(encoding="utf-8").strip()


def is_web_url(url: str) -> bool:
    """A browser would also open `file:`, `data:` and its own pages."""
    return url.startswith(("http://", "https://")) and ada_url.check_url(url)
