"""One question put to one catalog, which may grow meanwhile. Its methods are for threads."""

from collections.abc import Mapping
from functools import cache

from webstack.digest.semantic import Reranker
from webstack.models.search import Hit
from webstack.sitesearch.catalog import Catalog
from webstack.sitesearch.index import Depth
from webstack.sitesearch.question import Keyword, Question
from webstack.sitesearch.ranking import RankedPage, Ranking
from webstack.sitesearch.site_query import SiteQuery

_REORDERED = 20


class Inquiry:
    def __init__(
        self, catalog: Catalog, query: SiteQuery, reranker: Reranker | None, is_multilingual: bool
    ) -> None:
        self.catalog, self._limit = catalog, query.limit
        self.question = Question(query.text, *catalog.language_signs())
        self.boosts: Mapping[str, float] = {}
        self.unknown_share = 0.0
        """Of the question's keywords, those that nothing known of the site has. `hits` sets it."""
        self.allows = cache(query.is_wanted)
        self._reranker = reranker if is_multilingual or self.question.is_english else None

    def ranking(self) -> Ranking:
        """Hold the index's lock for as long as it is used."""
        return Ranking(self.catalog.index, self.question, self.boosts, self.allows)

    def to_rank(self, wanted: int) -> int:
        """How many pages to rank for so many results."""
        return max(wanted, _REORDERED) if self._reranker else wanted

    def hits(self) -> tuple[list[Hit], list[float]]:
        """And their scores, which fall as the hits do."""
        with self.catalog.index.lock:
            ranking = self.ranking()
            self.unknown_share = self._unknown_share()
            ranked = ranking.best(
                self.to_rank(self._limit + 2), at_least=Depth.TEXT if self.catalog.is_crawled else Depth.NAME
            )
        # One page can have two URLs, as a wiki's has.
        firsts = {(each.title, each.passage or each.page.key): each for each in reversed(ranked)}
        ranked = sorted(firsts.values(), key=ranked.index)
        hits = [
            Hit(url=each.page.url, title=each.title or each.page.url, snippet=ranking.snippet(each))
            for each in self.by_meaning(ranked)[: self._limit]
        ]
        return hits, [each.score for each in ranked[: self._limit]]

    def _unknown_share(self) -> float:
        index, question = self.catalog.index, self.question

        def is_known(keyword: Keyword) -> bool:
            return any(
                len(index.frequencies(forms(keyword, index))[0])
                for forms in (question.forms, question.synonym_forms)
            )

        whole = sum(keyword.weight for keyword in question.keywords) or 1.0
        return sum(keyword.weight for keyword in question.keywords if not is_known(keyword)) / whole

    def by_meaning(self, ranked: list[RankedPage]) -> list[RankedPage]:
        """A model that knows the language reorders the top, with as much say as the words have."""
        if not (self._reranker and ranked):
            return ranked
        head = ranked[:_REORDERED]
        closeness = self._reranker.score(
            self.question.text, [f"{e.title}\n{e.name}\n{e.passage}" for e in head]
        )
        by_model = sorted(range(len(head)), key=lambda at: -closeness[at])
        fused = {at: 1 / (3 + at) + 1 / (3 + place) for place, at in enumerate(by_model)}
        return [head[at] for at in sorted(fused, key=lambda at: -fused[at])] + ranked[_REORDERED:]
