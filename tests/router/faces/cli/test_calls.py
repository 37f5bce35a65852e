import csv
import io
import json
import re

import pytest
import typer

from tests.support.pages import article
from webstack.faces.cli.commands import app
from webstack.models.acquire import AcquireRequest
from webstack.models.answer import AnswerRequest
from webstack.models.extract import ExtractRequest
from webstack.models.map import MapRequest
from webstack.models.search import SearchRequest
from webstack.read.budget import MODES

CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def paragraphs(count):
    return "".join(f"Limpet number {number} goes home at dawn.\n\n" for number in range(count))


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def hits(searxng, *urls, title="Limpets"):
    results = [{"url": url, "title": title, "content": "They graze.", "engine": "x"} for url in urls]
    searxng.serve("*", {"results": results, "unresponsive_engines": []})


@pytest.mark.parametrize(
    ("command", "model"),
    {
        "search": SearchRequest,
        "extract": ExtractRequest,
        "acquire": AcquireRequest,
        "map": MapRequest,
        "answer": AnswerRequest,
    }.items(),
)
def test_every_request_field_has_a_flag(command, model):
    flags = {param.name for param in typer.main.get_command(app).commands[command].params}
    ours = {"full_page", "env_file", "form", "as_json", "out", "input_file", "column", "full"}
    assert flags - ours == set(model.model_fields)


def test_piped_output_is_json_and_the_estimate_goes_to_stderr(cli, site):
    result = cli("extract", site.serve("/pools", article()), "--links")
    (source,) = result.json()["results"]
    assert "Limpets graze" in source["markdown"]
    assert source["links"] == [{"url": site.url("/"), "text": "Home"}]
    assert result.stderr == f"Read 1 of 1, about {source['token_estimate']} tokens.\n"
    assert result.exit_code == 0


def test_exit_code_is_1_only_when_nothing_was_read(cli, site, note):
    result = cli("extract", site.url("/gone"))
    assert result.exit_code == 1
    assert result.json()["error"] == result.json()["results"][0]["error"]
    assert result.stderr.startswith("webstack: not_found/not_found: ")
    assert cli("extract", site.url("/gone"), note("a")).exit_code == 0


def test_acquire_that_reads_nothing_fails(cli, site, searxng):
    hits(searxng, site.url("/gone"))
    assert cli("acquire", "limpets").exit_code == 1


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["extrakt"], "extract"),
        (["search"], "query"),
        (["search", "a", "--limit", "0"], "limit"),
        (["search", "a", "--limit", "ten"], "--limit"),
        (["search", "a", "--json", "-f", "csv"], "not both"),
        (["search", "a", "--out", "no/folder.json"], "does not exist"),
        (["extract", "http://127.0.0.1/", "--mode", "fast"], "lookup"),
        (["extract", "http://127.0.0.1/", "--full", "--max-chars", "9"], "not both"),
        (["extract", "urls.txt"], "--input"),
        (["extract", "-i", "missing.txt"], "missing.txt: No such file"),
        (["extract", "-i", "urls.txt", "--cursor", "abc"], "one URL"),
        (["extract", "-i", "urls.txt", "--max-chars", "1"], "Raise it"),
        (["stats", "--days", "nan"], "--days"),
        (["cache", "purge", "--site", ""], "--site"),
        (["restore", "urls.txt"], "not a Web Stack backup"),
    ],
)
def test_a_mistake_gets_one_line(cli, site, tmp_path, args, cause):
    (tmp_path / "urls.txt").write_text(f"{site.url('/a')}\n{site.url('/b')}\n")
    result = cli(*args)
    (line,) = result.stderr.splitlines()
    assert cause in line
    assert result.exit_code in (1, 2)
    assert site.requests == []


def test_a_bad_setting_or_folder_is_named(cli, tmp_path):
    result = cli("search", "limpets", site_concurrency="many")
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert "WEBSTACK_SITE_CONCURRENCY" in result.output
    (tmp_path / "file").touch()
    for command in (["search", "limpets"], ["serve"]):
        result = cli(*command, data_dir=tmp_path / "file" / "data")
        assert result.exit_code == 1
        assert "WEBSTACK_DATA_DIR" in result.stderr


