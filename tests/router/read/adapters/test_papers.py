from types import SimpleNamespace

import pytest

from tests.support.documents import pdf, text
from tests.support.sources import fell_through, page, params, steps, subject
from webstack.read.adapters.settings import AdapterSettings
from webstack.read.adapters.sources.papers import catalogues, match
from webstack.read.target import parse_target

DOI = "10.1000/xyz(1)"
DOI_URL = f"https://doi.org/{DOI}"
CROSSREF_PATH, OPENALEX_PATH = "/works/10.1000/xyz%281%29", "/works/doi:10.1000/xyz%281%29"
EPMC = "/europepmc/webservices/rest"
WORK = {
    "DOI": DOI,
    "title": ["Growth of <i>E. coli</i>"],
    "author": [{"given": "Ada", "family": "Lovelace"}, {"name": "The Consortium"}],
    "container-title": ["Cells &amp; Such"],
    "issued": {"date-parts": [[2020, 3]]},
    "abstract": "<jats:title>Abstract</jats:title><jats:p>It <jats:italic>grows</jats:italic>.</jats:p>",
}
OPENALEX = {"title": "Growth", "is_retracted": False, "abstract_inverted_index": {"b": [1], "a": [0, 2]}}
JATS = r"""<?xml version="1.0"?><article><front><journal-id>noise</journal-id></front><body>
<sec><title>Methods</title><p>We used <inline-formula><alternatives><tex-math><![CDATA[\documentclass{minimal}
\begin{document}$$a<b$$\end{document}]]></tex-math>
<mml:math><mml:mi>a</mml:mi></mml:math></alternatives></inline-formula>
<xref ref-type="bibr">1</xref>.</p><sec><title>Doses</title><table-wrap><table>
<thead><tr><th>Dose</th><th>n</th></tr>
</thead><tbody><tr><td>5 mg</td><td>9</td></tr></tbody></table></table-wrap></sec></sec>
</body><back><ref-list>
<title>References</title>
<ref><label>1</label><surname>Koch</surname><given-names>R</given-names><year>1882</year></ref>
</ref-list></back></article>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>http://arxiv.org/abs/1706.03762v7</id>
<title>Attention\n  Is All</title><summary>If a &lt; b.</summary><published>2017-06-12T17:57:34Z</published>
<author><name>A. Vaswani</name></author></entry></feed>"""


@pytest.fixture
def web(internet):
    names = {
        "crossref": "api.crossref.org",
        "openalex": "api.openalex.org",
        "epmc": "www.ebi.ac.uk",
        "doi": "doi.org",
    }
    web = SimpleNamespace(**{short: internet.site(name) for short, name in names.items()})
    web.doi.serve("*", page())
    web.crossref.serve(CROSSREF_PATH, {"message": WORK})
    web.epmc.serve(f"{EPMC}/search", {"resultList": {"result": []}})
    return web


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("dx.doi.org/10.1002/a%3Cb%3E/", ("doi", "10.1002/a<b>")),
        ("doi.org/10.48550/ARXIV.1706.03762", ("arxiv", "1706.03762")),
        ("arxiv.org/pdf/hep-th/9901001v2.pdf", ("arxiv", "hep-th/9901001v2")),
        ("pubmed.ncbi.nlm.nih.gov/123/", ("pmid", "123")),
        ("www.ncbi.nlm.nih.gov/pmc/articles/pmc77/", ("pmcid", "PMC77")),
        ("www.sciencedirect.com/science/article/abs/pii/S014067362030183X", ("pii", "S014067362030183X")),
        ("arxiv.org/list/cs.AI/recent", None),
        ("doi.org.example/10.1000/x", None),
    ],
)
def test_identifiers(url, expected):
    assert match(parse_target(url), AdapterSettings.model_construct()) == expected


async def test_closed_paper_is_its_record(web, extract):
    source = await extract(DOI_URL)
    assert steps(source) == [("adapter:papers", "accepted")]
    assert source.markdown == (
        "# Growth of E. coli\n\n- Authors: Ada Lovelace, The Consortium\n- Retracted: no\n"
        f"- Venue: Cells & Such\n- Published: 2020-03\n- DOI: {DOI}\n\n## Abstract\n\nIt *grows*."
    )
    assert "No open-access full text" in source.warnings[0]


@pytest.mark.parametrize("by", ["crossref", "openalex"])
async def test_any_catalogue_can_report_a_retraction(web, extract, by):
    notices = [{"type": "retraction", "DOI": "10.1000/notice"}] * (by == "crossref")
    web.crossref.serve(CROSSREF_PATH, {"message": WORK | {"updated-by": notices}})
    web.openalex.serve(OPENALEX_PATH, OPENALEX | {"is_retracted": by == "openalex"})
    source = await extract(DOI_URL)
    assert subject(source)["retracted"] and "retracted" in source.warnings[0]
    assert "**This paper has been retracted" in source.markdown


async def test_open_pdf_is_appended_and_keys_stay_home(web, internet, reader):
    archive, unpaywall = internet.site("repository.example"), internet.site("api.unpaywall.org")
    pdf_url = archive.serve(
        "/p.pdf", pdf(text(72, 700, "The results are good.")), content_type="application/pdf"
    )
    unpaywall.serve("*", {"is_oa": True, "best_oa_location": {"url_for_pdf": pdf_url}})
    source = await (await reader(openalex_key="k3y", contact_email="op@example.org"))(DOI_URL)
    assert (
        source.acceptance == "accepted"
        and "The results are good." in source.markdown.partition("## Full text")[2]
    )
    assert params(web.openalex.requests[0]) == {"api_key": "k3y"}
    assert params(unpaywall.requests[0]) == {"email": "op@example.org"}
    assert [seen.target for seen in archive.requests] == ["/robots.txt", "/p.pdf"]


