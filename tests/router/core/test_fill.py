"""JSON from a model. A loopback server stands in for it, unless TEST_OPENAI_URL names a real one."""

import json
import os

import pytest
from firecrawl import Firecrawl
from pydantic import BaseModel

from tests.support.logins import keep_login
from tests.support.pages import article
from tests.support.server import run_server
from tests.support.site import Site
from tests.support.stack import open_test_stack, read
from webstack.digest.tokens import estimate_tokens
from webstack.llm.json_reply import read_json, unseen_values
from webstack.llm.schema_check import schema_problems
from webstack.models.extract import ExtractRequest
from webstack_common.failures import Reason

CHAT = "/v1/chat/completions"
FACT = "The keeper, Ada Muir, counted 1,412 oystercatchers."
COUNT = {"keeper": "Ada Muir", "oystercatchers": 1412}


class Count(BaseModel):
    keeper: str
    oystercatchers: int


SCHEMA = Count.model_json_schema()


@pytest.fixture
def model():
    with Site() as model:

        def says(*replies, finish="stop"):
            """In turn, and the last one for ever. A number is a status."""
            left = list(replies)

            def answer(exchange):
                reply = left.pop(0) if left[1:] else left[0]
                text = reply if isinstance(reply, str) else json.dumps(reply)
                body = {"choices": [{"message": {"content": text}, "finish_reason": finish}]}
                exchange.reply(body, reply if isinstance(reply, int) else 200)

            model.handle(CHAT, answer)

        model.says, model.asked = says, lambda: [json.loads(seen.body) for seen in model.hits(CHAT)]
        model.settings = {"openai_url": model.url(""), "openai_model": "small"}
        says(COUNT)
        yield model


@pytest.fixture
async def stack(site, model):
    async with open_test_stack(site, **model.settings) as stack:
        yield stack


@pytest.fixture
def url(site):
    return site.serve("/log.md", f"# Log\n\n{FACT}\n", content_type="text/markdown")


async def test_with_no_model_nothing_is_fetched(site, url):
    async with open_test_stack(site) as stack:
        failure = await stack.extract(ExtractRequest(urls=[url], json_schema=SCHEMA))
    assert (failure.reason, site.requests) == (Reason.ANSWER_UNAVAILABLE, [])
    assert "WEBSTACK_OPENAI_URL" in failure.message


async def test_a_reply_that_does_not_fit_is_asked_for_again_with_the_reason(stack, model, url):
    model.says(
        400, {"keeper": "Ada Muir", "oystercatchers": "many"}, f"Sure:\n```json\n{json.dumps(COUNT)}\n```"
    )
    source = await read(stack, url, json_schema=SCHEMA)
    held, plain, again = model.asked()
    assert (source.data, source.error, source.warnings) == (COUNT, None, [])
    assert (held["response_format"]["json_schema"]["schema"], "response_format" in plain) == (SCHEMA, False)
    assert "at oystercatchers, 'many' is not of type 'integer'" in again["messages"][1]["content"]


@pytest.mark.parametrize(
    ("reply", "finish", "words"), [("I cannot.", "stop", "is not JSON"), ('{"a": [1', "length", "was cut")]
)
async def test_a_bad_reply_is_an_error_and_never_data(stack, model, url, reply, finish, words):
    model.says(reply, finish=finish)
    source = await read(stack, url, prompt="Who counted?")
    assert (source.data, words in source.error.message, FACT in source.markdown) == (None, True, True)


async def test_what_the_model_was_not_shown_and_what_it_made_up_are_said(stack, site, model):
    filler = "".join(f"Pool {n} lies by the slipway, and weed grows on its floor.\n\n" for n in range(500))
    model.says(COUNT | {"year": 1987})
    url = site.serve("/long.md", filler + FACT, content_type="text/markdown")
    source = await read(stack, url, prompt="How many oystercatchers?", max_chars=50)
    prompt = "".join(message["content"] for message in model.asked()[0]["messages"])
    assert FACT in prompt and estimate_tokens(prompt) < 3072
    assert f"of {source.total_chars:,} characters" in source.warnings[0]
    assert source.warnings[1].endswith("not in the text it saw: data.year.")


