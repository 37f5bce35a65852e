"""Firecrawl's `changeTracking` format."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field

from webstack.faces.compat.fields import Fields
from webstack.models.base import OneOrMany
from webstack.models.source import Change

_HUNK = re.compile(r"@@ -(\d+),\d+ \+(\d+),\d+ @@")


class ChangeTracking(Fields):
    refused = ("schema", "prompt")

    modes: Annotated[list[Literal["git-diff"]], OneOrMany] = []
    tag: str = Field(default="", max_length=200)

    def reply(self, change: Change) -> dict[str, Any]:
        previous_at = change.previous_at and change.previous_at.isoformat()
        reply: dict[str, Any] = {
            "previousScrapeAt": previous_at,
            "changeStatus": change.status,
            "visibility": "visible",
        }
        if change.diff and self.modes:
            files = [{"from": "previous", "to": "current", "chunks": _chunks(change.diff)}]
            reply["diff"] = {"text": change.diff, "json": {"files": files}}
        return reply


def _chunks(diff: str) -> list[dict[str, Any]]:
    chunks: list[dict[str, Any]] = []
    old = new = 0
    for line in diff.split("\n")[:-1]:
        if hunk := _HUNK.fullmatch(line):
            old, new = int(hunk[1]), int(hunk[2])
            chunks.append({"content": line, "changes": []})
            continue
        kind = {"+": "add", "-": "del"}.get(line[0], "normal")
        numbers = {"ln1": old, "ln2": new} if kind == "normal" else {"ln": new if kind == "add" else old}
        chunks[-1]["changes"].append({"type": kind, kind: True, **numbers, "content": line})
        old, new = old + (kind != "add"), new + (kind != "del")
    return chunks
