"""The links that one map has found, and which links belong in it."""

import fnmatch
import re
from collections.abc import Iterable
from urllib.parse import unquote

from ada_url import join_url

from webstack.discover.listings import Entry
from webstack.models.map import MapLink, MapRequest, MapSource
from webstack.policy.robots import RobotsRules
from webstack.read.target import Target, parse_target
from webstack.search.merge import identity
from webstack_common.failures import Failure
from webstack_common.sites import SiteList

MAX_LINKS = 100_000
_MAX_TITLE_CHARS = 200
_ASSET = re.compile(r"\.(?:css|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|mp[34]|webm|min\.js)$", re.I)
# Not any name with a dot: `/docs/v2.1` and `/learn/node.js` are folders.
_PAGE_FILE = re.compile(r"/[^/]*\.(?:[sx]?html?|php|aspx?|jsp|md|txt|pdf|xml|gz|rss|atom)$", re.I)


def resolve(url: str, base: str) -> Target | None:
    try:
        target = parse_target(join_url(base, url.strip()))
    except ValueError:
        return None
    return None if isinstance(target, Failure) else target


class FoundLinks:
    def __init__(self, request: MapRequest, home: Target, blackouts: SiteList) -> None:
        self.section = _section(home)
        """The folder that the map keeps to, with no last slash."""
        self.robots = RobotsRules("")
        self.links: dict[str, MapLink] = {}
        self.notes: dict[str, str] = {}
        """By URL: what llms.txt says of a link."""
        self.sources: set[MapSource] = set()
        """Those that gave a link, new or not."""
        self.overflowed = False
        """The search ended for want of room."""
        self._homes = {_home(home)}
        self._subdomains = request.include_subdomains
        self._excluded = [_pattern(text) for text in request.exclude]
        self._blackouts = blackouts
        # A query ranks the whole site, so it cannot stop at the limit.
        self._room = MAX_LINKS if request.query else request.limit
        self._dead: set[str] = set()

    @property
    def is_full(self) -> bool:
        return len(self.links) >= self._room

    def move(self, home: Target) -> None:
        """The URL redirects here. A front page that goes to `/en/home` still stands for the whole site."""
        self._homes.add(_home(home))
        if self.section and not f"{home.path}/".startswith(f"{self.section}/"):
            self.section = _section(home)

    def add(self, entries: Iterable[Entry], base: str, source: MapSource) -> list[Target]:
        """Returns those that belong in the map, new or not."""
        belonging = []
        for entry in entries:
            target = resolve(entry.url, base)
            if not (target and self._belongs(target)):
                continue
            if (key := identity(target)) not in self.links and self.is_full:
                self.overflowed = True
                break
            link = self.links.setdefault(key, MapLink(url=target.url, source=source))
            link.title = link.title or tidy(entry.title)
            if entry.notes:
                self.notes.setdefault(link.url, entry.notes)
            self.sources.add(source)
            belonging.append(target)
        return belonging

    def drop(self, target: Target) -> None:
        """The link is dead, whoever names it."""
        self._dead.add(identity(target))
        self.links.pop(identity(target), None)

    def _belongs(self, target: Target) -> bool:
        home = _home(target)
        return (
            (
                home in self._homes
                or (self._subdomains and any(home.endswith(f".{own}") for own in self._homes))
            )
            and f"{target.path}/".startswith(f"{self.section}/")
            and identity(target) not in self._dead
            and not _ASSET.search(target.path)
            and not any(pattern.match(unquote(target.url)) for pattern in self._excluded)
            and target.host not in self._blackouts
            and (home not in self._homes or self.robots.allows(target.url))
        )


def tidy(title: str | None) -> str | None:
    return " ".join((title or "").split())[:_MAX_TITLE_CHARS] or None


def _section(target: Target) -> str:
    return _PAGE_FILE.sub("", target.path).rstrip("/")


def _home(target: Target) -> str:
    """Sitemaps often name their own site with the other scheme, or with `www` where it has none."""
    return target.origin.partition("://")[2].removeprefix("www.")


def _pattern(text: str) -> re.Pattern[str]:
    literal = re.sub(r"[?\[]", r"[\g<0>]", unquote(text))
    return re.compile(fnmatch.translate(f"*{literal}*"), re.I)