async def test_a_login_reaches_the_model_only_if_the_caller_says_so(stack, site, url):
    await keep_login(stack, url)
    assert not (await read(stack, url, prompt="Who?")).used_login
    assert (await read(stack, url, prompt="Who?", login=True)).used_login


async def test_a_remote_ref_is_refused_and_never_fetched(stack, site, model, url):
    schema = {"properties": {"default": {"$ref": site.serve("/schema.json", SCHEMA)}}}
    failure = await stack.extract(ExtractRequest(urls=[url], json_schema=schema))
    assert ("$ref leads out" in failure.message, site.requests, model.requests) == (True, [], [])


@pytest.mark.slow
async def test_a_pattern_that_never_ends_is_stopped(stack, model, url):
    model.says({"a": "a" * 60 + "!"})
    source = await read(stack, url, json_schema={"properties": {"a": {"pattern": "^(a+)+$"}}})
    assert "could not be checked in 3 seconds" in source.error.message


def test_a_bad_schema_names_the_place():
    assert (
        "at properties.a.type, 'text' is not" in schema_problems({"properties": {"a": {"type": "text"}}})[0]
    )
    assert "#/$defs/b names nothing" in schema_problems({"items": {"$ref": "#/$defs/b"}})[0]
    assert schema_problems({"items": {"$ref": "#/$defs/b"}, "$defs": {"b": {"const": {"$ref": "x"}}}}) == []


@pytest.mark.parametrize(
    "reply", ['{"a": NaN}', '{"a": 1e999}', '"\\ud800"', '{"a": 1}\n{"a": 2}', '{"a": {"b": 1}']
)
def test_a_reply_that_would_lose_or_break_something_is_not_json(reply):
    with pytest.raises(ValueError):
        read_json(reply)


def test_numbers_are_found_however_the_page_writes_them():
    data = {"a": [1299.5, 1299, -3, "ADA muir", "red", True], "b": 129}
    assert unseen_values(data, "1.299,50 € or 1 299, −3, Ada **Muir**", '{"enum": ["red"]}') == ["data.b"]


@pytest.mark.slow
def test_firecrawls_client_gets_json_in_both_versions_and_nothing_of_it_is_kept(
    site, model, url, monkeypatch
):
    monkeypatch.setenv("no_proxy", "*")
    schema, prompt = SCHEMA | {"description": "zugunruhe"}, "Mind the murmuration."
    with run_server(site, **model.settings) as server:
        client = Firecrawl(api_key=server.token, api_url=server.url)
        page = client.scrape(url, formats=[{"type": "json", "schema": Count, "prompt": prompt}])
        assert (page.json, page.markdown, page.warning) == (COUNT, None, None)
        old = client.v1.scrape_url(url, formats=["json", "markdown"], json_options={"schema": schema})
        assert (old.json_field, FACT in old.markdown) == (COUNT, True)
        assert client.v1.scrape_url(url, formats=["extract"], extract={"prompt": prompt}).extract == COUNT
        with pytest.raises(Exception, match="does not support json in a job"):
            client.start_batch_scrape([url], formats=[{"type": "json", "prompt": prompt}])
        model.says("No.")
        with pytest.raises(Exception, match="is not JSON"):
            client.scrape(url, formats=[{"type": "json", "prompt": prompt}])
        server.stop()
        kept = [
            server.log.encode(),
            *(file.read_bytes() for file in server.data_dir.rglob("*") if file.is_file()),
        ]
        assert not any(word in file for file in kept for word in (b"zugunruhe", b"murmuration"))
    assert prompt in model.asked()[0]["messages"][1]["content"]


@pytest.mark.skipif("TEST_OPENAI_URL" not in os.environ, reason="needs a real model")
async def test_a_real_model_fills_a_schema(site):
    real = {
        "openai_url": os.environ["TEST_OPENAI_URL"],
        "openai_model": os.environ.get("TEST_OPENAI_MODEL", "any"),
    }
    async with open_test_stack(site, **real) as stack:
        source = await read(stack, site.serve("/log", article("Log", FACT)), json_schema=SCHEMA)
    assert Count.model_validate(source.data)
