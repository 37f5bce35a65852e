"""A stand-in for a Camofox 1.17 server that behaves as its recordings do, traps included.

It needs only the standard library, and runs alone as `python camofox.py [HOST] [PORT]`, reading
CAMOFOX_ACCESS_KEY, PROXY_HOST, PROXY_PORT and PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD as the real one does.

It fetches pages for real but runs no JavaScript. It answers tier 4's two expressions from the HTML, follows
`<meta http-equiv="refresh">`, and puts `<template data-after-ms="N">` in place of the body after N ms.
"""

import http.client
import json
import os
import re
import ssl
import sys
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

_LATE = re.compile(r'<body>.*?<template data-after-ms="(\d+)">(.*?)</template>.*</body>', re.S)
_REFRESH = re.compile(r'<meta http-equiv="refresh" content="([\d.]+)(?:; *url=([^"]*))?"')
_NO_TEXT = re.compile(r"<(script|style|template|head)\b.*?</\1>|<[^>]*>", re.S)
_SHOWN_TYPES = ("text/", "application/json", "application/pdf")


class Refusal(Exception):
    def __init__(self, status, code=None, error="Internal server error", **more):
        self.status, self.body = status, {"error": error, **({"code": code} if code else {}), **more}


@dataclass
class Page:
    url: str = "about:blank"
    status: int | None = None
    content_type: str = "text/html"
    source: str = ""
    failed: bool = False
    loaded_at: float = field(default_factory=time.time)

    @property
    def age(self):
        return time.time() - self.loaded_at

    @property
    def html(self):
        late = _LATE.search(self.source)
        if late and self.age * 1000 >= int(late[1]):
            return self.source.replace(late[0], f"<body>{late[2]}</body>")
        return self.source


@dataclass
class Tab:
    group: str
    page: Page = field(default_factory=Page)
    closed: threading.Event = field(default_factory=threading.Event)


@dataclass
class Session:
    cookies: dict
    tabs: dict = field(default_factory=dict)
    failures: int = 0


