import gzip

import pytest

from tests.support.documents import archive, docx, pdf
from webstack_common.formats import Format, sniff

CASES = {
    "PDF called HTML": ("text/html", pdf(""), Format.PDF),
    "PDF after a blank line": ("", b"\r\n" + pdf(""), Format.PDF),
    "page called a PDF": ("application/pdf", b"<!DOCTYPE html><title>Sign in</title>", Format.HTML),
    "text about PDF": ("text/plain", b"A PDF starts with %PDF-1.4", Format.TEXT),
    "DOCX called a ZIP": ("application/zip", docx("Tides"), Format.OFFICE),
    "ZIP": ("application/zip", archive({"a.txt": "Tides"}), Format.UNSUPPORTED),
    "gzip called text": ("text/plain", gzip.compress(b"Tides", mtime=0), Format.UNSUPPORTED),
    "image called HTML": ("text/html", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", Format.PICTURE),
    "HTML source": ("Text/Plain; charset=utf-8", b"<!doctype html>", Format.TEXT),
    "fragment without a type": ("", b"<h1>Tides</h1>", Format.HTML),
    "UTF-16 page without a type": ("", "<html><p>Tides".encode("utf-16"), Format.HTML),
    "UTF-16 text": ("text/plain", "Tides".encode("utf-16"), Format.TEXT),
    "RSS with a doctype": (
        "text/xml",
        b'<?xml version="1.0"?><!DOCTYPE rss SYSTEM "a.dtd">\n<rss>',
        Format.FEED,
    ),
    "feed after a long comment": ("application/atom+xml", b"<!--" + b" " * 3000 + b"--><feed>", Format.FEED),
    "other XML": ("text/xml", b"<feedback/>", Format.TEXT),
    "Colab notebook": ("text/plain", b'{\n "nbformat": 4,\n "cells": [', Format.NOTEBOOK),
    "JSON about cells": ("application/json", b'{"cells": [{"cell_type": "neuron"}]}', Format.TEXT),
    "saved message": ("text/plain", b"Received: from a\r\n by b\r\nSubject: Tides\r\n\r\nHello", Format.MAIL),
    "patch": ("text/plain", b"From: a\nMIME-Version: 1.0\nSubject: [PATCH 1/2] Tides\n\n", Format.TEXT),
    "YAML": ("text/plain", b"name: tides\nfrom: leith\n", Format.TEXT),
    "text about GIF": ("text/plain", b"GIF89a is the header of a GIF file.", Format.TEXT),
    "TypeScript": ("video/mp2t", b"export const a = 1", Format.TEXT),
}


@pytest.mark.parametrize(("content_type", "body", "expected"), CASES.values(), ids=CASES)
def test_sniff(content_type, body, expected):
    assert sniff(content_type, body) is expected
