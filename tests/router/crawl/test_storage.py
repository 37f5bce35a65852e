"""What jobs keep on disk."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import anyio

from tests.support.jobs import page
from tests.support.logins import SECRET_TEXT, keep_login, members_only
from tests.support.stack import open_test_stack
from webstack.core.job_reads import AT_ONCE
from webstack.crawl import webhooks
from webstack.faces.compat.firecrawl_jobs import word_event
from webstack.models.crawl import CrawlRequest, ResultsRequest
from webstack.models.logins import ForgetLoginsRequest
from webstack.state.backup import backup, restore

SECRET = "plantedsecret"
FORMAT_1 = Path(__file__).with_name("format-1.sql")
"""Written by the first release with jobs, under the secret below. It is never written again."""
FORMAT_1_SECRET = "0123456789abcdef" * 2


async def run(stack, **fields):
    return await ended(stack, (await stack.crawl(CrawlRequest(**fields))).id)


async def ended(stack, job_id):
    with anyio.fail_after(60):
        while not (results := await stack.jobs.results(job_id, ResultsRequest())).job.status.is_over:  # noqa: ASYNC110
            await anyio.sleep(0.05)
    return results


async def test_with_no_job_nothing_is_made(site, tmp_path):
    async with open_test_stack(site, data_dir=tmp_path) as stack, stack.jobs.serving(None):
        assert (await stack.jobs.list()).jobs == []
        await stack.health()
    assert list(tmp_path.glob("jobs*")) == []


async def test_forgetting_a_login_deletes_the_jobs_that_hold_its_pages(site, tmp_path):
    site.serve("/", page("Public"))
    members_only(site)
    async with open_test_stack(site, data_dir=tmp_path) as stack:
        await keep_login(stack, site.url())
        public = (await run(stack, urls=[site.url()])).job
        private = (await run(stack, urls=[site.url("/minutes")], login=True)).job
        assert (await stack.logins.forget(ForgetLoginsRequest(site=site.url()))).jobs == 1
        assert [job.id for job in (await stack.jobs.list()).jobs] == [public.id]
        assert (await stack.jobs.results(private.id, ResultsRequest())).reason == "not_found"


async def test_forgetting_again_deletes_the_jobs_that_an_outage_left(site, tmp_path):
    members_only(site)
    request, jobs, aside = ForgetLoginsRequest(site=site.address), tmp_path / "jobs.db", tmp_path / "aside"
    async with open_test_stack(site, data_dir=tmp_path) as stack:
        await keep_login(stack, site.url())
        await run(stack, urls=[site.url("/minutes")], login=True)
    jobs.rename(aside)
    jobs.write_text("not a database, " * 100)
    async with open_test_stack(site, data_dir=tmp_path) as stack:
        assert (await stack.logins.forget(request)).reason == "storage_unavailable"
        assert (await stack.logins.list()).logins == []
        aside.replace(jobs)
        assert (await stack.logins.forget(request)).jobs == 1
        assert (await stack.logins.forget(request)).reason == "not_found"


async def test_results_are_sealed_outlive_the_cache_are_backed_up_and_expire(site, tmp_path, later):
    site.serve("/", page(SECRET, f"/{SECRET}", f"/dead?key={SECRET}", f"https://elsewhere.test/{SECRET}"))
    site.serve(f"/{SECRET}", page("Inner", text=SECRET))
    members_only(site)
    data, copy = tmp_path / "data", tmp_path / "copy"
    async with open_test_stack(site, data_dir=data) as stack:
        job = (await run(stack, url=site.url(), exclude_paths=[f"{SECRET}x"])).job
        await keep_login(stack, site.url())
        assert not (await run(stack, urls=[site.url("/minutes")])).pages
        assert SECRET_TEXT in (await run(stack, urls=[site.url("/minutes")], login=True)).pages[0].markdown
        await stack.cache.purge()
        backup(data, tmp_path / "backup.tar")
        stored = b"".join(path.read_bytes() for path in data.glob("jobs*"))
    assert (job.id.encode() in stored, SECRET.encode() in stored, site.address.encode() in stored) == (
        True,
        False,
        False,
    )

    restore(tmp_path / "backup.tar", copy)
    async with open_test_stack(site, data_dir=copy) as stack:
        results = await stack.jobs.results(job.id, ResultsRequest())
        assert ([SECRET in page.markdown for page in results.pages], len(results.errors)) == ([True, True], 1)
        later(15 * 86_400)
        assert (await stack.jobs.results(job.id, ResultsRequest())).reason == "not_found"
        await stack.jobs.host.sweep()
    with closing(sqlite3.connect(copy / "jobs.db")) as database:
        for table in ("jobs", "job_links", "job_results"):
            assert database.execute(f"SELECT count(*) FROM {table}").fetchone() == (0,)
    async with open_test_stack(site, data_dir=data, secret="another" * 5) as stack:
        assert (await stack.jobs.list()).jobs == []


async def test_the_first_format_still_opens(site, tmp_path):
    with closing(sqlite3.connect(tmp_path / "jobs.db")) as database:
        database.executescript(FORMAT_1.read_text())
    async with open_test_stack(site, data_dir=tmp_path, secret=FORMAT_1_SECRET) as stack:
        second, first = (await stack.jobs.list()).jobs
        results = await stack.jobs.results(second.id, ResultsRequest())
    assert (first.pages, second.compared_with, second.skipped[0].reason) == (3, first.id, "other_site")
    assert [page.change.status for page in results.pages] == ["same", "changed"]
    assert "+This is A. The fee is 7." in results.pages[1].diff
    assert (results.errors[0].error.reason, results.gone[0][-2:]) == ("not_found", "/b")


async def test_a_damaged_file_is_named_and_left_alone(site, tmp_path):
    (tmp_path / "jobs.db").write_bytes(b"damaged" * 1000)
    async with open_test_stack(site, data_dir=tmp_path) as stack:
        assert (
            "jobs.db in the data folder is damaged"
            in (await stack.crawl(CrawlRequest(url=site.url()))).message
        )
    assert (tmp_path / "jobs.db").read_bytes() == b"damaged" * 1000


async def test_a_page_that_keeps_killing_the_server_ends_as_an_error(site):
    urls = [site.serve("/deadly", delay=600), site.serve("/sound", page("Sound"))]
    async with open_test_stack(site) as stack:
        job, host = await stack.crawl(CrawlRequest(urls=urls, max_concurrency=1)), stack.jobs.host
        while not site.hits("/deadly"):  # noqa: ASYNC110
            await anyio.sleep(0.05)
        await host.stop(job.id)
        for _ in range(6):  # Each takes it over from one that never let go.
            await host.database.write(lambda db: host.store.claim(db, job.id, "killed"))
        await host.database.write(lambda db: db.change("UPDATE jobs SET beat_at = 1"))
        await host.start(job.id)
        results = await ended(stack, job.id)
    assert ([page.url for page in results.errors], [page.url for page in results.pages]) == (
        urls[:1],
        urls[1:],
    )


async def test_a_webhook_that_fails_is_sent_again_in_order(site, monkeypatch):
    monkeypatch.setattr(webhooks, "RETRY_SECONDS", (0.05, 0.05, 0.05))
    hook = site.handle("/hook", lambda ask: ask.reply(status=200 if site.hits("/hook")[2:] else 500))
    async with open_test_stack(site) as stack, stack.jobs.serving(word_event):
        await run(stack, urls=[site.serve("/a", page("A"))], webhook={"url": hook})
        with anyio.fail_after(30):
            while len(site.hits("/hook")) < 5:  # noqa: ASYNC110
                await anyio.sleep(0.05)
    kinds = [json.loads(seen.body)["type"].removeprefix("batch_scrape.") for seen in site.hits("/hook")]
    assert kinds == ["started", "started", "started", "page", "completed"]


async def test_reads_do_not_pile_up_and_none_outlives_a_cancel(site):
    def reads():
        return sum("JobReads" in task.name for task in anyio.get_running_tasks())

    site.serve("/robots.txt", status=404)
    site.serve("*", delay=600)
    async with open_test_stack(site, site_concurrency=64) as stack:
        job = await stack.crawl(CrawlRequest(urls=[site.url(f"/{number}") for number in range(1000)]))
        with anyio.fail_after(30):
            while len(site.requests) <= AT_ONCE:  # noqa: ASYNC110
                await anyio.sleep(0.05)
        await anyio.sleep(0.3)
        assert (len(site.requests), reads()) == (1 + AT_ONCE, AT_ONCE)
        await stack.jobs.cancel(job.id)
        assert reads() == 0
