"""Runs an older router on a database that this checkout wrote, and the reverse. It needs no Docker.

`python -m tests.mesh.rollback_probe [REVISION]` exits with 1 if a claim fails, and 77 if it cannot run.
"""

import sqlite3
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from mesh.images import export
from mesh.project import ROOT, output
from tests.support.pages import article
from tests.support.server import TOKEN
from tests.support.site import Site
from tests.support.stack import sealed_off
from tests.upgrade.release import Release

DID_NOT_RUN = 77
_LAST_LINE = "On day 599 the tide turned twice."
_LONG = article("Tide tables", *(f"On day {day} the tide turned twice." for day in range(600)))


@contextmanager
def _router(code, settings):
    """Yields a function that reads a URL. `code` is a checkout."""
    with Release.of_checkout(code).serve(settings, TOKEN) as api:
        yield partial(api.read, mode="deep")


def _telemetry(data_dir):
    with closing(sqlite3.connect(Path(data_dir, "telemetry.db"))) as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {(table, row) for table in tables for row in database.execute(f'SELECT * FROM "{table}"')}


def _is_whole(source):
    return _LAST_LINE in source["markdown"] and not source["truncated"]


def _visit(owner, visitor):
    """`visitor` runs for a while on the database of `owner`."""
    with Site() as site, sealed_off(site, token=TOKEN) as settings:
        changing = site.serve("/changing", article("Tide pools", "The first edition."))
        ours, theirs = site.serve("/ours", _LONG), site.serve("/theirs", _LONG)
        with _router(owner, settings | {"cache_seconds": 1}) as read:
            read(changing)
        site.serve("/changing", article("Tide pools", "The second edition."))
        time.sleep(1)
        with _router(owner, settings) as read:
            read(ours, max_chars=500)  # A small budget must not cut the row.
        recorded = _telemetry(settings["data_dir"])

        with _router(visitor, settings) as read:
            yield "second edition" in read(changing)["markdown"], "no stale row is served"
            visited = read(ours)
            read(theirs, max_chars=500)
        with _router(owner, settings) as read:
            kept = read(ours)
            yield all(map(_is_whole, (visited, kept, read(theirs)))), "no cut row is served"
        yield kept["from_cache"], "no cached page is lost"
        # A later release may have added columns.
        now = _telemetry(settings["data_dir"])
        survives = (
            any(table == name and new[: len(row)] == row for name, new in now) for table, row in recorded
        )
        yield bool(recorded) and all(survives), "no telemetry is lost"


def probe(older, newer=ROOT):
    """Yields whether each claim holds, and the claim. Both arguments are folders of code."""
    for title, owner, visitor in (
        ("Older code on newer data", newer, older),
        ("Newer code on older data", older, newer),
    ):
        for holds, claim in _visit(owner, visitor):
            yield holds, f"{title}: {claim}."


def main(revision=""):
    git = ("git", "-C", ROOT)
    revision = revision or output(*git, "describe", "--tags", "--abbrev=0", "HEAD^") or "HEAD^"
    if not (
        commit := output(
            *git, "rev-parse", "--short", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        )
    ):
        print(f"Did not run: this clone has no commit {revision}. Name one, or run `git fetch --unshallow`.")
        return DID_NOT_RUN
    print(f"Comparing this checkout with {commit}.")
    with tempfile.TemporaryDirectory() as folder:
        export(commit, Path(folder))
        if not Path(folder, "router/webstack/faces/cli/serve.py").exists():
            print(f"Did not run: {commit} has no router.")
            return DID_NOT_RUN
        findings = list(probe(Path(folder).resolve()))
    for holds, claim in findings:
        print("ok    " if holds else "FAILED", claim)
    return int(not all(holds for holds, _ in findings))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
