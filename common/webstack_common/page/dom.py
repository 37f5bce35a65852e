"""A page's DOM, from the browser's copy to a snapshot."""

from pydantic import BaseModel, Field

from webstack_common.failures import Failure, Reason
from webstack_common.formats import MAX_BYTES, Format
from webstack_common.page import script
from webstack_common.wire import Snapshot

_MAX_BYTES = MAX_BYTES[Format.HTML]


def copy_expression(frame_mark: str = "", *, is_frame: bool = False) -> str:
    return f"({script('copy')}).bind(null, '{frame_mark}', {int(is_frame)})({_MAX_BYTES})"


class Dom(BaseModel, frozen=True, hide_input_in_errors=True):
    url: str = Field(repr=False)
    failed: bool
    """The tab shows the browser's own error page, or nothing."""
    status: int | None
    content_type: str
    parsing: bool
    too_large: bool
    text: str | None = Field(default=None, repr=False)

    def snapshot(self, status: int, headers: dict[str, str]) -> Snapshot | Failure:
        body = (self.text or "").encode()
        if self.too_large or len(body) > _MAX_BYTES:
            return Failure(Reason.TOO_LARGE, origin_status=status)
        if self.text is None and status < 400:
            return Failure(Reason.UNSUPPORTED_CONTENT_TYPE, origin_status=status)
        is_html = "html" in self.content_type
        return Snapshot(
            url=self.url,
            status=status,
            content_type=f"{'text/html' if is_html else self.content_type}; charset=utf-8",
            body=body,
            headers=headers,
            cut=self.parsing,  # The document never ended, so there may be more of it.
            rendered=is_html,
        )
