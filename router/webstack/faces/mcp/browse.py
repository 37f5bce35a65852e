"""`web_browse`: the one tool that can change something on a site."""

from collections.abc import Callable
from typing import Any

from mcp.types import ImageContent, ToolAnnotations
from pydantic import BaseModel

from webstack.core.backend import Backend, Caller
from webstack.faces.mcp import text
from webstack.faces.mcp.tool import WebTool
from webstack.models.browsing import split_data_url
from webstack.models.extract import ExtractRequest, ExtractResponse
from webstack_common.actions import Click, Press, Scroll, Wait, Write
from webstack_common.failures import Failure, Reason

_MAX_CHARS = 16_000
_ACTIONS: dict[str, type[BaseModel]] = {
    "click": Click,
    "write": Write,
    "press": Press,
    "scroll": Scroll,
    "wait": Wait,
}
_UNKNOWN = Failure(Reason.INVALID_REQUEST, f"Each action is an object whose type is {', '.join(_ACTIONS)}.")
_TEXT = {"type": "string"}
_ACTION = {
    "type": "object",
    "properties": {
        "type": _TEXT | {"enum": list(_ACTIONS)},
        "selector": _TEXT,
        "text": _TEXT,
        "key": _TEXT,
        "milliseconds": {"type": "integer"},
    },
    "required": ["type"],
}


def browse_tool(service: Callable[[], Backend]) -> WebTool:
    async def call(fields: dict[str, Any], caller: Caller) -> ExtractResponse | Failure:
        actions = list(map(_action, fields.pop("actions", [])))
        if None in actions:
            return _UNKNOWN
        asked = {
            "urls": fields.pop("url", None),
            "actions": actions,
            "controls": True,
            "max_chars": _MAX_CHARS,
        }
        request = ExtractRequest.model_validate(fields | asked)
        if len(request.urls) > 1:
            return Failure(Reason.INVALID_REQUEST, "Send one URL.")
        return await service().extract(request, caller)

    return WebTool(
        name="web_browse",
        description="Open a page in a browser, do the actions in order, and get its text and its controls' "
        "CSS selectors. Each call starts afresh, with no cookies: repeat the earlier actions. "
        "To only read, use web_extract.",
        parameters={
            "type": "object",
            "properties": {
                "url": _TEXT,
                "actions": {"type": "array", "items": _ACTION},
                "screenshot": {"type": "boolean"},
                "query": _TEXT,
                "whole_page": {"type": "boolean"},
            },
            "required": ["url"],
        },
        annotations=ToolAnnotations(read_only_hint=False),
        request_fields=tuple(ExtractRequest.model_fields),
        call=call,
        render=lambda read: text.sources_text(read.results),
        pictures=_pictures,
    )


def _action(sent: Any) -> dict[str, Any] | None:
    """Models fill in every field of the schema, whether or not this type of action has it."""
    kind = str(sent.get("type")).strip().lower() if isinstance(sent, dict) else ""
    if kind not in _ACTIONS:
        return None
    own = {name: value for name, value in sent.items() if name in _ACTIONS[kind].model_fields}
    if isinstance(typed := own.get("text"), int | float):
        own["text"] = str(typed)
    return {name: value for name, value in own.items() if name == "text" or value not in ("", "null", 0)} | {
        "type": kind
    }


def _pictures(read: ExtractResponse) -> list[ImageContent]:
    parts = [split_data_url(source.screenshot) for source in read.results if source.screenshot]
    return [ImageContent(type="image", mime_type=kind, data=encoded) for kind, encoded in parts]
