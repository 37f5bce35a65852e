"""Stack Overflow and its sister sites: a question with its answers, the accepted one first."""

import re
from html import unescape
from typing import Any

from webstack.read.adapters.call import MAX_PAGES, Call
from webstack.read.adapters.compose import Post, detail, iso_time, posts_under
from webstack.read.adapters.errors import Failed, anchor
from webstack.read.adapters.service import Service
from webstack.read.adapters.settings import AdapterSettings
from webstack.read.target import Target
from webstack_common.failures import Failure, Reason
from webstack_common.items import Item, item
from webstack_common.wire import Document

_SITES = frozenset(
    {"stackoverflow.com", "stackexchange.com", "serverfault.com", "superuser.com"}
    | {"askubuntu.com", "stackapps.com", "mathoverflow.net"}
)
_PATH = re.compile(r"/(?P<kind>questions|q|a)/(?P<id>\d+)(?:/.*)?", re.ASCII)


def match(target: Target, settings: AdapterSettings) -> re.Match[str] | None:
    return _PATH.fullmatch(target.path) if target.site in _SITES else None


async def read(call: Call, path: re.Match[str]) -> Document:
    number = path["id"]
    if path["kind"] == "a":
        number = str(_only(await _ask(call, "/answers/{}", number))["question_id"])
    question = _only(await _ask(call, "/questions/{}", number))
    subject, (body,) = _question(question), await call.markdown([anchor(question["body"], str)])
    answers: list[Post] = []
    if question.get("answer_count") != 0:
        with call.optional("The answers", cuts=True):
            await _add_answers(call, number, answers)
    answers.sort(key=lambda answer: "accepted" not in answer.notes)
    return detail("stackexchange", subject, body, *posts_under("Answers", answers))


async def _add_answers(call: Call, number: str, answers: list[Post]) -> None:
    for page in range(1, MAX_PAGES + 1):
        reply = await _ask(
            call, "/questions/{}/answers", number, f"&sort=votes&order=desc&pagesize=100&page={page}"
        )
        bodies = await call.markdown([answer["body"] for answer in reply["items"]])
        answers += map(_answer, reply["items"], bodies)
        if not reply.get("has_more"):
            return
    call.cut(f"Only the first {MAX_PAGES} pages of answers were read.")


async def _ask(call: Call, method: str, number: str, query: str = "") -> Any:
    keys = {"key": call.settings.stackexchange_key}
    api = Service("https://api.stackexchange.com/2.3", is_documented=True, key_params=keys)
    site = call.target.host.removeprefix("www.")
    await call.wait_for(api.base_url + method)
    reply = await call.json(api, f"{method.format(number)}?site={site}&filter=withbody{query}")
    if reply.get("backoff"):  # It binds this method alone.
        await call.tools.fetcher.pacer.pause(api.base_url + method, reply["backoff"])
    return reply


def _only(reply: Any) -> Any:
    if not anchor(reply["items"], list):
        raise Failed(Failure(Reason.PARSE_FAILED, "The API has no such post. It may have been deleted."))
    return reply["items"][0]


def _author(post: Any) -> str:
    return unescape(post.get("owner", {}).get("display_name", ""))


def _question(question: Any) -> Item:
    return item(
        "question",
        title=unescape(question["title"]),
        author=_author(question),
        published=iso_time(question.get("creation_date")),
        score=question.get("score"),
        tags=question.get("tags"),
        answers=question.get("answer_count"),
        closed=question.get("closed_reason"),
        license=question.get("content_license"),
    )


def _answer(answer: Any, body: str) -> Post:
    notes = [f"score {answer['score']}", *(["accepted"] if answer.get("is_accepted") else [])]
    return Post(
        _author(answer), iso_time(answer.get("creation_date")), body, notes, str(answer.get("answer_id", ""))
    )
