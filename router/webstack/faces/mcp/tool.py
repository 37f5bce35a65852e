"""What every tool does with a call: read its arguments, and word the reply in the tool's own terms."""

from collections.abc import Awaitable, Callable
from typing import Any

from fastmcp.server.dependencies import get_http_headers
from fastmcp.tools import Tool, ToolResult
from mcp.types import ImageContent, TextContent
from pydantic import ValidationError

from webstack.core.backend import Caller
from webstack.faces.advice import Terms, fit_result
from webstack.faces.invalid import invalid_request
from webstack.faces.mcp.arguments import read_arguments
from webstack.faces.mcp.text import error_text
from webstack.models.acquire import AcquireResponse
from webstack.models.base import Error
from webstack.models.extract import ExtractResponse
from webstack_common.failures import Failure

_SHARED_TERMS = {"extract": "web_extract", "doctor": "web_health", "teaser": "teaser"}


class WebTool(Tool):
    """FastMCP's own tools check arguments against a signature, and refuse them in Pydantic's words."""

    call: Callable[[dict[str, Any], Caller], Awaitable[Any]]
    render: Callable[[Any], str]
    pictures: Callable[[Any], list[ImageContent]] = lambda result: []
    request_fields: tuple[str, ...] = ()

    @property
    def terms(self) -> Terms:
        return _SHARED_TERMS | {name: name for name in self.parameters["properties"]}

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        fields, ignored = read_arguments(arguments, self.parameters, self.request_fields)
        try:
            result = await self.call(fields, Caller("mcp", get_http_headers().get("x-webstack-client", "")))
        except ValidationError as error:
            result = invalid_request(error.errors())
        is_deepest = str(fields.get("mode")).strip().lower() == "deep"
        terms = {name: term for name, term in self.terms.items() if not (name == "mode" and is_deepest)}
        result = fit_result(result, terms)
        text = error_text(Error.of(result)) if isinstance(result, Failure) else self.render(result)
        if ignored:
            text += f"\nnote: Ignored, since {self.name} has no such argument: {', '.join(ignored[:5])}."
        pictures = [] if isinstance(result, Failure) else self.pictures(result)
        return ToolResult([TextContent(type="text", text=text), *pictures], is_error=_is_error(result))


def _is_error(result: object) -> bool:
    if isinstance(result, ExtractResponse) and any(source.controls for source in result.results):
        return False  # A login form is what the agent came to act on. The text still names it.
    if isinstance(result, AcquireResponse):
        return bool(result.skipped) and not result.sources
    return isinstance(result, Failure) or (isinstance(result, ExtractResponse) and result.failure is not None)
