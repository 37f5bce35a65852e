"""An anchor gives its entry and a passage names its subject, in the markup of the common manual makers."""

import pytest

from tests.support.manual import manual_folder
from tests.support.stack import read

PROSE = "<p>The harbour office keeps these notes for every pilot who brings a vessel in past the light.</p>"
DRAUGHT = "Gives the depth of water that a loaded vessel needs in order to float."
BEAM = "Gives the width of a vessel at its widest point, with the fenders taken in."


def rustdoc(name, text):
    return (
        f'<details open><summary><section id="method.{name}"><span class="rightside">1.{len(name)}.0 · source'
        f'</span><h4 class="code-header">pub fn {name}()<span class="notable-traits">ⓘ</span></h4>'
        "</section></summary>"
        f"<div><p>{text}</p></div></details>"
    )


SHAPES = {
    "a term": lambda name, text: f'<dl><dt id="{name}">{name}</dt><dd><p>{text}</p></dd></dl>',
    "a term after a bare anchor": lambda name, text: f'<a name="{name}"></a><dt>{name}</dt><dd>{text}</dd>',
    "an anchor in a term": lambda name, text: (
        f'<dt><a id="{name}"></a>{name}</dt><dt>alias</dt><dd>{text}</dd>'
    ),
    "a term with no anchor": lambda name, text: f"<dl><dt>{name} &lt;feet&gt;</dt><dd>{text}</dd></dl>",
    "terms that share a text": lambda name, text: f"<dl><dt>{name} -a<dd>\n<dt>{name} -b<dd>{text}</dl>",
    "an anchor below a term": lambda name, text: (
        f'<dl><dt>{name}</dt><dd><span id="{name}"></span><p>{text}</p></dd></dl>'
    ),
    "a bold line": lambda name, text: f'<a name="{name}"></a><hr><p><b>{name}</b></p><p>{text}</p>',
    "a field": lambda name, text: f'<span id="{name}"><code>{name}: u8</code></span><div><p>{text}</p></div>',
    "a list of sections": lambda name, text: (
        f'<ul><li><section id="{name}"><h3>{name}</h3><div>{text}</div></section></li></ul>'
    ),
    "a table": lambda name, text: (
        f'<table id="{name}"><tr><th>Name<th>Use<tr><td>{name}<td>{text}</table>{PROSE}'
    ),
    "a table in a box": lambda name, text: (
        f'<div class="table"><a id="{name}"></a><p>Of {name}</p>'
        f"<table><tr><th>A<th>B<tr><td>1<td>{text}</table></div>"
    ),
}


def serve(site, body):
    page = (
        f"<!doctype html><meta charset=utf-8><title>Vessels</title><main><h1>Vessels</h1>{PROSE}{body}</main>"
    )
    return site.serve(f"/{len(site.routes)}", page)


@pytest.mark.parametrize("shape", SHAPES)
async def test_an_anchor_gives_its_entry_and_no_more(stack, site, shape):
    url = serve(site, SHAPES[shape]("draught", DRAUGHT) + SHAPES[shape]("beam", BEAM))
    for name, own, other in (("draught", DRAUGHT, "beam"), ("beam", BEAM, "draught")):
        markdown = (await read(stack, f"{url}#{name}")).markdown
        assert name in markdown and own in markdown
        assert other not in markdown and "harbour" not in markdown


async def test_a_rustdoc_method_has_its_signature_its_own_version_and_its_text(stack, site):
    url = serve(site, rustdoc("draught", DRAUGHT) + rustdoc("beam", BEAM))
    source = await read(stack, f"{url}#method.draught")
    assert source.markdown.strip() == f"#### pub fn draught()\n\n1.7.0 · source\n\n{DRAUGHT}"


async def test_a_subject_keeps_its_own_brackets(stack, site):
    url = serve(site, f'<h2><a href="/ship">Ship</a>::operator[]</h2><dl><dt>beam [-m]<dd>{BEAM}</dl>')
    (passage,) = (await read(stack, url, query="fenders")).passages
    assert passage.heading_path == ["Vessels", "Ship::operator[]", "beam [-m]"]


async def test_a_pdoc_passage_names_its_member(stack, site):
    members = (
        f'<section id="{name}"><div class="attr function">def {name}():<label class="view-source-button">'
        f'View Source</label></div><div class="docstring"><p>{text}</p></div></section>'
        for name, text in (("draught", DRAUGHT), ("beam", BEAM))
    )
    (passage,) = (await read(stack, serve(site, "".join(members)), query="fenders")).passages
    assert passage.heading_path == ["Vessels", "def beam():"]


