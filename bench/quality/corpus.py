"""The saved pages with their true text, and the scorers that come with them."""

import gzip
import json
import re
import runpy
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from urllib.parse import urlsplit

import turbohtml
from publicsuffixlist import PublicSuffixList

from webstack_common.wire import Snapshot

FOLDS = 5
WCXB = "WCXB"


@dataclass(frozen=True)
class Sample:
    id: str
    url: str
    site: str
    page_type: str
    text: str
    title: str | None
    author: str | None
    date: str | None
    path: Path
    content_type: str = "text/html; charset=utf-8"
    source: str = WCXB
    """The public set that the page is from."""
    metric: str = "words"
    wanted: Sequence[str] = ()
    """Snippets of the content. One set has these and `unwanted` in place of a true text."""
    unwanted: Sequence[str] = ()

    @property
    def body(self) -> bytes:
        saved = self.path.read_bytes()
        return gzip.decompress(saved) if self.path.suffix == ".gz" else saved

    @property
    def html(self) -> str:
        return self.body.decode(errors="replace")

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot(url=self.url, content_type=self.content_type, body=self.body)

    @property
    def fold(self) -> int:
        """All pages of a site share a fold, so a model is never scored on a site that it has seen."""
        return zlib.crc32(self.site.encode()) % FOLDS


def load_samples(data: Path) -> list[Sample]:
    """The pages of `extraction/`."""
    folder, suffixes = data / "extraction", PublicSuffixList()
    samples = []
    with (folder / "truth.jsonl").open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            url = row["url"] or f"https://page{row['id']}.example/"
            known = {name: row[name] for name in ("id", "page_type", "text", "title", "author", "date")}
            path = folder / "pages" / f"{row['id']}.html.gz"
            samples.append(Sample(url=url, site=_site(url, suffixes), path=path, **known))
    return samples


def load_articles(data: Path) -> list[Sample]:
    """The pages of the sets in `articles/`."""
    suffixes = PublicSuffixList()
    return [
        sample
        for truth in sorted(data.glob("articles/*/truth.jsonl.gz"))
        for sample in _read_set(truth, suffixes)
    ]


def _read_set(truth: Path, suffixes: PublicSuffixList) -> Iterator[Sample]:
    source = truth.parent.name
    with gzip.open(truth, "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            path = truth.parent / row["file"]
            url = row.get("url") or _stated_url(path) or f"https://{_family(row['id'])}.example/"
            yield Sample(
                id=path.name.partition(".")[0],
                url=url,
                site=_site(url, suffixes),
                page_type="forum" if "forum" in source else "article",
                text=row.get("text") or "",
                title=None,
                author=None,
                date=None,
                path=path,
                content_type=row["content_type"],
                source=source,
                metric=row["metric"],
                wanted=row.get("with", ()),
                unwanted=row.get("without", ()),
            )


def _stated_url(path: Path) -> str | None:
    tree = turbohtml.parse(gzip.decompress(path.read_bytes()).decode(errors="replace"))
    stated = tree.select("link[rel=canonical][href^=http], meta[property='og:url'][content^=http]")
    return next((each.attr("href") or each.attr("content") for each in stated), None)


def _family(name: str) -> str:
    """Pages of one publisher are named alike: `nytimes-1` and `nytimes-2`, or `de-Taz_2024_04_30`."""
    return re.sub(r"\W", "-", re.sub(r"[-_][\d_-]*$", "", name))


def _site(url: str, suffixes: PublicSuffixList) -> str:
    host = urlsplit(url).hostname or url
    return suffixes.privatesuffix(host) or host


class Counts(NamedTuple):
    """Of words, runs of words or snippets, as the set's measure has it."""

    right: int
    extra: int
    missing: int


class Scorer:
    """Each set's own measure."""

    def __init__(self, data: Path) -> None:
        self._wcxb = runpy.run_path(str(data / "extraction" / "score.py"))
        self._articles = runpy.run_path(str(data / "articles" / "score.py"))

    def count(self, markdown: str, sample: Sample) -> Counts:
        if sample.source == WCXB:
            got, true = self._wcxb["words"](markdown), self._wcxb["words"](sample.text)
            return Counts((got & true).total(), (got - true).total(), (true - got).total())
        row = {"metric": sample.metric, "text": sample.text, "with": sample.wanted}
        return Counts(*self._articles["count"](row | {"without": sample.unwanted}, markdown))

    def f1(self, pages: Sequence[tuple[Sample, Counts]]) -> float:
        """Of pages from one set."""
        sample, counts = pages[0][0], [counts for _, counts in pages]
        if sample.source == WCXB:  # Here alone, nothing is the right answer for an empty true text.
            return fmean(self._articles["ratios"](*each)[0] if any(each) else 1 for each in counts)
        return float(self._articles["total"](sample.metric, counts)[0])
