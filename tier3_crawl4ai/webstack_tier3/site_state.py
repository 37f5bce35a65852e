"""A login's state in a browser: lending it to one render, and reading it back."""

import json
from contextlib import suppress
from typing import Any

import ada_url
import anyio
from playwright.async_api import BrowserContext, CDPSession, Error, Page
from pydantic import TypeAdapter, ValidationError

from webstack_common.failures import Failure
from webstack_common.site_state import MAX_COOKIES, MAX_STORAGE_BYTES, Cookie, SiteState
from webstack_common.sites import parents
from webstack_common.wire import Snapshot

_ANSWER_SECONDS = 3.0
# A tab that is navigating takes no order to drop a script, so this cookie tells the script instead.
_LEFT = "_not_lent"
_STORAGE = TypeAdapter(dict[str, str])
# Only into an empty storage, or a reload would undo what the page has changed.
_FILL_STORAGE = """((origin, mark, items) => {
  if (window !== top || location.origin !== origin || localStorage.length) return;
  if (document.cookie.includes(mark)) return;
  for (const [name, value] of items) localStorage.setItem(name, value);
})"""
_READ_STORAGE = """origin => location.origin !== origin ? null
  : Object.fromEntries(Object.keys(localStorage).map(name => [name, localStorage.getItem(name)]))"""


async def read_cookies(context: BrowserContext, origin: str) -> list[Cookie]:
    """Those that the browser would send to some path of the origin."""
    url = ada_url.URL(origin)
    domains = {url.hostname, *(f".{parent}" for parent in parents(url.hostname))}
    found: dict[tuple[str, str], Cookie] = {}
    # A lent cookie has no domain, so where the site has set its twin with one, that is the newer.
    for cookie in sorted(await context.cookies(), key=lambda cookie: cookie["domain"].startswith(".")):
        is_for_tls = cookie["secure"] and url.protocol != "https:" and not _is_loopback(url.hostname)
        if cookie["domain"] in domains and not is_for_tls:
            with suppress(ValidationError):
                found[cookie["name"], cookie["path"]] = Cookie(
                    name=cookie["name"],
                    value=cookie["value"],
                    path=cookie["path"],
                    expires_at=cookie["expires"] if cookie["expires"] > 0 else None,
                    http_only=cookie["httpOnly"],
                )
    return list(found.values())[:MAX_COOKIES]


async def read_storage(page: Page, origin: str) -> dict[str, str] | None:
    """None if the page is elsewhere, or busy. Past the limit the longest items go, which are caches."""
    with anyio.move_on_after(_ANSWER_SECONDS), suppress(Error, ValidationError):
        items = _STORAGE.validate_python(await page.evaluate(_READ_STORAGE, origin))
        kept, size_bytes = {}, 0
        for name, value in sorted(items.items(), key=lambda item: len(item[1])):
            if (size_bytes := size_bytes + len(json.dumps([name, value]))) <= MAX_STORAGE_BYTES:
                with suppress(UnicodeError):  # Half a surrogate pair cannot be stored.
                    kept[name.encode().decode()] = value.encode().decode()
        return kept
    return None


class Lending:
    """Once the tab leaves the origin the state is gone, so a way back through another site is anonymous."""

    def __init__(self, page: Page, state: SiteState | None) -> None:
        self._page, self._state = page, state
        self._has_left = False
        self._foreign_frames: set[str] = set()

    async def add_state(self, result: Snapshot | Failure) -> Snapshot | Failure:
        """The snapshot, with the state as the site has left it."""
        if not self._state or isinstance(result, Failure):
            return result
        if not self._has_left:
            await self._read_cookies(self._state)
            if (storage := await read_storage(self._page, self._state.origin)) is not None:
                self._state = self._state.model_copy(update={"local_storage": storage})
        return result.model_copy(update={"site_state": self._state})

    async def start(self, state: SiteState) -> None:
        context = self._page.context
        devtools = await context.new_cdp_session(self._page)
        for cookie in state.cookies:
            with suppress(Error):  # One that this browser refuses must not cost the others.
                await devtools.send("Network.setCookie", _as_given(cookie, state.origin))
        if state.user_agent:
            await devtools.send("Emulation.setUserAgentOverride", {"userAgent": state.user_agent})
        await devtools.send("Page.enable")
        arguments = json.dumps([state.origin, _LEFT, list(state.local_storage.items())])
        await devtools.send(
            "Page.addScriptToEvaluateOnNewDocument", {"source": f"{_FILL_STORAGE}(...{arguments})"}
        )
        tab = (await devtools.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]

        async def check(paused: dict[str, Any]) -> None:
            with suppress(Error):
                await self._check(devtools, paused, state, tab)

        devtools.on("Page.frameAttached", self._note_frame)
        devtools.on("Fetch.requestPaused", check)
        # Unlike a route handler, this sees each hop of a redirect.
        host = ada_url.URL(state.origin).hostname
        patterns = [{"resourceType": "Document"}, {"urlPattern": f"*://{host}*"}]
        await devtools.send("Fetch.enable", {"patterns": patterns})

    async def _check(self, devtools: CDPSession, paused: dict[str, Any], state: SiteState, tab: str) -> None:
        url, request = ada_url.URL(paused["request"]["url"]), {"requestId": paused["requestId"]}
        frame, is_home = paused["frameId"], url.origin == state.origin
        if paused["resourceType"] == "Document" and not (is_home or self._has_left):
            if frame == tab:
                await self._leave(devtools, state)
            else:
                self._foreign_frames.add(frame)
        # To a browser, a host's cookies belong to all of its ports, and a subdomain's frame may send them.
        is_barred = not is_home or frame in self._foreign_frames
        if is_barred and url.hostname == ada_url.URL(state.origin).hostname and not self._has_left:
            await devtools.send("Fetch.failRequest", request | {"errorReason": "BlockedByClient"})
        else:
            await devtools.send("Fetch.continueRequest", request)

    def _note_frame(self, attached: dict[str, Any]) -> None:
        if attached["parentFrameId"] in self._foreign_frames:
            self._foreign_frames.add(attached["frameId"])

    async def _leave(self, devtools: CDPSession, state: SiteState) -> None:
        await self._read_cookies(state)
        await self._page.context.clear_cookies()
        await self._page.context.add_cookies([{"name": _LEFT, "value": "1", "url": state.origin}])
        await devtools.send(
            "Storage.clearDataForOrigin", {"origin": state.origin, "storageTypes": "local_storage"}
        )
        self._has_left = True

    async def _read_cookies(self, state: SiteState) -> None:
        with suppress(Error):
            cookies = await read_cookies(self._page.context, state.origin)
            self._state = state.model_copy(update={"cookies": cookies})


async def lend_state(page: Page, state: SiteState | None) -> Lending:
    """Before the first navigation, in a context that serves this render alone."""
    lending = Lending(page, state)
    if state:
        await lending.start(state)
    return lending


def _as_given(cookie: Cookie, origin: str) -> dict[str, Any]:
    """For this host alone, and `Strict`, so that no request from another site's frame carries it."""
    return {
        "url": origin,
        "name": cookie.name,
        "value": cookie.value,
        "path": cookie.path,
        "httpOnly": cookie.http_only,
        "secure": origin.startswith("https:") or cookie.name.startswith(("__Host-", "__Secure-")),
        "sameSite": "Strict",
    } | ({"expires": cookie.expires_at} if cookie.expires_at else {})


def _is_loopback(host: str) -> bool:
    """Chromium sends these hosts their `Secure` cookies without TLS."""
    return "localhost" in parents(host) or host in ("127.0.0.1", "[::1]")
