"""GitLab, on any host: a project, a file, a folder, a release, an issue or a merge request."""

import re
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from webstack.read.adapters.authored import authored
from webstack.read.adapters.call import Call
from webstack.read.adapters.compose import Post, detail, item_list, posts_under
from webstack.read.adapters.errors import Failed, StandAside, anchor
from webstack.read.adapters.repositories import at_ref, is_at, readme
from webstack.read.adapters.service import Service
from webstack.read.adapters.settings import AdapterSettings
from webstack.read.target import Target
from webstack_common.items import Item, item, listing, section
from webstack_common.wire import Document, Snapshot

_PUBLIC = "https://gitlab.com"
_PATH = re.compile(
    r"/(?P<project>\w[\w.-]*(?:/\w[\w.-]*){1,20}?)(?:\.git)?"
    r"(?:/-/(?P<page>(?P<kind>issues|work_items|merge_requests)/(?P<number>\d+)"
    r"|blob/(?P<blob>.+?)|tree/(?P<tree>.+?)|releases/(?P<tag>[^/]+)))?/?",
    re.ASCII,
)
_SITE_PAGES = ("api", "dashboard", "explore", "groups", "help", "uploads", "users")
_MARKS = re.compile(rb'x-gitlab-meta|content="GitLab" property="og:site_name"|gon\.gitlab_url')
_LIKELY_HOST = re.compile(r"(?:gitlab|git|salsa|invent)\.|framagit\.org$")


class GitLabPlace(NamedTuple):
    server: str
    path: re.Match[str]
    is_guess: bool
    """A project's path is like any other, and nothing else in the URL suggests GitLab."""


def match(target: Target, settings: AdapterSettings) -> GitLabPlace | None:
    server = next((url for url in (settings.gitlab_url, _PUBLIC) if is_at(target, url)), target.origin)
    prefix = urlsplit(server).path
    path = _PATH.fullmatch(target.path[len(prefix) :]) if target.path.startswith(prefix) else None
    if not path or path["project"].partition("/")[0] in _SITE_PAGES:
        return None
    is_likely = server in (_PUBLIC, settings.gitlab_url) or path["page"] or _LIKELY_HOST.match(target.host)
    return GitLabPlace(server, path, is_guess=not is_likely)


async def read(call: Call, place: GitLabPlace) -> Document:
    server, path, settings = place.server, place.path, call.settings
    if server not in (_PUBLIC, settings.gitlab_url):
        await call.require_platform(_MARKS, probes=lambda page: bool(path["page"]))
    token = settings.gitlab_token if server == settings.gitlab_url else None
    api = Service(f"{server}/api/v4", is_documented=True, bearer=token)
    project, home = f"/projects/{_encode(path['project'])}", f"{server}/{path['project']}"
    if path["number"]:
        kind = "merge_requests" if path["kind"] == "merge_requests" else "issues"
        return await _read_issue(call, api, f"{project}/{kind}/{path['number']}", home)
    if path["blob"]:
        file = await at_ref(path["blob"], lambda ref, name: _get_file(call, api, project, ref, name))
        document = await call.examine(file.model_copy(update={"url": call.target.url}))
        return document.model_copy(update={"cut": document.cut or file.cut})
    if path["tree"]:
        entries = await at_ref(
            path["tree"], lambda ref, name: _list_folder(call, api, project, home, ref, name)
        )
        return item_list("gitlab", f"{path['project']}: {unquote(path['tree'])}", entries)
    if path["tag"]:
        return _release(await call.json(api, f"{project}/releases/{path['tag']}"), home)
    return await _read_project(call, api, project, home)


async def _read_project(call: Call, api: Service, project: str, home: str) -> Document:
    try:
        found = await call.json(api, f"{project}?license=true")
    except Failed as error:  # A group's path has the same form.
        raise StandAside if error.is_not_found else error from None
    subject, text = _project(found), ""
    if found.get("readme_url"):
        with call.optional("The README", cuts=True):
            ref, name = found["default_branch"], unquote(found["readme_url"].rpartition("/")[2])
            file = await _get_file(call, api, project, ref, name)
            text = readme(file.body.decode(errors="replace"), name, f"{home}/-/blob/{ref}")
            if file.cut:
                call.cut("The README is over the size limit, and was cut.")
    return detail("gitlab", subject, text)


