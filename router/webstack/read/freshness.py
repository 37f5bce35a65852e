"""What an origin's headers say about keeping its answer, and about asking for it again (RFC 9111)."""

import re
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

_DIRECTIVE = re.compile(r'([\w-]+)(?:\s*=\s*("[^"]*"|[^,;\s]*))?')
_SECONDS = re.compile(r"[0-9]{1,12}")


def forbids_storing(headers: Mapping[str, str]) -> bool:
    return "no-store" in _directives(headers)


def max_age_seconds(headers: Mapping[str, str]) -> int | None:
    """How much longer the answer is current. None if the origin does not say."""
    directives = _directives(headers)
    if directives.get("no-cache") == "":  # With a value, it is about those headers alone.
        return 0
    if ages := [_seconds(directives[name]) for name in ("max-age", "s-maxage") if name in directives]:
        return max(min(ages) - _seconds(headers.get("age", "")), 0)
    if "expires" not in headers:
        return None
    expires, sent = _moment(headers["expires"]), _moment(headers.get("date", ""))
    return max(expires - sent, 0) if expires and sent else 0


def validators(headers: Mapping[str, str]) -> dict[str, str]:
    """The request headers that ask the origin whether the page has changed."""
    etag, modified = headers.get("etag", ""), headers.get("last-modified", "")
    # A page changed within the second that it was sent could change again under the same date.
    if parsedate_tz(modified) == parsedate_tz(headers.get("date", "")):
        modified = ""
    asked = {"if-none-match": etag, "if-modified-since": modified}
    return {name: value for name, value in asked.items() if value and value.isascii()}


def _directives(headers: Mapping[str, str]) -> dict[str, str]:
    found = _DIRECTIVE.findall(headers.get("cache-control", "").lower())
    return {name: value.strip('"') for name, value in reversed(found)}  # The first of two counts.


def _seconds(text: str) -> int:
    return int(text) if _SECONDS.fullmatch(text.strip()) else 0


def _moment(text: str) -> int | None:
    try:
        return mktime_tz(date) if (date := parsedate_tz(text)) else None
    except (ValueError, OverflowError):
        return None
