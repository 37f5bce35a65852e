"""What a model is shown of a page."""

from functools import partial
from typing import Literal, NamedTuple

from webstack.core.digesting import Digester, is_long
from webstack.digest.allowance import Allowance
from webstack.digest.excerpt import Excerpt, PageText
from webstack.digest.interrupt import run_stoppable
from webstack.digest.page_search import SKIMMED, PageSearch
from webstack.digest.passages import GAP
from webstack.digest.tokens import estimate_tokens
from webstack_common.failures import Failure

LOGIN_UNUSED = "The site's login was not used, since the page would go to a model. Add `login` to allow that."
_OPENING = Allowance(2_000, tokens=500, count=estimate_tokens)


class ModelView(NamedTuple):
    text: str
    extent: Literal["whole", "first part", "passages"]
    warnings: list[str]


async def model_view(page: PageText, query: str, room: Allowance, digester: Digester) -> ModelView | Failure:
    if is_long(page) and (failure := await digester.lay_out(page)):
        return failure
    start = await run_stoppable(partial(page.first_part, room))
    if not start.truncated:
        return ModelView(start.markdown, "whole", [*start.warnings])
    search = await digester.search(page, query)
    if isinstance(search, Failure):
        return search
    return await run_stoppable(partial(_with_matches, page, start, search, room))


def _with_matches(page: PageText, start: Excerpt, search: PageSearch, room: Allowance) -> ModelView:
    # The opening serves questions about the page as a whole, which match no passage well.
    opening = page.first_part(_OPENING).markdown
    matches = search.excerpt(room.after(opening + GAP))
    if not matches.passages:
        return ModelView(start.markdown, "first part", [*start.warnings])
    warnings = [*start.warnings, *[SKIMMED] * search.is_skimmed]
    return ModelView(opening + GAP + matches.markdown, "passages", warnings)
