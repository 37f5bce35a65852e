import math

import pytest

from webstack.digest.allowance import Allowance
from webstack.digest.excerpt import PageText, excerpt
from webstack.digest.interrupt import Interrupted, Timer
from webstack.digest.page_search import SKIMMED
from webstack.digest.recent import RecentLists
from webstack_common.wire import Document

SHAPES = {
    "paragraphs": ("# Log\n\n", "The crew of ship {} rested.\n\n", "Their zeppelins burned.\n\n", ""),
    "one line": ("", "The crew of ship {} rested. ", "Their zeppelins burned. ", ""),
    "table": ("| Ship | Fate |\n| --- | --- |\n", "| {} | rested |\n", "| zeppelins | burned |\n", ""),
    "code": ("```\n", "rest(ship={})\n", "burned(zeppelins)\n", "```"),
}


def long_page(shape):
    opening, line, answer, closing = SHAPES[shape]
    lines = [line.format(n) for n in range(4000)]
    return Document(markdown="".join([opening, *lines[:3000], answer, *lines[3000:], closing]))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_skim_finds_a_rare_word_in_its_frame_and_says_that_it_skimmed(shape):
    document = long_page(shape)
    part = PageText(document).search("which zeppelin burned", None, skim=True).excerpt(Allowance(1000))
    opening, _, answer, _ = SHAPES[shape]
    assert answer.strip() in part.markdown
    assert part.markdown.startswith(opening.strip())
    assert SKIMMED in part.warnings
    assert all(p.text == document.markdown[p.start : p.end] for p in part.passages)


@pytest.mark.parametrize("shape", SHAPES)
def test_work_that_was_stopped_leaves_nothing_half_done(shape):
    document = long_page(shape)

    def search():
        return excerpt(document, Allowance(1000), query="zeppelin")

    with pytest.raises(Interrupted):
        Timer(-math.inf).run(search)
    assert "zeppelins" in search().markdown


def test_pages_of_one_length_do_not_share_a_layout():
    for text, path in (("# Sea\n\nA gull.", ["Sea"]), ("A gull.\n\n# Sea", [])):
        assert excerpt(Document(markdown=text), Allowance(99), query="gull").passages[0].heading_path == path


def test_the_least_recently_used_list_makes_room():
    recent = RecentLists(4)
    for key in "abac":
        recent.get(key, lambda: ["old", "old"])
    assert [recent.get(key, lambda: ["new"])[0] for key in "acb"] == ["old", "old", "new"]
