"""Which of a site's links a map or a crawl keeps."""

from enum import StrEnum, auto
from functools import lru_cache
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from webstack.models.base import OneOrMany, Request
from webstack.models.search import Words

_MAX_PATTERN_BYTES = 256 * 1024


@lru_cache(maxsize=256)
def compile_pattern(text: str) -> Any:
    """With RE2, whose time is linear in the text, so that no pattern can hang the server."""
    import re2

    options = re2.Options()
    options.max_mem, options.log_errors, options.never_capture = _MAX_PATTERN_BYTES, False, True
    try:
        return re2.compile(text, options)
    except (re2.error, UnicodeError):
        raise ValueError(
            "expected a small regular expression, such as ^/docs/.*, with no lookaround or backreference"
        ) from None


def _checked(text: str) -> str:
    compile_pattern(text)
    return text


Patterns = Annotated[
    list[Annotated[str, Field(max_length=500), AfterValidator(_checked)]],
    Field(max_length=50),
    OneOrMany,
    AfterValidator(lambda patterns: list(filter(None, patterns))),  # An empty one would match every URL.
]


class ScopeRequest(Request):
    exclude: Annotated[list[Annotated[str, Field(max_length=300)]], Field(max_length=50), Words] = []
    """Leave out each URL that holds one of these, such as `/tag/`. `*` stands for any text."""
    include_paths: Patterns = []
    """Keep only URLs whose path, with or without its query, matches one of these regular expressions."""
    exclude_paths: Patterns = []
    """Leave out those that match one of these."""
    match_whole_url: bool = False
    """Match those patterns against the whole URL."""
    include_hosts: Patterns = []
    """Keep only URLs whose host matches one of these regular expressions."""
    exclude_hosts: Patterns = []
    """Leave out those whose host matches one of these."""
    whole_site: bool = False
    """Keep links outside the URL's folder too."""
    include_subdomains: bool = False
    """Keep links to the subdomains of the site too."""
    include_endless: bool = False
    """Keep links that seem to go on for ever, such as a calendar's."""


class Skip(StrEnum):
    """Why a link was left out."""

    OTHER_SITE = auto()
    SUBDOMAIN = auto()
    OUTSIDE_FOLDER = auto()
    NOT_INCLUDED = auto()
    EXCLUDED = auto()
    NOT_A_PAGE = auto()
    ROBOTS = auto()
    BLACKOUT = auto()
    ENDLESS = auto()
    TOO_DEEP = auto()
    TOO_BROAD = auto()
    DUPLICATE = auto()
    LIMIT = auto()
