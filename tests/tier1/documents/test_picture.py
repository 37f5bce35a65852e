import pytest

from tests.support.documents import picture, text
from tests.support.programs import require
from webstack_common.wire import Snapshot
from webstack_tier1.documents import picture as picture_module
from webstack_tier1.documents.picture import convert_picture

NOTICE = picture(text(72, 700, "The harbour closes"))


def read(body):
    return convert_picture(Snapshot(url="https://example.com/a.png", body=body))


@pytest.mark.parametrize(
    ("body", "reason", "cause"),
    [(picture(""), "unsupported_content_type", "no text"), (NOTICE[:200], "parse_failed", "damaged")],
    ids=["blank", "cut"],
)
def test_a_picture_that_gives_no_text_says_why(body, reason, cause):
    require("tesseract")
    failure = read(body)
    assert failure.reason == reason
    assert cause in failure.message


def test_a_vast_picture_is_refused(monkeypatch):
    require("tesseract")
    monkeypatch.setattr(picture_module, "MAX_PIXELS", 1000)
    assert read(NOTICE).reason == "too_large"


def test_without_tesseract_the_error_names_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "Tesseract" in read(NOTICE).message
