import os

import pytest

from tests.support.pages import article
from tests.support.stack import open_test_stack, read
from webstack.policy.blocklists import Blocklists, parse_blocklist
from webstack_common.failures import Failure, Reason

URL = "https://lists.example/spam.txt?key=hunter2"


class Server:
    def __init__(self, answer):
        self.answer, self.calls = answer, 0

    async def fetch(self, url):
        self.calls += 1
        return self.answer


async def loaded(sources, server, folder):
    lists = Blocklists(sources, server.fetch, folder)
    await lists.load()
    return lists


def age(folder):
    for copy in folder.iterdir():
        os.utime(copy, (0, 0))


@pytest.mark.parametrize(
    "line",
    [
        "spam.example",
        "  Spam.Example.  # a farm",
        "*://*.spam.example/*",
        "*://spam.example/*",
        "https://spam.example/",
        "*.spam.example",
        "||spam.example^",
        "0.0.0.0\tspam.example",
        "::1 localhost spam.example",
        '"spam.example",',
    ],
)
def test_each_way_to_name_a_site(line):
    assert parse_blocklist(f"# A list\r\n\r\n127.0.0.1 localhost\r\n{line}\r\n".encode()) == {"spam.example"}


@pytest.mark.parametrize(
    "line",
    [
        "*://*.blogs.example/spammer/*",
        "@*://*.good.example/*",
        "title/spam.example/",
        "/spam\\.example/",
        "! see lists.example",
        "homepage: https://lists.example",
        '*://*.shop.example/* @if(title *= "spam")',
        "127.0.0.1 localhost.localdomain",
        "*://*/*",
    ],
)
def test_other_rules_flag_no_site(line):
    assert parse_blocklist(line.encode()) == set()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings(encoding):
    assert parse_blocklist("bücher.example\nspam.example".encode(encoding)) == {
        "xn--bcher-kva.example",
        "spam.example",
    }


async def test_file_covers_subdomains_and_is_read_again_when_changed(tmp_path):
    file = tmp_path / "list.txt"
    file.write_text("spam.example")
    age(tmp_path)
    lists = await loaded([str(file)], Server(b""), tmp_path)
    assert "WWW.spam.example" in lists
    assert "notspam.example" not in lists
    file.write_text("other.example")
    await lists.load()
    assert "other.example" in lists
    assert "spam.example" not in lists


async def test_url_is_downloaded_once_a_week(tmp_path):
    server = Server(b"spam.example")
    await loaded([URL], server, tmp_path)
    assert "spam.example" in await loaded([URL], server, tmp_path)
    assert server.calls == 1
    age(tmp_path)
    server.answer = b"other.example"
    lists = await loaded([URL], server, tmp_path)
    assert "other.example" in lists
    assert "spam.example" not in lists
    assert lists.health().state == "ok"


@pytest.mark.parametrize("answer", [Failure(Reason.TIMEOUT), b"", b"<html>\nerrors.example\n</html>"])
async def test_last_good_copy_outlives_a_bad_answer(tmp_path, answer):
    await loaded([URL], Server(b"spam.example"), tmp_path)
    age(tmp_path)
    lists = await loaded([URL], Server(answer), tmp_path)
    assert "spam.example" in lists
    assert lists.health().state == "degraded"
    assert "hunter2" not in lists.health().model_dump_json()


async def test_missing_file_does_not_stop_the_others(tmp_path):
    lists = await loaded([str(tmp_path / "missing.txt"), URL], Server(b"spam.example"), tmp_path)
    assert "spam.example" in lists
    assert "list 1 could not be read" in lists.health().detail


async def test_listed_page_is_flagged_and_still_read(site):
    async with open_test_stack(
        site, blocklists=[site.serve("/list", f"*://{site.host}/*", content_type="text/plain")]
    ) as stack:
        source = await read(stack, site.serve("/a", article()))
    assert source.quality.blocklisted
    assert "tide pool" in source.markdown


async def test_a_listed_address_is_still_listed_in_the_saved_copy(tmp_path):
    server = Server(b"*://203.0.113.9/*\nspam.example")
    await loaded([URL], server, tmp_path)
    assert ("203.0.113.9" in await loaded([URL], server, tmp_path), server.calls) == (True, 1)
