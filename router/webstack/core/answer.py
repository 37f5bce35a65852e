"""A model's short answer about one page, with the page's own words beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import anyio

from webstack.core.digesting import Digester, is_long
from webstack.core.extract import Extractor
from webstack.core.model_view import LOGIN_UNUSED, model_view
from webstack.core.sources import describe
from webstack.digest.allowance import Allowance
from webstack.digest.excerpt import Excerpt, PageText
from webstack.digest.interrupt import run_stoppable
from webstack.digest.passages import GAP
from webstack.digest.semantic import Reranker
from webstack.digest.tokens import estimate_tokens
from webstack.llm.asking import HOW_TO_SET_UP, ask_in_turn
from webstack.llm.prompt import SYSTEM, write_prompt
from webstack.llm.provider import Provider, unavailable
from webstack.llm.quotations import Wording, find_quotations
from webstack.models.answer import AnswerRequest, AnswerResponse, Quotation
from webstack.models.base import BudgetedRequest
from webstack.models.source import Passage
from webstack.read.budget import Budget
from webstack.read.options import ReadOptions
from webstack.read.target import parse_target
from webstack.read.views import section_asked
from webstack.state.trace import phase
from webstack_common.failures import Failure, Reason
from webstack_common.wire import Component

# With the reply, a prompt must fit Ollama's default window of 4,096 tokens, past which it is cut in silence.
# The model's tokenizer is unknown, so the estimate serves as well as a true count.
_PAGE = Allowance(12_000, tokens=2_700, count=estimate_tokens)
_EVIDENCE = Allowance(2_000)
_MAX_CITED = 4

_PASSAGES_ONLY = (
    "The page is long, so the model saw only its opening and the passages that match the question."
)
_OPENING_ONLY = (
    "The page is long and nothing in it matches the question, so the model saw only its first part."
)
_SHORTFALLS = {"whole": [], "passages": [_PASSAGES_ONLY], "first part": [_OPENING_ONLY]}
_UNQUOTED = "The answer quotes nothing, so it was not checked. The passages are only its closest matches."
_MISQUOTED = "A quotation in the answer is not in the page. Trust the passages over the answer."
_CUT = "The model's answer was cut at its length limit."


@dataclass(frozen=True)
class Answerer:
    extractor: Extractor
    providers: Sequence[Provider]

    async def answer(self, request: AnswerRequest) -> AnswerResponse | Failure:
        if not self.providers:
            return unavailable(f"No model is set up; extract with a query needs none. {HOW_TO_SET_UP}")
        with anyio.move_on_after(request.deadline_seconds):
            return await self._answer(request)
        return Failure(Reason.DEADLINE_EXCEEDED, "The call ran out of time. Raise deadline_seconds.")

    async def health(self) -> list[Component]:
        components = [await provider.health() for provider in self.providers]
        return components or [Component(name="answer", state="off", fix=HOW_TO_SET_UP)]

    async def _answer(self, request: AnswerRequest) -> AnswerResponse | Failure:
        target = parse_target(request.url)
        if isinstance(target, Failure):
            return target
        budget = Budget.of(BudgetedRequest(deadline_seconds=request.deadline_seconds / 2))
        reader, options = self.extractor.reader, ReadOptions.of(fresh=request.fresh)
        outcome = await reader.read(
            target, budget, replace(options, login_of=target if request.login else None)
        )
        if outcome.failure and not request.login and await reader.logins.find(target.origin):
            return replace(outcome.failure, detail=f"{outcome.failure.message} {LOGIN_UNUSED}")
        if outcome.failure or not outcome.reading:  # A teaser is no ground for an answer.
            return outcome.failure or Failure(Reason.INTERNAL)
        page = _Page(
            PageText(outcome.reading.document, section_asked(target, outcome)), self.extractor.reranker
        )
        with phase("digest"):
            # The time past the budget's deadline is the model's.
            view = await model_view(
                page.text, request.question, _PAGE, Digester(budget.deadline, page.reranker)
            )
        if isinstance(view, Failure):
            return view
        text, warnings = view.text, [*view.warnings, *_SHORTFALLS[view.extent]]

        prompt = write_prompt(request.question, page.text.document.title, text)
        asked = await ask_in_turn(self.providers, SYSTEM, prompt, warnings)
        if isinstance(asked, Failure):
            return unavailable(f"{asked.message} Extract with a query needs no model.")
        provider, (answer, is_cut) = asked
        warnings += [_CUT] * is_cut

        quotations, passages = await run_stoppable(partial(page.check, request.question, answer, text))
        if not quotations:
            warnings.append(_UNQUOTED)
        elif not all(quotation.found for quotation in quotations):
            warnings.append(_MISQUOTED)
        shown = GAP.join(passage.text for passage in passages)
        is_part = shown != page.text.document.markdown.strip()
        source = describe(request.url, outcome, Excerpt(shown, truncated=is_part, passages=passages))
        return AnswerResponse(
            answer=answer,
            provider=provider,
            quotations=quotations,
            passages=passages,
            source=source,
            warnings=source.warnings + warnings,
        )


@dataclass(frozen=True)
class _Page:
    text: PageText
    reranker: Reranker | None

    def check(self, question: str, answer: str, seen: str) -> tuple[list[Quotation], list[Passage]]:
        """The answer's quotations, and the passages that hold them, or else those nearest to the answer."""
        quoted = find_quotations(answer)
        document = self.text.document
        # Going through a long page again would take seconds, and the model can quote only what it has seen.
        parts = seen.split(GAP) if is_long(self.text) else [document.markdown]
        parts[0] = f"{document.title or ''}\n{parts[0]}"
        wordings = [Wording(part) for part in parts if quoted]
        quotations = [Quotation(text=text, found=any(w.holds(text) for w in wordings)) for text in quoted]
        passages: list[Passage] = []
        for text in [quotation.text for quotation in quotations if quotation.found][:_MAX_CITED]:
            near = self._nearest(text, Allowance(2 * len(text) + 700))
            holder = next((passage for passage in near if Wording(passage.text).holds(text)), None)
            if holder and not any(Wording(passage.text).holds(text) for passage in passages):
                passages.append(holder)
        passages = passages or self._nearest(f"{question} {answer}", _EVIDENCE)
        return quotations, sorted(passages, key=lambda passage: passage.start)

    def _nearest(self, words: str, allowance: Allowance) -> list[Passage]:
        return (
            self.text.search(words, self.reranker, skim=is_long(self.text)).excerpt(allowance).passages or []
        )
