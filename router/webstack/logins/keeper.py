"""The logins that are kept, one for each origin."""

from collections.abc import Sequence
from dataclasses import dataclass

import structlog
from pydantic import ValidationError

from webstack.logins.login import Login
from webstack.state.cache import SealedCache
from webstack.state.vault import Opened, Vault, VaultError
from webstack_common.site_state import SiteState

log = structlog.get_logger()


@dataclass(frozen=True)
class Logins:
    """`find` and `give_back` serve reads, and raise nothing. The others raise `VaultError`."""

    vault: Vault
    caches: Sequence[SealedCache]
    """Every one that may hold pages read with a login."""

    async def find(self, origin: str) -> Login | None:
        """While the vault is down, reads go on without logins, and health says why."""
        try:
            return _parse(await self.vault.get(origin))
        except VaultError:
            return None

    async def give_back(self, login: Login, state: SiteState) -> None:
        """Keeps what the site has rotated. If the login went meanwhile, so does what the read stored."""
        try:
            row = await self.vault.get(login.origin)
            if not (kept := _parse(row)) or kept.id != login.id:
                await self.drop_pages(login)
            elif state != kept.state:
                await self.vault.put(login.origin, _dump(kept.model_copy(update={"state": state})), over=row)
        except VaultError:
            log.warning("login_not_renewed", site=login.site)

    async def all(self) -> tuple[list[Login], int]:
        """Those that open, and the number of those that do not."""
        found = list(map(_parse, await self.vault.all()))
        return sorted(filter(None, found), key=lambda login: (login.site, login.origin)), found.count(None)

    async def keep(self, login: Login) -> None:
        """It may be another person's than the one before, whose pages therefore go."""
        before = _parse(await self.vault.get(login.origin))
        await self.vault.put(login.origin, _dump(login))
        if before:
            await self.drop_pages(before)

    async def forget(self, login: Login) -> int:
        """Gives the number of cached rows that went with it."""
        await self.vault.delete(login.origin)
        return await self.drop_pages(login)

    async def drop_pages(self, login: Login) -> int:
        return sum([await cache.purge_shelf(login.shelf) for cache in self.caches])


def _parse(row: Opened | None) -> Login | None:
    try:
        return row and Login.model_validate_json(row.payload)
    except ValidationError:  # A newer release's.
        return None


def _dump(login: Login) -> bytes:
    return login.model_dump_json().encode()
