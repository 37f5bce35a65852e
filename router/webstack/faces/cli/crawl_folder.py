"""A crawl as a folder: a Markdown file for each page, an index, and what changed since the last time.

A file is ours if its front matter says so and its text still has the hash given there. No other is touched.
"""

import hashlib
import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from webstack.digest.diff import unified_diff
from webstack.faces.cli.out_file import write_whole
from webstack.faces.cli.safe_text import printable_json
from webstack.models.crawl import CrawledPage, Job, JobResults, JobStatus
from webstack.models.scope import Skip
from webstack.read.target import parse_target
from webstack_common.failures import ErrorClass, Failure

_MARK = "---\ngenerator: webstack\n"
_INDEX_MARK = '{\n "generator": "webstack"'
_DIFF_MARK = "# webstack: what the last crawl changed\n"
_FRONT = re.compile(rf'{_MARK}url: (".*")\n(?:\w+: .*\n)*?sha256: "(\w{{64}})"\n---\n\n')
_PAGE_SUFFIX = re.compile(r"\.(?:[sx]?html?|md|php|aspx?|jsp)$", re.I)
_NAME_BYTES, _MAX_FOLDERS = 80, 8


class Folder:
    def __init__(self, root: Path, asked: str) -> None:
        root.mkdir(parents=True, exist_ok=True)
        self._root, self._asked = root, asked
        self._index_path = self._own_name("index", ".json", _INDEX_MARK)
        self._diff_path = self._own_name("changes", ".diff", _DIFF_MARK)
        index: dict[str, Any] = {}
        with suppress(FileNotFoundError, ValueError):
            index = json.loads(self._index_path.read_bytes())
        index = index if index.get("asked") == asked else {}
        self.unfinished_job: str | None = index.get("unfinished_job")
        self.has_pages = bool(index.get("pages"))
        self._before: dict[str, dict[str, Any]] = {page["url"]: page for page in index.get("pages", ())}
        self._files = {url: path for path in _markdown_files(root) if (url := _read_ours(path)[0])}
        self._pages: dict[str, dict[str, Any]] = {}
        self._errors: list[dict[str, str]] = []
        self._unsure: set[str] = set()
        self._gone: set[str] = set()
        self._job: Job | None = None
        self._is_rerun = bool(index.get("is_rerun")) if self.unfinished_job else self.has_pages

    def begin(self, job: Job) -> None:
        if job.id != self.unfinished_job:
            self._diff_path.unlink(missing_ok=True)
            self._before = {url: page | {"change": None} for url, page in self._before.items()}
        self._job = job
        self._write_index(is_over=False)

    def take(self, results: JobResults) -> None:
        self._job = results.job
        for page in results.pages:
            self._write_page(page)
        for failed in results.errors:
            self._errors.append(
                {"url": failed.url, "reason": failed.error.reason, "message": failed.error.message}
            )
            (self._gone if failed.error.error_class is ErrorClass.NOT_FOUND else self._unsure).add(failed.url)
        self._gone.update(results.gone)

    def close(self, *, is_over: bool) -> str | None:
        """Gives a sentence on what changed."""
        if not (job := self._job):
            return None
        missing = self._before.keys() - self._pages.keys() if is_over else set()
        saw_all = job.status is JobStatus.COMPLETED and not any(
            skip.reason is Skip.LIMIT for skip in job.skipped
        )
        # Pages behind a page or list that was not read may be there still. A later run asks each of them.
        is_sure = saw_all and not (self._unsure or job.warnings or job.compared_with)
        gone = sorted(url for url in missing if url in self._gone or is_sure)
        for url in gone:
            self._remove(url)
        self._write_index(is_over=is_over, gone=gone)
        counts = Counter(page["change"] for page in self._pages.values()) + Counter(gone=len(gone))
        if not (is_over and self._is_rerun):
            return None
        summary = ", ".join(f"{counts[kind]:,} {kind}" for kind in ("new", "changed", "gone", "same"))
        return f"Since the last crawl: {summary}." + (
            f" See {self._diff_path}." if self._diff_path.exists() else ""
        )

    def _write_page(self, page: CrawledPage) -> None:
        url = (page.final_url or page.url) if self._job and self._job.url else page.url
        path, text = self._files.get(url), page.markdown.removesuffix("\n") + "\n"
        owner, old = _read_ours(path) if path else (None, "")
        if not path or owner != url:
            path, owner = self._free_path(url), None
        change = "new" if not owner else "same" if old == text else "changed"
        if change != "same":
            write_whole(path, _front_matter(url, page, text) + text)
        name = path.relative_to(self._root).as_posix()
        if change == "changed":
            self._add_diff(name, unified_diff(old, text))
        # Before Ctrl-C, this job may have written the file already.
        change = self._before.get(url, {}).get("change") or change
        self._files[url] = path
        self._pages[url] = {"url": url, "file": name, "title": page.title, "change": change}

    def _remove(self, url: str) -> None:
        del self._before[url]
        if (path := self._files.get(url)) and _read_ours(path)[0] == url:
            path.unlink()

    def _add_diff(self, name: str, diff: str) -> None:
        with self._diff_path.open("a", encoding="utf-8") as file:
            file.write(f"{'' if file.tell() else _DIFF_MARK}--- a/{name}\n+++ b/{name}\n{diff}")

    def _write_index(self, *, is_over: bool, gone: list[str] | None = None) -> None:
        assert self._job
        index = {
            "generator": "webstack",
            "url": self._job.url,
            "status": self._job.status,
            "job": self._job.id,
            "unfinished_job": None if is_over else self._job.id,
            "asked": self._asked,
            "is_rerun": self._is_rerun,
            "pages": list((self._before | self._pages).values()),
            "gone": gone or [],
            "errors": self._errors,
            "skipped": [skip.model_dump(mode="json") for skip in self._job.skipped],
        }
        write_whole(self._index_path, printable_json(json.dumps(index, ensure_ascii=False, indent=1)) + "\n")

    def _free_path(self, url: str) -> Path:
        parts, start = urlsplit(url), self._job and self._job.url
        names = [name for name in parts.path.split("/") if name]
        stem = "index" if not names or parts.path.endswith("/") else _PAGE_SUFFIX.sub("", names.pop())
        if not start or _host(url) != _host(start):
            names.insert(0, parts.netloc)
        folder = self._root
        for name in map(_safe, names[:_MAX_FOLDERS]):
            if not os.path.lexists(folder / name):
                (folder / name).mkdir()
            if (folder / name).is_dir() and not (folder / name).is_symlink():
                folder /= name
        stem, digest = _safe("-".join(filter(None, [stem, parts.query, parts.fragment]))), _sha256(url)[:8]
        choices = chain([stem, f"{stem}-{digest}"], (f"{stem}-{digest}-{number}" for number in count(2)))
        return next(path for name in choices if not os.path.lexists(path := folder / f"{name}.md"))

    def _own_name(self, stem: str, suffix: str, mark: str) -> Path:
        paths = (self._root / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
        return next(path for path in paths if not os.path.lexists(path) or _starts_with(path, mark))


def _front_matter(url: str, page: CrawledPage, text: str) -> str:
    """A JSON string is a YAML one."""
    fields = {
        "url": url,
        "title": page.title,
        "date": page.fetched_at and page.fetched_at.isoformat(timespec="seconds"),
        "published": page.published,
        "modified": page.modified,
        "language": page.language,
        "acceptance": page.acceptance != "accepted" and page.acceptance,
        "warnings": page.warnings,
        "sha256": _sha256(text),
    }
    lines = (
        f"{name}: {printable_json(json.dumps(value, ensure_ascii=False))}\n"
        for name, value in fields.items()
        if value
    )
    return f"{_MARK}{''.join(lines)}---\n\n"


def _read_ours(path: Path) -> tuple[str | None, str]:
    """Its URL and its text. No URL if it is another's, or has been edited."""
    with suppress(OSError, ValueError):
        if _starts_with(path, _MARK) and (front := _FRONT.match(whole := path.read_bytes().decode())):
            text = whole[front.end() :]
            if _sha256(text) == front[2]:
                return json.loads(front[1]), text
    return None, ""


def _starts_with(path: Path, mark: str) -> bool:
    with suppress(OSError):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                return file.read(len(mark)) == mark.encode()
    return False


def _markdown_files(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(folder, name) for name in names if name.endswith(".md"))


def _safe(name: str) -> str:
    """One plain part of a path: never hidden, never a parent, and never an option to a command."""
    name = re.sub(r"[^\w.=+-]+", "_", unicodedata.normalize("NFC", unquote(name)))
    return name.encode()[:_NAME_BYTES].decode(errors="ignore").lstrip(".-").rstrip(".") or "_"


def _host(url: str) -> str:
    target = parse_target(url)
    return "" if isinstance(target, Failure) else target.host.removeprefix("www.")


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
