import itertools
import json

import pytest

from webstack.core import read_many
from webstack.faces.cli import batch


@pytest.mark.parametrize(("status", "wait"), [(429, 1), (503, 1), (429, None)])
def test_a_list_waits_for_a_busy_site_and_reads_the_rest(cli, site, monkeypatch, status, wait):
    monkeypatch.setattr(read_many, "_UNSTATED_WAIT_SECONDS", 0.1)
    count = itertools.count()

    def page(exchange):
        is_busy = next(count) == 6
        exchange.reply(status=status, headers={"Retry-After": wait}) if is_busy else exchange.reply({"ok": 1})

    site.handle("*", page)
    result = cli("extract", "--format", "ndjson", stdin="\n".join(site.url(f"/{n}") for n in range(60)))
    sources = [json.loads(line) for line in result.stdout.splitlines()]
    assert [source.get("error") for source in sources] == [None] * 60
    assert (result.exit_code, result.stderr.count("asks for a pause")) == (0, 1)


def test_a_list_gives_up_on_a_site_that_stays_busy(cli, site, monkeypatch):
    monkeypatch.setattr(read_many, "_UNSTATED_WAIT_SECONDS", 0.1)
    monkeypatch.setattr(batch, "_PATIENCE_SECONDS", 0.3)
    site.serve("*", status=429)
    site.serve("/robots.txt", status=404)
    result = cli("extract", "--format", "ndjson", stdin="\n".join(site.url(f"/{n}") for n in range(20)))
    assert (result.exit_code, result.stdout.count('"rate_limited"') >= 20) == (1, True)
    assert len(site.requests) < 35
