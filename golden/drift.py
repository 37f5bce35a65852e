"""The baseline, and the changes from it that are worth a look."""

from collections.abc import Iterator
from pathlib import Path
from typing import Self

from pydantic import BaseModel, TypeAdapter

from webstack.faces.golden.content import Content, fold
from webstack.models.source import Source

# Pages are edited and the converter is tuned, so a count may move by this share, and always by one.
_TOLERANCE = 0.15


class Record(BaseModel):
    outcome: str
    """The tier that read the page, or the reason why none did."""
    title: str
    counts: dict[str, int]

    @classmethod
    def of(cls, source: Source, content: Content) -> Self:
        if source.error:
            return cls(outcome=source.error.reason, title="", counts={})
        return cls(outcome=source.tier or "", title=source.title or "", counts=content.counts)

    def drift_from(self, old: Self) -> Iterator[str]:
        if self.outcome != old.outcome:
            yield f"{old.outcome} became {self.outcome}."
        if not (self.counts and old.counts):
            return
        if fold(self.title) != fold(old.title):
            yield f"The title {old.title!r} became {self.title!r}."
        for name, before in old.counts.items():
            now = self.counts.get(name, 0)
            if abs(now - before) > max(1, _TOLERANCE * before) or (before and not now):
                yield f"{name} went from {before} to {now}."


_BASELINE = TypeAdapter(dict[str, Record])


def load_baseline(path: Path) -> dict[str, Record]:
    return _BASELINE.validate_json(path.read_bytes()) if path.exists() else {}


def save_baseline(path: Path, records: dict[str, Record]) -> None:
    path.write_bytes(_BASELINE.dump_json(dict(sorted(records.items())), indent=2) + b"\n")
