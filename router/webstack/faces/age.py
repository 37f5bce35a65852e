"""How old a page is, in the words that every face uses."""

from datetime import UTC, datetime

from webstack.models.source import Source

_UNITS = (("d", 86_400), ("h", 3600), ("min", 60), ("s", 1))


def age(source: Source) -> str:
    seconds = max((datetime.now(UTC) - source.fetched_at).total_seconds(), 0) if source.fetched_at else 0
    if seconds < 60 and not source.from_cache:
        return "read now"
    unit, size = next((pair for pair in _UNITS if seconds >= pair[1]), _UNITS[-1])
    return f"{'cached, ' if source.from_cache else ''}read {seconds // size:.0f} {unit} ago"


def change(source: Source) -> str:
    """What a comparison found."""
    if not (found := source.change):
        return ""
    if not found.previous_at:
        return "new, and now tracked"
    other = f"the copy of {found.previous_at:%Y-%m-%d %H:%M} UTC"
    return {"same": "the same as", "changed": "a diff from", "removed": "removed since"}[
        found.status
    ] + f" {other}"
