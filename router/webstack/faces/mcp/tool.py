"""What every tool does with a call: read its arguments, and word the reply in the tool's own terms."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import structlog
from mcp.types import CallToolResult, ImageContent, TextContent, Tool, ToolAnnotations
from pydantic import ValidationError

from webstack.core.backend import Caller
from webstack.faces.advice import Terms, fit_result
from webstack.faces.invalid import invalid_request
from webstack.faces.mcp.arguments import read_arguments
from webstack.faces.mcp.text import error_text
from webstack.models.acquire import AcquireResponse
from webstack.models.base import Error
from webstack.models.extract import ExtractResponse
from webstack_common.failures import Failure, Reason

log = structlog.get_logger()

_SHARED_TERMS = {"extract": "web_extract", "doctor": "web_health", "teaser": "teaser"}


@dataclass(frozen=True)
class WebTool:
    """The SDK's own tools check arguments against a signature, and refuse them in Pydantic's words."""

    name: str
    description: str
    parameters: dict[str, Any]
    annotations: ToolAnnotations
    request_fields: tuple[str, ...]
    call: Callable[[dict[str, Any], Caller], Awaitable[Any]]
    render: Callable[[Any], str]
    pictures: Callable[[Any], list[ImageContent]] = lambda result: []

    @property
    def definition(self) -> Tool:
        """It has no output schema, with which a reply would be sent twice."""
        return Tool(
            name=self.name,
            description=self.description,
            input_schema=self.parameters,
            annotations=self.annotations,
        )

    @cached_property
    def terms(self) -> Terms:
        return _SHARED_TERMS | {name: name for name in self.parameters["properties"]}

    async def run(self, arguments: dict[str, Any], client: str) -> CallToolResult:
        try:
            return await self._run(arguments, Caller("mcp", client))
        except Exception:
            log.exception("tool_crashed", tool=self.name)
            return refusal(Failure(Reason.INTERNAL))

    async def _run(self, arguments: dict[str, Any], caller: Caller) -> CallToolResult:
        fields, ignored = read_arguments(arguments, self.parameters, self.request_fields)
        try:
            result = await self.call(fields, caller)
        except ValidationError as error:
            result = invalid_request(error.errors())
        terms = self.terms
        if str(fields.get("mode")).strip().lower() == "deep":
            terms = {name: term for name, term in terms.items() if name != "mode"}
        result = fit_result(result, terms)
        text = error_text(Error.of(result)) if isinstance(result, Failure) else self.render(result)
        if ignored:
            text += f"\nnote: Ignored, since {self.name} has no such argument: {', '.join(ignored[:5])}."
        pictures = [] if isinstance(result, Failure) else self.pictures(result)
        return CallToolResult(content=[TextContent(text=text), *pictures], is_error=_is_error(result))


def refusal(failure: Failure) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=error_text(Error.of(failure)))], is_error=True)


def _is_error(result: object) -> bool:
    if isinstance(result, ExtractResponse) and any(source.controls for source in result.results):
        return False  # A login form is what the agent came to act on. The text still names it.
    if isinstance(result, AcquireResponse):
        return bool(result.skipped) and not result.sources
    return isinstance(result, Failure) or (isinstance(result, ExtractResponse) and result.failure is not None)
