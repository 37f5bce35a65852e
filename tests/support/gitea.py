"""A real Gitea on loopback, which asks no other host for anything. It has one user and two repositories."""

import base64
import os
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

from tests.support.programs import free_port, require, wait_until

USER, PASSWORD = "keeper", "lamp-oil-4-the-night"
PRIVATE, PUBLIC = f"/{USER}/logbook", f"/{USER}/charts"
PRIVATE_PHRASE = "The spare key lies under the third flagstone"
PUBLIC_PHRASE = "The channel is deepest along the northern bank"

_MORE = (
    "Whoever keeps the light writes down the wind, the height of the tide and each ship that passes. "
    "The lens is cleaned at dawn, the wick is trimmed at dusk, and the oil is measured once a week."
)
_CONFIG = """
RUN_MODE = prod
WORK_PATH = {folder}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = {origin}/
LOCAL_ROOT_URL = http://{address}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = MEMORY
[security]
INSTALL_LOCK = true
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[openid]
ENABLE_OPENID_SIGNIN = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[session]
PROVIDER = file
[log]
LEVEL = Warn
logger.access.MODE = access
ACCESS_LOG_TEMPLATE = {{{{.Ctx.Req.Method}}}} {{{{.Ctx.Req.URL.RequestURI}}}}
[log.access]
MODE = file
FILE_NAME = access.log
LEVEL = Info
FLAGS = none
"""


class Gitea(ExitStack):
    """Use it as a context manager, once for a module. Allow `address` in the guard.

    `host` is the name in its links, which the test must make resolve to 127.0.0.1.
    """

    def __init__(self, host="127.0.0.1"):
        super().__init__()
        self.port = free_port()
        self.address, self.origin = f"127.0.0.1:{self.port}", f"http://{host}:{self.port}"

    def url(self, path="/"):
        return self.origin + path

    @property
    def requests(self):
        """The access log so far, as `GET /path?query`."""
        return (self._folder / "log" / "access.log").read_text().splitlines()

    def api(self, method, path, **body):
        """As the user."""
        url = f"http://{self.address}/api/v1{path}"
        answer = httpx.request(
            method, url, json=body or None, auth=(USER, PASSWORD), trust_env=False, timeout=60
        )
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    def sign_in(self):
        """The cookies that the form gives, by name."""
        with httpx.Client(base_url=f"http://{self.address}", trust_env=False, timeout=60) as client:
            answer = client.post("/user/login", data={"user_name": USER, "password": PASSWORD})
            assert answer.is_redirect
            return dict(client.cookies)

    def end_sessions(self):
        """As when they expire: the server forgets them, and browsers still hold their cookies."""
        for file in (self._folder / "data" / "sessions").rglob("*"):
            if file.is_file():
                file.unlink()

    def __enter__(self):
        program = Path(require("gitea")).resolve()
        with ExitStack() as cleanup:
            folder = self._folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
            config = folder / "app.ini"
            config.write_text(
                _CONFIG.format(folder=folder, port=self.port, origin=self.origin, address=self.address)
            )
            # The git that it was packaged with lies beside it.
            env = {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}", "HOME": str(folder)}
            env["USER"] = "git"
            command, log = [program, "--config", config], cleanup.enter_context((folder / "out").open("w"))
            process = subprocess.Popen([*command, "web"], env=env, stdout=log, stderr=log)
            cleanup.callback(process.wait)
            cleanup.callback(process.kill)
            wait_until(lambda: process.poll() is not None or self._is_up(), 90)
            assert process.poll() is None, (folder / "out").read_text()
            user = ["--username", USER, "--password", PASSWORD, "--email", f"{USER}@gitea.test"]
            create = [*command, "admin", "user", "create", *user, "--must-change-password=false"]
            subprocess.run(create, env=env, check=True, stdout=log, stderr=log)
            self._add_repository(PRIVATE, PRIVATE_PHRASE, is_private=True)
            self._add_repository(PUBLIC, PUBLIC_PHRASE, is_private=False)
            self.push(cleanup.pop_all())
        return self

    def _is_up(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"http://{self.address}/api/healthz", trust_env=False).is_success

    def _add_repository(self, path, phrase, *, is_private):
        name = path.rpartition("/")[2]
        self.api("POST", "/user/repos", name=name, private=is_private, default_branch="main")
        text = f"# {name.title()}\n\n{phrase}. {_MORE}\n"
        self.api("POST", f"/repos{path}/contents/README.md", content=base64.b64encode(text.encode()).decode())
