"""Text that something covers is not read, and text that shows through is."""

import pytest

from tests.support.documents import pdf, scan, text
from webstack_common.wire import ConvertOptions, Snapshot
from webstack_tier1.documents.pdf import convert_pdf, pages

LINE = text(72, 700, "Witness Ada Quill spoke first today")
BOX = "113 697 47 13 re f "
PLACE = "/Rect [113 697 160 710]"
CHECKS = "q 47 0 0 13 113 697 cm BI /W 2 /H 1 /BPC 8 /CS /G /F /AHx ID 20e0> EI Q "
WHOLE, REDACTED = "Witness Ada Quill spoke first today", "Witness spoke first today"


def body_of(page, **parts):
    document = convert_pdf(
        Snapshot(url="https://example.com/a.pdf", body=pdf(page, **parts)), ConvertOptions()
    )
    return document.markdown.removeprefix("<!-- page 1 -->\n\n")


@pytest.mark.parametrize(
    ("page", "parts"),
    [
        (LINE + CHECKS, {}),
        (LINE + "q 1 0 0 1 100 690 cm /form Do Q", {"form": "13 7 47 13 re f"}),
        ("/form Do " + BOX, {"form": LINE}),
        ("/form Do", {"form": LINE + BOX}),
        (LINE + "300 300 20 20 re " + BOX, {}),
        (LINE + "13 w 113 703.5 m 160 703.5 l S", {}),
        (LINE, {"annotations": f"<</Subtype /Square {PLACE} /IC [0 0 0] /C [0 0 0]>>"}),
        (
            LINE,
            {"annotations": f"<</Subtype /Stamp {PLACE} /AP <</N FORM>>>>", "form": "1 g 0 0 612 792 re f"},
        ),
    ],
    ids=["picture", "box in a form", "text in a form", "both", "two boxes", "marker", "square", "stamp"],
)
def test_covered_words_are_left_out(page, parts):
    assert body_of(page, **parts) == REDACTED


@pytest.mark.parametrize(
    ("page", "parts"),
    [
        (CHECKS + LINE, {}),
        (LINE + "q 47 0 0 13 113 697 cm BI /W 8 /H 1 /IM true /F /AHx ID ff> EI Q", {}),
        (LINE, {"annotations": f"<</Subtype /Square {PLACE} /C [1 0 0]>>"}),
        (LINE, {"annotations": f"<</Subtype /Square {PLACE} /IC [0 0 0] /F 2>>"}),
        (LINE, {"annotations": f"<</Subtype /Square {PLACE} /IC [1 1 0] /CA 0.4>>"}),
    ],
    ids=["backdrop", "clear picture", "frame", "hidden", "see-through"],
)
def test_words_that_show_are_kept(page, parts):
    assert body_of(page, **parts) == WHOLE


def test_a_value_that_is_written_over_its_like_is_whole_and_in_its_place():
    old = text(72, 700, "Pay") + text(123, 700, "euros now") + text(95, 700, "1200")
    assert body_of(old + "q 1 g 94 697 27 13 re f Q " + text(95, 700, "1500")) == "Pay 1500 euros now"


def test_a_note_that_covers_a_value_takes_its_place():
    note = f"<</Subtype /FreeText {PLACE} /Contents (Bo Marsh) /AP <</N FORM>>>>"
    assert (
        body_of(LINE, annotations=note, form="1 g 0 0 612 792 re f") == "Witness Bo Marsh spoke first today"
    )


def test_a_bracket_that_sticks_out_does_not_give_the_word_away():
    assert body_of(text(72, 700, "Witness (Quill), spoke") + "117 697 22 13 re f") == "Witness spoke"


@pytest.mark.parametrize("layer", [LINE + "{}", "{}q 3 Tr " + LINE + "Q "], ids=["under", "unpainted"])
def test_a_scans_text_layer_stays_unless_the_scan_is_covered(monkeypatch, layer):
    monkeypatch.setattr(pages.PageReader, "recognise", lambda *_: None)  # OCR would make up for a lost layer.
    page = layer.format(scan(LINE, scale=0.5))
    assert (body_of(page), body_of(page + BOX)) == (WHOLE, REDACTED)


def test_words_that_are_drawn_again_over_their_cover_are_kept():
    page = LINE + text(72, 600, "Then Bo") + "q 1 g 60 690 300 30 re f Q " + LINE
    assert body_of(page) == f"{WHOLE}\n\nThen Bo"


def test_both_copies_of_a_doubled_word_can_be_covered():
    assert body_of(LINE + LINE + BOX) == REDACTED


def test_a_watermark_does_not_bring_covered_words_back(monkeypatch):
    monkeypatch.setattr(pages.PageReader, "recognise", lambda *_: None)
    assert body_of(LINE + BOX + "q 612 0 0 792 0 0 cm BI /W 8 /H 1 /IM true /F /AHx ID ff> EI Q") == REDACTED


def test_a_page_sized_picture_without_letters_is_no_scan(monkeypatch):
    monkeypatch.setattr(pages.PageReader, "recognise", lambda *_: None)
    picture = "q 612 0 0 792 0 0 cm BI /W 1 /H 2 /BPC 8 /CS /G /F /AHx ID e0c0> EI Q "
    assert body_of(LINE + picture + text(72, 600, "Next slide")) == "Next slide"
