"""The real programs whose pages are audited, and where on their pages the content is."""

import base64
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.gate_pages.recorder import Recorder
from bench.gate_pages.sandbox import run, write

_PACKAGES = (
    "python3.11-doc postgresql-doc-15 rust-doc openjdk-17-doc sqlite3-doc git-doc debian-handbook apache2-doc"
)
_PAGES_PER_MANUAL = 36
_MIN_PAGE_BYTES = 2000  # Smaller ones are redirects.
_DOCS = Path(__file__).parents[2] / "docs"
_GITEA_SETTINGS = """I_AM_BEING_UNSAFE_RUNNING_AS_ROOT=true
[server]
HTTP_ADDR=127.0.0.1
HTTP_PORT={port}
ROOT_URL={url}
DISABLE_SSH=true
OFFLINE_MODE=true
[database]
DB_TYPE=sqlite3
[security]
INSTALL_LOCK=true
"""
_WIKITEXT = Path(__file__).with_name("article.wiki")


@dataclass(frozen=True)
class Program:
    start: Callable[[Recorder, random.Random], list[str]]
    """Gives the paths to open."""
    content: str
    """The content area, as a selector."""
    controls: str = "nav"
    """What lies in that area and is no content: menus and toolbars."""


def unpack_manuals(folder: Path) -> None:
    if not (folder / "manuals").exists():
        (debs := folder / "manual-debs").mkdir(parents=True, exist_ok=True)
        run("apt-get", "download", *_PACKAGES.split(), cwd=debs)
        for package in debs.glob("*.deb"):
            run("dpkg", "--extract", package, folder / "manuals")


def _manual(name: str, *patterns: str) -> Callable[[Recorder, random.Random], list[str]]:
    def start(site: Recorder, chance: random.Random) -> list[str]:
        root = site.folder / "manuals/usr/share/doc" / name
        site.start(sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", root, str(site.port))
        pages = sorted(page for pattern in patterns for page in root.glob(pattern) if page.is_file())
        pages = [page for page in pages if page.stat().st_size >= _MIN_PAGE_BYTES]
        return [f"/{page.relative_to(root)}" for page in chance.sample(pages, _PAGES_PER_MANUAL)]

    return start


def _gitea(site: Recorder, chance: random.Random) -> list[str]:
    """A repository of our own manual, with a change to each file and an issue about it."""
    login = ("keeper", "a-long-harbour-phrase")
    settings = write(site.work / "app.ini", _GITEA_SETTINGS.format(port=site.port, url=site.url))
    gitea: list[str | Path] = [site.folder / "conda/bin/gitea", "-w", site.work, "-c", settings]
    run(*gitea, "migrate")
    user = [f"--username={login[0]}", f"--password={login[1]}", "--email=keeper@harbour.example"]
    run(*gitea, "admin", "user", "create", *user, "--must-change-password=false")
    site.start(*gitea, "web")

    def send(method: str, path: str, **body: str) -> dict[str, dict[str, str]]:
        answer = site.client.request(method, f"/api/v1/{path}", json=body, auth=login)
        return dict(answer.raise_for_status().json())

    send("POST", "user/repos", name="manual")
    paths = ["", "/issues", "/commits/branch/main"]
    for number, page in enumerate(chance.sample(sorted(_DOCS.glob("*.md")), 6), 1):
        text, address = page.read_text(), f"repos/keeper/manual/contents/{page.name}"
        old, new = (base64.b64encode(each.encode()).decode() for each in (text.replace("1", "7", 9), text))
        created = send("POST", address, content=old)
        changed = send("PUT", address, content=new, sha=created["content"]["sha"])
        first, *others = text.split("\n## ")[:4]
        send("POST", "repos/keeper/manual/issues", title=f"Check {page.name}", body=first)
        for section in others:
            send("POST", f"repos/keeper/manual/issues/{number}/comments", body=section)
        file = f"/src/branch/main/{page.name}"
        paths += [file, f"{file}?display=source", f"/issues/{number}", f"/commit/{changed['commit']['sha']}"]
    return [f"/keeper/manual{path}" for path in paths]


def _mediawiki(site: Recorder, chance: random.Random) -> list[str]:
    root = "/usr/share/mediawiki"
    places = [f"--dbpath={site.work}", f"--server={site.url}", "--scriptpath=", "--confpath=/etc/mediawiki"]
    run(
        "php8.2",
        f"{root}/maintenance/install.php",
        "--dbtype=sqlite",
        *places,
        "--pass=a-long-harbour-phrase",
        "Harbour",
        "Keeper",
    )
    text = _WIKITEXT.read_text()
    for version in (text.replace("1", "7", 9), text):
        run(
            "php8.2",
            f"{root}/maintenance/importTextFiles.php",
            "--overwrite",
            write(site.work / "Ferry", version),
        )
    site.start_php(root)
    titles = ["Ferry", "Ferry&diff=cur&oldid=prev", "Ferry&action=info", "Main_Page", "Special:Version"]
    titles += [
        "Special:Statistics",
        "Special:ListGroupRights",
        "Special:SpecialPages",
        "Special:ApiHelp/parse",
    ]
    skins = ["vector", "vector-2022", "timeless", "monobook", "minerva"]
    return [
        f"/index.php?title={title}&useskin={skin}" for title in titles for skin in chance.sample(skins, 2)
    ]


PROGRAMS = {
    "Sphinx": Program(_manual("python3.11/html", "*/*.html"), "div.body"),
    "DocBook": Program(_manual("postgresql-doc-15/html", "*.html"), "body", ".navheader, .navfooter"),
    "rustdoc": Program(_manual("rust-doc/html", "std/*/*.html"), "#main-content", ".out-of-band, .srclink"),
    "mdBook": Program(
        _manual("rust-doc/html", "book/ch*.html", "reference/*.html", "nomicon/*.html"), "main"
    ),
    "Javadoc": Program(_manual("openjdk-17-jre-headless/api", "java.*/java/*/*.html"), "main", ".table-tabs"),
    "SQLite": Program(
        _manual("sqlite3", "*.html", "c3ref/*.html"), "body", ".nosearch:has(.mainmenu), .fancy_toc"
    ),
    "AsciiDoc": Program(_manual("git-doc", "git*.html"), "#header, #content"),
    "Publican": Program(_manual("debian-handbook/html", "*/sect.*.html"), "body", "#banner, #title, .docnav"),
    "httpd": Program(
        _manual("apache2-doc/manual", "??/mod/mod_*.html", "??/howto/*.html"),
        "#page-content",
        "#quickview, .toplang",
    ),
    "Gitea": Program(
        _gitea,
        ".file-view, .issue-title h1, .comment-body .render-content, .diff-file-body, #issue-list, "
        "#commits-table, #repo-files-table",
        ".lines-num",
    ),
    "MediaWiki": Program(
        _mediawiki, "#firstHeading, #mw-content-text", "#toc, .mw-editsection, .printfooter"
    ),
}
