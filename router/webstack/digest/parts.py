"""Which pages of a long PDF a request needs."""

from webstack.digest.allowance import Allowance
from webstack.digest.paging import cursor_pages
from webstack.digest.sections import page_number
from webstack_common.wire import PageRequest

_MOST_CHARS_PER_TOKEN = 6  # Of prose. Too few pages cost only a shorter part.
_ALL = PageRequest()


def pages_for(
    allowance: Allowance, fragment: str | None, cursor: str | None, *, needs_all: bool
) -> tuple[PageRequest, bool]:
    """The pages, and whether a cursor that was made for a part asks for them."""
    chars = min(allowance.chars, (allowance.tokens or allowance.chars) * _MOST_CHARS_PER_TOKEN)
    if cursor and (wanted := cursor_pages(cursor, chars)):
        return wanted, True
    if fragment and (number := page_number(fragment)):
        return PageRequest(first=number, last=number), False
    return (_ALL if fragment or cursor or needs_all else PageRequest(chars=chars)), False
