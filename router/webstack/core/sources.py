"""An outcome and the part of it that fits the budget, as a caller's source."""

from webstack.digest.excerpt import Excerpt
from webstack.digest.tokens import estimate_tokens
from webstack.models.base import Error
from webstack.models.browsing import ActionOutput, data_url
from webstack.models.source import Source
from webstack.read.outcome import Outcome
from webstack_common.failures import Failure


def failed_source(url: str, failure: Failure) -> Source:
    return describe(url, Outcome(failure=failure))


def describe(url: str, outcome: Outcome, excerpt: Excerpt | None = None) -> Source:
    """Without an excerpt, the source holds metadata alone."""
    reading, failure = outcome.reading, outcome.failure
    source = Source(
        url=url,
        error=Error.of(failure) if failure else None,
        attempts=outcome.attempts,
        origin_status=failure.origin_status if failure else None,
        from_cache=outcome.from_cache,
        used_login=outcome.used_login,
        warnings=outcome.warnings,
    )
    if page := outcome.browsed:
        source.screenshot = data_url(page.screenshot) if page.screenshot else None
        source.actions = ActionOutput.of(page.actions) if page.actions else None
        source.controls = page.controls or None
    if not reading:
        return source
    document = reading.document
    update = {
        **{name: getattr(reading, name) for name in _READING_FIELDS},
        **{name: getattr(document, name) for name in _DOCUMENT_FIELDS},
        **{name: getattr(excerpt, name) for name in _EXCERPT_FIELDS if excerpt},
        "total_chars": len(document.markdown),
        "token_estimate": estimate_tokens((excerpt or document).markdown),
        "warnings": [*outcome.warnings, *document.warnings, *(excerpt.warnings if excerpt else ())],
    }
    return source.model_copy(update=update)


_READING_FIELDS = ("final_url", "tier", "acceptance", "origin_status", "content_type", "fetched_at", "sha256")
_DOCUMENT_FIELDS = (
    *("title", "description", "author", "published", "modified", "language", "site_name", "image"),
    *("word_count", "next_page", "quality", "structured"),
)
_EXCERPT_FIELDS = ("markdown", "truncated", "next_cursor", "outline", "passages")
