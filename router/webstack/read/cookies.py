"""The cookies of one read. Many sites set one and redirect, and want it back."""

from collections import defaultdict, deque
from email.message import Message
from http.cookiejar import CookieJar
from types import SimpleNamespace
from typing import Any
from urllib.request import Request

from webstack.read.target import Target

# Chrome's limits.
_MAX_COOKIES = 180
_MAX_COOKIE_CHARS = 4096


class Cookies:
    """Kept by registrable domain, since `CookieJar` would let `a.co.uk` set one for all of `co.uk`."""

    def __init__(self) -> None:
        self._given = defaultdict[str, deque[tuple[str, str]]](lambda: deque(maxlen=_MAX_COOKIES))

    def take(self, target: Target, set_cookie: str) -> None:
        """It is parsed only if another request follows, which is seldom."""
        if len(set_cookie) <= _MAX_COOKIE_CHARS and set_cookie.isprintable():
            self._given[target.site].append((target.url, set_cookie))

    def header(self, target: Target) -> str:
        if target.site not in self._given:
            return ""
        jar, request = CookieJar(), Request(target.url)
        for url, set_cookie in self._given[target.site]:
            headers = Message()
            headers["Set-Cookie"] = set_cookie
            response: Any = SimpleNamespace(info=lambda headers=headers: headers)
            jar.extract_cookies(response, Request(url))
        jar.add_cookie_header(request)
        return request.get_header("Cookie", "")
