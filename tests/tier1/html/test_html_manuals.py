"""In a manual, a table of names or a list of sections is text, whatever the model says."""

from unittest.mock import patch

import numpy as np
import pytest

from tests.support.html import markdown, prose, site_page

SECTIONS = "".join(f"<dt><a href=part{n}.html>7.{n}. Spout {n}</a></dt>" for n in (1, 2))
JAVADOC = "<title>Kettle guide</title><meta name=generator content=javadoc/PackageWriter>"


@pytest.fixture(autouse=True)
def model_keeps_only_prose():
    def chances(self, layout, hints, vote):
        return np.array([float(block.text.startswith("Part")) for block in layout.blocks])

    with patch("webstack_tier1.html.model.Model.chances", chances):
        yield


def read(ending, **head):
    return markdown(site_page(f"<main><h1>Kettle guide</h1>{prose(6)}{ending}</main>", **head))


def test_a_generated_page_keeps_its_bare_links():
    ending = "<div class=x><a href=Urn.html>Urn</a></div><div class=nav><a href=/>Overview</a></div>"
    text = read(ending, head=JAVADOC)
    assert ("Urn" in text, "Overview" in text, "Menu" in text) == (True, False, False)
    assert "Urn" not in read(ending)


def test_a_chapter_keeps_the_list_of_its_other_pages():
    assert "7.2. Spout 2" in read(f"<div class=toc><dl>{SECTIONS}</dl></div>")
