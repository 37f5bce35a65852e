"""Small wikis, blogs and a bookmark list."""

import json

from bench.gate_pages.recorder import Recorder
from bench.gate_pages.sandbox import run, write
from bench.gate_pages.texts import entries

_BOOKMARKS = """<?php require '/usr/share/shaarli/autoload.php';
require_once '/usr/share/shaarli/application/Utils.php';
require_once '/usr/share/shaarli/application/bookmark/LinkUtils.php';
$all = new Shaarli\\Bookmark\\BookmarkArray();
foreach (json_decode(file_get_contents($argv[1])) as $id => [$name, $title, $text]) {
    $one = (new Shaarli\\Bookmark\\Bookmark())->setId($id)->setTitle($title)->setDescription($text);
    $one->setTags(['harbour', $name])->validate();
    $one->setShortUrl("post$id");
    $all[] = $one;
}
$data = base64_encode(gzdeflate(serialize($all)));
file_put_contents('/var/lib/shaarli/data/datastore.php', "<?php /* $data */ ?>");"""
_MOIN_PAGES = """
import json, sys
from moin.app import before_wiki, create_app
from moin.items import Item
with create_app().test_request_context():
    before_wiki()
    from flask import g
    g.storage = g.unprotected_storage
    for number, (_, title, text) in enumerate(json.load(open(sys.argv[1]))):
        g.storage[title].store_revision({"name": [title], "namespace": "", "itemtype": "default", "tags": ["harbour"],
            "rev_number": 1, "contenttype": "text/x-markdown;charset=utf-8"}, __import__("io").BytesIO(text.encode()))
"""  # noqa: E501


