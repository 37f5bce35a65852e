"""Reading the Markdown that the converters write."""

import re

_LINK_TARGET = re.compile(r"""(?<=\])\((?:<[^<>\n]*+>|(?:[^()\s]++|\([^()\s]*+\))*+)(?: "[^"\n]*+")?\)""")


def without_link_targets(markdown: str) -> str:
    """Each link and image keeps its text, in brackets."""
    return _LINK_TARGET.sub("", markdown) if "](" in markdown else markdown
