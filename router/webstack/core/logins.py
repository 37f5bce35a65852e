"""List, receive and forget logins."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Protocol

from webstack.core.jobs import JobService
from webstack.logins.jar import unexpired
from webstack.logins.keeper import Logins
from webstack.logins.login import Login
from webstack.logins.parcel import Receiver
from webstack.models.logins import AddLoginRequest, ForgetLoginsRequest, ForgottenLogins, LoginInfo, LoginList
from webstack.read.target import Target, parse_target
from webstack.state.vault import VaultError
from webstack_common.failures import Failure, Reason
from webstack_common.sites import parents
from webstack_common.wire import Component

_SEALED_OTHERWISE = (
    "Logins that cannot be opened, since another secret sealed them or a newer release wrote them: {}."
)
_JOBS_REMAIN = (
    "The login is gone, but jobs that used it may remain. Forget it again once they can be reached."
)
_NO_MATCH = Failure(Reason.NOT_FOUND, "No login is kept for that site. `webstack logins list` shows them.")


class LoginService(Protocol):
    """In this process, or at a server."""

    async def list(self) -> LoginList | Failure: ...

    async def add(self, request: AddLoginRequest) -> LoginInfo | Failure: ...

    async def forget(self, request: ForgetLoginsRequest) -> ForgottenLogins | Failure: ...


@dataclass(frozen=True)
class LoginDesk:
    kept: Logins
    receiver: Receiver
    jobs: JobService

    async def health(self) -> list[Component]:
        """Nothing while all is well, since most installations keep no login."""
        listed = await self.list()
        if isinstance(listed, Failure):
            detail, fix = listed.message, "Mend that. Until then, pages are read without logins."
        elif listed.warnings:
            detail = listed.warnings[0]
            fix = "Put the old secret back, or run `webstack logins forget --all` and sign in again."
        else:
            return []
        return [Component(name="logins", state="degraded", detail=detail, fix=fix)]

    async def list(self) -> LoginList | Failure:
        try:
            logins, unopened = await self.kept.all()
        except VaultError as error:
            return _unavailable(error)
        return LoginList(
            logins=[_describe(login) for login in logins],
            public_key=self.receiver.public_key,
            warnings=[_SEALED_OTHERWISE.format(unopened)] if unopened else [],
        )

    async def add(self, request: AddLoginRequest) -> LoginInfo | Failure:
        if isinstance(sent := self.receiver.unwrap(request.parcel), Failure):
            return sent
        if not isinstance(home := parse_target(sent.origin), Target) or home.origin != sent.origin:
            return Failure(Reason.INVALID_REQUEST, "The login does not name an http or https origin.")
        # A new id, so that importing a forgotten login again opens none of its old pages.
        login = Login(
            site=home.site, state=sent.state, is_account=sent.is_account, created_at=sent.created_at
        )
        try:
            await self.kept.keep(login)
        except VaultError as error:
            return _unavailable(error)
        return _describe(login)

    async def forget(self, request: ForgetLoginsRequest) -> ForgottenLogins | Failure:
        named = None if request.site == "*" else parse_target(request.site)
        if isinstance(named, Failure):
            return named
        is_meant = partial(_is_meant, named, request.site)
        try:
            logins, _ = await self.kept.all()
            chosen = [login for login in logins if is_meant(login.origin)]
            cached_rows = sum([await self.kept.forget(login) for login in chosen])
            if not named:
                await self.kept.vault.clear()
        except VaultError as error:
            return _unavailable(error)
        # Even with no login left, so that a second try finishes what an outage has cut short.
        if isinstance(jobs := await self.jobs.delete_signed_in(is_meant), Failure):
            return Failure(jobs.reason, f"{_JOBS_REMAIN} {jobs.message}")
        if named and not (chosen or jobs):
            return _NO_MATCH
        return ForgottenLogins(origins=[login.origin for login in chosen], cached_rows=cached_rows, jobs=jobs)


def _is_meant(named: Target | None, typed: str, origin: str) -> bool:
    if not named:
        return True
    home = parse_target(origin)
    if "://" in typed or isinstance(home, Failure):
        return origin == named.origin
    return named.host in parents(home.host) and (named.port == home.port or f":{named.port}" not in typed)


def _describe(login: Login) -> LoginInfo:
    dates = [cookie.expires_at for cookie in login.state.cookies]
    last = max(filter(None, dates)) if dates and all(dates) else None
    return LoginInfo(
        origin=login.origin,
        created_at=login.created_at,
        cookies=len(unexpired(login.state.cookies)),
        storage_items=len(login.state.local_storage),
        expires_at=datetime.fromtimestamp(min(max(last, 0), 2**33), UTC) if last else None,
    )


def _unavailable(error: VaultError) -> Failure:
    return Failure(Reason.INTERNAL, str(error))