def _commit(site: Recorder, folder: str) -> None:
    author = ["-c", "user.name=Keeper", "-c", "user.email=keeper@harbour.example"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Add the notices"]):
        run("git", *command, cwd=site.work / folder)


def otterwiki(site: Recorder) -> None:
    for number, (_, title, text) in enumerate(entries()):
        write(site.work / f"wiki/p{number}.md", f"# {title}\n\n{text}\n")
    _commit(site, "wiki")
    settings = f"REPOSITORY='{site.work}/wiki'\nSECRET_KEY='{'k' * 32}'\n"
    path = write(site.work / "cfg", f"{settings}SQLALCHEMY_DATABASE_URI='sqlite:///{site.work}/db'\n")
    flask = [site.program_in("otterwiki", "flask"), "--app", "otterwiki.server"]
    site.start("env", f"OTTERWIKI_SETTINGS={path}", *flask, "run", "-p", str(site.port))
    for number, (name, _, _) in enumerate(entries()):
        site.save(f"{name}-{number}", "content", f"/p{number}")
    site.save_all(index="/-/index", log="/-/log", history="/p0/history", about="/-/about", help="/-/help")
    site.save("missing", "soft_404", "/lighthouse", status=404)
    site.save("login", "login_wall", "/-/login")
    site.save("private", "login_wall", "/-/settings")


def nikola(site: Recorder) -> None:
    languages = ["en", "de", "ru", "ja", "tr"]
    for number, (_, title, text) in enumerate(entries()):
        head = f".. title: {title}\n.. slug: p{number}\n.. date: 2024-05-{number + 10}\n.. tags: harbour"
        write(site.work / f"posts/p{number}.rst", f"{head}\n\n{text}\n")
    settings = {
        "BLOG_AUTHOR": "Keeper",
        "BLOG_TITLE": "Harbour",
        "SITE_URL": f"{site.url}/",
        "TRANSLATIONS": {code: code.replace("en", "") for code in languages},
        "COMMENT_SYSTEM": "",
        "POSTS": [("posts/*.rst", "posts", "post.tmpl")],
    }
    write(site.work / "conf.py", "".join(f"{name} = {value!r}\n" for name, value in settings.items()))
    run(site.program_in("trac", "nikola"), "build", cwd=site.work)
    site.serve_files(site.work / "output")
    for number, (name, _, _) in enumerate(entries()):
        site.save(f"{name}-{number}", "content", f"/posts/p{number}/")
    for language in languages:
        root = "" if language == "en" else f"/{language}"
        pages = {"front": "", "archive": "archive.html", "year": "2024/", "tags": "categories/"}
        site.save_all(language, **{name: f"{root}/{path}" for name, path in pages.items()})


def ikiwiki(site: Recorder) -> None:
    for number, (_, title, text) in enumerate(entries()):
        write(site.work / f"source/p{number}.mdwn", f'[[!meta title="{title}"]]\n\n{text}\n')
    run("ikiwiki", "--wikiname=Harbour", site.work / "source", site.work / "www")
    site.serve_files(site.work / "www")
    for number, (name, _, _) in enumerate(entries()):
        site.save(f"{name}-{number}", "content", f"/p{number}/")
    site.save_all(front="/", sandbox="/sandbox/", help="/ikiwiki/formatting/", about="/ikiwiki/")


def moin(site: Recorder) -> None:
    posts = entries(held_out=True)
    command = site.program_in("moin", "moin")
    for arguments in (["create-instance"], ["index-create"], ["welcome"]):
        run(command, *arguments, cwd=site.work)
    texts = write(site.work / "posts.json", json.dumps(posts))
    run(site.program_in("moin", "python"), write(site.work / "fill.py", _MOIN_PAGES), texts, cwd=site.work)
    site.start("env", "-C", site.work, command, "run", "-p", str(site.port))
    languages = ["en", "de", "ru", "sv", "pt-br"]
    for number, (name, title, _) in enumerate(posts):
        site.save(f"{name}-{number}", "content", f"/{title}", languages[number % len(languages)])
    for language in languages:
        site.save_all(language, front="/Home", index="/+index/", log="/+history", tags="/+tags")
        site.save("missing", "soft_404", "/Lighthouse", language, 404)
        site.save("no-view", "soft_404", "/+history/Lighthouse", language, 404)
        site.save("login", "login_wall", "/+login", language)
        site.save("private", "blocked", "/+admin/userbrowser", language, 403)


def shaarli(site: Recorder) -> None:
    def configure(language: str) -> None:
        settings = {
            "credentials": {"login": "keeper", "salt": "k", "hash": "k"},
            "general": {"title": "Harbour", "timezone": "UTC"},
            "translation": {"language": language, "mode": "php"},
            "updates": {"check_updates": False},
            "thumbnails": {"mode": "none"},
        }
        write("/var/lib/shaarli/data/config.json.php", f"<?php /*\n{json.dumps(settings)}\n*/ ?>")

    posts = entries(held_out=True)
    run("mkdir", "-p", *(f"/var/cache/shaarli/{name}" for name in ("tmp", "cache", "pagecache")))
    run(
        "php8.2",
        "-ddisplay_errors=1",
        write(site.work / "fill.php", _BOOKMARKS),
        write(site.work / "posts", json.dumps(posts)),
    )
    site.start_php("/usr/share/shaarli")
    languages = ["en", "de", "fr", "jp"]
    for number, (name, _, _) in enumerate(posts):
        configure(language := languages[number % len(languages)])
        site.save(f"{name}-{number}", "content", f"/shaare/post{number}", language)
    for language in languages:
        configure(language)
        site.save_all(language, front="/", tag="/?searchtags=post", tags="/tags/list", daily="/daily")
        site.save("missing", "soft_404", "/shaare/lamp99", language)  # It sends this with status 200.
        site.save("no-route", "soft_404", "/lighthouse", language, 404)
        site.save("login", "login_wall", "/admin/tools", language)
        site.save("empty", "empty", "/?searchtags=lighthouse", language)


def pelican(site: Recorder) -> None:
    for number, (_, title, text) in enumerate(entries(late=True)):
        head = f"Title: {title}\nSlug: p{number}\nDate: 2024-05-{number + 10}\nAuthor: Keeper\nTags: harbour"
        write(site.work / f"content/p{number}.md", f"{head}\n\n{text}\n")
    site.serve_files(site.work)
    for theme in ("notmyidea", "simple"):
        run(site.program_in("zope", "pelican"), "content", "-t", theme, "-o", theme, cwd=site.work)
        for number, (name, _, _) in enumerate(entries(late=True)):
            site.save(f"{theme}-{name}-{number}", "content", f"/{theme}/p{number}.html")
        site.save_all(
            **{f"{theme}-{name}": f"/{theme}/{name}.html" for name in ("index", "archives", "tags")}
        )
