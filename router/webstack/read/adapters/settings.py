"""What the operator can tell the adapters."""

from typing import Annotated

from pydantic import Field, SecretStr, StringConstraints

from webstack_common.settings import CommaList, Lowered, ProcessSettings, ServiceUrl


class AdapterSettings(ProcessSettings):
    adapters_off: CommaList[Annotated[str, Lowered]] = []
    """Adapters to leave out, by name, or `all`. Their URLs are then read as ordinary pages."""
    github_token: SecretStr | None = None
    """Raises GitHub's quota. Sent to the API of `GITHUB_URL` alone; callers can read whatever it can."""
    github_url: ServiceUrl = "https://github.com"
    """The GitHub that `GITHUB_TOKEN` belongs to: set it for an Enterprise Server."""
    gitlab_token: SecretStr | None = None
    """Sent to `GITLAB_URL` alone; callers can read whatever it can."""
    gitlab_url: ServiceUrl = "https://gitlab.com"
    """The GitLab that `GITLAB_TOKEN` belongs to."""
    stackexchange_key: SecretStr | None = None
    """Raises Stack Exchange's quota."""
    openalex_key: SecretStr | None = None
    """Raises OpenAlex's quota."""
    contact_email: SecretStr | None = None
    """Told to Crossref and Wikimedia, which then throttle less, and to Unpaywall, which needs it."""
    wikimedia_username: SecretStr | None = None
    """With `WIKIMEDIA_PASSWORD`, articles come from Wikimedia Enterprise."""
    wikimedia_password: SecretStr | None = None
    """Sent to Wikimedia Enterprise's login alone."""
    itad_key: SecretStr | None = None
    """Adds IsThereAnyDeal's price history to Steam pages."""
    steam_country: Annotated[str, StringConstraints(to_upper=True), Field(pattern="^[A-Za-z]{2}$")] = "US"
    """The country of Steam's prices, when the URL has no `cc`."""

    @property
    def wikimedia_account(self) -> tuple[str, str]:
        """The login takes the name in lower case only."""
        name, password = (
            secret.get_secret_value() if secret else ""
            for secret in (self.wikimedia_username, self.wikimedia_password)
        )
        return name.strip().lower(), password
