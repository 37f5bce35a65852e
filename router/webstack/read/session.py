"""What one read owns, and drops when it ends."""

from dataclasses import dataclass, field

from webstack.net.memory import Reservation
from webstack.policy.pacing import Turn
from webstack.read.cookies import Cookies
from webstack.read.loan import Loan
from webstack_common.failures import Failure
from webstack_common.wire import Snapshot


@dataclass(slots=True, repr=False)
class ReadSession:
    turn: Turn
    memory: Reservation
    cookies: Cookies = field(default_factory=Cookies)
    later_page: Snapshot | None = None
    """What tier 2 or a browser has just got, until the ladder has shown it to the adapters."""
    loan: Loan | None = None
    """Only a request for the page itself may be given it."""
    page: Snapshot | Failure | None = None
    """The plain download, once any step has made it: a page is downloaded once."""
