"""The adapters of this server, as steps of the ladder."""

from importlib.metadata import EntryPoint, entry_points

import structlog

from webstack.read.adapters.call import Tools
from webstack.read.adapters.memory import Memory
from webstack.read.adapters.settings import AdapterSettings
from webstack.read.adapters.step import AdapterStep
from webstack.read.examiner import Examiner
from webstack.read.fetcher import Fetcher
from webstack.state.cache import SealedCache

log = structlog.get_logger()

GROUP = "webstack.adapters"
# Those that know their hosts come before those that guess from a path.
BUILT_IN = (
    *("github", "gist", "stackexchange", "hackernews", "papers", "wikimedia", "youtube", "olx", "steam"),
    *("amazon", "aliexpress", "google_shopping"),
    *("gitlab", "shopify", "phabricator"),
)


def build_adapters(
    fetcher: Fetcher, examiner: Examiner, cache: SealedCache, settings: AdapterSettings
) -> list[AdapterStep]:
    """Installed adapters go first, and one with a built-in's name replaces it."""
    if "all" in settings.adapters_off:
        return []
    entries = _installed()
    for name in BUILT_IN:
        entries.setdefault(name, EntryPoint(name, f"{__package__}.sources.{name}", GROUP))
    for name in set(settings.adapters_off) - set(entries):
        log.warning("adapter_unknown", tier=name)
    tools = Tools(fetcher, examiner, Memory(cache), settings)
    return [AdapterStep(entry, tools) for name, entry in entries.items() if name not in settings.adapters_off]


def _installed() -> dict[str, EntryPoint]:
    try:
        found = entry_points(group=GROUP)
    except Exception:  # Any package's damaged metadata raises here.
        log.exception("adapters_not_listed")
        return {}
    return {entry.name.lower(): EntryPoint(entry.name.lower(), entry.value, GROUP) for entry in found}
