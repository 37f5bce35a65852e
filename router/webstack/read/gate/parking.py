"""What gives away a parked domain that is full of adverts."""

import re
from itertools import takewhile

from webstack.read.gate.phrases import fold, phrases
from webstack.read.gate.view import View
from webstack_common.failures import Reason

_DOMAIN = re.compile(r"(?:[^\W_][\w-]*\.)+(?!js|py|md|html?|php|txt|pdf)[^\W\d_]{2,12}(?:$|\s)")


def has_domain_title(page: View) -> bool:
    heading = next((line.text for line in page.lines if line.role == "heading"), "")
    return bool(_DOMAIN.match(page.evidence.title) or _DOMAIN.fullmatch(heading))


def parking_signs(page: View) -> int:
    """The offer often stands in a link, a header or a footer, and so does the label of the adverts."""
    small_print = fold(page.evidence.small_print)
    is_named = has_domain_title(page)
    texts = [text for line, text in page.said if line.role == "link" or is_named]
    is_offered = any(map(phrases(Reason.PARKED_DOMAIN, "notices").search, [*texts, small_print]))
    is_advert = phrases(Reason.PARKED_DOMAIN, "adverts").search
    # A real site says something of its own before its "related links".
    start = takewhile(
        lambda pair: pair[0].role != "text" or is_advert(pair[1]) or pair[1] in page.titles, page.said
    )
    has_adverts = any(is_advert(text) for _, text in (page.said if is_offered else start)) or bool(
        is_advert(small_print)
    )
    signs = is_offered + has_adverts
    return signs if signs > 1 or is_named else 0
