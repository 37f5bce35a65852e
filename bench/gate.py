"""How many walls and shells the read path hands on, and how many real pages it refuses.

python -m bench.gate DATA_DIR [--made FOLDER]

Every page is served on loopback with status 200, and read at tier 1 alone: saved pages load outside
hosts, so none may reach a browser. Crawl4AI's detector judges the same HTML, if it is installed.
"""

import argparse
import gzip
import json
import runpy
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import anyio

from tests.support.site import Site
from tests.support.stack import open_test_stack, read
from webstack_common.logs import configure_logging

REASONS = {
    # A stub's redirect is followed, and no outside name resolves here.
    "js_shell": {"js_shell", "empty_body", "dns_fail"},
    "challenge": {"blocked_cloudflare", "blocked_captcha", "blocked_bot"},
    "blocked": {"blocked_cloudflare", "blocked_captcha", "blocked_bot", "rate_limited"},
    "rate_limit": {"rate_limited"},
    "error": {"soft_404"},
    "empty": {"soft_404", "empty_body"},
    "consent_wall": {"cookie_wall"},
    "login_wall": {"login_required"},
    "paywall": {"paywall_hard", "paywall_soft_with_partial"},
    "soft_404": {"soft_404"},
    "parked": {"parked_domain"},
}
GROUPS = (
    "programs, studied",
    "programs, first held out",
    "programs, second held out",
    "programs, third held out",
    "programs, fourth held out",
    "programs, fifth held out",
    "gate set, saved",
    "gate set, written",
    "extraction set",
    "article sets",
)


@dataclass(frozen=True)
class Page:
    id: str
    label: str
    group: str
    file: Path
    content_type: str = "text/html; charset=utf-8"


@dataclass(frozen=True)
class Verdict:
    page: Page
    reason: str | None
    """Why we refused the page. A thin page is handed on."""
    peer_refuses: bool | None

    @property
    def is_wrong(self) -> bool:
        return bool(self.reason) == (self.page.label == "content")

    @property
    def is_misnamed(self) -> bool:
        return bool(self.reason) and self.reason not in REASONS.get(self.page.label, ())


def gate_set(data: Path) -> list[Page]:
    groups = {"real": "gate set, saved", "written": "gate set, written"}
    return [
        Page(row["id"], row["label"], groups[row["origin"]], data / f"gate/pages/{row['id']}.html.gz")
        for row in read_rows(data / "gate/labels.jsonl")
    ]


def real_pages(data: Path) -> list[Page]:
    pages = [
        Page(row["id"], "content", "extraction set", data / f"extraction/pages/{row['id']}.html.gz")
        for row in read_rows(data / "extraction/truth.jsonl")
        if row["text"].strip()
    ]
    return pages + [
        Page(row["id"], "content", "article sets", truth.parent / row["file"], row["content_type"])
        for truth in sorted(data.glob("articles/*/truth.jsonl.gz"))
        for row in read_rows(truth)
    ]


def program_pages(folder: Path) -> list[Page]:
    return [
        Page(row["id"], row["label"], GROUPS[row["held_out"]], folder / f"pages/{row['id']}.html.gz")
        for labels in sorted(folder.glob("*.jsonl"))
        for row in read_rows(labels)
    ]


async def judge_pages(pages: Iterable[Page], peer: Callable[[str], bool] | None = None) -> list[Verdict]:
    verdicts = []
    with Site() as site:
        async with open_test_stack(site) as stack:
            for number, page in enumerate(pages):
                html = gzip.decompress(page.file.read_bytes())
                url = site.serve("/page", html, content_type=page.content_type)
                source = await read(stack, f"{url}?id={number}", mode="deep")
                reason = source.error and source.error.reason.value
                verdicts.append(Verdict(page, reason, peer and peer(html.decode(errors="replace"))))
    return verdicts


def report(verdicts: list[Verdict]) -> str:
    """A Markdown table."""
    lines = [
        "| Pages | Walls and shells handed on | Rightly named | Real pages refused "
        "| Crawl4AI: handed on | Crawl4AI: refused |",
        "| --- | --- | --- | --- | --- | --- |",
    ]
    for group in GROUPS:
        walls = [
            verdict for verdict in verdicts if verdict.page.group == group and verdict.page.label != "content"
        ]
        content = [
            verdict for verdict in verdicts if verdict.page.group == group and verdict.page.label == "content"
        ]
        has_peer = all(verdict.peer_refuses is not None for verdict in verdicts)
        cells = [
            _share([not wall.reason for wall in walls]),
            _share([wall.reason in REASONS[wall.page.label] for wall in walls]),
            _share([bool(page.reason) for page in content]),
            _share([not wall.peer_refuses for wall in walls if has_peer]),
            _share([bool(page.peer_refuses) for page in content if has_peer]),
        ]
        if walls or content:
            lines.append(f"| {group} | {' | '.join(cells)} |")
    return "\n".join(lines)


def _share(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags):,}" if flags else ""


def read_rows(path: Path) -> list[dict[str, Any]]:
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in text.splitlines()]


def _peer() -> Callable[[str], bool] | None:
    spec = find_spec("crawl4ai")
    if spec is None or spec.origin is None:
        return None
    # This file alone: importing the package takes seconds and writes to the home folder.
    is_blocked = runpy.run_path(str(Path(spec.origin).with_name("antibot_detector.py")))["is_blocked"]
    return lambda html: is_blocked(200, html)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds gate/, extraction/ and articles/")
    parser.add_argument("--made", type=Path, help="the folder that bench.gate_pages filled")
    parser.add_argument("--quick", action="store_true", help="leave out extraction/ and articles/")
    parser.add_argument("--mistakes", action="store_true", help="list each page that was misjudged")
    arguments = parser.parse_args()
    configure_logging("warning")
    pages = gate_set(arguments.data) + ([] if arguments.quick else real_pages(arguments.data))
    pages += program_pages(arguments.made) if arguments.made else []
    verdicts = anyio.run(judge_pages, pages, _peer())
    print(report(verdicts))
    for verdict in verdicts:
        if arguments.mistakes and (verdict.is_wrong or verdict.is_misnamed):
            print(verdict.page.id, verdict.page.label, "->", verdict.reason or "handed on")


if __name__ == "__main__":
    main()
