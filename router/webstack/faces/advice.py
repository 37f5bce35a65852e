"""Advice in the terms of the face that gives it.

The core names options as /v1 does. Its text is reworded here, and not where it is written, since it may
come from the cache or from a server.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar, cast

from webstack.models.acquire import AcquireRequest
from webstack.models.answer import AnswerRequest
from webstack.models.base import Reply
from webstack.models.extract import ExtractRequest
from webstack.models.map import MapRequest
from webstack_common.failures import Failure

T = TypeVar("T")

Terms = Mapping[str, str]
"""What a face has, by its name on /v1, and how the face spells it. Beside the request's fields:
`extract` and `doctor` for those calls, `teaser` if a paywall's teaser is handed over, and `timeout` if the
client's own timeout sets the deadline."""

# Each piece of advice, and its wordings. A face gets the first for which it has every {term}.
_WORDINGS: dict[str, tuple[str, ...]] = {
    "Raise deadline_seconds, or use a deeper mode.": (
        "Raise {deadline_seconds}, or use a deeper {mode}.",
        "Raise {deadline_seconds}.",
        "Try again, or use a deeper {mode}.",
        "Try again, or allow a longer {timeout}.",
        "Try again.",
    ),
    "Raise deadline_seconds, or ask again:": (
        "Raise {deadline_seconds}, or ask again:",
        "Allow a longer {timeout}, or ask again:",
        "Ask again:",
    ),
    "Raise deadline_seconds.": ("Raise {deadline_seconds}.", "Allow a longer {timeout}.", "Try again."),
    "in another call, or use a deeper mode.": (
        "in another call, or use a deeper {mode}.",
        "in another call.",
    ),
    "Raise it, or ask for fewer pages.": (
        "Raise {max_chars} or {max_tokens}, or ask for fewer pages.",
        "Raise {max_tokens}, or ask for fewer pages.",
        "Ask for fewer pages.",
    ),
    "Pass next_cursor exactly": ("Pass {cursor} exactly", "Pass it exactly"),
    "Read it again without the cursor.": (
        "Or the options differ: send the same ones as before, or start again without {cursor}.",
        "Read it again.",
    ),
    "Try other words, or read the page or a section without a query.": (
        "Try other words, or read the page or a section with {extract} and no query.",
        "Try other words.",
    ),
    "Narrow the URL, or add exclude.": ("Narrow the URL, or add {exclude}.", "Narrow the URL."),
    "Narrow the URL, or raise limit.": ("Narrow the URL, or raise {limit}.", "Narrow the URL."),
    "Try another source, or exclude less.": (
        "Try another {source}, or leave out {exclude}.",
        "Try another URL of the site.",
    ),
    "Use extract with whole_page to get them.": (
        "Use {whole_page} to get them.",
        "Ask {extract} for the whole page to get them.",
        "",
    ),
    "Use extract with a query": ("Use {extract} with a query", "Read the page"),
    "; extract with a query needs none.": ("; {extract} with a query needs none.", "."),
    "Extract with a query needs no model.": ("With a query, {extract} needs no model.", ""),
    "Only a teaser is free to read. Cite it as a teaser, or use another source.": (
        "Only a teaser is free to read. Cite it as a {teaser}, or use another source.",
        "All but a teaser is behind a paywall. Use another source.",
    ),
    "`webstack doctor`": ("{doctor}", "`webstack doctor` on the server"),
    "; /docs lists its fields.": (".",),
    "`selector` ": ("`{selector}` ", "The selector "),
    "`exclude_selector` ": ("`{exclude_selector}` ", "The selector of what to drop "),
}
_OPTIONS = sorted(
    {
        name
        for model in (AcquireRequest, AnswerRequest, ExtractRequest, MapRequest)
        for name in model.model_fields
    }
)
# Other advice marks an option with backticks, unless an underscore already tells it from a plain word.
_OPTION = re.compile(
    rf"(?<!\S)(?:`({'|'.join(_OPTIONS)})`|({'|'.join(name for name in _OPTIONS if '_' in name)})\b)"
)
_ADVICE = re.compile("|".join(map(re.escape, _WORDINGS)))
_SENTENCE_END = re.compile(r"(?<=\.) ")


def fit(message: str, terms: Terms) -> str:
    """Advice with no wording above is respelled, and its sentence left out if the face lacks the option."""

    def word(advice: re.Match[str]) -> str:
        wordings = _WORDINGS[advice[0]]
        usable = (text for text in wordings if terms.keys() >= set(re.findall(r"{(\w+)}", text)))
        return next(usable).format_map(terms)

    def respell(sentence: str) -> str:
        if any(option not in terms for match in _OPTION.findall(sentence) for option in match if option):
            return ""
        return _OPTION.sub(lambda name: f"`{terms[name[1]]}`" if name[1] else terms[name[2]], sentence)

    worded = _ADVICE.sub(word, message)
    # A message is never dropped whole, since it also says what went wrong.
    return " ".join(filter(None, map(respell, _SENTENCE_END.split(worded)))) or worded


def fit_result(result: T, terms: Terms) -> T:
    """A copy, with every error and warning fitted. A page's text is left alone."""
    if isinstance(result, Failure):
        return cast(T, replace(result, detail=fit(result.message, terms)))
    if isinstance(result, list):
        return cast(T, [fit_result(item, terms) for item in result])
    if not isinstance(result, Reply):
        return result
    changes: dict[str, Any] = {}
    for name, value in result:
        if name == "message":
            changes[name] = fit(value, terms)
        elif name == "warnings":
            changes[name] = [fit(warning, terms) for warning in value]
        elif name in ("error", "results", "source", "sources"):
            changes[name] = fit_result(value, terms)
    return cast(T, result.model_copy(update=changes)) if changes else result
