from unittest.mock import patch

import numpy as np
import pytest

from tests.support.html import markdown, prose, site_page

STORIES = (
    "<ul><li><a href=/a>Ten odd uses for steam</a></li><li><a href=/b>Why tea is getting dearer</a></li></ul>"
)


def read(content, *, liked=("Part",), above="<h1>Kettle guide</h1>"):
    """With a model that is sure of the blocks that hold a `liked` word, and rejects all others."""

    def chances(self, layout, hints, vote):
        return np.array([float(any(word in block.text for word in liked)) for block in layout.blocks])

    with patch("webstack_tier1.html.model.Model.chances", chances):
        return markdown(site_page(f"{above}<div>{content}</div>"), link_targets=False)


@pytest.mark.parametrize(
    "between",
    [
        "<p>Advertisement</p>",
        "<p>- Anzeige -</p>",
        "<p>Click to expand...</p>",
        "<p><b>Read also:</b> <a href=/a>Ten odd uses for steam in the home</a></p>",
        "<figure><div class=video-player></div><figcaption>Watch the kettle boil</figcaption></figure>",
        "<h4 class=related-story><a href=/a>Ten odd uses for steam</a></h4>",
    ],
)
def test_what_the_site_puts_between_paragraphs_goes(between):
    assert read(prose(3) + between + prose(3, 3), liked=("Part", "Read")) == read(prose(6))


@pytest.mark.parametrize(
    "ending", ["<h3>Comments</h3><p>comments</p>", "<p>Like this story? Share it with a friend!</p>", STORIES]
)
def test_what_the_site_puts_after_the_last_paragraph_goes(ending):
    assert read(prose(6) + ending, liked=("Part", "Like")) == read(prose(6))


@pytest.mark.parametrize(
    ("ending", "wanted"),
    [
        ("<p>Der größte Posten war:</p><p>Werbung</p>", "Werbung"),
        ("<ul><li>Rent</li><li>Advertisement</li></ul>", "Advertisement"),
        ("<h3>Comments</h3><p>A line that starts with a hash is skipped.</p>", "Comments"),
        ("<p>Subscribe to our plan for $5 a month.</p>", "$5"),
        ("<p>Related: the lid was recalled, as <a href=/a>we said</a> last spring.</p>", "recalled"),
        (f"<p>We drew on these:</p>{STORIES}", "Ten odd uses"),
        (f"<pre>boil()</pre>{prose(1, 6)}{STORIES}", "Ten odd uses"),
    ],
)
def test_the_same_words_stay_where_they_are_the_authors(ending, wanted):
    assert wanted in read(prose(6) + ending, liked=("Part", "$5", "recalled"))


def test_a_short_page_keeps_its_closing_links():
    assert "Ten odd uses" in read(prose(4) + STORIES)


def test_a_quoted_post_stays_in_its_wrapper():
    post = "<div class=frame><blockquote class=twitter-tweet><p>We resign.</p></blockquote></div>"
    assert "We resign." in read(prose(3) + post + prose(3, 3))


def test_the_headline_comes_once_unless_its_copy_says_more():
    above = "<div>Kettle guide</div><div>Kettle guide, sold out</div><h1>Kettle guide</h1>"
    text = read(prose(6), liked=("Part", "Kettle guide"), above=above)
    assert text.startswith("Kettle guide, sold out\n\n# Kettle guide\n")


@pytest.mark.parametrize("href", ["/", "https://kettle.example", "//kettle.example/"])
def test_the_name_of_the_site_is_no_headline(href):
    banner = f"<div><h1><a href='{href}'>Steam Weekly</a></h1><div><a href=/about>About</a></div></div>"
    assert read(prose(6), above=banner).startswith("Part 0")
