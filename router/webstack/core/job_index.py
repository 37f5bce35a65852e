"""Indexing a long crawl for `within` while it waits for its turns, so that the first question need not."""

from contextlib import suppress

import anyio
import structlog

from webstack.crawl.database import StorageError
from webstack.crawl.ledger import Ledger
from webstack.state.cache import SealedCache

log = structlog.get_logger()

FROM_PAGES = 500
"""A question indexes fewer in a second or two."""
_MOST_PAGES = 10_000  # Beyond that, the index would push much else out of the cache.
_ROUND_SECONDS = 30.0


async def index_ahead(ledger: Ledger, cache: SealedCache) -> None:
    """Until it is cancelled. The crawl goes on whatever happens here."""
    job, indexed = ledger.job, 0
    try:
        while indexed < _MOST_PAGES:
            await anyio.sleep(_ROUND_SECONDS)
            if job.progress.pages >= FROM_PAGES:
                from webstack.sitesearch.crawls import Crawls  # It brings NumPy.

                with suppress(StorageError):
                    indexed = await Crawls(ledger.database, ledger.store, cache).index_ahead(job, indexed)
    except Exception:
        log.exception("job_index_crashed", job=job.id)
