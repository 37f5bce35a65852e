"""What one robots.txt allows us, by RFC 9309."""

import re

from protego import Protego

MAX_ROBOTS_BYTES = 512 * 1024
HIDDEN = "\0hidden"
"""Stands for the text of a file that a wall keeps from us."""
_AGENT = "webstack"
_AGENT_LINE = re.compile(r"\s*user(?:-|\s*)agent\b\s*:?\s*(\*(?![\w-])|\**[\w-]*)", re.I)


class RobotsRules:
    def __init__(self, text: str) -> None:
        self.text = text
        self._parser = Protego.parse("\n".join(map(_for_us_alone, text.splitlines())))
        self.is_hidden = text == HIDDEN
        """The site keeps its rules from the tier that asked. That allows all, for that tier alone."""
        self.sitemaps: list[str] = list(self._parser.sitemaps)
        self.crawl_delay_seconds: float = self._parser.crawl_delay(_AGENT) or 0.0

    def allows(self, url: str) -> bool:
        return self._parser.can_fetch(url.partition("#")[0], _AGENT)


def _for_us_alone(line: str) -> str:
    """Blanks the names of other agents, and cuts ours down to its product token.

    Protego would copy each rule for each agent of its group, which can take minutes and gigabytes. It would
    also take `web` for our name, and `webstack/1.0` for another's.
    """
    if not (agent := _AGENT_LINE.match(line)):
        return line
    name = agent[1].lower().lstrip("*") or agent[1][:1]
    return f"user-agent: {name if name in ('*', _AGENT) else ''}"
