"""`webstack login` as a person runs it: a visible Chromium, a keyboard, and a real Gitea."""

import json
import os
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.support import pages
from tests.support.desktop import Desktop
from tests.support.gitea import PASSWORD, PRIVATE, PRIVATE_PHRASE, USER, Gitea
from tests.support.logins import SESSION
from tests.support.programs import require, wait_until
from tests.support.server import TOKEN, WEBSTACK, environment, run_server
from tests.support.site import Site
from tests.support.stack import sealed_off

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def desktop():
    require("chromium", "chromium-browser", "google-chrome")
    with Desktop() as desktop:
        yield desktop


@pytest.fixture(scope="module")
def gitea():
    with Gitea() as gitea:
        yield gitea


@pytest.fixture
def scratch():
    """Shorter than `tmp_path`, since Chromium puts a socket in it."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def webstack(settings, *arguments):
    done = subprocess.run([WEBSTACK, *arguments], env=environment(settings), capture_output=True, timeout=120)
    return json.loads(done.stdout)


@contextmanager
def login_command(desktop, settings, url, scratch):
    """No process or file of the browser may outlive it. DEBUG would make Playwright print cookies."""
    env = environment(settings) | {"DISPLAY": desktop.display, "TMPDIR": str(scratch), "DEBUG": "pw:*"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [WEBSTACK, "login", url], env=env, text=True, start_new_session=True, **pipes
    ) as process:
        try:
            assert "press Enter here" in process.stderr.readline()
            started = psutil.Process(process.pid).children(recursive=True)
            assert [folder.stat().st_mode & 0o077 for folder in scratch.iterdir()] == [0]
            yield process
            process.wait(60)
            process.said = process.stdout.read() + process.stderr.read()
        finally:
            process.terminate()
    wait_until(lambda: not any(map(is_alive, started)))
    assert list(scratch.iterdir()) == []


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def sign_in(desktop, gitea):
    desktop.focus("Sign In")
    seen = len(gitea.requests)
    time.sleep(1.5)  # The title comes before the form takes the keyboard.
    desktop.type(f"{USER}\t{PASSWORD}\n")
    wait_until(lambda: "POST /user/login" in gitea.requests[seen:])


def test_a_person_signs_in_and_a_private_repository_is_read_until_the_session_ends(desktop, gitea, scratch):
    url = gitea.url(PRIVATE)
    with sealed_off(gitea, tiers="1,3", log_level="debug") as settings:
        quiet = settings | {"log_level": None}
        assert webstack(settings, "extract", url)["results"][0]["error"]["reason"] == "not_found"

        with login_command(
            desktop, quiet, gitea.url(f"/user/login?redirect_to={PRIVATE}"), scratch
        ) as command:
            sign_in(desktop, gitea)
            desktop.focus("logbook")
            desktop.press("ctrl+w")
        assert (command.returncode, command.said) == (0, f"Kept the login for {gitea.origin}.\n")

        (source,) = webstack(settings, "extract", url)["results"]
        assert PRIVATE_PHRASE in source["markdown"]
        assert (source["tier"], source["used_login"], source["warnings"]) == ("trafilatura", True, [])
        (source,) = webstack(settings, "extract", url, "--tier", "3")["results"]
        assert PRIVATE_PHRASE in source["markdown"]
        assert webstack(settings, "extract", url, "--no-login")["results"][0]["error"]
        assert webstack(settings, "extract", f"{url}-2")["results"][0]["error"]["reason"] == "not_found"

        links = webstack(
            settings, "map", url, "--login", "--source", "spider", "--limit", "12", "--deadline", "20"
        )["links"]
        assert f"{url}/issues" in [link["url"] for link in links]
        assert not [line for line in gitea.requests if "logout" in line]
        stored = b"".join(
            file.read_bytes() for file in Path(settings["data_dir"]).rglob("*") if file.is_file()
        )
        assert not [text for text in ("i_like_gitea", PRIVATE_PHRASE, PRIVATE) if text.encode() in stored]

        gitea.end_sessions()
        error = webstack(settings, "extract", url, "--fresh")["results"][0]["error"]
        assert error["reason"] == "login_required"
        assert error["message"] == f"The login has expired. Run `webstack login {gitea.origin}` again."
        assert webstack(settings, "logins", "forget", url)["cached_rows"] > 1
        assert webstack(settings, "logins", "list")["logins"] == []


def test_the_login_goes_to_a_server_and_stays_off_this_machine(desktop, gitea, scratch):
    with (
        run_server(gitea, log_level="debug") as server,
        sealed_off(gitea, url=server.url, token=TOKEN) as here,
    ):
        with login_command(desktop, here, gitea.url("/user/settings"), scratch) as command:
            sign_in(desktop, gitea)
            desktop.focus("Profile")
            print(file=command.stdin, flush=True)
        assert command.said == f"Kept the login for {gitea.origin} on the server.\n"
        assert list(Path(here["data_dir"]).iterdir()) == []
        page = server.http.post("/extract", json={"urls": [gitea.url(PRIVATE)]}).json()["results"][0]
        assert PRIVATE_PHRASE in page["markdown"]
        assert "i_like_gitea" not in server.log


def test_giving_up_at_the_form_keeps_nothing(desktop, gitea, scratch):
    with sealed_off(gitea) as settings:
        with login_command(desktop, settings, gitea.url("/user/settings"), scratch) as command:
            desktop.focus("Sign In")
            desktop.press("ctrl+w")
        assert (command.returncode, "still on the sign-in form" in command.said) == (1, True)
        assert webstack(settings, "logins", "list")["logins"] == []


def test_a_solved_challenge_holds_for_its_browser_and_outlives_that_browser(desktop, site, scratch):
    def answer(exchange):
        headers = exchange.seen.headers
        if not headers["Host"].startswith("www."):
            return exchange.reply(status=301, headers={"Location": url})
        if headers["Cookie"] == f"passed={len(headers['User-Agent'])}":
            return exchange.reply(pages.article() + "<script>localStorage.seen = 1</script>")
        solve = "document.cookie = `passed=${navigator.userAgent.length}; max-age=600`; location.reload()"
        return exchange.reply(f"{pages.CHALLENGE}<script>onkeydown = () => {{ {solve} }}</script>", 403)

    site.handle("/", answer)
    url = site.url(host="www.shore.localhost")
    with sealed_off(site) as settings:
        with login_command(desktop, settings, url.replace("www.", ""), scratch) as command:
            desktop.focus("Just a moment")
            wait_until(lambda: desktop.press("space") or len(site.hits("/")) > 2)
            desktop.focus("Tide pools")
            time.sleep(3)
            for process in psutil.Process(command.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    if "--remote-debugging-pipe" in " ".join(process.cmdline()):
                        process.kill()
        assert (command.returncode, command.said) == (0, f"Kept the login for {url[:-1]}.\n")
        (login,) = webstack(settings, "logins", "list")["logins"]
        assert (login["cookies"], login["storage_items"], bool(login["expires_at"])) == (1, 1, True)
        assert webstack(settings, "extract", url, "--fresh")["results"][0]["tier"] == "trafilatura"


def test_a_display_that_is_not_there_says_what_to_do_instead(desktop, site):
    with sealed_off(site) as settings:
        env = environment(settings) | {"DISPLAY": f"{desktop.display}.9"}  # It has one screen.
        done = subprocess.run([WEBSTACK, "login", site.url()], env=env, capture_output=True, timeout=120)
    assert (done.returncode, done.stderr.count(b"\n"), b"WEBSTACK_URL" in done.stderr) == (1, 1, True)


@pytest.mark.parametrize("stop", ["Ctrl-C", "kill"])
def test_the_window_is_behind_the_guard_and_a_signal_leaves_nothing(desktop, site, scratch, stop):
    with Site() as unlisted, sealed_off(site) as settings:
        script = f"""<script>document.cookie = "sid={SESSION}";
        fetch("{unlisted.url("/a")}", {{mode: "no-cors"}}).finally(() => fetch("/tried"))</script>"""
        url = site.serve("/", pages.article() + f'<img src="{unlisted.url("/b")}"><img src="/c">{script}')
        with login_command(desktop, settings, url, scratch) as command:
            wait_until(lambda: site.hits("/tried") and site.hits("/c"))
            files = [file for file in scratch.rglob("*") if file.is_file()]
            assert files
            assert not [file for file in files if file.exists() and SESSION.encode() in file.read_bytes()]
            os.killpg(command.pid, signal.SIGINT) if stop == "Ctrl-C" else command.terminate()
        assert (command.returncode, command.said) == (130, "Stopped. Nothing was kept.\n")
        assert unlisted.connections == 0
        assert webstack(settings, "logins", "list")["logins"] == []