async def test_doxygens_signatures_and_examples_are_code(stack, site):
    member = (
        '<a id="a1f"></a><h2>beam()</h2><table class="mlabels"><tr><td>'
        '<table class="memname"><tr><td>int beam </td><td>(</td>\n'
        f"<td>bool&#160;</td><td><em>metric</em></td><td>)</td></tr></table></td>"
        f'<td><span class="mlabel">inline</span><span class="mlabel">static</span></table><p>{BEAM}</p>'
        '<div class="fragment"><div class="line">if (<a href="s.html">ship</a>)</div>\n'
        '<div class="line">  beam(true);</div>\n<div class="ttc"><div>Definition: ship.h:2</div></div></div>'
    )
    assert (await read(stack, serve(site, member) + "#a1f")).markdown.strip() == (
        f"## beam()\n\n```\nint beam ( bool metric )  // inline, static\n```\n\n"
        f"{BEAM}\n\n```\nif (ship)\n  beam(true);\n```"
    )


async def test_a_class_takes_in_its_methods(stack, site):
    method = f'<dl><dt id="Ship.beam">beam()</dt><dd>{BEAM}</dd></dl>'
    url = serve(site, f'<dl><dt id="Ship">class Ship</dt><dd>{method}<p>{DRAUGHT}</p></dd></dl>{PROSE}')
    assert (await read(stack, f"{url}#Ship.beam")).markdown.strip() == f"beam()\n\n{BEAM}"
    assert (await read(stack, f"{url}#Ship")).markdown.strip().endswith(f"{BEAM}\n\n{DRAUGHT}")
    (passage,) = (await read(stack, url, query="depth of water")).passages
    assert passage.heading_path == ["Vessels", "class Ship"]


async def test_the_anchor_of_a_row_gives_that_row_under_its_header(stack, site):
    rows = f'<tr id="draught"><td>draught<td>{DRAUGHT}<tr id="beam"><td>beam<td>{BEAM}<tr><td>keel<td>None'
    source = await read(stack, serve(site, f"<table><tr><th>Name<th>Use{rows}</table>") + "#beam")
    assert source.markdown.strip() == f"| Name | Use |\n| --- | --- |\n| beam | {BEAM} |"


async def test_a_banner_leads_on_to_what_its_heading_heads(stack, site):
    url = serve(
        site, f'<div id="size"><p>Part two</p><h2>Measures</h2></div><p>{BEAM}</p><h2>Crew</h2>{PROSE}'
    )
    assert (await read(stack, f"{url}#size")).markdown.strip() == f"Part two\n\n## Measures\n\n{BEAM}"


@pytest.mark.parametrize(
    "box",
    [
        '<div class="note"><h3 class="title">Note</h3>{}</div>',
        '<div class="admonition tip"><div class="admonition-heading"><h5>Astuce</h5></div>{}</div>',
        '<div class="alert alert-warning"><h2>Mind the tide</h2>{}</div>',
    ],
)
async def test_text_after_a_box_is_not_filed_under_its_title(stack, site, box):
    url = serve(site, f'<h2 id="size">Size</h2>{box.format(PROSE)}<p>{BEAM}</p>')
    (passage,) = (await read(stack, url, query="fenders")).passages
    assert passage.heading_path == ["Vessels", "Size"]
    assert BEAM in (await read(stack, f"{url}#size")).markdown


async def test_the_postgresql_manual_gives_one_setting_and_names_a_function(stack, site):
    def page(name):
        return site.serve(f"/{name}", (manual_folder() / name).read_bytes())

    setting = (await read(stack, page("runtime-config-resource.html") + "#GUC-WORK-MEM")).markdown
    assert setting.startswith("`work_mem`") and "Hash-based operations" in setting and len(setting) < 2000

    found = await read(stack, page("functions-string.html"), query="first letter of each word", max_chars=400)
    assert found.passages[0].text.startswith("`initcap`")
    assert found.passages[0].heading_path[0] == "9.4. String Functions and Operators"
    assert "Note" not in found.markdown and len(set(path := found.passages[0].heading_path)) == len(path)

    found = await read(
        stack, page("runtime-config-resource.html"), query="default of work_mem", max_chars=700
    )
    assert "four megabytes" in found.markdown
