"""What our Markdown lacks, doubles or joins of the text that Chromium shows, on pages of real programs.

python -m bench.audit FOLDER

The first run needs root, Debian 12 and micromamba. It unpacks the programs into FOLDER, and opens their
pages in namespaces with no network but loopback. Later runs compare with the pages saved there.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from bench.audit.capture import capture
from bench.audit.compare import compare
from bench.audit.programs import PROGRAMS, unpack_manuals
from bench.gate_pages.sandbox import ENTER, mount_programs, unpack_programs
from webstack_common.failures import Failure
from webstack_common.wire import ConvertOptions, Snapshot
from webstack_tier1.convert import convert
from webstack_tier1.html.parse import decode

MAX_LOST_SHARE = 0.005
_COLUMNS = ("Pages", "Words", "Lost", "Numbers lost", "Doubled", "Joined", "Numbers changed")
_LISTED_LINES = 8


def audit(saved: Path, *, rendered: bool, listing: bool) -> Counter[str]:
    totals: Counter[str] = Counter()
    with gzip.open(saved, "rt") as lines:
        for page in map(json.loads, lines):
            body = page["dom"].encode() if rendered else page["html"].encode("latin-1")
            kind = "text/html; charset=utf-8" if rendered else "text/html"
            snapshot = Snapshot(url=page["url"], content_type=kind, body=body, rendered=rendered)
            document = convert(snapshot, ConvertOptions())
            markdown = "" if isinstance(document, Failure) else document.markdown
            found = compare(markdown, shown=page["shown"], whole=page["whole"], html=decode(snapshot))
            numbers = sum(count for word, count in found.lost.items() if word[0].isdecimal())
            counts = (1, found.shown.total(), found.lost.total(), numbers, found.doubled.total())
            totals.update(dict(zip(_COLUMNS, (*counts, len(found.joined), len(found.changed)), strict=True)))
            if listing and (found.lost or found.doubled or found.changed):
                print(f"{page['url']}: lost {found.lost.total()} of {found.shown.total()}")
                odd = {"doubled": found.doubled, "joined": found.joined, "changed": found.changed}
                print(
                    *(f"  {name}: {sorted(each)[:10]}\n" for name, each in odd.items() if each),
                    sep="",
                    end="",
                )
                print(*(f"  - {line[:140]}\n" for line in found.lines[:_LISTED_LINES]), sep="", end="")
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    parser.add_argument("--seed", type=int, default=1, help="which pages are drawn")
    parser.add_argument("--rendered", action="store_true", help="convert the browser's DOM, not the download")
    parser.add_argument("--list", action="store_true", help="print what differs on each page")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    saved = {name: folder / f"seed-{arguments.seed}/{name}.gz" for name in arguments.only}
    missing = [name for name, path in saved.items() if not path.exists()]
    if missing and os.getpid() == 1:  # The first process of the namespaces. All that it starts ends with it.
        mount_programs(folder)
        capture(folder, missing, arguments.seed)
        return
    if missing:
        unpack_programs(folder)
        unpack_manuals(folder)
        subprocess.run([*ENTER, sys.executable, "-m", "bench.audit", *sys.argv[1:]], check=True)

    rows = {
        name: audit(path, rendered=arguments.rendered, listing=arguments.list) for name, path in saved.items()
    }
    rows["All"] = total = sum(rows.values(), Counter())
    print(f"| Program | {' | '.join(_COLUMNS)} | Share lost |\n{'| --- ' * (len(_COLUMNS) + 2)}|")
    for name, row in rows.items():
        counts = " | ".join(f"{row[column]:,}" for column in _COLUMNS)
        print(f"| {name} | {counts} | {row['Lost'] / row['Words']:.2%} |")
    if total["Lost"] >= MAX_LOST_SHARE * total["Words"] or total["Numbers changed"]:
        sys.exit("Too many words were lost, or a number was changed.")


if __name__ == "__main__":
    main()
