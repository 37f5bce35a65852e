"""What a browser brings back beside the text. Pictures and PDFs are `data:` URLs."""

import base64
from typing import Self

from pydantic import Field

from webstack.models.base import Reply
from webstack_common.actions import ActionResults, Capture, ScrapedPage, ScriptReturn


class ActionOutput(Reply):
    """Each list is in the order of its actions."""

    screenshots: list[str] = []
    scrapes: list[ScrapedPage] = []
    javascript_returns: list[ScriptReturn] = Field(default=[], alias="javascriptReturns")
    pdfs: list[str] = []

    @classmethod
    def of(cls, results: ActionResults) -> Self:
        return cls(
            screenshots=list(map(data_url, results.screenshots)),
            scrapes=results.scrapes,
            javascriptReturns=results.script_returns,
            pdfs=list(map(data_url, results.pdfs)),
        )


def data_url(capture: Capture) -> str:
    return f"data:{capture.content_type};base64,{base64.b64encode(capture.body).decode()}"


def split_data_url(url: str) -> tuple[str, str]:
    """The type, and the bytes in base64."""
    content_type, _, encoded = url.removeprefix("data:").partition(";base64,")
    return content_type, encoded
