"""What a caller may ask of a read."""

import math
from dataclasses import dataclass

from webstack.models.extract import Tier
from webstack_common.wire import ConvertOptions

MAIN_CONTENT = ConvertOptions()
DEFAULT_LANGUAGE = "en-US,en;q=0.9"


@dataclass(frozen=True, slots=True)
class ReadOptions:
    convert: ConvertOptions = MAIN_CONTENT
    tier: Tier | None = None
    max_age_seconds: float = math.inf
    """Of a cached copy. 0 asks the origin, whatever the cache holds."""
    stale_ok: bool = False
    """Any cached copy will do: a cursor points into it."""
    store: bool = True
    for_links: bool = False
    """The page's links are what counts, so it is read as HTML, with its menus."""

    @classmethod
    def of(cls, *, fresh: bool) -> "ReadOptions":
        return cls(max_age_seconds=0 if fresh else math.inf)