class FakeCamofox(ThreadingHTTPServer):
    """Use it as a context manager. `proxy` is a host and a port. Tests may change any attribute."""

    request_queue_size = 128

    def __init__(self, host="127.0.0.1", port=0, key=None, proxy=None):
        super().__init__((host, port), _Handler)
        self.url = f"http://{host}:{self.server_address[1]}"
        self.key, self.proxy = key, proxy
        self.sessions = {}
        self.profiles = {}
        """The persistence plugin's cookies by user, which outlive a session. None turns the plugin off."""
        self.max_sessions, self.max_tabs = 50, 10
        self.handler_seconds = 30.0
        self.knows_status = True
        """Whether pages have `responseStatus`, which was not seen in Camoufox."""
        self.may_create = threading.Event()
        """Clear it to hold creates in flight."""
        self.may_create.set()
        self.creates = 0
        self.down = False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.may_create.set()
        self.shutdown()
        self.server_close()

    @property
    def open_tabs(self):
        return sum(len(session.tabs) for session in list(self.sessions.values()))

    def answer(self, method, path, data):
        user = data.get("userId")
        match method, *map(unquote, path.strip("/").split("/")):
            case "GET", "health":
                counts = {"activeTabs": self.open_tabs, "activeSessions": len(self.sessions)}
                return {"ok": True, "engine": "camoufox", "browserRunning": True, **counts}
            case "GET", "tabs":
                tabs = self._tabs(user).copy().items()
                listed = [{"tabId": id, "url": tab.page.url, "listItemId": tab.group} for id, tab in tabs]
                return {"running": True, "tabs": listed}
            case "POST", "tabs":
                return self._create(user, data.get("sessionKey"), data.get("url"))
            case "POST", "tabs", id, "navigate":
                return self._navigate(user, id, data["url"])
            case "POST", "tabs", id, "evaluate":
                return {"ok": True, "result": self._evaluate(user, self._tab(user, id), data["expression"])}
            case "DELETE", "tabs", "group", group:
                self._close(user, lambda _, tab: tab.group == group)
            case "DELETE", "tabs", id:
                self._close(user, lambda other, _: other == id)
            case "DELETE", "sessions", user:
                self._destroy(user)
            case "DELETE", "sessions", user, "storage_state" if self.profiles is not None:
                self._destroy(user)
                self.profiles.pop(user, None)
            case _:
                raise Refusal(404)
        return {"ok": True}

    def _tabs(self, user):
        return session.tabs if (session := self.sessions.get(user)) else {}

    def _tab(self, user, id):
        if tab := self._tabs(user).get(id):
            return tab
        if re.fullmatch(r"[0-9a-f-]{36}", id):
            raise Refusal(
                410, "browser_restarted", "Tab no longer exists (browser was restarted). Create a new tab."
            )
        raise Refusal(404, error="Tab not found")

    def _close(self, user, chosen):
        tabs = self._tabs(user)
        for id, tab in tabs.copy().items():
            if chosen(id, tab):
                tabs.pop(id, None)
                tab.closed.set()

    def _destroy(self, user):
        self._close(user, lambda *_: True)
        self.sessions.pop(user, None)

    def _create(self, user, group, url):
        if not (user and group):
            raise Refusal(400, error="userId and sessionKey required")
        self.creates += 1
        self.may_create.wait()  # A delete that comes meanwhile finds nothing, and the tab appears after it.
        if user not in self.sessions and len(self.sessions) >= self.max_sessions:
            raise Refusal(503, "admission_rejected", retryable=False)
        cookies = {} if self.profiles is None else self.profiles.setdefault(user, {})
        session = self.sessions.setdefault(user, Session(cookies))
        if len(session.tabs) >= self.max_tabs:
            session.tabs.pop(next(iter(session.tabs))).closed.set()
        id = str(uuid.uuid4())
        tab = session.tabs[id] = Tab(group)
        if url:
            self._load(session, tab, url)  # If this fails the tab stays, and the caller never learns its id.
        return self._report(id, tab.page)

    @staticmethod
    def _report(id, page):
        return {
            "tabId": id,
            "url": page.url,
            "httpStatus": page.status,
            "navigationOk": (page.status or 0) < 400,
        }

    def _navigate(self, user, id, url):
        tab, session = self._tab(user, id), self.sessions[user]
        if not url.startswith(("http://", "https://")):
            raise Refusal(400)
        try:
            self._load(session, tab, url)
            if tab.page.status >= 500:
                raise Refusal(502, "destination_unavailable", retryable=False)
        except Refusal:
            session.failures += 1
            if session.failures >= 3 and self.sessions.get(user) is session:
                self._destroy(user)
            raise
        session.failures = 0
        return {"ok": True, **self._report(id, tab.page)}

    def _load(self, session, tab, url):
        """Ends when the tab is closed, but not when the client hangs up."""
        loaded = []
        fetch = threading.Thread(target=lambda: loaded.append(self._fetch(session, url)), daemon=True)
        fetch.start()
        deadline = time.monotonic() + self.handler_seconds
        while fetch.is_alive() and not tab.closed.is_set() and time.monotonic() < deadline:
            fetch.join(0.02)
        if loaded and isinstance(loaded[0], Refusal):
            raise loaded[0]
        is_shown = loaded and loaded[0].content_type.startswith(_SHOWN_TYPES)  # Else it is a download.
        if is_shown:
            tab.page = loaded[0]
        if not is_shown or tab.page.failed:
            raise Refusal(500, retryable=False)

    def _fetch(self, session, url):
        for _ in range(20):
            try:
                response, body = self._get(url, session.cookies.setdefault(urlsplit(url).hostname, {}))
            except ssl.SSLCertVerificationError:
                return Refusal(502, "ssl_error")
            except (OSError, http.client.HTTPException):
                break
            if 300 <= response.status < 400 and response.headers["Location"]:
                url = urljoin(url, response.headers["Location"])
                continue
            source = body.decode(response.headers.get_content_charset("utf-8"), "replace")
            failed = response.status >= 400 and not body
            return Page(url, response.status, response.headers.get_content_type(), source, failed)
        return Page(url, failed=True)

    def _get(self, url, cookies):
        parts = urlsplit(url)
        if parts.hostname.endswith(".invalid") and not self.proxy:
            raise OSError("no such name")  # Without asking a DNS server.
        is_tls = parts.scheme == "https"
        kind = http.client.HTTPSConnection if is_tls else http.client.HTTPConnection
        connection = kind(*(self.proxy or (parts.hostname, parts.port)), timeout=self.handler_seconds)
        target = parts._replace(fragment="", path=parts.path or "/")
        if self.proxy and is_tls:
            connection.set_tunnel(parts.hostname, parts.port or 443)
        if is_tls or not self.proxy:
            target = target._replace(scheme="", netloc="")
        headers = {"User-Agent": "Mozilla/5.0 (X11; Linux x86_64; rv:135.0) Gecko/20100101 Firefox/135.0"}
        if cookies:
            headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
        try:
            connection.request("GET", target.geturl(), headers=headers)
            response = connection.getresponse()
            for header in response.headers.get_all("Set-Cookie", []):
                cookies.update({name: morsel.value for name, morsel in SimpleCookie(header).items()})
            return response, response.read()
        finally:
            connection.close()

    def _evaluate(self, user, tab, expression):
        refresh = _REFRESH.search(tab.page.source)
        if refresh and tab.page.age >= float(refresh[1]):
            with suppress(Refusal):
                self._load(self.sessions[user], tab, urljoin(tab.page.url, refresh[2] or ""))
            raise Refusal(409, "navigation_race")
        page, html = tab.page, tab.page.html
        common = {"status": page.status if self.knows_status else None, "parsing": False}
        if "function look(" in expression:
            text = _NO_TEXT.sub("", html).strip()
            sizes = {"chars": len(text), "prose": len(text), "elements": html.count("<")}
            signs = {"placeholder": text.startswith("Loading"), "active": bool(refresh) or "<script" in html}
            return {**common, **sizes, **signs, "document": page.loaded_at, "working": True}
        if "function copy(" in expression:
            too_large = len(html) > int(re.search(r"\((\d+)\)$", expression)[1])
            text = None if too_large or page.content_type == "application/pdf" else html
            about = {"url": page.url, "failed": page.failed, "content_type": page.content_type}
            return {**common, **about, "too_large": too_large, "text": text}
        if expression == "new Promise(()=>{})":
            tab.closed.wait(self.handler_seconds)
            raise Refusal(410, "tab_timeout", retryable=True, recovery="create_new_tab")
        raise Refusal(500, retryable=False)


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        server, parts = self.server, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if server.down:
            return
        try:
            if (
                server.key
                and parts.path != "/health"
                and self.headers["Authorization"] != f"Bearer {server.key}"
            ):
                raise Refusal(401, error="Unauthorized")
            data = json.loads(sent) if sent else dict(parse_qsl(parts.query))
            status, body = 200, server.answer(self.command, parts.path, data)
        except Refusal as refusal:
            status, body = refusal.status, refusal.body
        encoded = json.dumps(body).encode()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(encoded)))
            self.end_headers()
            self.wfile.write(encoded)

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass


def store_geoip_database(env):
    """Behind a proxy, camoufox-js writes one beside the browser, and a failed write ends the process."""
    if env.get("PROXY_HOST") and env.get("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "") in ("", "0", "false"):
        folder = Path(env["HOME"], ".cache", "camoufox")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "GeoLite2-City.mmdb").touch()


def main(host="127.0.0.1", port="9377"):
    env = os.environ
    store_geoip_database(env)
    proxy = (env["PROXY_HOST"], int(env["PROXY_PORT"])) if env.get("PROXY_HOST") else None
    FakeCamofox(host, int(port), env.get("CAMOFOX_ACCESS_KEY"), proxy).serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