def test_calls_are_logged_only_on_request(cli, searxng, note):
    hits(searxng, note("a"))
    assert cli("search", "limpets").stderr == ""
    assert json.loads(cli("search", "limpets", log_level="info").stderr)["event"] == "call"


def test_search_flags_reach_the_engine(cli, searxng, note):
    hits(searxng, note("a"), note("b"))
    result = cli(
        "search", "tide", "pools", "-n", 1, "--recency", "WEEK", "--site", "127.0.0.1", "-f", "BRIEF"
    )
    assert result.stdout == f"{note('a')}\tLimpets\tThey graze.\n"
    assert b"tide+pools" in searxng.requests[0].body
    assert b"time_range=week" in searxng.requests[0].body


def test_arguments_are_one_call_with_its_source_limit(cli, note):
    urls = [note(name) for name in "abcd"]
    for form in ("json", "ndjson"):
        result = cli("extract", *urls, "--mode", "lookup", "-f", form)
        sources = result.json()["results"] if form == "json" else lines(result)
        assert [(s["url"], s["error"]["reason"]) for s in sources if s["error"]] == [
            (urls[3], "source_limit")
        ]
        assert "--input" in result.stderr


def test_every_url_of_a_list_is_read_with_a_budget_of_its_own(cli, note, tmp_path):
    text = paragraphs(130)
    urls = [note(number, text) for number in range(50)]
    (tmp_path / "urls.txt").write_text("\r\n".join(urls), "utf-16")
    sources = cli("extract", "--input", "urls.txt").json()["results"]
    assert [(source["url"], source["markdown"]) for source in sources] == [(url, text) for url in urls]


@pytest.mark.slow
def test_waiting_for_a_site_does_not_use_up_a_page_deadline(cli, note, monkeypatch):
    monkeypatch.setitem(MODES, "lookup", MODES["lookup"]._replace(seconds=6))
    urls = [note(number) for number in range(20)]
    result = cli("extract", "-m", "lookup", stdin="\n".join(urls), site_gap_seconds=0.5)
    assert [source["error"] for source in result.json()["results"]] == [None] * 20


def test_a_given_deadline_covers_the_whole_list(cli, note):
    urls = [note(number, delay=60) for number in range(12)]
    result = cli("extract", "--deadline", 0.2, stdin="\n".join(urls))
    assert [source["error"]["class"] for source in result.json()["results"]] == ["timeout"] * 12


def test_a_given_budget_is_shared_fairly_over_the_list(cli, site, note):
    urls = [note("long", paragraphs(500)), *(note(number) for number in range(10))]
    long, *short = cli("extract", "--max-chars", 3000, "--fresh", stdin="\n".join(urls)).json()["results"]
    assert not any(source["truncated"] for source in short)
    assert 2500 < len(long["markdown"]) <= 3000 - sum(len(source["markdown"]) for source in short)
    assert (long["from_cache"], len(site.hits("/long.md"))) == (False, 1)


@pytest.mark.parametrize(
    ("flags", "measure", "total"),
    [
        ([], lambda source: len(source["markdown"]), 32_000),
        (["--max-chars", 900], lambda source: len(source["markdown"]), 900),
        (["--max-tokens", 400], lambda source: source["token_estimate"], 400),
    ],
)
def test_ndjson_keeps_the_total_budget(cli, note, flags, measure, total):
    urls = [note("short"), *(note(number, paragraphs(600)) for number in range(3))]
    sources = lines(cli("extract", *urls, "-f", "ndjson", *flags))
    assert sorted(source["url"] for source in sources) == sorted(urls)
    assert total * 0.6 < sum(map(measure, sources)) <= total


def test_full_lifts_the_budget(cli, note):
    text = paragraphs(2000)
    assert "--full" in cli("extract", note("a", text)).stderr
    assert cli("extract", note("a", text), "--full").json()["results"][0]["markdown"] == text


