"""A screen that nobody sees, and a keyboard to use the windows on it."""

import os
import subprocess
from contextlib import ExitStack

from tests.support.programs import require, wait_until


class Desktop(ExitStack):
    """Use it as a context manager. `display` is the value for DISPLAY."""

    def __enter__(self):
        self._xdotool, server = require("xdotool"), require("Xvfb")
        command = [server, "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp", "-noreset"]
        process = self.enter_context(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        )
        self.callback(process.terminate)
        self.display = f":{int(process.stdout.readline())}"
        return self

    def focus(self, title):
        """Waits for a window with this in its title. With no window manager, none gets the keyboard."""
        window = wait_until(lambda: self._run("search", "--onlyvisible", "--name", title).split(), 90)[0]
        self._run("windowfocus", "--sync", window)

    def type(self, text):
        self._run("type", "--file", "-", text=text)

    def press(self, *keys):
        self._run("key", *keys)

    def _run(self, *arguments, text=""):
        env = {**os.environ, "DISPLAY": self.display}
        command = [self._xdotool, *arguments]
        return subprocess.run(command, env=env, input=text, capture_output=True, text=True, timeout=60).stdout
