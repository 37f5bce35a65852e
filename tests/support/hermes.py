"""The real Hermes Agent, in an environment of its own: its exact pins clash with ours."""

import fcntl
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

VERSION = "0.19.0"
ROOT = Path(__file__).parents[2]
PLUGIN = ROOT / "integrations" / "hermes"
VENV = ROOT / ".tools" / "hermes"
_PIP = (VENV / "bin" / "pip", "install", "--quiet", "--no-compile")

# Hermes turns to other services when a plugin fails to load. So the process is kept to loopback,
# and no tool is called until the plugin is known to be there.
_DISPATCH = """
import json, sys

def keep_to_loopback(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        address = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        if address != "127.0.0.1":
            raise OSError("only loopback may be contacted")

sys.addaudithook(keep_to_loopback)
import model_tools
from agent.secret_scope import build_profile_secret_scope, set_secret_scope
from agent.web_search_registry import get_provider
from hermes_cli.plugins import get_plugin_manager
from hermes_cli.profiles import get_profile_dir
from hermes_constants import set_hermes_home_override

assert get_provider("webstack"), get_plugin_manager().list_plugins()
results = []
for tool, arguments in json.load(sys.stdin):
    if tool == "switch_profile":  # As the gateway does between turns.
        set_hermes_home_override(get_profile_dir(arguments))
        set_secret_scope(build_profile_secret_scope(get_profile_dir(arguments)))
    elif tool == "source":
        plugins = get_plugin_manager().list_plugins()
        results.append([plugin["source"] for plugin in plugins if plugin["name"] == "webstack"])
    elif tool == "list_tools":
        tools = model_tools.get_tool_definitions(enabled_toolsets=["web"], quiet_mode=True)
        results.append(sorted(tool["function"]["name"] for tool in tools))
    else:
        results.append(json.loads(model_tools.handle_function_call(tool, arguments)))
print(json.dumps(results))
"""


# The launcher of Hermes after 0.19, as its source describes it. The Hermes behind it is still 0.19,
# which needs PyYAML itself, so only the plugin is denied it.
_NEWER_LAUNCHER = """#!/bin/sh
exec {python} -I -c '
import json, sys
assert sys.argv[1:3] == ["--print-runtime-command", "--module"]
code = "import runpy; exec(open({bootstrap}).read()); "
code += f"runpy.run_module({{sys.argv[3]!r}}, run_name={{__name__!r}})"
print(json.dumps([sys.executable, "-I", "-c", code]))' "$@"
"""
_WITHOUT_PYYAML = """
import builtins
def deny(name, globals=None, *rest, load=builtins.__import__, **options):
    assert not (name == "yaml" and "webstack" in (globals or {}).get("__package__", "")), "no PyYAML"
    return load(name, globals, *rest, **options)
builtins.__import__ = deny
"""


def _install(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"Hermes {VERSION} or its plugin could not be installed: {done.stderr[-1000:]}")


def install_hermes():
    """Once, and without the plugin."""
    stamp = VENV / "installed"
    VENV.parent.mkdir(exist_ok=True)
    with (VENV.parent / "hermes.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (stamp.exists() and stamp.read_text() == VERSION):
            _install(sys.executable, "-m", "venv", "--clear", VENV)
            _install(*_PIP, f"hermes-agent=={VERSION}")
            stamp.write_text(VERSION)


class Hermes:
    """A user with an empty home folder and no API keys."""

    def __init__(self, home):
        self.home = home
        self.settings = {"PATH": f"{VENV / 'bin'}{os.pathsep}{os.defpath}"}
        self.command = [sys.executable, PLUGIN]

    def install_with_pip(self):
        """Into a folder of this user's own, so that the others' Hermes stays without it."""
        _install(*_PIP, "--no-deps", "--target", self.home / "site", PLUGIN)
        self.settings["PYTHONPATH"] = str(self.home / "site")
        self.command = [self.home / "site" / "bin" / "webstack-hermes"]

    def use_newer_launcher(self):
        bootstrap, launcher, on_path = (
            self.home / name for name in ("boot.py", "real/bin/hermes", "bin/hermes")
        )
        bootstrap.write_text(_WITHOUT_PYYAML)
        scripts = {
            launcher: _NEWER_LAUNCHER.format(python=VENV / "bin" / "python", bootstrap=f'\\"{bootstrap}\\"'),
            on_path: f'#!/bin/sh\nexec {launcher} "$@"\n',
        }
        for path, script in scripts.items():
            path.parent.mkdir(parents=True)
            path.write_text(script)
            path.chmod(0o755)
        self.settings["PATH"] = f"{on_path.parent}{os.pathsep}{os.defpath}"

    def profile(self, name, config=""):
        folder = self.home / ".hermes" / ("" if name == "default" else f"profiles/{name}")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "config.yaml").write_text(config or "security:\n  allow_lazy_installs: false\n")
        return folder

    def set_up(self, token, *arguments):
        return self._run([*self.command, "setup", *arguments], f"{token}\n")

    def call(self, folder, *calls, **settings):
        """The result of each `(tool, arguments)`, from Hermes' own dispatcher."""
        settings |= {"HERMES_HOME": str(folder), "HERMES_ALLOW_PRIVATE_URLS": "true"}
        done = self._run([VENV / "bin" / "python", "-c", _DISPATCH], json.dumps(calls), **settings)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    def _run(self, command, stdin, **settings):
        return subprocess.run(
            command,
            input=stdin,
            env={"HOME": str(self.home), "HERMES_DISABLE_LAZY_INSTALLS": "1", **self.settings, **settings},
            cwd=self.home,
            capture_output=True,
            text=True,
            timeout=300,
        )