async def test_notice_in_place_of_the_pdf_is_not_the_full_text(web, internet, extract):
    pdf_url = internet.site("publisher.example").serve("/p.pdf", page())
    web.openalex.serve(OPENALEX_PATH, OPENALEX | {"best_oa_location": {"pdf_url": pdf_url}})
    source = await extract(DOI_URL)
    assert source.acceptance == "partial" and "ordinary page" not in source.markdown


async def test_pubmed_id_gives_the_text_from_europe_pmc(web, extract):
    paper = {"title": "Growth.", "doi": DOI, "pmid": "123", "pmcid": "PMC77", "isOpenAccess": "Y"}
    web.epmc.serve(f"{EPMC}/search", {"resultList": {"result": [paper]}})
    web.epmc.serve(f"{EPMC}/PMC77/fullTextXML", JATS, content_type="application/xml")
    source = await extract("https://pubmed.ncbi.nlm.nih.gov/123/")
    assert subject(source)["venue"] == "Cells & Such"
    for part in ("### Methods\n\nWe used $a<b$ 1.", "#### Doses", "5 mg", "### References\n\n1 Koch R 1882"):
        assert part in source.markdown
    assert "noise" not in source.markdown


async def test_record_without_an_abstract_gains_the_publishers_page(web, extract):
    web.crossref.serve(CROSSREF_PATH, {"message": WORK | {"abstract": None}})
    assert "## The publisher's page\n\nThe ordinary page" in (await extract(DOI_URL)).markdown


async def test_pii_is_looked_up(web, internet, extract):
    url = internet.site("www.sciencedirect.com").serve("/science/article/pii/S0140673620301835", page())
    web.crossref.serve("/works", {"message": {"items": [WORK]}})
    assert subject(await extract(url))["doi"] == DOI
    web.crossref.serve("/works", {"message": {"items": []}})
    assert fell_through(await extract(url, fresh=True), "papers", "parse_failed")


async def test_arxiv_falls_back_from_html_to_pdf(internet, extract):
    internet.site("export.arxiv.org").serve("/api/query", ATOM, content_type="application/atom+xml")
    internet.site("arxiv.org").serve(
        "/pdf/1706.03762", pdf(text(72, 700, "We propose it.")), content_type="application/pdf"
    )
    source = await extract("https://arxiv.org/abs/1706.03762")
    assert (source.title, source.author, source.acceptance) == ("Attention Is All", "A. Vaswani", "accepted")
    assert "If a < b." in source.markdown and "We propose it." in source.markdown


async def test_arxiv_is_not_asked_again_within_its_gap(internet, extract, monkeypatch):
    monkeypatch.setattr(catalogues, "_ARXIV_GAP_SECONDS", 600)
    export = internet.site("export.arxiv.org")
    export.serve("/api/query", "<feed/>", content_type="application/atom+xml")
    internet.site("arxiv.org").serve("*", page())
    assert fell_through(await extract("https://arxiv.org/abs/1706.03762"), "papers", "parse_failed")
    second = await extract("https://arxiv.org/abs/1706.03763")
    assert steps(second)[0] == ("adapter:papers", "rate_limited") and len(export.requests) == 1


async def test_one_catalogue_stands_in_for_another(web, extract):
    web.crossref.serve(CROSSREF_PATH, status=429)
    web.openalex.serve(OPENALEX_PATH, OPENALEX)
    source = await extract(DOI_URL)
    assert source.markdown.endswith("## Abstract\n\na b a")
    assert "Crossref's record could not be read in full (rate_limited)." in source.warnings


@pytest.mark.parametrize(
    ("reply", "reason"), [({"status": 429}, "rate_limited"), ({"body": {"a": 1}}, "parse_failed")]
)
async def test_without_any_record_the_ladder_goes_on(web, extract, reply, reason):
    web.crossref.serve(CROSSREF_PATH, **reply)
    assert fell_through(await extract(DOI_URL), "papers", reason)


async def test_doi_of_something_else_is_an_ordinary_link(web, extract):
    assert steps(await extract("https://doi.org/10.5281/dataset.1")) == [("trafilatura", "accepted")]


@pytest.mark.parametrize("status", [429, 406])
async def test_arxiv_under_load_is_told_and_left_alone(internet, extract, monkeypatch, status):
    monkeypatch.setattr(catalogues, "_ARXIV_GAP_SECONDS", 0)
    api, url = internet.site("export.arxiv.org"), internet.site("arxiv.org").serve("/abs/1706.03762", page())
    api.serve("/api/query", "Rate exceeded.", status=status, headers={"Retry-After": 60})
    for source in [await extract(url), await extract(url)]:
        assert fell_through(source, "papers", "rate_limited") and not source.from_cache
        assert source.acceptance == "partial"
        assert "full text" in source.warnings[0] and "rate_limited" in source.warnings[0]
    assert len(api.requests) == 1


@pytest.mark.parametrize("title", [{}, {"title": []}])
async def test_record_without_a_title_is_still_read(web, extract, title):
    work = {name: value for name, value in WORK.items() if name != "title"} | title
    web.crossref.serve(CROSSREF_PATH, {"message": work | {"issued": {"date-parts": [[None]]}}})
    source = await extract(DOI_URL)
    assert source.title == f"Untitled work {DOI}" and "It *grows*." in source.markdown
