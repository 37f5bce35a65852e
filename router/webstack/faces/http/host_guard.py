"""MCP asks a server to check `Host` and `Origin`, so that no web page reaches it by DNS rebinding."""

import fnmatch
import re
import socket
from collections.abc import Sequence

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import Scope

from webstack_common.sites import is_loopback

_TAILNET_HOSTS = ("*.ts.net", "fd7a:115c:a1e0:*", "webstack")
_TAILNET_IPV4 = r"100(?:\.\d+){3}"  # A glob would fit the name 100.example.com too.
_WITH_PORT = re.compile(r"\[(.*)](?::\d*)?|([^:]*):\d*")


class HostGuard:
    def __init__(self, allowed_hosts: Sequence[str]) -> None:
        globs = (*_TAILNET_HOSTS, socket.gethostname().partition(".")[0], *allowed_hosts)
        self._allowed = re.compile("|".join([_TAILNET_IPV4, *map(fnmatch.translate, map(_name, globs))]))

    def refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower().rstrip("/")
        name, (own_address, _) = _name(host), scope["server"]
        if not (name == own_address or is_loopback(name) or self._allowed.fullmatch(name)):
            return PlainTextResponse("This Host is not served. Add it to WEBSTACK_ALLOWED_HOSTS.", 421)
        page = origin.partition("://")[2]
        if origin and page != host and not (is_loopback(name) and is_loopback(_name(page))):
            return PlainTextResponse("A page of another origin may not call this server.", 403)
        return None


def _name(host: str) -> str:
    host = host.strip().lower()
    return (match[1] or match[2] or "") if (match := _WITH_PORT.fullmatch(host)) else host
