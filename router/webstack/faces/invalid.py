"""Pydantic's complaints as our own failure."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from webstack_common.failures import Failure, Reason

_MAX_PROBLEMS = 3
_WORDS = {
    "extra_forbidden": "unknown field",
    "missing": "required",
    "string_type": "expected text",
    "greater_than_equal": "expected at least {ge}",
    "greater_than": "expected more than {gt}",
    "less_than_equal": "expected at most {le}",
    "list_type": "expected a list",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "expected a whole number"),
    **dict.fromkeys(("float_type", "float_parsing"), "expected a number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "expected true or false"),
}
_PYDANTIC_OPENING = re.compile(r"^(Input should be|(String|List|Value) should have) ")


def invalid_request(errors: Iterable[Mapping[str, Any]]) -> Failure:
    """Names each bad field, and quotes none of the values."""
    problems = []
    for error in list(errors)[:_MAX_PROBLEMS]:
        if error["type"] == "json_invalid":
            return Failure(Reason.INVALID_REQUEST, "The body is not valid JSON.")
        place = ".".join(str(part).partition("?")[0][:40] for part in error["loc"] if part != "body")
        message = _WORDS.get(error["type"], "").format_map(error.get("ctx", {}))
        message = message or _PYDANTIC_OPENING.sub("expected ", error["msg"])
        message = message.removeprefix("Value error, ").replace(" after validation", "")
        problems.append(f"{place or 'request'}: {message}")
    return Failure(Reason.INVALID_REQUEST, "; ".join(problems) + ".")
