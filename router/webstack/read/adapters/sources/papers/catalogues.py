"""The catalogues of papers, each as one request and a record in common terms."""

import re
from collections.abc import Awaitable, Callable
from html import escape, unescape
from typing import Any
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

from webstack.read.adapters.call import Call
from webstack.read.adapters.errors import Failed, anchor
from webstack.read.adapters.service import Service
from webstack_common.failures import Failure, Reason
from webstack_common.items import item

Record = dict[str, Any]
Catalogue = Callable[[Call, dict[str, str]], Awaitable[Record]]
"""Takes one of `doi`, `pmid` and `pmcid`. The record is empty if the catalogue has none."""

EUROPE_PMC = Service("https://www.ebi.ac.uk/europepmc/webservices/rest", is_documented=True)
_ARXIV = Service("https://export.arxiv.org/api", is_documented=True)
_ARXIV_GAP_SECONDS = 3
_ARXIV_REST_SECONDS = 60
_ATOM = {"": "http://www.w3.org/2005/Atom", "arxiv": "http://arxiv.org/schemas/atom"}
_RETRACTIONS = ("retraction", "withdrawal", "removal")
_WITHDRAWN = re.compile(
    r"(?i)^\W*withdrawn\b|\b(?:paper|article|manuscript|submission) (?:has been|is|was) withdrawn"
)
_NO_RECORD = Failure(Reason.NOT_FOUND, "The catalogue has no such paper.")


async def arxiv(call: Call, name: str) -> Record:
    async with call.spaced("arxiv", _ARXIV_GAP_SECONDS):
        try:
            feed = ElementTree.fromstring((await call.get(_ARXIV, f"/query?id_list={name}")).body)
        except Failed as error:
            if error.failure.origin_status != 406:  # Under load, arXiv sheds requests with it.
                raise
            await call.tools.fetcher.pacer.pause(_ARXIV.base_url, _ARXIV_REST_SECONDS)
            raise Failed(Failure(Reason.RATE_LIMITED, "", _ARXIV_REST_SECONDS, 406)) from None
    entry = anchor(feed.find("entry", _ATOM), ElementTree.Element)

    def text(path: str) -> str:
        return " ".join(entry.findtext(path, "", _ATOM).split())

    if "/api/errors" in text("id"):
        raise Failed(_NO_RECORD)
    return item(
        "paper",
        title=anchor(text("title"), str),
        authors=[author.text for author in entry.findall("author/name", _ATOM)],
        abstract=escape(text("summary")),
        published=text("published")[:10],
        venue=text("arxiv:journal_ref"),
        doi=text("arxiv:doi") or f"10.48550/arXiv.{re.sub(r'v[0-9]+$', '', name)}",
        arxiv=name,
        retracted=any(_WITHDRAWN.search(text(path)) for path in ("arxiv:comment", "summary")) or None,
        open_access=True,
        html_url=f"https://arxiv.org/html/{name}",
        pdf_url=f"https://arxiv.org/pdf/{name}",
    )


async def crossref_by_pii(call: Call, pii: str) -> Record:
    works = (await call.json(_crossref_api(call), f"/works?filter=alternative-id:{pii}&rows=1"))["message"][
        "items"
    ]
    return _crossref_record(works[0])


async def _crossref(call: Call, ids: dict[str, str]) -> Record:
    if "doi" not in ids:
        return {}
    return _crossref_record((await call.json(_crossref_api(call), f"/works/{quote(ids['doi'])}"))["message"])


def _crossref_api(call: Call) -> Service:
    return Service(
        "https://api.crossref.org", is_documented=True, key_params={"mailto": call.settings.contact_email}
    )


