"""A login's cookies, as a download sends and receives them (RFC 6265)."""

import time
from collections.abc import Sequence
from http.cookiejar import parse_ns_headers  # type: ignore[attr-defined]

from pydantic import ValidationError

from webstack_common.site_state import MAX_COOKIES, Cookie

_MAX_COOKIE_CHARS = 4096
_MOST_SECONDS = 400 * 86_400  # As in browsers.


def unexpired(cookies: Sequence[Cookie]) -> list[Cookie]:
    now = time.time()
    return [cookie for cookie in cookies if cookie.expires_at is None or cookie.expires_at > now]


def cookie_header(cookies: Sequence[Cookie], path: str) -> str:
    matching = [
        cookie
        for cookie in unexpired(cookies)
        if path == cookie.path or path.startswith(cookie.path.removesuffix("/") + "/")
    ]
    matching.sort(key=lambda cookie: -len(cookie.path))
    return "; ".join(f"{cookie.name}={cookie.value}" if cookie.name else cookie.value for cookie in matching)


def with_cookie(cookies: Sequence[Cookie], path: str, set_cookie: str) -> list[Cookie]:
    """After a `Set-Cookie` in the answer for `path`, which adds, replaces or deletes one."""
    if len(set_cookie) > _MAX_COOKIE_CHARS or not (new := _parse(set_cookie, path)):
        return list(cookies)
    by_name = {(cookie.name, cookie.path): cookie for cookie in [*cookies, new]}
    return unexpired(list(by_name.values()))[:MAX_COOKIES]


def _parse(set_cookie: str, request_path: str) -> Cookie | None:
    for (name, value), *rest in parse_ns_headers([set_cookie]):
        attributes = {key.lower(): text for key, text in rest}
        path, expires_at = attributes.get("path") or "", attributes.get("expires")
        if (max_age := attributes.get("max-age") or "").removeprefix("-").isdecimal():
            expires_at = time.time() + max(min(int(max_age), _MOST_SECONDS), -1)
        try:
            return Cookie(
                name=name,
                value=value,
                path=path if path.startswith("/") else request_path.rpartition("/")[0] or "/",
                expires_at=expires_at,
                http_only="httponly" in attributes,
            )
        except ValidationError:
            break
    return None