def test_map_can_be_piped_to_extract(cli, site, note):
    urls = [note("a"), note("b")]
    site.serve(
        "/llms.txt", "# Site\n" + "".join(f"- [A page]({url})\n" for url in urls), content_type="text/plain"
    )
    for form in ("json", "ndjson", "csv", "brief", "md", "agent"):
        listed = cli("map", site.url("/"), "--source", "llms", "-f", form).stdout
        assert [source["url"] for source in cli("extract", "-", stdin=listed).json()["results"]] == urls


@pytest.mark.parametrize("form", ["json", "ndjson", "md", "csv", "agent", "brief"])
def test_no_format_passes_control_characters(cli, searxng, note, form):
    url = note("a", "Limpets \x1b[2J graze \x9b31m at \x1b]0;x\x07 night\rand day. " + paragraphs(3))
    hits(searxng, url, title="Limpets \x9b31m")
    for args in (["extract", url], ["acquire", "limpets graze"], ["search", "limpets"]):
        result = cli(*args, "-f", form)
        assert "graze" in result.stdout
        assert not CONTROLS.search(result.stdout_bytes.decode())


def test_csv_holds_no_formula_and_no_oversized_cell(cli, note, tmp_path):
    texts = ["=1+1 is two", "  @SUM(A1) adds", "-2+3;=A1", "+" * 70_000]
    cli("extract", *(note(at, text) for at, text in enumerate(texts)), "--full", "--out", "pages.CSV")
    written = (tmp_path / "pages.CSV").read_text()
    rows = list(csv.DictReader(io.StringIO(written.removeprefix("\ufeff"))))
    assert written.startswith('\ufeff"number","url"')
    assert [row["markdown"] for row in rows[:3]] == [f"'{text}" for text in texts[:3]]
    cells = [rows[3][name] for name in ("markdown", "markdown_2", "markdown_3")]
    assert "".join(cell.removeprefix("'") for cell in cells) == texts[3]
    assert all(cell.startswith("'") and len(cell) <= 32_767 for cell in cells)


@pytest.mark.parametrize("form", ["md", "csv", "agent", "brief"])
def test_every_format_shows_a_failed_page(cli, site, note, form):
    assert "not_found" in cli("extract", note("a"), site.url("/gone"), "-f", form).stdout


@pytest.mark.parametrize("form", ["md", "csv", "agent"])
def test_a_cut_page_gives_a_cursor_that_works(cli, note, form):
    url, text = note("a", paragraphs(20)), paragraphs(20)
    first = cli("extract", url, "--max-chars", 300).json()["results"][0]
    assert first["next_cursor"] in cli("extract", url, "--max-chars", 300, "-f", form).stdout
    rest = cli("extract", url, "--cursor", first["next_cursor"]).json()["results"][0]
    assert first["markdown"] + rest["markdown"] == text


def test_agent_json_leaves_out_what_is_empty(cli, note):
    (source,) = cli("extract", note("a", paragraphs(9)), "-f", "agent").json()["results"]
    assert source == {
        "url": note("a"),
        "markdown": paragraphs(9),
        "acceptance": "accepted",
        "total_chars": len(paragraphs(9)),
    }


def test_a_failed_call_leaves_the_out_file_alone(cli, tmp_path):
    (tmp_path / "hits.json").write_text("earlier")
    assert cli("search", "limpets", "--out", "hits.json").exit_code == 1
    assert (tmp_path / "hits.json").read_text() == "earlier"


@pytest.mark.parametrize("form", ["json", "ndjson", "md", "csv", "agent", "brief"])
def test_answer(cli, site, note, form):
    message = {"role": "assistant", "content": 'After dark: "Limpets graze at night."'}
    site.serve("/v1/chat/completions", {"choices": [{"message": message, "finish_reason": "stop"}]})
    model = {"openai_url": site.url("/v1"), "openai_model": "small"}
    assert (
        "After dark" in cli("answer", note("a"), "-q", "When do limpets graze?", "-f", form, **model).stdout
    )
