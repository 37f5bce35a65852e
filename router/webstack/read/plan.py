"""Which steps a read takes, and in what order."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass

from webstack.models.extract import BROWSERS, Tier
from webstack.read.adapters.step import AdapterStep
from webstack.read.options import WITH_LOGINS, ReadOptions
from webstack.read.step import Step
from webstack.read.steps.render import RenderStep
from webstack.read.target import Target

# A PDF or a source file needs no browser, whatever the pages around it need.
_FILE = re.compile(r"\.(?!html?$|php$|aspx?$|jsp$)[a-z][a-z0-9]{0,4}$", re.I)

# These read the page itself, which is what a solved challenge opens. The others would ask an API for a
# private URL, or remember what its page showed.
_ADAPTERS_WITH_LOGINS = ("aliexpress", "amazon", "google_shopping", "olx", "youtube")


@dataclass(frozen=True)
class Planner:
    adapters: Sequence[AdapterStep]
    tiers: Sequence[Step]
    """Cheapest first."""

    def has(self, tier: Tier) -> bool:
        return any(step.name == tier for step in self.tiers)

    def browser(self, tier: Tier | None) -> RenderStep | None:
        """The one that was chosen, or else the cheapest."""
        browsers = [step for step in self.tiers if isinstance(step, RenderStep)]
        return next((step for step in browsers if step.name == tier or tier not in BROWSERS), None)

    async def has_adapter(self, target: Target) -> bool:
        return any([await step.claim(target) for step in self.adapters])

    def plan(self, target: Target, options: ReadOptions, *, is_deep: bool, failing: Set[str]) -> list[Step]:
        if options.tier:
            return [step for step in self.tiers if step.name == options.tier]
        if options.login:
            adapters = [step for step in self.adapters if step.entry.name in _ADAPTERS_WITH_LOGINS]
            tiers = [step for step in self.tiers if step.name in WITH_LOGINS]
            return tiers if options.for_links else [*adapters, *tiers]
        steps = [step for step in self.tiers if is_deep or step.name != Tier.MOBILE]
        if _FILE.search(target.path):
            failing = set()
        # Tiers known to fail are put back, not dropped: the one that worked may be down today.
        steps.sort(key=lambda step: (step.name == Tier.ARCHIVE, step.name in failing))
        return steps if options.for_links else [*self.adapters, *steps]

    def cheaper_than(self, tier: str) -> list[str] | None:
        """The tiers that a success of this one argues for skipping. None if it teaches no route."""
        if tier == "raw" or tier.startswith("adapter:") or tier in (Tier.MOBILE, Tier.ARCHIVE):
            return None
        names = [step.name for step in self.tiers]
        return names[: names.index(tier)]
