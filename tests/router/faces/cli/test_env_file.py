import os
import subprocess
from pathlib import Path

import pytest

from tests.support.server import WEBSTACK

CHECKOUT = Path(__file__).parents[4]
BLACKOUT = "WEBSTACK_BLACKOUT_SITES=a.test\n"


@pytest.fixture
def dotenv(env, tmp_path):
    return tmp_path / ".env"


@pytest.mark.parametrize(
    "line", ["--env-file .env config show", "config --env-file=.env show", "config show --env-file ~/.env"]
)
def test_the_flag_names_the_file_anywhere_and_outranks_the_variable(cli, dotenv, line):
    dotenv.write_text(f"WEBPACK_ALLOWED_HOSTS=x\nWEBSTACK_PORT=\nWEBSTACK_CAMOFOX_KEY=k\n{BLACKOUT}")
    assert cli(*line.split(), env_file="missing").json()["blackout_sites"] == ["a.test"]


def test_a_named_file_holds_json_and_variables(cli, dotenv):
    dotenv.write_text("""A=a.test\nexport webstack_site_headers='{"${A}": {"X-A": "b"}}'""")
    assert list(cli("config", "show", env_file=dotenv).json()["site_headers"]) == ["a.test"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
@pytest.mark.parametrize("start", ["", "A=é\r\n  export "])
def test_an_unnamed_file_with_our_settings_stops_the_command(cli, dotenv, site, encoding, start):
    dotenv.write_text(f"{start}WEBSTACK_URL={site.url('')}\n", encoding)
    result = cli("search", "limpets")
    assert result.exit_code == 1
    assert "--env-file .env" in result.output
    assert not site.requests


def test_an_unnamed_file_can_be_passed_over_and_leaves_help_alone(cli, dotenv):
    dotenv.write_text(BLACKOUT)
    assert cli("config", "show", "--env-file", os.devnull).json()["blackout_sites"] == []
    assert "--env-file" in cli("extract", "--help").stdout


@pytest.mark.parametrize(
    "make",
    [
        Path.mkdir,
        os.mkfifo,
        lambda path: path.write_bytes(bytes(range(256))),
        lambda path: path.write_text(f"# {BLACKOUT}MY_{BLACKOUT}WEBSTACK_THEME=dark\nWEBSTACK_URL=\nA='"),
    ],
)
def test_a_file_with_none_of_our_settings_is_ignored(cli, dotenv, make):
    make(dotenv)
    result = cli("config", "show")
    assert (result.json()["blackout_sites"], result.stderr) == ([], "")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "No such file"),
        (BLACKOUT.encode("utf-16"), "Save it as UTF-8"),
        (BLACKOUT.encode("utf-16-le"), "Save it as UTF-8"),
        (b"# caf\xe9", "Save it as UTF-8"),
        (b"WEBSTACK_BLACKOUT_SITE=PLANTED", "Is it WEBSTACK_BLACKOUT_SITES?"),
        (b"WEBSTACK_BLACKLIST_SITES=PLANTED", "Is it WEBSTACK_BLACKOUT_SITES?"),
        (b"WEBSTAK_BLACKOUT_SITES=PLANTED", "Is it WEBSTACK_BLACKOUT_SITES?"),
        (b"A=1\n\nWEBSTACK_TOKEN: PLANTED", "line 3"),
        (b"WEBSTACK_TOKEN='PLANTED", "line 1"),
        (b"WEBSTACK_CONFIG=PLANTED", "only in the environment"),
    ],
)
def test_a_bad_named_file_gets_a_message_that_names_the_cause(cli, dotenv, content, words):
    if content:
        dotenv.write_bytes(content)
    result = cli("config", "show", "--env-file", dotenv)
    assert result.exit_code == 1
    assert words in result.output
    assert str(dotenv) in result.output
    assert "PLANTED" not in result.output


def test_no_library_reads_a_strangers_file(env, dotenv):
    dotenv.write_text("MCP_PORT=none\n", "utf-16")
    ended = subprocess.run([WEBSTACK, "mcp"], env=env, input=b"", capture_output=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, b"", b"")


@pytest.mark.parametrize(
    ("exists", "given", "named"), [(True, "", ".env"), (False, "", ""), (True, "mine", "mine")]
)
def test_make_run_names_the_checkouts_file(env, dotenv, tmp_path, exists, given, named):
    if exists:
        dotenv.write_text(BLACKOUT)
    (tmp_path / "webstack").write_text('#!/bin/sh\nprintf %s "$WEBSTACK_ENV_FILE"')
    (tmp_path / "webstack").chmod(0o700)
    make = ["make", "-sf", CHECKOUT / "Makefile", "-I", CHECKOUT, "-o", ".venv/browser.installed"]
    printed = subprocess.check_output([*make, "run", "BIN=."], env=env | {"WEBSTACK_ENV_FILE": given})
    assert printed.decode() == named
