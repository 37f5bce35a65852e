import pytest
from pydantic import ValidationError

from webstack_common.actions import Screenshot, Viewport, Wait
from webstack_common.wire import RenderRequest


def request(*actions, **fields):
    return RenderRequest(url="http://site.test/", timeout_seconds=5, actions=list(actions), **fields)


def test_firecrawls_spelling_and_nulls_survive_the_wire():
    sent = request(
        {"type": "screenshot", "fullPage": True, "quality": None, "viewport": {"width": 9, "height": 8}},
        {"type": "wait", "milliseconds": None, "selector": " #a "},
    )
    assert RenderRequest.model_validate_json(sent.model_dump_json()).actions == [
        Screenshot(full_page=True, viewport=Viewport(width=9, height=8)),
        Wait(selector="#a"),
    ]


@pytest.mark.parametrize(
    ("actions", "wait_ms", "message"),
    [
        ([{"type": "wait"}], 0, "either"),
        ([{"type": "wait", "milliseconds": 1, "selector": "a"}], 0, "either"),
        ([{"type": "wait", "milliseconds": 30_000}] * 2, 1, "60 seconds in all"),
        ([{"type": "scrape"}] * 51, 0, "at most 50"),
        ([{"type": "write", "text": "hunter2", "selecter": "a"}], 0, "selecter"),
    ],
)
def test_a_refusal_names_its_cause_and_not_the_typed_text(actions, wait_ms, message):
    with pytest.raises(ValidationError, match=message) as refusal:
        request(*actions, wait_ms=wait_ms)
    assert "hunter2" not in str(refusal.value)
