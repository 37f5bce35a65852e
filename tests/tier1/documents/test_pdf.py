import subprocess
import sys

import psutil
import pytest

from tests.support.documents import lines, pdf, scan, text
from tests.support.programs import require, wait_until
from webstack_common.failures import Reason
from webstack_common.wire import ConvertOptions, Snapshot
from webstack_tier1.documents import ocr
from webstack_tier1.documents.pdf import convert_pdf, selection

LEFT = [
    "Limpets graze on the film of algae",
    "at night and each of them returns",
    "to the same scar before the dawn.",
]
RIGHT = [
    "Crabs shelter under the wet weed",
    "where the water stays much cooler",
    "and the gulls cannot see them go.",
]
NOTICE = text(72, 600, "The harbour closes at sunset", size=20)


def read(body, **options):
    return convert_pdf(Snapshot(url="https://example.com/a.pdf", body=body), ConvertOptions(**options))


def convert(*pages, **parts):
    return read(pdf(*pages, **parts))


def body_of(*pages):
    return convert(*pages).markdown.removeprefix("<!-- page 1 -->\n\n")


@pytest.fixture(scope="module")
def scanned():
    return scan(NOTICE)


@pytest.fixture
def no_tesseract(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


def test_each_page_has_a_marker_and_an_anchor():
    document = convert(text(72, 700, "One"), "", text(72, 700, "Three"))
    assert document.markdown == "<!-- page 1 -->\n\nOne\n\n<!-- page 2 -->\n\n<!-- page 3 -->\n\nThree"
    assert document.markdown[document.anchors["page=3"] :] == "<!-- page 3 -->\n\nThree"
    assert (document.word_count, document.cut, document.warnings) == (2, False, [])


def test_metadata():
    dates = "/CreationDate (D:20240301120000Z) /ModDate (D:20241399)"
    document = convert(NOTICE, info=f"/Title (Tide tables) /Author (Harbour Office) {dates}")
    assert (document.title, document.author) == ("Tide tables", "Harbour Office")
    assert (document.published, document.modified) == ("2024-03-01", None)


def test_large_type_is_a_heading_and_replaces_a_file_name_as_title():
    page = text(72, 720, "Tide pools", size=24) + text(72, 680, "Tenants", size=16) + lines(72, 650, LEFT)
    document = convert(page, info="/Title (Microsoft Word - draft3.docx)")
    assert f"# Tide pools\n\n## Tenants\n\n{' '.join(LEFT)}" in document.markdown
    assert document.title == "Tide pools"


@pytest.mark.parametrize(
    "page",
    [
        lines(72, 700, LEFT) + lines(320, 700, RIGHT),
        "".join(
            text(72, 700 - 14 * row, LEFT[row]) + text(320, 700 - 14 * row, RIGHT[row]) for row in range(3)
        ),
        lines(72, 300, RIGHT) + lines(72, 700, LEFT),
        "0 1 -1 0 700 0 cm " + lines(72, 500, LEFT) + lines(320, 500, RIGHT),
    ],
    ids=["columns", "columns drawn across", "drawn bottom first", "turned"],
)
def test_reading_order(page):
    assert body_of(page) == f"{' '.join(LEFT)}\n\n{' '.join(RIGHT)}"


def test_bold_numbered_line_is_a_heading_but_a_running_head_is_not():
    head = text(72, 760, "4", font="bold") + text(450, 760, "Tide pools", font="bold")
    page = head + text(72, 700, "2 Tenants", font="bold") + lines(72, 680, LEFT)
    assert body_of(page).startswith("4 Tide pools\n\n## 2 Tenants\n\n")


def test_table_keeps_its_columns():
    rows = [["Port", "High", "Low"], ["Leith", "", "0.8"], ["Oban", "4.0", "0.7"]]
    page = "".join(
        text(72 + 100 * x, 700 - 16 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)
    )
    assert (
        body_of(page)
        == "| Port | High | Low |\n| --- | --- | --- |\n| Leith |  | 0.8 |\n| Oban | 4.0 | 0.7 |"
    )


def test_code_keeps_its_indentation():
    code = ["def boil(kettle):", "    # until it sings", "    kettle.heat()", "", "boil(mine)"]
    assert body_of(lines(72, 700, code, font="mono")) == "```\n" + "\n".join(code) + "\n```"


def test_broken_words_are_mended_and_compounds_kept():
    page = lines(
        72,
        700,
        ["The well-known limpet grazes the sea-", "weed all night and it is also well-", "known here."],
    )
    assert (
        body_of(page) == "The well-known limpet grazes the seaweed all night and it is also well-known here."
    )


def test_text_cannot_pass_for_a_marker_or_a_heading():
    markdown = body_of(text(72, 700, "<!-- page 9 -->") + text(72, 600, "# of boats"))
    assert markdown == "<\\!-- page 9 -->\n\n\\# of boats"


def test_scan_is_read_by_ocr(scanned):
    require("tesseract")
    document = convert(text(72, 700, "Cover"), scanned + text(72, 20, "Library copy"))
    assert "The harbour closes at sunset" in document.markdown[document.anchors["page=2"] :]
    assert document.warnings == ["Read by OCR, which makes mistakes: page 2."]
    assert not document.cut


def test_scan_without_tesseract_is_a_typed_error(scanned, no_tesseract):
    failure = convert(scanned)
    assert failure.reason is Reason.UNSUPPORTED_CONTENT_TYPE
    assert "Tesseract" in failure.message


def test_scanned_pages_among_others_are_never_lost_silently(scanned, no_tesseract):
    document = convert(NOTICE, scanned, scanned, NOTICE)
    assert document.cut
    assert document.warnings == ["Not read: pages 2-3 (Tesseract is not installed)."]
    assert document.markdown.count("This page was not read") == 2


def test_ocr_stops_at_its_limit(scanned, monkeypatch):
    require("tesseract")
    monkeypatch.setattr(ocr, "MAX_SECONDS", 0)
    document = convert(NOTICE, scanned)
    assert document.cut
    assert "page 2 (there was no time for more OCR" in document.warnings[0]


def test_page_limit_is_reported(monkeypatch):
    monkeypatch.setattr(selection, "MAX_PAGES", 2)
    document = convert(NOTICE, NOTICE, NOTICE)
    assert (document.cut, document.warnings) == (
        True,
        ["This is pages 1-2 of 3. Add #page=N to the URL for any other."],
    )


def test_file_that_ends_early_is_marked_as_cut():
    body = pdf(NOTICE, NOTICE).removesuffix(b"%%EOF\n")
    document = read(body)
    assert (document.cut, document.warnings) == (True, ["The file ends early, so text may be missing."])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends a child with its parent")
def test_tesseract_dies_with_a_killed_worker(tmp_path):
    slow = tmp_path / "tesseract"
    slow.write_text("#!/bin/sh\nexec /bin/sleep 60\n")
    slow.chmod(0o755)
    program = "from webstack_tier1.documents.ocr import Ocr; Ocr(60).read(bytes)"
    with subprocess.Popen(
        [sys.executable, "-c", program], cwd=tmp_path, env={"PATH": str(tmp_path)}
    ) as worker:
        children = psutil.Process(worker.pid).children
        (child,) = wait_until(lambda: [child for child in children() if child.name() == "sleep"])
        worker.kill()

    def has_ended():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert wait_until(has_ended)


def test_encrypted_pdf_says_so():
    key = "<" + "ab" * 32 + ">"
    failure = convert(
        NOTICE, trailer=f"/Encrypt <</Filter /Standard /V 1 /R 2 /P -4 /O {key} /U {key}>> /ID [<00> <00>]"
    )
    assert failure.reason is Reason.PARSE_FAILED
    assert "encrypted" in failure.message


@pytest.mark.parametrize(
    "body", [b"%PDF-1.7\nnothing", pdf(NOTICE)[:200], pdf("")], ids=["garbage", "cut", "blank"]
)
def test_pdf_without_text_is_never_a_success(body):
    assert read(body).reason is Reason.PARSE_FAILED
