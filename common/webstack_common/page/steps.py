"""What both browser tiers need to do actions, and to say which one failed."""

from webstack_common.actions import (
    ActionResults,
    Capture,
    Click,
    PageAction,
    Pdf,
    Scrape,
    ScrapedPage,
    Screenshot,
    ScriptReturn,
    Scroll,
    Wait,
    Write,
)
from webstack_common.formats import MIB

MAX_CAPTURE_BYTES = 8 * MIB
_MAX_RESULT_BYTES = 32 * MIB
FIND_SECONDS = 8.0
WAIT_SECONDS = 30.0

# An app's page often does not scroll at all: its largest pane does.
SCROLL = """(element, sign) => {
  const scrolls = (e) => e.scrollHeight > e.clientHeight + 1
    && (e === document.scrollingElement || /auto|scroll/.test(getComputedStyle(e).overflowY));
  const [pane] = [element, ...element.querySelectorAll("*")].filter(scrolls)
    .sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight);
  const scroller = pane ?? document.scrollingElement;
  scroller.scrollBy({ top: sign * scroller.clientHeight, behavior: "instant" });
}"""


class ActionFailed(Exception):
    """Its text says why, in our own words."""


def selector_of(action: PageAction) -> str | None:
    return action.selector if isinstance(action, Wait | Click | Write | Scroll) else None


def changes_page(action: PageAction) -> bool:
    return not isinstance(action, Wait | Screenshot | Scrape | Pdf)


def step_name(step: int, action: PageAction) -> str:
    selector = selector_of(action)
    return f"Action {step} ({action.type}{f' `{selector}`' if selector else ''})"


class Results:
    def __init__(self) -> None:
        self.kept = ActionResults()
        self._bytes = 0

    def add(self, result: Capture | ScrapedPage | ScriptReturn) -> None:
        if isinstance(result, Capture) and len(result.body) > MAX_CAPTURE_BYTES:
            raise ActionFailed(f"the result is over {MAX_CAPTURE_BYTES // MIB} MiB")
        self._bytes += len(result.body if isinstance(result, Capture) else result.model_dump_json().encode())
        if self._bytes > _MAX_RESULT_BYTES:
            raise ActionFailed(f"the actions' results are over {_MAX_RESULT_BYTES // MIB} MiB in all")
        if isinstance(result, Capture):
            (self.kept.pdfs if result.content_type == "application/pdf" else self.kept.screenshots).append(
                result
            )
        elif isinstance(result, ScrapedPage):
            self.kept.scrapes.append(result)
        else:
            self.kept.script_returns.append(result)


_NAMED_KEYS = (
    "Enter Tab Escape Backspace Delete Space Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft ArrowRight "
    "Control Shift Alt Meta"
)
_KEYS = {name.lower(): name for name in _NAMED_KEYS.split()} | {
    "return": "Enter",
    "esc": "Escape",
    "ctrl": "Control",
    "cmd": "Meta",
}


def key_name(typed: str) -> str:
    return "+".join(_KEYS.get(part.strip().lower(), part.strip() or part) for part in typed.split("+"))
