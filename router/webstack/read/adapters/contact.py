"""The sites that are told who operates this server."""

from urllib.parse import quote

from webstack.read.adapters.settings import AdapterSettings
from webstack_common import __version__

_WIKIMEDIA = (
    *("wikipedia", "wiktionary", "wikibooks", "wikiquote", "wikisource", "wikivoyage", "wikiversity"),
    *("wikinews", "wikimedia", "wikidata", "wikifunctions", "mediawiki"),
)


def with_contact(
    site_headers: dict[str, dict[str, str]], settings: AdapterSettings
) -> dict[str, dict[str, str]]:
    """Wikimedia's policy asks for a contact in the User-Agent. The operator's own headers still win."""
    if not settings.contact_email:
        return site_headers
    contact = quote(settings.contact_email.get_secret_value().strip(), safe="@+")
    agent = {"user-agent": f"webstack/{__version__} (mailto:{contact})"}
    return site_headers | {
        site: agent | site_headers.get(site, {}) for site in (f"{name}.org" for name in _WIKIMEDIA)
    }
