"""Browsers of repositories and of packages."""

from bench.gate_pages.recorder import Recorder
from bench.gate_pages.sandbox import run, write
from bench.gate_pages.texts import ARTICLE, HELD_OUT_POSTS


def klaus(site: Recorder) -> None:
    write(site.work / "ferry/README", ARTICLE)
    author = ["-c", "user.name=Keeper", "-c", "user.email=keeper@harbour.example"]
    for command in (["init", "-b", "main"], ["add", "."], [*author, "commit", "-m", "Add the timetable"]):
        run("git", *command, cwd=site.work / "ferry")
    site.start(site.program_in("trac", "klaus"), "--port", str(site.port), site.work / "ferry")
    site.save_all(index="/", front="/ferry/", log="/ferry/tree/main/", commit="/ferry/commit/main/")
    site.save_all(file="/ferry/blob/main/README")
    site.save("missing", "soft_404", "/ferry/blob/main/lighthouse", status=404)
    site.save("no-repository", "soft_404", "/lighthouse/", status=404)


def devpi(site: Recorder) -> None:
    folder = f"--serverdir={site.work}/data"
    run(site.program_in("trac", "devpi-init"), folder, "--no-root-pypi")
    site.start(site.program_in("trac", "devpi-server"), folder, "--offline-mode", f"--port={site.port}")
    site.client.put("/root/ferry", json={"bases": []}, auth=("root", "")).raise_for_status()
    site.save_all(front="/", user="/root", status="/+status", help="/+searchhelp")
    site.save("empty", "empty", "/+search?query=lighthouse")
    site.save("missing", "soft_404", "/root/ferry/lighthouse", status=404)
    site.save("no-index", "soft_404", "/root/lighthouse", status=404)


def mercurial(site: Recorder) -> None:
    for name in ("ferry", "crew"):
        run("hg", "init", site.work / name)
    for number, (title, text) in enumerate(HELD_OUT_POSTS[:3]):
        write(site.work / f"ferry/p{number}.txt", text)
        run("hg", "commit", "-A", "-u", "Keeper", "-m", title, cwd=site.work / "ferry")
    write(site.work / "crew/.hg/hgrc", "[web]\ndeny_read = *\n")
    settings = write(site.work / "web.conf", f"[paths]\n/ = {site.work}/*\n")
    site.start("hg", "serve", "-a", "127.0.0.1", "-p", str(site.port), "--web-conf", settings)
    pages = {"log": "shortlog", "commit": "rev/1", "files": "file/tip", "file": "file/tip/p0.txt"}
    for style in ("paper", "gitweb", "monoblue"):
        site.save_all(**{f"{style}-{name}": f"/ferry/{path}?style={style}" for name, path in pages.items()})
        site.save(f"{style}-missing", "soft_404", f"/ferry/file/tip/lamp?style={style}", status=404)
        site.save(f"{style}-no-revision", "soft_404", f"/ferry/rev/lamp?style={style}", status=404)
    site.save_all(index="/", help="/ferry/help")
    site.save("no-repository", "soft_404", "/lighthouse", status=404)
    site.save("private", "login_wall", "/crew", status=401)
