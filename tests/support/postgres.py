"""A real Postgres on loopback, which a test can stop and bring back."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.programs import free_port, require, wait_until


class PostgresServer:
    def __init__(self):
        self.port = free_port()
        self.url = f"postgresql://webstack@127.0.0.1:{self.port}/postgres"
        debian = map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres")))
        self._programs = Path(require("postgres", *debian)).resolve().parent
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp())
        if self._user:
            shutil.chown(self.folder, self._user)
        command = [self._programs / "initdb", "--no-sync", "-A", "trust", "-U", "webstack", "-E", "UTF8", "."]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        command = [
            self._programs / "postgres",
            "-D",
            ".",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            "",
            "-F",
        ]
        self._process = subprocess.Popen(command, user=self._user, cwd=self.folder, stderr=subprocess.DEVNULL)
        wait_until(self._answers, 60)

    def stop(self):
        self._process.send_signal(signal.SIGINT)
        self._process.wait(60)

    def _answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True
