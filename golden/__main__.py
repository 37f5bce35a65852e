"""Reads 25 public pages, checks their content and reports drift. Exits with 1 if a page fails."""

import argparse
import sys
from collections.abc import Sequence

import anyio

from golden import FOLDER
from golden.run import Run
from webstack.faces.cli.program import Problem
from webstack.faces.cli.session import open_backend, read_settings
from webstack.faces.golden.cases import PUBLIC_CASES, load_cases
from webstack_common.logs import configure_logging


def plan(argv: Sequence[str] | None = None) -> Run:
    parser = argparse.ArgumentParser(prog="python -m golden", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", type=str.lower, metavar="NAME", help="only these pages, or kinds of page")
    add("--offline", action="store_true", help="read the project's own pages, on loopback")
    add("--rewrite", action="store_true", help="make this run the baseline of each page that passes")
    options = parser.parse_args(argv)

    chosen = "offline" if options.offline else "public"
    cases_path = FOLDER / "offline.toml" if options.offline else PUBLIC_CASES
    baseline_path = FOLDER / f"{chosen}.baseline.json"
    try:
        cases = load_cases(cases_path)
    except ValueError as error:
        sys.exit(f"{cases_path} is not valid: {error}")
    known = {*cases, *(case.kind for case in cases.values())}
    if unknown := set(options.names) - known:
        parser.error(f"{min(unknown)!r} is not one of {', '.join(sorted(known))}")
    wanted = set(options.names) or known
    cases = {name: case for name, case in cases.items() if wanted & {name, case.kind}}
    return Run(cases, baseline_path, is_fixed=options.offline, rewrite=options.rewrite)


async def check(run: Run) -> bool:
    if run.is_fixed:
        from golden.offline import open_offline

        needs_browser = any(case.kind in ("script", "wall") for case in run.cases.values())
        async with open_offline(needs_browser=needs_browser) as (stack, origin):
            return await run.check(stack, origin)
    async with open_backend(read_settings(), "golden") as service:
        return await run.check(service)


if __name__ == "__main__":
    configure_logging("warning")
    try:
        sys.exit(0 if anyio.run(check, plan()) else 1)
    except Problem as problem:
        sys.exit(str(problem))
    except KeyboardInterrupt:
        sys.exit(130)
