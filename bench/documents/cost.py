"""Converts PDFs in this process, and prints what that took. It also runs on an older checkout's code."""

import json
import resource
import sys
import time
from pathlib import Path

from webstack_common.wire import ConvertOptions, Snapshot
from webstack_tier1.convert import convert


def liteparse_alone(body: bytes) -> str:
    from liteparse import LiteParse

    parser = LiteParse(
        ocr_enabled=False,
        quiet=True,
        output_format="markdown",
        image_mode="off",
        keep_headers_footers=True,
        extract_links=False,
    )
    return "\n\n".join(page.markdown for page in parser.parse(body).pages)


def ours(body: bytes) -> object:
    return convert(Snapshot(url="http://sample.invalid/", body=body), ConvertOptions())


def children_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main(reader: str, first: str, *others: str) -> None:
    """`first` warms the imports, and is not counted."""
    work = liteparse_alone if reader == "liteparse" else ours
    work(Path(first).read_bytes())
    seconds, ocr_seconds = [], []
    for name in others:
        body, started, ocr_started = Path(name).read_bytes(), time.process_time(), children_seconds()
        work(body)
        seconds.append(time.process_time() - started)
        ocr_seconds.append(children_seconds() - ocr_started)
    usage = {
        "seconds": seconds,
        "ocr_seconds": ocr_seconds,
        # Not `ru_maxrss`, which starts at the parent's.
        "peak_mb": int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024,
    }
    print(json.dumps(usage))


if __name__ == "__main__":
    main(*sys.argv[1:])
