"""One origin's login. This is the shape that the vault stores."""

import secrets
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from webstack_common.site_state import SiteState


class Login(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    version: Literal[1] = 1
    id: str = Field(default_factory=lambda: secrets.token_hex(16), repr=False, pattern=r"^[0-9a-f]{32}$")
    """Part of the key of every page that is cached with it, so without the login none of them opens."""
    site: str
    state: SiteState
    is_account: bool = False
    """The person signed in, and did not only solve a challenge."""
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))

    @property
    def origin(self) -> str:
        return self.state.origin

    @property
    def shelf(self) -> str:
        """The site that its rows have in the cache. As a subdomain, it goes when the site is purged."""
        return f"login-{self.id[:8]}.{self.site}"
