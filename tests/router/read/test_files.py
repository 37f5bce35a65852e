"""CSV files, notebooks, messages and pictures, through the whole read path."""

import base64
import json
from email.message import EmailMessage

import pytest

from tests.support.documents import picture, text
from tests.support.programs import require
from tests.support.stack import read
from webstack.read.raw import read_text
from webstack_common.wire import Snapshot

PLAIN = 'Port,Fee,Note\nLeith,4.20,"Deep, wide"\nTórshavn,3.10,\n'
PNG = base64.b64encode(bytes(range(256)) * 40).decode()
SAVED = {
    "plain": PLAIN.encode(),
    "Excel UTF-8": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Windows": PLAIN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": PLAIN.replace("\n", "\r").encode(),
    "semicolons": "Port;Fee;Note\nLeith;4.20;Deep, wide\nTórshavn;3.10;\n".encode(),
    "Unicode text": "Port\tFee\tNote\r\nLeith\t4.20\tDeep, wide\r\nTórshavn\t3.10\r\n".encode("utf-16"),
    "sep line": "sep=|\nPort|Fee|Note\nLeith|4.20|Deep, wide\nTórshavn|3.10|".encode(),
    "all quoted": '"Port","Fee","Note"\n"Leith","4.20","Deep, wide"\n"Tórshavn","3.10",""\n'.encode(),
    "empty cells": 'Port,Fee,Note,,\n,,,,\nLeith, 4.20, "Deep, wide",,\nTórshavn,3.10,,,\n,,,,\n\n'.encode(),
}


def read_csv(body, **fields):
    return read_text(
        Snapshot(url="https://example.com/fees.CSV?v=2", content_type="text/plain", body=body, **fields)
    )


@pytest.mark.parametrize("body", SAVED.values(), ids=SAVED)
def test_a_csv_file_reads_the_same_however_it_was_saved(body):
    assert read_csv(body).markdown == PLAIN


def test_a_csv_file_with_broken_quotes_comes_back_exactly():
    assert read_csv(b'a;b\n"1;2\n3;4\n').markdown == 'a;b\n"1;2\n3;4\n'


def test_a_cut_csv_file_does_not_end_in_half_a_number():
    assert read_csv(b"Port,Fee\nLeith,420\nOban,31", cut=True).markdown == "Port,Fee\nLeith,420\n"


@pytest.mark.parametrize("title", ["", "Harbour fees;;\n;;\n"], ids=["bare", "under a title"])
async def test_a_passage_of_a_csv_file_has_its_header_and_whole_rows(stack, site, title):
    rows = "".join(f"Quay {number};{number};none\n" for number in range(900))
    body = f'{title}Port;Fee;Note\n{rows}Ullapool;77;"Closed\nin winter"\n{rows}'
    source = await read(
        stack, site.serve("/export", body, content_type="text/csv"), query="Ullapool", max_chars=300
    )
    assert source.markdown.startswith("Port,Fee,Note\n")
    assert '\nUllapool,77,"Closed\nin winter"' in source.markdown


async def test_a_notebook_is_markdown(stack, site):
    table = "<style>td {color: red}</style><table><tr><th>Port<th>Fee<tr><td>Leith<td>4</table>"
    outputs = [
        {"output_type": "stream", "text": ["10%\r100%\n"]},
        {"output_type": "display_data", "data": {"image/png": PNG, "text/plain": ["<Figure>"]}},
        {"output_type": "execute_result", "data": {"text/html": [table], "text/plain": ["Port Fee"]}},
        {"output_type": "error", "ename": "KeyError", "traceback": ["\x1b[0;31mKeyError\x1b[0m: 'x'"]},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Fees\n", f"![Map](data:image/png;base64,{PNG})"]},
        {"cell_type": "code", "source": ["if x:\n", "    plot()"], "outputs": outputs},
    ]
    notebook = json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4})
    source = await read(stack, site.serve("/fees.ipynb", notebook, content_type="text/plain"))
    assert source.markdown.split("\n\nOutput:\n\n") == [
        "# Fees\n![Map]()\n\n```python\nif x:\n    plot()\n```",
        "```\n100%\n```",
        "*[A picture]*",
        "| Port | Fee |\n| --- | --- |\n| Leith | 4 |",
        "```\nKeyError: 'x'\n```",
    ]
    assert source.title == "Fees"


@pytest.mark.parametrize("content_type", ["message/rfc822", "application/octet-stream"])
async def test_a_message_is_markdown(stack, site, content_type):
    message = EmailMessage()
    message["From"], message["To"] = "Zoë <zoe@example.com>", "ada@example.com"
    message["Subject"], message["Date"] = "Gebühren", "Thu, 02 May 2024 10:00:00 +0200"
    message.set_content("Die Gebühr steigt.", cte="base64")
    html = "<p>Die <a href='https://example.com/fee'>Gebühr</a> steigt."
    message.add_alternative(html, subtype="html", charset="iso-8859-1", cte="base64")
    message.add_attachment(bytes(5000), maintype="application", subtype="pdf", filename="fees.pdf")
    source = await read(stack, site.serve("/a.eml", bytes(message), content_type=content_type))
    assert source.markdown == (
        "# Gebühren\n\n- From: Zoë <zoe@example.com>\n- To: ada@example.com\n"
        "- Date: Thu, 02 May 2024 10:00:00 +0200\n\n"
        "Die [Gebühr](https://example.com/fee) steigt.\n\n*[Attachment: fees.pdf]*"
    )
    assert source.warnings == ["Attachments were not read: fees.pdf."]


@pytest.mark.slow
async def test_a_picture_of_text_is_read_by_ocr(stack, site):
    require("tesseract")
    body = picture(text(72, 700, "The harbour closes at sunset", size=14), "JPEG")
    source = await read(stack, site.serve("/notice", body, content_type="image/jpeg"), mode="research")
    assert (source.markdown, source.warnings) == (
        "The harbour closes at sunset",
        ["Read by OCR, which makes mistakes."],
    )