async def _get_file(call: Call, api: Service, project: str, ref: str, name: str) -> Snapshot:
    return await call.get(api, f"{project}/repository/files/{_encode(name)}/raw?ref={_encode(ref)}")


async def _list_folder(call: Call, api: Service, project: str, home: str, ref: str, name: str) -> list[Item]:
    path = f"{project}/repository/tree?per_page=100&ref={_encode(ref)}&path={_encode(name)}"
    pages = call.pages(api, path, of="the folder")
    entries = [_entry(each, home, ref) for each in await anext(pages)]
    with call.optional("The folder", cuts=True):
        async for page in pages:
            entries += [_entry(each, home, ref) for each in page]
    return entries


async def _read_issue(call: Call, api: Service, path: str, home: str) -> Document:
    issue = await call.json(api, path)
    subject, posts = _issue(issue), list[Post]()
    if issue.get("user_notes_count") != 0:
        with call.optional("The comments", cuts=True):  # Many servers show them only to those with a token.
            async for page in call.pages(api, f"{path}/notes?per_page=100&sort=asc", of="comments"):
                posts += [_post(note, home) for note in page if not note.get("system")]
    return detail("gitlab", subject, _text(issue.get("description"), home), *posts_under("Comments", posts))


def _encode(text: str) -> str:
    return quote(text, safe="")


def _text(markdown: str | None, home: str) -> str:
    return authored(markdown, f"{home}/", home)  # `/uploads/...` belongs to the project.


def _project(project: Any) -> Item:
    return item(
        "repository",
        title=anchor(project["path_with_namespace"], str),
        description=project.get("description"),
        stars=project.get("star_count"),
        forks=project.get("forks_count"),
        license=(project.get("license") or {}).get("name"),
        topics=project.get("topics"),
        default_branch=project.get("default_branch"),
        archived=project.get("archived") or None,
        modified=project.get("last_activity_at"),
    )


def _entry(entry: Any, home: str, ref: str) -> Item:
    url = f"{home}/-/{'tree' if entry['type'] == 'tree' else 'blob'}/{quote(ref)}/{quote(entry['path'])}"
    if entry["type"] == "tree":
        return item("folder", title=f"{entry['name']}/", url=url)
    return item("file", title=entry["name"], url=url)


def _release(release: Any, home: str) -> Document:
    tag = release["tag_name"]
    subject = item("release", title=release.get("name") or tag, tag=tag, published=release.get("released_at"))
    files = [
        item("file", title=each["name"], url=each["url"])
        for each in release.get("assets", {}).get("links", [])
    ]
    return detail(
        "gitlab", subject, _text(release.get("description"), home), section("Assets", listing(files))
    )


def _issue(issue: Any) -> Item:
    return item(
        "merge_request" if "source_branch" in issue else "issue",
        title=anchor(issue["title"], str),
        number=issue.get("iid"),
        state="open" if issue["state"] == "opened" else issue["state"],
        draft=issue.get("draft") or None,
        author=(issue.get("author") or {}).get("username"),
        labels=issue.get("labels"),
        source_branch=issue.get("source_branch"),
        target_branch=issue.get("target_branch"),
        published=issue.get("created_at"),
        closed=issue.get("merged_at") or issue.get("closed_at"),
        comments=issue.get("user_notes_count"),
    )


def _post(note: Any, home: str) -> Post:
    file = (note.get("position") or {}).get("new_path")
    author = (note.get("author") or {}).get("username", "")
    notes = [f"on {file}"] if file else []
    return Post(
        author, note.get("created_at", ""), _text(note["body"], home), notes, f"note_{note.get('id')}"
    )
