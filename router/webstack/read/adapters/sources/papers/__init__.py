"""A paper by DOI, arXiv id, PubMed id or PII: its record, any retraction, and the open-access text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

import anyio

from webstack.read.adapters.call import Call
from webstack.read.adapters.compose import Part, detail
from webstack.read.adapters.errors import Failed, StandAside
from webstack.read.adapters.service import WEB
from webstack.read.adapters.settings import AdapterSettings
from webstack.read.adapters.sources.papers import catalogues
from webstack.read.adapters.sources.papers.catalogues import Catalogue, Record
from webstack.read.adapters.sources.papers.jats import article_html, to_html
from webstack.read.target import Target
from webstack_common.failures import Failure, Reason
from webstack_common.items import item, link, section
from webstack_common.wire import Document

_ARXIV_ID = r"(?P<arxiv>(?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?)"
_PLACE = re.compile(
    r"(?:dx\.)?doi\.org/(?P<doi>10\.\d{4,9}/(?!(?:.*/)?\.\.(?:/|$)).+?)"
    rf"|(?:export\.)?arxiv\.org/(?:abs|pdf)/{_ARXIV_ID}(?:\.pdf)?"
    r"|(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed|europepmc\.org/(?:article|abstract)/(?i:med))/(?P<pmid>\d+)"
    r"|(?:pmc\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pmc|europepmc\.org)/articles/(?P<pmcid>(?i:pmc)\d+)"
    r"|(?:sciencedirect\.com/science/article(?:/abs)?|linkinghub\.elsevier\.com/retrieve)/pii/(?P<pii>[SB][\dX]{10,24})"
)
_SITES = ("doi.org", "arxiv.org", "nih.gov", "europepmc.org", "sciencedirect.com", "elsevier.com")
_ARXIV_DOI = re.compile(rf"(?i:10\.48550/arxiv)\.{_ARXIV_ID}")
_FACTS = (
    *("retracted", "notices", "venue", "published", "doi", "arxiv", "pmid", "pmcid"),
    *("citations", "license", "open_access"),
)
_CATALOGUE_SECONDS = 8
_MAX_AUTHORS = 30
# Less than this, on a web page, is an abstract or a notice.
_MIN_TEXT_WORDS = 500
_RETRACTED = "This paper has been retracted or withdrawn. Do not cite it as evidence."


class Identifier(NamedTuple):
    kind: str
    value: str


def match(target: Target, settings: AdapterSettings) -> Identifier | None:
    if target.site not in _SITES:
        return None
    place = target.host.removeprefix("www.") + unquote(target.path).rstrip("/")
    if not (found := _PLACE.fullmatch(place)):
        return None
    found = _ARXIV_DOI.fullmatch(found["doi"] or "") or found
    kind = found.lastgroup or ""
    return Identifier(kind, found[kind].upper() if kind == "pmcid" else found[kind])


async def read(call: Call, wanted: Identifier) -> Document:
    if wanted.kind != "pmcid" and not call.target.path.startswith("/pdf/"):
        call.lacking = "The open-access full text and any notice of retraction"
    record = await _look_up(call, wanted)
    (abstract,) = await call.markdown([to_html(record.get("abstract", ""))])
    text = await _read_text(call, record)
    if (
        not text
        and (wanted.kind == "pmcid" or call.target.path.startswith("/pdf/"))
        and not record.get("retracted")
    ):
        raise StandAside  # The link is to the text itself, so the record is no answer.
    if wanted.kind == "doi" and not (text or abstract):
        with call.optional("The publisher's page", cuts=False):
            text = ["## The publisher's page", await call.examine(await call.get(WEB, call.target.url))]
    authors = record.get("authors", [])
    subject = item(
        "paper",
        title=record.get("title") or f"Untitled work {record.get('doi', wanted.value)}",
        authors=authors if len(authors) <= _MAX_AUTHORS else [*authors[:_MAX_AUTHORS], "et al."],
        **{name: record.get(name) for name in _FACTS},
    )
    if record.get("retracted"):
        call.warnings.insert(0, _RETRACTED)
    notice = f"**{_RETRACTED}**" if record.get("retracted") else ""
    return detail("papers", subject, notice, section("Abstract", abstract), *text)


async def _look_up(call: Call, wanted: Identifier) -> Record:
    if wanted.kind == "arxiv":
        return await catalogues.arxiv(call, wanted.value)
    if wanted.kind == "pii":
        first = await catalogues.crossref_by_pii(call, wanted.value)
        return await _merge(call, first, {"doi": first["doi"]}, skip=["Crossref"])
    record = await _merge(call, {}, {wanted.kind: wanted.value})
    if not record.keys() & {"title", "doi"}:
        if call.missed:
            raise Failed(call.missed)
        raise StandAside  # No catalogue has it: a data set's DOI, say, or a paper of this week.
    if wanted.kind != "doi" and "doi" in record:
        record = await _merge(call, record, {"doi": record["doi"]}, skip=["Europe PMC", "OpenAlex"])
    return record


async def _merge(call: Call, known: Record, ids: dict[str, str], skip: Sequence[str] = ()) -> Record:
    """Ask every catalogue at once. The first to state a fact is believed, but any can report a retraction."""
    records: dict[str, Record] = {name: {} for name in catalogues.ALL if name not in skip}

    async def ask(name: str, catalogue: Catalogue) -> None:
        seconds = min(_CATALOGUE_SECONDS, call.seconds_left / 3)
        with call.optional(f"{name}'s record", cuts=False, may_be_absent=True, seconds=seconds):
            records[name] = await catalogue(call, ids)

    async with anyio.create_task_group() as group:
        for name in records:
            group.start_soon(ask, name, catalogues.ALL[name])
    merged: Record = {}
    for record in (known, *records.values()):
        merged = record | merged | ({"retracted": True} if record.get("retracted") else {})
    return merged


async def _read_text(call: Call, record: Record) -> list[Part]:
    """From the first place that has it. Markup comes before a PDF, since it keeps formulas and tables."""
    wants_pdf = call.target.path.startswith("/pdf/")
    places = [None if wants_pdf else record.get("html_url"), record.get("pdf_url"), record.get("landing_url")]
    copies = [partial(_read_url, call, url) for url in dict.fromkeys(filter(None, places))]
    if record.get("in_europe_pmc"):
        copies.insert(0, partial(_read_europe_pmc, call, record["pmcid"]))
    if not copies:
        call.warnings.append("No open-access full text is known, so the paper's body is not here.")
        return []
    with call.optional("The open-access full text", cuts=True):
        for read_copy in copies[:-1]:
            with suppress(Failed):
                return await read_copy()
        return await copies[-1]()
    return []


async def _read_europe_pmc(call: Call, pmcid: str) -> list[Part]:
    answer = await call.get(catalogues.EUROPE_PMC, f"/{pmcid}/fullTextXML")
    if answer.cut or not (
        html := await anyio.to_thread.run_sync(article_html, answer.body.decode(errors="replace"))
    ):
        raise Failed(Failure(Reason.TOO_LARGE if answer.cut else Reason.PARSE_FAILED))
    origin = link("Europe PMC", f"https://europepmc.org/articles/{pmcid}")
    return [section("Full text", f"From {origin}."), *await call.markdown([html])]


async def _read_url(call: Call, url: str) -> list[Part]:
    answer = await call.get(WEB, url)
    document = await call.examine(answer)
    if document.kind != "pdf" and document.word_count < _MIN_TEXT_WORDS:
        raise Failed(Failure(Reason.EMPTY_BODY))
    call.warnings += document.warnings
    call.is_cut |= document.cut or answer.cut
    return [section("Full text", f"From {link('the open-access copy', url)}."), document]
