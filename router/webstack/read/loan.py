"""A login, lent to one read."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

import anyio

from webstack.logins.advice import explain, signed_out_warning
from webstack.logins.jar import cookie_header, with_cookie
from webstack.logins.keeper import Logins
from webstack.logins.login import Login
from webstack.logins.signs import is_sign_out, is_signed_in
from webstack.read.outcome import Outcome
from webstack.read.target import Target
from webstack.state.limiter import Limiter
from webstack_common.failures import Failure, Reason
from webstack_common.wire import Snapshot

_WITHDRAWN = Failure(
    Reason.LOGIN_REQUIRED, "The login was forgotten or replaced during this read. Ask again."
)
_LED_AWAY = (
    "The page leads to another origin, where the login is not used. If that is the site's sign-in, "
    "the login has expired: run `webstack login {}` again."
)


class Loan:
    """Its cookies stay apart from the read's own jar, which also serves robots.txt and other origins."""

    def __init__(self, login: Login) -> None:
        self.login, self.state = login, login.state
        self._last_page: Snapshot | None = None

    def covers(self, onward: Target) -> bool:
        """Whether it goes along on a redirect."""
        return onward.origin == self.login.origin and not is_sign_out(onward.url)

    def header(self, target: Target) -> str:
        return cookie_header(self.state.cookies, target.path)

    def take(self, target: Target, set_cookie: str) -> None:
        cookies = with_cookie(self.state.cookies, target.path, set_cookie)
        self.state = self.state.model_copy(update={"cookies": cookies})

    def note_answer(self, page: Snapshot) -> Snapshot:
        """Takes a browser's state out of its snapshot, which goes on to the converter."""
        self._last_page = page
        if page.site_state and page.site_state.origin == self.login.origin:
            self.state = page.site_state
        return page.model_copy(update={"site_state": None})

    def explained(self, outcome: Outcome) -> Outcome:
        page = self._last_page
        is_home = page is not None and f"{page.url}/".startswith(f"{self.login.origin}/")
        signed_in = is_signed_in(page.body) if page and is_home and "html" in page.content_type else None
        failure, warnings = outcome.failure, outcome.warnings
        if failure and page and not is_home and failure.reason is Reason.LOGIN_REQUIRED:
            failure = replace(failure, detail=_LED_AWAY.format(self.login.origin))
        elif failure:
            failure = explain(failure, self.login, is_signed_in=signed_in)
        elif signed_in is False and self.login.is_account:
            warnings = [*warnings, signed_out_warning(self.login)]
        return outcome.model_copy(update={"failure": failure, "warnings": warnings, "used_login": True})


@asynccontextmanager
async def lend(login: Login | None, logins: Logins, limiter: Limiter) -> AsyncIterator[Loan | Failure | None]:
    """To one read at a time: a site that rotates a cookie may take the old one for a theft."""
    if login is None:
        yield None
        return
    async with limiter.lease(f"login:{login.id[:16]}"):
        current = await logins.find(login.origin)  # The read before may have renewed it.
        if not current or current.id != login.id:
            yield _WITHDRAWN
            return
        loan = Loan(current)
        try:
            yield loan
        finally:
            with anyio.CancelScope(shield=True):  # The site has rotated it, whether or not the caller waits.
                await logins.give_back(current, loan.state)
