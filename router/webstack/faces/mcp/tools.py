"""The tools. A model reads their definitions on every turn, so a test keeps them short."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from anyio import to_thread
from mcp.types import ToolAnnotations

from webstack.core.backend import Backend, Caller
from webstack.faces.mcp import text
from webstack.faces.mcp.browse import browse_tool
from webstack.faces.mcp.crawl import crawl_tool
from webstack.faces.mcp.data import is_data_cursor, with_data_as_text
from webstack.faces.mcp.tool import WebTool
from webstack.models.acquire import AcquireRequest
from webstack.models.answer import AnswerRequest
from webstack.models.base import BudgetedRequest, Mode, Request
from webstack.models.extract import ExtractRequest, ExtractResponse, Tier
from webstack.models.map import MapRequest
from webstack.models.search import Recency, SearchRequest
from webstack.read.budget import MODES
from webstack_common.failures import Failure, Reason

R = TypeVar("R", bound=Request)
B = TypeVar("B", bound=BudgetedRequest)
T = TypeVar("T")

_MAX_URLS = MODES[Mode.DEEP].sources

# Each has one plain type, since several clients and models refuse or garble a schema with anyOf.
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_NUMBER = {"type": "integer"}
_FLAG = {"type": "boolean"}
_MODE = _TEXT | {"enum": list(map(str, Mode)), "default": str(Mode.RESEARCH)}
_RECENCY = _TEXT | {"enum": list(map(str, Recency))}


def create_tools(service: Callable[[], Backend], *, can_answer: bool) -> dict[str, WebTool]:
    async def extract(request: ExtractRequest, caller: Caller) -> ExtractResponse | Failure:
        if len(request.urls) > _MAX_URLS:
            return Failure(Reason.SOURCE_LIMIT, f"Send at most {_MAX_URLS} URLs in one call.")
        room = text.text_room(len(request.urls))
        room = room // 2 if request.links else room
        to_read = request.model_copy(update={"cursor": None}) if is_data_cursor(request) else request
        read = await service().extract(_within(to_read, room), caller)
        if isinstance(read, ExtractResponse) and request.wants_data:
            read.results = await to_thread.run_sync(with_data_as_text, read.results, request, room)
        return read

    tools = [
        _tool(
            "web_search",
            "Search the web, or within a site's URL, for titles, URLs and snippets. web_acquire reads too.",
            {
                "query": _TEXT,
                "limit": _NUMBER | {"default": 8},
                "within": _TEXT,
                "sites": _TEXTS,
                "recency": _RECENCY,
            },
            SearchRequest,
            lambda request, caller: service().search(request, caller),
            text.search_text,
        ),
        _tool(
            "web_extract",
            "Read pages, PDFs or files as Markdown. Give query to get only the relevant passages, verbatim. "
            "OpenAPI reads as a manual, unless raw. "
            "url#section reads one section; cursor continues a cut page, with the same options. "
            "URLs: lookup 3, research 8, deep 20. If content is missing, try whole_page (keeps menus too), "
            "a CSS selector, or tier crawl4ai (a browser). links lists all links; link_targets false drops "
            'URLs from the text. compare_to gives a diff from another URL, or from the "last" such read. '
            "For data in place of text: tables, or css_schema, JSON with baseSelector and fields "
            "[{name, selector, type: text|attribute|list, attribute, fields}]."
            + " A model fills json_schema or prompt."
            * can_answer,
            {
                "urls": _TEXTS,
                "query": _TEXT,
                "cursor": _TEXT,
                "mode": _MODE,
                "max_tokens": _NUMBER,
                "fresh": _FLAG,
                "whole_page": _FLAG,
                "selector": _TEXT,
                "raw": _FLAG,
                "links": _FLAG,
                "link_targets": _FLAG | {"default": True},
                "tier": _TEXT | {"enum": list(map(str, Tier))},
                "compare_to": _TEXT,
                "tables": _FLAG,
                "css_schema": _TEXT,
                **({"json_schema": _TEXT, "prompt": _TEXT} if can_answer else {}),
            },
            ExtractRequest,
            extract,
            lambda read: text.sources_text(read.results),
        ),
        _tool(
            "web_acquire",
            "Search, read the best hits, and return their relevant passages as numbered sources to cite. "
            "Sources: lookup 3, research 8, deep 20. within: a site's URL, to ask it and not the web.",
            {
                "query": _TEXT,
                "within": _TEXT,
                "mode": _MODE,
                "sites": _TEXTS,
                "recency": _RECENCY,
                "max_tokens": _NUMBER,
            },
            AcquireRequest,
            lambda request, caller: service().acquire(
                _within(request, text.text_room(MODES[request.mode].sources)), caller
            ),
            text.acquire_text,
        ),
        _tool(
            "web_map",
            "List a site's URLs, ranked by query if given.",
            {"url": _TEXT, "query": _TEXT, "limit": _NUMBER | {"default": 50}, "login": _FLAG},
            MapRequest,
            lambda request, caller: service().map(request, caller),
            text.map_text,
        ),
        _tool(
            "web_health",
            "The state of each part of this service, and how to fix it.",
            {},
            Request,
            lambda _request, _caller: service().health(),
            text.health_text,
        ),
    ]
    tools += [crawl_tool(service), browse_tool(service)]
    if can_answer:
        tools.append(
            _tool(
                "web_answer",
                "A model's short answer about one page, with the passages it rests on.",
                {"url": _TEXT, "question": _TEXT, "login": _FLAG},
                AnswerRequest,
                lambda request, caller: service().answer(request, caller),
                text.answer_text,
            )
        )
    return {tool.name: tool for tool in tools}


def _tool(
    name: str,
    description: str,
    properties: dict[str, Any],
    model: type[R],
    operation: Callable[[R, Caller], Awaitable[T | Failure]],
    render: Callable[[T], str],
) -> WebTool:
    required = [name for name, field in model.model_fields.items() if field.is_required()]
    return WebTool(
        name=name,
        description=description,
        parameters={"type": "object", "properties": properties}
        | ({"required": required} if required else {}),
        annotations=ToolAnnotations(read_only_hint=True),
        request_fields=tuple(model.model_fields),
        call=lambda fields, caller: operation(model.model_validate(fields), caller),
        render=render,
    )


def _within(request: B, room_chars: int) -> B:
    max_chars = room_chars if request.max_tokens else min(room_chars, MODES[request.mode].chars)
    return request.model_copy(update={"max_chars": max_chars})
