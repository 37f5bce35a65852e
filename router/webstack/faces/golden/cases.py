"""What a page must give, and the ways in which a read falls short of that."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, TypeAdapter

from webstack.faces.golden.content import Content, fold
from webstack.models.source import Source
from webstack_common.failures import ErrorClass, Reason
from webstack_common.wire import Acceptance

PUBLIC_CASES = Path(__file__).with_name("public.toml")


class Case(BaseModel):
    """docs/verifying.md explains the fields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Literal["static", "docs", "script", "wall", "document"]
    url: str
    tiers: list[str] = []
    errors: list[Reason | ErrorClass] = []
    title: str = ""
    at_least: dict[Literal["words", "headings", "code_blocks", "tables", "links"], int] = {}
    phrases: list[str] = []
    verbatim: list[str] = []
    absent: list[str] = []

    def faults(self, source: Source, content: Content) -> Iterator[str]:
        if error := source.error:
            if error.reason not in self.errors and error.error_class not in self.errors:
                yield " ".join([error.message, *source.warnings])
            elif source.markdown and error.reason is not Reason.PAYWALL_SOFT_WITH_PARTIAL:
                yield "Text came beside the error."
        elif not self.tiers:
            yield f"It passed as a page, but must fail as {' or '.join(self.errors)}."
        else:
            if source.tier not in self.tiers:
                steps = ", ".join(f"{step.tier}: {step.outcome}" for step in source.attempts)
                yield f"The tier is not {' or '.join(self.tiers)} ({steps})."
            yield from self.shortfalls(source, content)
            return
        yield from self._intruders(content)

    def shortfalls(self, source: Source, content: Content) -> Iterator[str]:
        """Of a page that was read, by whichever tier. They repeat no word of it."""
        if source.truncated or source.acceptance is Acceptance.PARTIAL:
            yield "Only a part was read."
        if fold(self.title) not in fold(source.title or ""):
            yield f"The title lacks {self.title!r}."
        for name, least in self.at_least.items():
            if content.counts[name] < least:
                yield f"It has {content.counts[name]} {name}, not {least} or more."
        yield from (f"It lacks {text!r}." for text in self.phrases if fold(text) not in content.text)
        yield from (f"It lacks the exact {text!r}." for text in self.verbatim if text not in source.markdown)
        yield from self._intruders(content)

    def _intruders(self, content: Content) -> Iterator[str]:
        return (f"It holds {text!r}." for text in self.absent if fold(text) in content.text)


def load_cases(path: Path) -> dict[str, Case]:
    tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    return TypeAdapter(dict[str, Case]).validate_python(tables)
