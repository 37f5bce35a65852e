"""What one read owns, and drops when it ends."""

from dataclasses import dataclass

from webstack_common.failures import Failure
from webstack_common.wire import Snapshot


@dataclass(slots=True, repr=False)
class ReadSession:
    page: Snapshot | Failure | None = None
    """The plain download, once any step has made it: a page is downloaded once."""
