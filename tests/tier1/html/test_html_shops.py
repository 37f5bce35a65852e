from unittest.mock import patch

import numpy as np
import pytest

from tests.support.html import convert, prose, site_page
from webstack_tier1.html.content import MAY_LACK_CONTENT

PRODUCT = "<title>Steel kettle</title><meta property=og:type content=product>"
OFFER = f"<div class=buy><h1>Steel kettle</h1><p>€39.90</p></div><div>{prose(4)}</div>"
LIKE_A_PRODUCT = {"article": -4.0, "product": 5.0, "collection": 2.5}
LIKE_A_COLLECTION = {"article": -4.0, "product": 3.0, "collection": 3.0}


def tiles(count, first=0, href="/goods/{}", picture="<img src=/p.jpg>"):
    return "".join(
        f"<div class=c><a href='{href.format(n)}'>{picture}</a><div><p>New</p>"
        f"<div><a href='{href.format(n)}'>Teapot no. {n} in clay</a></div>"
        f"<div><div>od</div><div>{20 + n},50 zł</div></div></div></div>"
        for n in range(first, first + count)
    )


def read(content, likeness, *, liked=("Part",), head=PRODUCT):
    """With a model that is sure of the blocks that hold a `liked` word, and rejects all others."""

    def chances(self, layout, hints, vote):
        return np.array([float(any(word in block.text for word in liked)) for block in layout.blocks])

    with (
        patch("webstack_tier1.html.model.Model.chances", chances),
        patch("webstack_tier1.html.model.Model.likeness", return_value=likeness),
    ):
        return convert(site_page(content, head), link_targets=False)


@pytest.mark.parametrize(
    "grid",
    [
        tiles(9),
        tiles(9, picture="<div class=lazyImage></div>"),
        "".join(f"<div class=row>{tiles(3, first)}</div>" for first in (0, 3, 6)),
    ],
)
def test_a_collection_keeps_each_name_and_price_though_the_model_prefers_its_essay(grid):
    text = read(f"<h1>Teapots</h1><div>{grid}</div><div>{prose(8)}</div>", LIKE_A_COLLECTION).markdown
    assert all(f"Teapot no. {n} in clay\n\nod\n\n{20 + n},50 zł" in text for n in range(9))
    assert "New" not in text


def test_goods_below_a_long_text_are_not_what_it_is_for():
    text = read(f"<h1>On tea</h1><div>{prose(14)}</div><div>{tiles(9)}</div>", LIKE_A_COLLECTION).markdown
    assert "Teapot" not in text


def test_a_product_loses_other_goods_with_their_heading_and_says_so():
    shelf = f"<div><h2>Often bought</h2><div>{tiles(6)}</div></div>"
    document = read(OFFER + shelf, LIKE_A_PRODUCT, liked=("Part", "Teapot", "zł", "Often"))
    assert [word in document.markdown for word in ("€39.90", "Part 3")] == [True, True]
    assert [word in document.markdown for word in ("Teapot", "zł", "Often")] == [False, False, False]
    assert document.warnings[0].startswith(MAY_LACK_CONTENT)


@pytest.mark.parametrize(
    "content",
    [
        f"{OFFER}<div class=product-variants>{tiles(4)}</div>",
        f"{OFFER}<div>{tiles(4, href='/goods/kettle?size={}')}</div>",
        f"<h1>Steel kettle</h1><div>{tiles(4)}</div><div>{prose(4)}</div>",
    ],
    ids=["named as variants", "on one page", "with no price of its own"],
)
def test_goods_that_may_be_the_product_itself_stay(content):
    text = read(content, LIKE_A_PRODUCT, liked=("Part", "Teapot", "zł")).markdown
    assert (text.count("Teapot"), text.count("zł")) == (4, 4)


@pytest.mark.parametrize(
    "label", ["<h2>Tech specs</h2>", "<div>Technische Daten:</div>", "<h3>规格参数</h3>"]
)
def test_a_product_that_declares_nothing_keeps_its_price_and_specifications(label):
    facts = f"<div>{label}<div><div>Power</div><div>2200 W</div></div><div>Steel</div></div>"
    content = OFFER.replace("<p>€", "<p>By Kettle Ltd</p><p>€") + f"{facts}<div><p>Gift cards</p></div>"
    text = read(content, LIKE_A_PRODUCT, head="<title>Steel kettle</title>").markdown
    assert ("€39.90" in text, text.endswith("Power\n\n2200 W\n\nSteel")) == (True, True)


def test_a_product_keeps_each_table_of_named_values_once():
    power, size = (
        f"<div><table><tr><th>{name}<td>{value}<tr><th>Tested<td>yes</table></div>"
        for name, value in (("Power", "2200 W"), ("Height", "24 cm"))
    )
    text = read(f"{OFFER}<div>{power}{size}</div><div>{power}</div>", LIKE_A_PRODUCT).markdown
    assert (text.count("2200 W"), text.count("24 cm")) == (1, 1)


def test_a_row_of_tabs_is_no_specification():
    tabs = "<div><div>Specifications</div><div>Reviews</div><div>Delivery</div></div>"
    assert "Reviews" not in read(f"{OFFER}{tabs}", LIKE_A_PRODUCT).markdown


def test_a_section_is_filled_but_for_the_list_of_other_stories_in_it():
    stories = "<div class=trending><ul><li><a href=/a>Mayor opens a new bridge</a></li></ul></div>"
    pages = "<div class=wrapper><ul><li><a href=/b>Descaling</a></li></ul></div>"
    content = (
        f"<h1>Kettle guide</h1><div><p>{'Part one. ' * 9}</p><section>{prose(2)}{stories}{pages}{prose(2, 2)}"
    )
    text = read(content, {"article": 4.0, "product": 0.0, "collection": 0.0}, head="").markdown
    assert ("Mayor" in text, "Descaling" in text) == (False, True)
