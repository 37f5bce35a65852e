from unittest.mock import patch

import numpy as np
import pytest

from tests.support.html import convert, markdown, prose, site_page

PRODUCT = (
    "<title>Steel kettle</title><meta property=og:type content=product>"
    "<link rel=canonical href=https://kettle.example/products/steel-kettle>"
    """<script type=application/ld+json>{"@type": "Product", "name": "Steel kettle"}</script>"""
)


@pytest.fixture(autouse=True)
def model_keeps_all_but_the_menus():
    def chances(self, layout, hints, vote):
        return np.array([0.0 if "Menu" in block.text else 1.0 for block in layout.blocks])

    with patch("webstack_tier1.html.model.Model.chances", chances):
        yield


def thread(*texts):
    posts = "".join(
        f"<div class=post><div><a class=username href=/x>member{n}</a></div><div class=b>{text}</div></div>"
        for n, text in enumerate(texts)
    )
    return markdown(site_page(f"<h1>Why is my kettle slow?</h1>{posts}"), link_targets=False)


def test_a_reply_that_quotes_a_post_keeps_its_opening():
    text = thread(prose(2), f"<blockquote><div>member0 said:</div>{prose(2)}</blockquote>{prose(1, 2)}")
    assert (text.count("Part 0"), text.count("Part 1"), text.count("Part 2")) == (2, 1, 1)
    assert (
        "> member0 said:\n>\n> Part 0 of the kettle is its queue, which an operator sets up once and then "
        "leaves alone. When a job cannot …\n\nPart 2"
    ) in text


def test_a_quotation_that_was_changed_or_is_from_elsewhere_stays_whole():
    changed = prose(2).replace("free worker", "idle worker")
    text = thread(
        prose(2), f"<blockquote>{changed}</blockquote>Fixed.", f"<blockquote>{prose(2, 4)}</blockquote>"
    )
    assert (text.count("idle worker"), text.count("free worker")) == (2, 4)


def test_a_quotation_is_never_cut_within_a_number():
    post = f"<p>{'It boils. ' * 9}It costs 1 250 000<sup>99</sup> kr now. {'That is much. ' * 12}</p>"
    assert "> " + "It boils. " * 9 + "It costs 1 250 000.99 kr …" in thread(
        post + prose(2), f"<blockquote>{post}</blockquote>Dear."
    )


def test_a_product_is_described_once_and_keeps_its_short_repeats():
    sizes = "".join(f"<h3>{size}</h3><p>In stock</p>" for size in ("Small", "Large"))
    content = (
        "<div class='product product-single'><h1 class=product-title>Steel kettle</h1><p class=price>€39</p>"
        f"<button>Add to cart</button><div class=product-description>{prose(3)}</div>{sizes}{prose(3)}</div>"
    )
    document = convert(site_page(content, head=PRODUCT))
    assert [document.markdown.count(text) for text in ("Part 0", "Part 2", "In stock")] == [1, 1, 2]
    assert document.warnings == []
    assert markdown(site_page(content, head=PRODUCT), whole_page=True).count("Part 0") == 2


def test_an_article_says_twice_what_its_author_said_twice():
    content = f"<h1>Kettle song</h1>{prose(2)}<blockquote>{prose(2)}</blockquote>{prose(2)}"
    assert markdown(site_page(content)).count("Part 1") == 3


@pytest.mark.parametrize("extra", ["", "<p>€39</p><p><code>brew()</code></p>"])
def test_a_reference_that_the_model_takes_for_a_product_keeps_its_repeats(extra):
    entries = "".join(f"<h2>Method {n}</h2>{prose(3)}" for n in range(2))
    likeness = {"article": 0.0, "product": 9.0, "collection": 0.0}
    with patch("webstack_tier1.html.model.Model.likeness", return_value=likeness):
        assert markdown(site_page(f"<h1>Kettle API</h1>{extra}{entries}")).count("Part 1") == 2


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("<s>next free</s>", "~~next free~~"),
        ("next free<img src=/graph.png alt=Graph>", "Graph"),
        ("<a href=/other>next free</a>", "next free worker.\n\nFixed"),
    ],
)
def test_a_quotation_keeps_what_its_markup_adds(change, expected):
    quoted = prose(2) + prose(1, 2).replace("next free", change)
    assert expected in thread(prose(3), f"<blockquote>{quoted}</blockquote>Fixed.")


def test_an_answer_within_a_quotation_stays_though_it_was_said_before():
    quoted = f"{prose(2)}<p>Yes</p>{prose(2, 2)}"
    text = thread(f"{prose(4)}<p>Yes</p>", f"<blockquote>{quoted}</blockquote>See above.")
    assert "…\n>\n> Yes\n>\n> Part 2" in text


def test_a_picture_after_a_shortened_quotation_stays():
    reply = f"<blockquote>{prose(2)}</blockquote><img src=/graph.png alt=Graph>{prose(1, 2)}"
    assert "…\n\nGraph\n\nPart 2" in thread(prose(2), reply)


def test_two_variants_each_keep_the_text_that_they_share():
    variants = "".join(f"<h3>{name}</h3>{prose(1, 5)}<p>€4</p>" for name in ("Red", "Blue"))
    content = (
        "<div class='product product-single'><h1 class=product-title>Steel kettle</h1><p class=price>€39</p>"
        f"<button>Add to cart</button><div class=product-description>{prose(3)}{variants}</div></div>"
    )
    text = markdown(site_page(content, head=PRODUCT))
    assert (text.count("Part 5"), text.count("€4")) == (2, 2)
