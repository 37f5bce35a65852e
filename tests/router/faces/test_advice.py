"""Walks every message in the source through every face."""

import ast
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import typer

from tests.support.mcp import client_of
from webstack.faces import advice
from webstack.faces.advice import fit
from webstack.faces.cli.calls import terms_of
from webstack.faces.cli.commands import app
from webstack.faces.cli.formats import as_agent, as_csv
from webstack.faces.cli.markdown import as_markdown
from webstack.faces.compat.wording import caveats, explain
from webstack.faces.mcp.text import acquire_text
from webstack.faces.mcp.tools import create_tools
from webstack.models.acquire import AcquireResponse
from webstack.models.base import Error
from webstack.models.extract import ExtractResponse
from webstack.models.map import MapResponse
from webstack.models.source import Source
from webstack_common.failures import Failure, Reason

ROOT = Path(__file__).parents[3]
PLAIN = "mode|limit|exclude|cursor|tier|fresh|selector|links|recency|sites"
# An option's name has an underscore or backticks, or is what a verb of advice asks for.
NAMED = re.compile(
    rf"(?<![\w-])({'|'.join(name for name in advice._OPTIONS if '_' in name)}|next_cursor)\b|`({PLAIN})`"
    rf"|\b(?i:raise|lower|add|pass|set|give|use|try|deeper|another|or)(?: a| the)? ({PLAIN})\b"
    r"|--([a-z-]+)"
)


def sentences():
    """Each string of the core that reads as a message. Docstrings and /v1's own texts are none."""
    for package in ("router/webstack", "common", "tier1_trafilatura", "tier3_crawl4ai", "tier4_camofox"):
        for path in (ROOT / package).rglob("*.py"):
            if {"faces", "models", "settings.py", "env_file.py"} & set(path.relative_to(ROOT).parts):
                continue
            nodes = list(ast.walk(ast.parse(path.read_text())))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            for node in nodes:
                text = node.value if isinstance(node, ast.Constant) and node not in docstrings else None
                if isinstance(text, str) and re.fullmatch(r".*\w \w.*\. ?", text) and " --" not in text:
                    yield from {
                        text.replace("or {}.", f"or {end}.") for end in ("add exclude", "raise limit")
                    }


@pytest.fixture(scope="module")
def messages():
    return sorted({*sentences(), "`exclude_selector` is not a valid CSS selector."})


def named(text):
    return {name.replace("-", "_") for match in NAMED.findall(text) for name in match if name}


def assert_fits(messages, word, options):
    unfit = [(text, word(text)) for text in messages if named(word(text)) - set(options)]
    assert unfit == []


def test_the_walk_finds_advice_and_every_wording_is_in_use(messages):
    assert {"deadline_seconds", "mode", "exclude", "selector"} <= named(" ".join(messages))
    assert [text for text in advice._WORDINGS if text not in " ".join(messages)] == []


def test_no_tool_advises_what_it_lacks(messages):
    for tool in create_tools(lambda: None, can_answer=True).values():
        assert_fits(messages, lambda text, tool=tool: fit(text, tool.terms), tool.parameters["properties"])


@pytest.mark.parametrize("command", ["search", "extract", "acquire", "map", "answer"])
def test_a_command_advises_its_own_flags_as_they_are_typed(messages, command):
    flags = [parameter.name for parameter in typer.main.get_command(app).commands[command].params]
    assert_fits(messages, lambda text: fit(text, terms_of(flags)), flags)
    assert not [text for text in messages if "deadline_seconds" in fit(text, terms_of(flags))]


def test_the_drop_in_apis_advise_none_of_our_own_fields(messages):
    assert_fits(messages, lambda text: explain(Failure(Reason.TIMEOUT, text)), ["limit"])
    assert_fits(messages, lambda text: caveats(Source(url="", warnings=[text]))[0], [])


def test_new_advice_is_respelled_or_left_out():
    message = "The menu was dropped. Pass whole_page to keep it. https://a.test/max_chars is thin."
    assert fit(message, {"whole_page": "--whole-page"}) == message.replace("whole_page", "--whole-page")
    assert fit(message, {}) == "The menu was dropped. https://a.test/max_chars is thin."


async def test_a_reply_is_fitted_wherever_it_holds_advice():
    late = Failure(Reason.DEADLINE_EXCEEDED)

    class Late:
        async def search(self, *_):
            return late

        async def extract(self, *_):
            return ExtractResponse(results=[Source(url="a.test", error=Error.of(late))])

        async def map(self, *_):
            return MapResponse(links=[], total=0, warnings=[late.message])

    async with client_of(Late()) as client:
        for tool, more, words in [
            ("web_search", {}, "time. Try again."),
            ("web_map", {}, "time. Try again."),
            ("web_extract", {}, "time. Try again, or use a deeper mode."),
            ("web_extract", {"mode": "Deep"}, "time. Try again."),
        ]:
            result = await client.call_tool(tool, {"url": "a.test", "query": "a", **more})
            assert words in result.content[0].text


def test_a_cached_page_shows_its_age_and_a_cut_one_names_who_can_go_on():
    then = datetime.now(UTC) - timedelta(minutes=12)
    source = Source(url="a.test", tier="raw", from_cache=True, fetched_at=then, next_cursor="c")
    found = AcquireResponse(engine="searxng", sources=[source])
    for write in (acquire_text, as_markdown, as_agent):
        assert "cached, read 12 min ago" in write(found)
    assert then.isoformat(timespec="seconds") in as_csv(found)
    assert 'web_extract cursor="c"' in acquire_text(found)
    assert "webstack extract URL --cursor c" in as_markdown(found)
