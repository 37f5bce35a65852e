"""Tables that a page builds from boxes, or in two halves."""

import pytest

from tests.support.html import markdown

ROWS = [("Kind", "Sugar"), ("Cox", ""), ("Gala", "14")]
TABLE = "| Kind | Sugar |\n| --- | --- |\n| Cox |  |\n| Gala | 14 |"
CELLS = "<div class=h>Kind</div><div class=h>Sugar</div><div>Cox</div><div></div><div>Gala</div><div>14</div>"
HEAD = "<table><thead><tr><th>Kind<th>Sugar</table>"
BODY = "<table><tr><td>Cox<td><tr><td>Gala<td>14</table>"


def stack(first, others="row", cell="div"):
    return "".join(
        f"<div class='{others if number else first}'>{''.join(f'<{cell}>{x}</{cell}>' for x in row)}</div>"
        for number, row in enumerate(ROWS)
    )


@pytest.mark.parametrize(
    "html",
    [
        f"<style>.g{{grid-template-columns:2fr minmax(0,1fr)}}</style><div class=g>{CELLS}</div>",
        f"<div class='grid grid-cols-2'>{CELLS}</div>",
        f"<div>{stack('row row--head')}</div>",
        f"<section><h2>Apples</h2>{stack('flex font-bold', 'flex', 'span')}<p>By weight.</p></section>",
        HEAD + BODY,
        f"<div><div>{HEAD}</div> <div><div>{BODY}</div></div></div>",
        HEAD.replace("Sugar", "Sugar<th>") + BODY,
        HEAD.replace("<th>", "<td>") + BODY,
        HEAD + BODY.replace("<tr>", "<thead><tr><th>Kind<th>Sugar<tbody><tr>", 1),
    ],
)
def test_a_value_keeps_its_column(html):
    text = markdown(html)
    assert TABLE in text
    assert text.count("Sugar") == 1


@pytest.mark.parametrize(
    "html",
    [
        f"<style>.g{{grid-template-columns:repeat(auto-fit,9em)}}</style><div class=g>{CELLS}</div>",
        f"<div>{stack('row')}</div>",
        f"<div>{stack('row first')}</div>",
    ],
)
def test_boxes_with_no_header_or_no_fixed_columns_stay_lines(html):
    text = markdown(html)
    assert "Gala" in text
    assert "|" not in text


@pytest.mark.parametrize(
    "html",
    [
        f"{HEAD}<p>No rows match.</p>{BODY}",
        HEAD + BODY.replace("<tr>", "<thead><tr><th>Tree<th>Age<tbody><tr>", 1),
        HEAD + BODY.replace("<tr>", "<tr><th>Tree<th>Age<tr>", 1),
    ],
)
def test_an_empty_table_lends_no_header_to_another(html):
    assert "| Kind | Sugar |\n| --- | --- |\n\n" in markdown(html)


def test_joined_halves_keep_the_caption():
    assert f"Apples\n\n{TABLE}" in markdown(
        HEAD.replace("<thead>", "<caption>Apples</caption><thead>") + BODY
    )
