"""What every kind of document is held to."""

from webstack_common.failures import Failure, Reason

MAX_CHARS = 10_000_000

ENDS_EARLY = "The file ends early, so text may be missing."
ENCRYPTED = Failure(
    Reason.PARSE_FAILED, "The document is encrypted, and needs a password. Use another source."
)


def within_limit(markdown: str) -> tuple[str, list[str]]:
    """The text, and a warning if it had to be cut."""
    if len(markdown) <= MAX_CHARS:
        return markdown, []
    return markdown[:MAX_CHARS], [f"Only the first {MAX_CHARS:,} characters were read."]
