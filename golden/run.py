"""Reads the cases of one set, prints a row for each, and keeps the baseline."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from golden.drift import Record, load_baseline, save_baseline
from webstack.core.backend import Backend
from webstack.core.sources import failed_source
from webstack.faces.cli.safe_text import one_line
from webstack.faces.golden.cases import Case
from webstack.faces.golden.content import Content
from webstack.models.base import Mode
from webstack.models.extract import ExtractRequest
from webstack.models.source import Source
from webstack_common.failures import Failure


@dataclass(frozen=True)
class Run:
    cases: dict[str, Case]
    baseline_path: Path
    is_fixed: bool
    """The pages cannot change. So drift is a failure, and the baseline is written only on request."""
    rewrite: bool = False

    async def check(self, service: Backend, origin: str = "") -> bool:
        """Whether all is well. One page at a time, so that none waits out its deadline behind another."""
        try:
            saved = load_baseline(self.baseline_path)
        except ValueError:
            print(f"{self.baseline_path} is damaged. Delete it, and run again with --rewrite.")
            return False
        baseline, results = dict(saved), Counter[str]()
        _print_row("Page", "Kind", "Outcome", "Words", "Result", "Why")
        for name, case in self.cases.items():
            source = await _read(service, origin + case.url)
            content = Content.of(source.markdown)
            record, faults = Record.of(source, content), list(case.faults(source, content))
            # A failed read never enters the baseline, or an outage would become the norm.
            if not faults and (self.rewrite or not (name in baseline or self.is_fixed)):
                baseline[name] = record
            if name in baseline:
                drift = list(record.drift_from(baseline[name]))
            else:
                drift = [] if faults else ["It is not in the baseline."]
            result = "FAIL" if faults else "drift" if drift else "pass"
            results[result] += 1
            _print_row(
                name, case.kind, record.outcome, content.counts["words"], result, " ".join(faults + drift)
            )
        print(f"\n{results['pass']} passed, {results['drift']} drifted, {results['FAIL']} failed.")
        if baseline != saved:
            save_baseline(self.baseline_path, baseline)
            print(f"The pages that passed were saved to {self.baseline_path}.")
        if results["drift"]:
            print("If the drift is right, accept it with --rewrite.")
        return not (results["FAIL"] or (self.is_fixed and results["drift"]))


async def _read(service: Backend, url: str) -> Source:
    request = ExtractRequest(urls=[url], mode=Mode.DEEP, max_chars=10_000_000, fresh=True, login=False)
    answer = await service.extract(request)
    return failed_source(url, answer) if isinstance(answer, Failure) else answer.results[0]


def _print_row(name: str, kind: str, outcome: str, words: int | str, result: str, why: str) -> None:
    print(f"{name:<20} {kind:<9} {outcome:<22} {words:>6}  {result:<6} {one_line(why)}".rstrip(), flush=True)
