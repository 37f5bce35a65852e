"""Whether a page's markup says that its text is for those who pay."""

import re
from dataclasses import dataclass

from turbohtml import Document, Element

# Matched as text, since sites often publish JSON-LD that does not parse.
_NOT_FREE = re.compile(r'"isAccessibleForFree"\s*:\s*"?(?:https?://schema.org/)?[Ff]alse')
_LOCKED = (
    "meta[property='article:content_tier'][content='locked' i], "
    "[itemprop='isAccessibleForFree'][content$='false' i]"
)
_BARRIER_WORDS = ("paywall", "regwall", "freemium", "subscriber-only", "subscription-required", "piano-offer")
_AMP_BARRIER = "[amp-access], [amp-access-hide], [subscriptions-section]"
_MAYBE_BARRIER = ", ".join(
    [
        *(f"[class*={word} i]" for word in _BARRIER_WORDS),
        "[id*=paywall i], [data-testid*=paywall i]",
        _AMP_BARRIER,
    ]
)
_BARRIER_NAME = re.compile("|".join(_BARRIER_WORDS), re.I)
# Templates say so when a page has none: `no-paywall`, `paywall-disabled`, `hasPaywall--false`.
_DENIED = re.compile(
    r"(?:^|[-_])(?:no|non|not|without|un)[-_]*(?:paywall|regwall)"
    r"|wall(?:ed)?[-_]*(?:free|off|false|none|no|disabled|inactive|exempt)(?![a-z])",
    re.I,
)
PAID_NAME = re.compile(r"paywall|premium|subscriber|paid|locked|gated|members?[-_]only|restricted", re.I)
"""On a hidden element, a name that says why it is hidden."""


@dataclass(frozen=True, slots=True)
class Payment:
    declared: bool
    """The page tells search engines that it is not free."""
    barrier: bool
    """It has a paywall's markup. A site with a meter sends that with the whole text too."""

    @property
    def is_asked(self) -> bool:
        return self.declared or self.barrier


def read_payment(tree: Document) -> Payment:
    data = (script.text for script in tree.select("script[type*='ld+json' i]"))
    declared = any(map(_NOT_FREE.search, data)) or tree.select_one(_LOCKED) is not None
    return Payment(declared, barrier=bool(find_barriers(tree)))


def find_barriers(root: Document | Element) -> list[Element]:
    return [element for element in root.select(_MAYBE_BARRIER) if _is_barrier(element)]


def _is_barrier(element: Element) -> bool:
    named = " ".join(element.attr(name) or "" for name in ("class", "id", "data-testid")).split()
    is_named = any(_BARRIER_NAME.search(name) and not _DENIED.search(name) for name in named)
    return is_named or element.matches(_AMP_BARRIER)
