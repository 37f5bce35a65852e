"""Takes out of a report what would tell a stranger about the user's machine."""

import re
from collections.abc import Iterator

from pydantic import SecretStr

from webstack.settings import Settings
from webstack_common.wire import Component

_LEAST_CHARS = 4  # A shorter value would blank out parts of ordinary words.
# A server's report speaks of settings that we do not have, so these go by their shape.
_SHAPES = {
    "<url>": r"\b[a-z][a-z0-9+.-]*://[^\s`'\"]*[^\s`'\".,;)]",
    "<email>": r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "<path>": r"(?<![\w>/])~?(?:/[^\s/`'\"]+)+/[^\s`'\"]*[^\s`'\".,;)]",
    "<address>": r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?::\d+)?(?!\.?\d)"
    r"|\[?(?:[\da-f]{0,4}:){3,7}[\da-f]{0,4}\]?",
}


def redacted(parts: list[Component], settings: Settings) -> list[Component]:
    values = {
        *_secrets(dict(settings)),
        str(settings.data_dir),
        settings.chromium or "",
        settings.openai_model or "",
    }
    known = sorted((value for value in values if len(value) >= _LEAST_CHARS), key=len, reverse=True)

    def clean(text: str) -> str:
        for value in known:
            text = text.replace(value, "<hidden>")
        for label, shape in _SHAPES.items():
            text = re.sub(shape, label, text)
        return text

    return [
        part.model_copy(update={"detail": clean(part.detail), "fix": part.fix and clean(part.fix)})
        for part in parts
    ]


def _secrets(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, dict):
        for item in value.values():
            yield from _secrets(item)
