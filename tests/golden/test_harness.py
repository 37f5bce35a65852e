from collections import Counter

import pytest

from golden.__main__ import plan
from golden.drift import Record, load_baseline
from golden.run import Run
from webstack.core.sources import failed_source
from webstack.faces.golden.cases import Case
from webstack.faces.golden.content import Content
from webstack.models.source import Source
from webstack.read.target import Target, parse_target
from webstack_common.failures import Failure, Reason

MARKDOWN = """# Tides

The *low* tide
is at [noon](http://a.test/).

```
if low:
    walk()
```

| a | b |
| - | - |
| 1 | 2 |
"""
PAGE = Source(url="u", markdown=MARKDOWN, tier="trafilatura", title="Tides | Shore")
WALL = failed_source("u", Failure(Reason.BLOCKED_BOT))


def faults(source, **fields):
    case = Case(**{"kind": "static", "url": "u", "tiers": ["trafilatura"], **fields})
    return " ".join(case.faults(source, Content.of(source.markdown)))


def test_the_public_set_is_25_pages_that_each_assert_something():
    cases = plan([]).cases.values()  # Only loaded: no test reads them.
    assert set(Counter(case.kind for case in cases).values()) == {5}
    assert len({case.url for case in cases}) == 25
    for case in cases:
        assert isinstance(parse_target(case.url), Target)
        assert (case.phrases or case.verbatim) if case.tiers else case.errors


def test_the_offline_baseline_has_every_page_and_no_other():
    run = plan(["--offline"])
    assert set(load_baseline(run.baseline_path)) == set(run.cases)


def test_a_phrase_is_found_across_markup_case_and_line_breaks():
    structure = {"words": 12, "headings": 1, "code_blocks": 1, "tables": 1, "links": 1}
    phrases = ["the LOW tide is at noon.", "a b 1 2"]
    assert faults(PAGE, title="tides", phrases=phrases, verbatim=["low:\n    walk"], at_least=structure) == ""
    assert faults(WALL, errors=["blocked"]) == faults(WALL, errors=["blocked_bot"]) == ""


@pytest.mark.parametrize(
    ("source", "fields", "words"),
    [
        (PAGE, {"tiers": ["raw"]}, "tier is not raw"),
        (PAGE, {"title": "Moons"}, "lacks 'Moons'"),
        (PAGE, {"at_least": {"tables": 2}}, "1 tables, not 2"),
        (PAGE, {"phrases": ["high tide"]}, "lacks 'high tide'"),
        (PAGE, {"verbatim": ["low:\n  walk"]}, "lacks the exact"),
        (PAGE, {"absent": ["Low Tide"]}, "holds 'Low Tide'"),
        (PAGE, {"tiers": [], "errors": ["blocked"]}, "must fail as blocked"),
        (PAGE.model_copy(update={"truncated": True}), {}, "Only a part"),
        (WALL, {"errors": ["not_found"]}, WALL.error.message),
        (WALL.model_copy(update={"markdown": "Checking"}), {"errors": ["blocked"]}, "beside the error"),
    ],
)
def test_each_shortfall_is_named(source, fields, words):
    assert words in faults(source, **fields)


@pytest.mark.parametrize(
    ("change", "drift"),
    [
        ({"title": "TIDES ", "counts": {"words": 900, "headings": 4, "tables": 2}}, []),
        ({"counts": {"words": 800, "headings": 3, "tables": 1}}, ["words went from 1000 to 800."]),
        ({"counts": {"words": 1000, "headings": 3, "tables": 0}}, ["tables went from 1 to 0."]),
        ({"title": "Moons"}, ["The title 'Tides' became 'Moons'."]),
        ({"outcome": "blocked_bot", "title": "", "counts": {}}, ["raw became blocked_bot."]),
    ],
)
def test_drift_passes_over_trivia(change, drift):
    old = Record(outcome="raw", title="Tides", counts={"words": 1000, "headings": 3, "tables": 1})
    assert list(old.model_copy(update=change).drift_from(old)) == drift


async def test_the_first_run_saves_what_passed_and_only_a_rewrite_replaces_it(stack, site, tmp_path, capsys):
    path = tmp_path / "baseline.json"
    notes = Case(kind="docs", url=site.serve("/a", "tide " * 100, content_type="text/plain"), tiers=["raw"])
    gone = Case(kind="docs", url=site.url("/gone"), tiers=["raw"])

    assert not await Run({"notes": notes}, path, is_fixed=True).check(stack)
    assert not path.exists()
    assert not await Run({"notes": notes, "gone": gone}, path, is_fixed=False).check(stack)
    assert list(load_baseline(path)) == ["notes"]

    site.serve("/a", "tide " * 50, content_type="text/plain")
    assert await Run({"notes": notes}, path, is_fixed=False).check(stack)
    assert "words went from 100 to 50" in capsys.readouterr().out
    assert not await Run({"notes": notes}, path, is_fixed=True).check(stack)
    assert await Run({"notes": notes}, path, is_fixed=True, rewrite=True).check(stack)
    assert load_baseline(path)["notes"].counts["words"] == 50

    path.write_text("{")
    assert not await Run({"notes": notes}, path, is_fixed=False).check(stack)
    assert "is damaged" in capsys.readouterr().out
