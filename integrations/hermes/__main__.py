"""`python3 integrations/hermes setup`: runs the set-up command in the Python that `hermes` itself runs in."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

_MODULE = "webstack_hermes"
_RUN = f"import runpy; runpy.run_module({_MODULE!r}, run_name='__main__')"
_NOT_FOUND = (
    "Hermes was not found. Put `hermes` on PATH, or run this command with the Python that Hermes uses."
)


def runtime(launcher: Path) -> list[str]:
    """A command that runs our module beside Hermes. It ends in `-c` and the code."""
    launcher = launcher.resolve()
    if (launcher.parents[1] / "pyvenv.cfg").exists():
        return [str(launcher.with_name("python")), "-I", "-c", _RUN]
    script = launcher.read_bytes()[:4096].decode(errors="replace")
    if python := re.match(r"#!(/\S*/python[\d.]*)\s", script):
        return [python[1], "-P", "-c", _RUN]
    # Hermes' installer puts a shell script on PATH that only hands over to the real launcher.
    if onward := re.search(r"""^exec ["']?(/[^"'\n]*/bin/hermes)["']? "\$@"$""", script, re.MULTILINE):
        return runtime(Path(onward[1]))
    # After 0.19 there is no fixed environment, and the launcher chooses one at each start.
    asked = [str(launcher), "--print-runtime-command", "--module", _MODULE]
    return list(json.loads(subprocess.run(asked, stdin=subprocess.DEVNULL, capture_output=True).stdout))


def main() -> None:
    launcher = shutil.which("hermes")
    try:
        if find_spec("hermes_cli"):
            *python, code = sys.executable, "-P", "-c", _RUN
        elif launcher:
            *python, code = runtime(Path(launcher))
        else:
            sys.exit(_NOT_FOUND)
        code = f"import sys; sys.path.insert(0, {str(Path(__file__).resolve().parent)!r}); {code}"
        os.execv(python[0], [*python, code, *sys.argv[1:]])
    except (OSError, ValueError):
        sys.exit(_NOT_FOUND)


if __name__ == "__main__":
    main()
