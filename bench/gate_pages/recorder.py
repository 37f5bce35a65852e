"""Starting one program, and saving the pages that it sends."""

import gzip
import hashlib
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any

import httpx

from bench.gate_pages.sandbox import WORK

LANGUAGES = ["en", "de", "fr", "es", "ru", "ja", "zh-cn", "pl", "tr", "fi", "cs", "el"]
MORE_LANGUAGES = [
    "en",
    "de",
    "fr",
    "ru",
    "ja",
    "zh-cn",
    "pt-br",
    "nl",
    "uk",
    "hu",
    "ko",
    "ar",
    "sv",
    "lt",
    "ca",
    "id",
]
_MARKUP = re.compile(r"<(script|style).*?</\1>|<[^>]*>", re.S)
_NUMBERED = re.compile(r"-\d\d?$")
_START_SECONDS = 90
_ports = count(8100)


class Recorder(ExitStack):
    def __init__(self, program: str, folder: Path, *, held_out_round: int) -> None:
        super().__init__()
        self.program, self.folder, self.held_out_round = program, folder, held_out_round
        self.port = next(_ports)
        self.url = f"http://localhost:{self.port}"  # An address on a page would be a sign of a firewall.
        self.work = WORK / program
        self.work.mkdir()
        self.rows: list[dict[str, Any]] = []
        self.client = httpx.Client(base_url=self.url, follow_redirects=True, trust_env=False, timeout=60)
        self.client.headers["connection"] = "close"  # Some servers hang up without saying so.
        self.callback(self.client.close)
        (folder / "pages").mkdir(exist_ok=True)

    def start(self, *command: str | Path, port: int | None = None) -> None:
        log = self.enter_context((self.folder / f"{self.program}.log").open("ab"))
        process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
        self.callback(process.kill)
        deadline = time.monotonic() + _START_SECONDS
        while process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port or self.port)) == 0:
                    return
            time.sleep(0.1)
        raise SystemExit(f"{command[0]} did not start: see {log.name}")

    def program_in(self, environment: str, name: str) -> Path:
        return self.folder / environment / "bin" / name

    def start_php(self, root: str) -> None:
        self.start("php8.2", "-S", f"127.0.0.1:{self.port}", "-t", root)

    def serve_files(self, root: Path) -> None:
        self.start(sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", root, str(self.port))

    def save_all(self, language: str = "en", /, **paths: str) -> None:
        """Ordinary pages, by name."""
        for name, path in paths.items():
            self.save(name, "content", path, language)

    def save(self, name: str, label: str, path: str, language: str = "en", status: int = 200) -> None:
        """`status` is what the program must answer, which vouches for the label of a page nobody looks at."""
        self.client.cookies.clear()
        answer = self.client.get(path, headers={"accept-language": language, "accept": "text/html"})
        self.keep(name, label, answer, language, status)

    def keep(self, name: str, label: str, answer: httpx.Response, language: str, status: int) -> None:
        page_id = f"{self.program}-{name}-{language}"
        if answer.status_code != status:
            raise SystemExit(f"{page_id} came with status {answer.status_code}, not {status}")
        digest = hashlib.sha256(_MARKUP.sub("", answer.text).encode()).hexdigest()
        if any(row["sha256"] == digest for row in self.rows):  # It has no such translation.
            return
        (self.folder / "pages" / f"{page_id}.html.gz").write_bytes(gzip.compress(answer.text.encode()))
        template = f"{self.program}-{_NUMBERED.sub('', name)}"
        row = {"id": page_id, "template": template, "label": label, "held_out": self.held_out_round}
        self.rows.append({**row, "sha256": digest})
