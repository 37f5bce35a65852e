"""Doing a caller's actions. Playwright's messages may hold typed text, so none of them is passed on."""

import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import assert_never

import anyio
from playwright.async_api import CDPSession, Error, FrameLocator, Locator, Page
from playwright.async_api import TimeoutError as PlaywrightTimeout

from webstack_common.actions import (
    Click,
    Control,
    ExecuteJavascript,
    PageAction,
    Pdf,
    Press,
    Scrape,
    ScrapedPage,
    Screenshot,
    ScriptReturn,
    Scroll,
    Wait,
    Write,
)
from webstack_common.page.steps import FIND_SECONDS, SCROLL, WAIT_SECONDS, ActionFailed, Results, key_name
from webstack_common.page.whole import MAX_CONTROLS, list_controls
from webstack_tier3.captures import print_pdf, take_screenshot
from webstack_tier3.frames import evaluate_in

INTO_FRAME = " |> "
"""Parts a frame's selector from one for an element inside it."""
_READY_MS = 5000
_POLL_SECONDS = 0.05
_MAX_CLICKS = 200
_MAX_KEYSTROKES = 200  # Longer text is pasted.
_MAX_LISTED_FRAMES = 3

_HAS_FOCUS = """document.hasFocus() && (document.activeElement?.isContentEditable
  || !document.activeElement?.matches("html,body,iframe,frame,a,button"))"""
_AS_JSON = "function () { return JSON.stringify(this) }"
# Both are found before any of the script has run.
_NEEDS_FUNCTION = re.compile(r"SyntaxError: (Illegal return statement|await is only valid)")


