"""What the store holds."""

from webstack.models.base import Reply
from webstack.models.stats import CacheStats, Route


class Storage(Reply):
    cache: CacheStats
    routes: list[Route]
    """The sections where a tier is being skipped, last used first."""


class Purged(Reply):
    purged: int
