"""Downloading a page's style sheets, where its text gives cause to think that they change its meaning."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from ipaddress import ip_address

import anyio

from webstack.read.fetcher import Fetcher, FetchOptions
from webstack.read.freshness import forbids_storing, max_age_seconds
from webstack.read.step import StepInput
from webstack.read.target import Target, follow
from webstack_common.failures import Failure
from webstack_common.formats import MIB, media_type

_MAX_SHEETS = 8
_MAX_IMPORTS = 4
_MAX_BYTES = MIB
_SECONDS = 3.0
_ACCEPT = {"accept": "text/css,*/*;q=0.1"}
_IMPORT = re.compile(r"""@import\s*(?:url\(\s*)?["']?([^"')\s;]{1,500})["']?\s*\)?\s*(?:all|screen)?\s*;""")
_IMPORTS_END = 4096  # They must come before any rule.


@dataclass
class StyleSheets:
    """Those of one page."""

    fetcher: Fetcher
    via: FetchOptions
    given: StepInput
    texts: dict[str, str] = field(default_factory=dict)
    """By URL. One that does not exist is empty, as it is to a browser."""
    has_failed: bool = False

    async def download(self, urls: list[str]) -> None:
        sites: dict[str, dict[str, Target]] = defaultdict(dict)
        for url in urls[:_MAX_SHEETS]:
            if target := self._target(self.given.target, url):
                sites[target.site][url] = target
        left_seconds = anyio.current_effective_deadline() - anyio.current_time()
        with anyio.move_on_after(min(_SECONDS, left_seconds / 3)):
            async with anyio.create_task_group() as tasks:
                for targets in sites.values():
                    tasks.start_soon(self._download_from_one_site, targets)
        self.has_failed = len(self.texts) < sum(map(len, sites.values()))

    async def _download_from_one_site(self, targets: dict[str, Target]) -> None:
        for url, target in targets.items():
            if (text := await self._text(target)) is None:
                continue
            imports = _IMPORT.findall(text[:_IMPORTS_END])[:_MAX_IMPORTS]
            inner = filter(None, (self._target(target, each) for each in imports if "font" not in each))
            parts = [*[await self._text(each) for each in inner], text]
            if None not in parts:
                self.texts[url] = "\n".join(filter(None, parts))

    def _target(self, base: Target, url: str) -> Target | None:
        """To read a page on this machine or at a bare address must not tell an outside host of it."""
        target = follow(base, url)
        if isinstance(target, Failure) or (_is_unnamed(self.given.target) and not _is_unnamed(target)):
            return None
        return target

    async def _text(self, target: Target) -> str | None:
        remembered = self.fetcher.linked_files
        if self.given.options.max_age_seconds and (known := remembered.get(target.url)) is not None:
            return known
        options = replace(self.via, headers=_ACCEPT, max_bytes=_MAX_BYTES)
        file = await self.fetcher.fetch(target, self.given.session, options)
        if isinstance(file, Failure) or file.cut or file.status not in (200, 404, 410):
            return None
        is_a_sheet = file.status == 200 and "html" not in media_type(file.content_type)
        if not is_a_sheet and self.given.session.loan:
            return None  # It may be there for those who have signed in.
        text = file.body.decode("utf-8-sig", "replace") if is_a_sheet else ""
        may_change = forbids_storing(file.headers) or max_age_seconds(file.headers) == 0
        if self.given.options.store and not may_change:
            remembered[target.url] = text
        return text


def _is_unnamed(target: Target) -> bool:
    try:
        ip_address(target.host.strip("[]"))
    except ValueError:
        return target.host.rpartition(".")[2] == "localhost"
    return True