class Actor:
    def __init__(
        self,
        page: Page,
        devtools: CDPSession,
        scrape: Callable[[], Awaitable[ScrapedPage]],
        warnings: list[str],
    ) -> None:
        self.results = Results()
        self._page, self._devtools, self._scrape, self._warnings = page, devtools, scrape, warnings

    async def do(self, action: PageAction) -> None:
        try:
            await self._do(action)
        except PlaywrightTimeout:
            raise ActionFailed("the element is covered, disabled or still moving") from None
        except Error as error:
            raise ActionFailed(_cause(error)) from None

    async def _do(self, action: PageAction) -> None:
        match action:
            case Wait(selector=str(selector)):
                await self._find(selector, WAIT_SECONDS)
            case Wait():
                await anyio.sleep((action.milliseconds or 0) / 1000)
            case Click():
                await self._click(action)
            case Write():
                await self._write(action)
            case Press():
                await self._page.keyboard.press(key_name(action.key))
            case Scroll():
                element = (
                    (await self._find(action.selector)).first
                    if action.selector
                    else self._page.locator(":root")
                )
                await element.evaluate(SCROLL, 1 if action.direction == "down" else -1, timeout=_READY_MS)
            case Screenshot():
                self.results.add(await take_screenshot(self._page, action, self._warnings))
            case Pdf():
                self.results.add(await print_pdf(self._page, action))
            case Scrape():
                self.results.add(await self._scrape())
            case ExecuteJavascript():
                self.results.add(await self._run(action.script))
            case _:
                assert_never(action)

    async def _find(self, selector: str, seconds: float = FIND_SECONDS) -> Locator:
        """The visible matches in the page, or else in the first frame that has any."""
        *path, own = selector.split(INTO_FRAME)
        scope: Page | FrameLocator = self._page
        for frame_selector in path:
            scope = scope.frame_locator(frame_selector)
        with anyio.move_on_after(seconds):
            while True:
                loaded = (frame for frame in self._page.frames[1:] if frame.url and not path)
                for place in (scope, *loaded):
                    matches = place.locator(own).filter(visible=True)
                    try:
                        if await matches.count():
                            return matches
                    except Error as error:  # Or the page is moving on.
                        if _cause(error) == _BAD_SELECTOR:
                            raise
                await anyio.sleep(_POLL_SECONDS)
        with suppress(Error):
            if await scope.locator(own).count():
                raise ActionFailed(f"what it matches stayed hidden for {seconds:g} s")
        raise ActionFailed(f"nothing matched it within {seconds:g} s")

    async def _click(self, action: Click) -> None:
        matches = await self._find(action.selector)
        if not action.all:
            return await matches.first.click(timeout=_READY_MS, no_wait_after=True)
        if await matches.count() > _MAX_CLICKS:
            raise ActionFailed(f"it matches over {_MAX_CLICKS} elements")
        for (
            element
        ) in await matches.element_handles():  # Not by number, since a click may remove its element.
            if await element.is_visible():
                await element.click(timeout=_READY_MS, no_wait_after=True)
        return None

    async def _write(self, action: Write) -> None:
        if action.selector:
            field = (await self._find(action.selector)).first
            if await field.evaluate("element => element.localName === 'select'"):
                try:
                    await field.select_option(action.text, timeout=_READY_MS / 2)
                except PlaywrightTimeout:
                    raise ActionFailed("the list has no such option") from None
                return
            if await field.evaluate("element => /^(date|time|month|week|color|range)/.test(element.type)"):
                await field.fill(action.text, timeout=_READY_MS)
                return
            await field.clear(timeout=_READY_MS)
        elif not any([await evaluate_in(frame)(_HAS_FOCUS) for frame in self._page.frames if frame.url]):
            raise ActionFailed("no field has the focus. Click one first")
        keyboard = self._page.keyboard
        # Typed, a line break would be Enter, and send the form.
        is_pasted = len(action.text) > _MAX_KEYSTROKES or "\n" in action.text
        await (keyboard.insert_text if is_pasted else keyboard.type)(action.text)

    async def _run(self, source: str) -> ScriptReturn:
        for expression in (source, f"(async () => {{\n{source}\n}})()"):
            answer = await self._devtools.send(
                "Runtime.evaluate", {"expression": expression, "awaitPromise": True, "userGesture": True}
            )
            value, fault = answer["result"], answer.get("exceptionDetails")
            if not (
                fault and "stackTrace" not in fault and _NEEDS_FUNCTION.match(value.get("description", ""))
            ):
                break
        if fault:
            kind = re.fullmatch(r"\w{0,20}Error", value.get("className", ""))
            raise ActionFailed(f"the script threw {kind[0] if kind else 'an exception'}")
        if "objectId" not in value:
            return ScriptReturn(
                type=value["type"], value=value.get("value", value.get("unserializableValue"))
            )
        call = {"objectId": value["objectId"], "functionDeclaration": _AS_JSON, "returnByValue": True}
        text = (await self._devtools.send("Runtime.callFunctionOn", call))["result"].get("value")
        try:
            return ScriptReturn(type=value["type"], value=json.loads(text) if isinstance(text, str) else None)
        except (ValueError, RecursionError):
            raise ActionFailed("the script's result is nested too deeply") from None


_BAD_SELECTOR = "this is not a valid selector"
_CAUSES = {
    "while parsing|not a valid (selector|XPath)|Unknown engine|Unexpected token": _BAD_SELECTOR,
    "Unknown key": "there is no such key. Names are like Enter, ArrowDown and Control+A",
    "not an <input>|cannot be filled|Malformed value|Cannot type text": "the element does not take this text",
}


def _cause(error: Error) -> str:
    causes = (cause for pattern, cause in _CAUSES.items() if re.search(pattern, error.message))
    return next(causes, "the page changed or closed meanwhile")


async def find_controls(page: Page, warnings: list[str]) -> list[Control]:
    listed = await list_controls(evaluate_in(page.main_frame))
    controls = [control for control in listed.controls if control.kind != "frame"]
    total = listed.total - (len(listed.controls) - len(controls))
    for frame in [control for control in listed.controls if control.kind == "frame"][:_MAX_LISTED_FRAMES]:
        with suppress(Error), anyio.move_on_after(1):
            element = await page.query_selector(frame.selector)
            if element and (inside := await element.content_frame()):
                inner = await list_controls(evaluate_in(inside), max(0, MAX_CONTROLS - len(controls)))
                total += inner.total
                controls += [
                    control.model_copy(update={"selector": frame.selector + INTO_FRAME + control.selector})
                    for control in inner.controls
                ]
    if total > len(controls):
        warnings.append(f"The page has {total:,} controls, of which {len(controls)} are listed.")
    return controls