def _crossref_record(work: Any) -> Record:
    notices = {update["type"]: update.get("DOI", "") for update in work.get("updated-by", [])}
    date = (work.get("issued", {}).get("date-parts") or [[]])[0]
    titles = work.get("title") or work.get("original-title") or work.get("short-title") or []
    return item(
        "paper",
        title=_plain(": ".join([*titles[:1], *work.get("subtitle", [])[:1]])),
        authors=[
            each.get("name") or f"{each.get('given', '')} {each.get('family', '')}".strip()
            for each in work.get("author", [])
        ],
        abstract=work.get("abstract"),
        venue=_plain(next(iter(work.get("container-title", [])), "")),
        published="-".join(f"{part:02}" for part in date if part),
        doi=work.get("DOI"),
        citations=work.get("is-referenced-by-count"),
        license=next(
            (each["URL"] for each in work.get("license", []) if "creativecommons" in each["URL"]), None
        ),
        retracted=any(kind in _RETRACTIONS for kind in notices),
        notices=[f"{kind.replace('_', ' ')} {doi}".strip() for kind, doi in notices.items()],
    )


async def _europe_pmc(call: Call, ids: dict[str, str]) -> Record:
    ((kind, value),) = ids.items()
    terms = {"doi": 'DOI:"{}"', "pmid": "EXT_ID:{} AND SRC:MED", "pmcid": "PMCID:{}"}[kind]
    query = urlencode(
        {"query": terms.format(re.sub(r'["\\]', "", value)), "format": "json", "resultType": "core"}
    )
    results = (await call.json(EUROPE_PMC, f"/search?{query}"))["resultList"]["result"]
    if not results:
        return {}
    paper = results[0]
    kinds = [kind.lower() for kind in paper.get("pubTypeList", {}).get("pubType", [])]
    is_open = paper.get("isOpenAccess") == "Y"
    return item(
        "paper",
        title=_plain(paper.get("title", "")),
        authors=[name for name in paper.get("authorString", "").removesuffix(".").split(", ") if name],
        abstract=paper.get("abstractText"),
        venue=paper.get("journalInfo", {}).get("journal", {}).get("title"),
        published=paper.get("firstPublicationDate"),
        **{name: paper.get(name) for name in ("doi", "pmid", "pmcid")},
        citations=paper.get("citedByCount"),
        retracted="retracted publication" in kinds,
        open_access=is_open or None,
        in_europe_pmc=is_open and "pmcid" in paper,
    )


async def _openalex(call: Call, ids: dict[str, str]) -> Record:
    ((kind, value),) = ids.items()
    api = Service(
        "https://api.openalex.org", is_documented=True, key_params={"api_key": call.settings.openalex_key}
    )
    work = await call.json(api, f"/works/{kind}:{quote(value)}")
    words = {
        at: word for word, places in (work.get("abstract_inverted_index") or {}).items() for at in places
    }
    copy = work.get("best_oa_location") or {}
    return item(
        "paper",
        title=_plain(work.get("title") or work.get("display_name") or ""),
        authors=[each["author"]["display_name"] for each in work.get("authorships", [])],
        abstract=escape(" ".join(words[at] for at in sorted(words))),
        venue=((work.get("primary_location") or {}).get("source") or {}).get("display_name"),
        published=work.get("publication_date"),
        doi=(work.get("doi") or work.get("ids", {}).get("doi") or "").removeprefix("https://doi.org/"),
        citations=work.get("cited_by_count"),
        retracted=work["is_retracted"],
        open_access=bool(copy) or None,
        pdf_url=copy.get("pdf_url"),
        landing_url=copy.get("landing_page_url"),
    )


async def _unpaywall(call: Call, ids: dict[str, str]) -> Record:
    if not ("doi" in ids and (email := call.settings.contact_email)):
        return {}
    api = Service("https://api.unpaywall.org/v2", is_documented=True, key_params={"email": email})
    work = await call.json(api, f"/{quote(ids['doi'])}")
    copy = work.get("best_oa_location") or {}
    return item(
        "paper",
        open_access=work["is_oa"],
        pdf_url=copy.get("url_for_pdf"),
        landing_url=copy.get("url_for_landing_page"),
    )


def _plain(title: str) -> str:
    """Titles carry markup, such as the italics of a species."""
    return " ".join(re.sub(r"</?[a-z][\w:]*(?: [^<>]*)?>", "", unescape(title)).split())


ALL: dict[str, Catalogue] = {
    "Crossref": _crossref,
    "Europe PMC": _europe_pmc,
    "OpenAlex": _openalex,
    "Unpaywall": _unpaywall,
}
