"""Phabricator and Phorge, on any host: a task with its comments, or a list. Their API needs a token."""

import re
from html import unescape
from urllib.parse import parse_qs

from webstack.read.adapters.authored import links_of
from webstack.read.adapters.call import Call
from webstack.read.adapters.compose import detail, item_list
from webstack.read.adapters.errors import SHAPE_CHANGED, Fact, Failed, anchor
from webstack.read.adapters.settings import AdapterSettings
from webstack.read.target import Target
from webstack_common.failures import Reason
from webstack_common.items import item, section
from webstack_common.wire import Document, Snapshot

_TASK = re.compile(r"/T(\d+)/?", re.ASCII)
_LIST = re.compile(r"/maniphest(?:/query/[\w.]+)?/?|/search/query/[\w.]+/?")
_MARKS = re.compile(rb'class="[^"<>]{0,200}\b(?:phui|phabricator)-')
_TITLE = re.compile(r'<meta(?=[^<>]*"og:title")[^<>]*content="T\d+:? ([^"]+)"')
_RESTRICTED = re.compile(rb'You Shall Not Pass|Access Denied|aphront-policy-rejection|type="password"')
_COMMENT = ".phui-timeline-major-event"
_PEOPLE_AND_TAGS = ".phui-curtain-panel"


def match(target: Target, settings: AdapterSettings) -> bool:
    is_search = target.path.rstrip("/") == "/search" and parse_qs(target.query).get("types") == ["TASK"]
    return bool(is_search or _TASK.fullmatch(target.path) or _LIST.fullmatch(target.path))


async def read(call: Call, _: bool) -> Document:
    await call.require_platform(_MARKS, probes=lambda page: False)
    page, task = await call.page(), _TASK.fullmatch(call.target.path)
    title = _TITLE.search(page.body.decode(errors="replace"))
    if task and title:
        return await _read_task(call, page, int(task[1]), unescape(title[1]))
    if not task and b"phui-oi-list-view" in page.body:
        return await _read_list(call, page)
    # A public task may well be about a denied access, so these words count only now.
    raise Failed(Fact(Reason.LOGIN_REQUIRED) if _RESTRICTED.search(page.body) else SHAPE_CHANGED)


async def _read_task(call: Call, page: Snapshot, number: int, title: str) -> Document:
    status = await call.select(page, ".phui-header-subheader .phui-tag-core", links=False)
    state = anchor(status.markdown, str).partition("\n")[0]
    description = await call.select(
        page, ".phabricator-remarkup", f".phui-timeline-view, {_COMMENT}, {_PEOPLE_AND_TAGS}"
    )
    panels = await call.select(page, _PEOPLE_AND_TAGS, links=False)
    comments = await call.select(
        page,
        f"{_COMMENT} .phui-timeline-title, :is({_COMMENT}, .phui-timeline-view) .phabricator-remarkup",
        ".phui-timeline-menu, .screen-only",
    )
    if b"phui-timeline-older-transactions-are-hidden" in page.body:
        call.cut("The task's page leaves out its older comments, and so does this.")
    return detail(
        "phabricator",
        item("task", title=title, number=number, state=state),
        description.markdown,
        section("People and tags", panels.markdown),
        section("Comments", comments.markdown),
    )


async def _read_list(call: Call, page: Snapshot) -> Document:
    found = await call.select(page, "ul.phui-oi-list-view")
    tasks = [
        item("task", title=re.sub(r"\\(\W|_)", r"\1", link.text), url=link.url, number=int(task[1]))
        for link in links_of(found.markdown)
        if (task := re.search(r"/T(\d+)$", link.url))
    ]
    if not tasks and b"phui-oi-link" in page.body:  # Results of another kind, or tasks in a new form.
        raise Failed(SHAPE_CHANGED)
    if re.search(rb'href="[^"<>]*[?;&](?:after|offset)=', page.body):
        call.cut("This is one page of the list, and more follow.")
    return item_list("phabricator", found.title or "Tasks", tasks)
