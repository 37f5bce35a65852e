"""What a read comes to. These are the shapes that the cache stores."""

import hashlib
from datetime import UTC, datetime

from pydantic import BaseModel, Field

from webstack.models.source import Attempt
from webstack.read.freshness import forbids_storing, max_age_seconds
from webstack_common.failures import Failure
from webstack_common.formats import media_type
from webstack_common.wire import Acceptance, Document, Snapshot

READER_VERSION = 7
"""Raise it when a page would convert differently. A 304 renews only what this version converted."""


class Reading(BaseModel, frozen=True):
    """A whole document that the gate let through, and where it came from."""

    document: Document
    acceptance: Acceptance
    tier: str
    final_url: str = Field(repr=False)
    origin_status: int
    content_type: str
    fetched_at: datetime
    sha256: str
    validators: dict[str, str] = Field(default={}, repr=False)
    """The request headers that ask the origin whether the page has changed."""
    wall: Failure | None = None
    """The paywall, when the document is its teaser."""
    reader_version: int = 0
    no_store: bool = False
    max_age_seconds: int | None = None
    """As the origin's headers have it."""
    file: Snapshot | None = Field(default=None, exclude=True, repr=False)
    """What the document is a part of, until that is stored."""

    @classmethod
    def of(cls, document: Document, snapshot: Snapshot, tier: str, acceptance: Acceptance) -> "Reading":
        return cls(
            document=document.model_copy(
                update={"evidence": None, "warnings": [*document.warnings, *snapshot.warnings]}
            ),
            acceptance=Acceptance.PARTIAL if snapshot.cut or document.cut else acceptance,
            tier=tier,
            final_url=snapshot.url,
            origin_status=snapshot.status,
            content_type=media_type(snapshot.content_type),
            fetched_at=datetime.now(UTC),
            sha256=hashlib.sha256(document.markdown.encode()).hexdigest(),
            reader_version=READER_VERSION,
            no_store=forbids_storing(snapshot.headers),
            max_age_seconds=max_age_seconds(snapshot.headers),
            file=snapshot if document.pages else None,
        )

    @property
    def is_renewable(self) -> bool:
        """A part may be whole next time, and a newer reader may do better, though the page is the same."""
        is_best = self.acceptance is not Acceptance.PARTIAL and self.reader_version == READER_VERSION
        return is_best and bool(self.validators) and not self.no_store

    def renewed(self, not_modified: Snapshot) -> "Reading":
        headers, update = not_modified.headers, dict[str, object](fetched_at=datetime.now(UTC))
        if "cache-control" in headers or "expires" in headers:
            update |= {"no_store": forbids_storing(headers), "max_age_seconds": max_age_seconds(headers)}
        return self.model_copy(update=update)

    def with_warning(self, warning: str) -> "Reading":
        document = self.document.model_copy(update={"warnings": [*self.document.warnings, warning]})
        return self.model_copy(update={"document": document})


class Outcome(BaseModel, frozen=True):
    """A reading or a failure. A paywall's teaser is both."""

    reading: Reading | None = None
    failure: Failure | None = None
    attempts: list[Attempt] = []
    warnings: list[str] = []
    from_cache: bool = False
    browsed: Snapshot | None = Field(default=None, exclude=True)
    """With the screenshots, the controls and the actions' results."""
    used_login: bool = False
    is_final: bool = True
    """False when a deep read, which has more steps, might do better."""
