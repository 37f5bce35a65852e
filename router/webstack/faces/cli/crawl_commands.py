"""`webstack crawl` and `webstack jobs`. Each imports its work when it runs."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

from webstack.faces.cli import options as o
from webstack.faces.cli.options import option


class CrawlFormat(StrEnum):
    MD = auto()
    NDJSON = auto()
    LLMS = auto()


crawl_commands = typer.Typer()
jobs = typer.Typer(no_args_is_help=True, help="List, cancel and delete crawl jobs.")
crawl_commands.add_typer(jobs, name="jobs")
JobId = Annotated[str, typer.Argument(metavar="ID", help="As `webstack jobs list` shows it.")]


@crawl_commands.command()
def crawl(
    context: typer.Context,
    url: Annotated[str | None, typer.Argument(help="A site, a folder of it, or a sitemap.")] = None,
    out: Annotated[
        Path | None,
        option("--out", "-o", value="PATH", help="A folder of .md files, a .ndjson file, or llms-full.txt."),
    ] = None,
    form: Annotated[
        CrawlFormat | None,
        typer.Option("--format", "-f", case_sensitive=False, help="Default: by --out's name, else ndjson."),
    ] = None,
    input_file: Annotated[
        Path | None, option("--input", "-i", value="FILE", help="Read this list of URLs, and follow no link.")
    ] = None,
    column: Annotated[str | None, option(value="NAME", help="The list's column of URLs.")] = None,
    limit: Annotated[
        int | None, option("--limit", "-n", value="N", help="The most pages. Default: 10000.")
    ] = None,
    max_depth: Annotated[
        int | None, option("--max-depth", "--depth", value="N", help="The most links away.")
    ] = None,
    include_paths: o.IncludePaths = None,
    exclude_paths: o.ExcludePaths = None,
    match_whole_url: o.MatchWholeUrl = False,
    include_hosts: o.IncludeHosts = None,
    exclude_hosts: o.ExcludeHosts = None,
    exclude: o.Exclude = None,
    whole_site: o.WholeSite = False,
    include_subdomains: o.IncludeSubdomains = False,
    include_endless: o.IncludeEndless = False,
    sitemap: Annotated[str | None, option(value="HOW", help="include (default), skip or only.")] = None,
    include_external: Annotated[
        bool, option("--include-external", help="Read linked pages of other sites.")
    ] = False,
    ignore_query: Annotated[bool, option("--ignore-query", help="One page for each path.")] = False,
    whole_page: Annotated[bool, option("--whole-page", help="Keep menus and footers.")] = False,
    selector: Annotated[str | None, option(value="CSS", help="Keep only these elements.")] = None,
    exclude_selector: Annotated[str | None, option(value="CSS", help="Drop these elements.")] = None,
    delay_seconds: Annotated[
        float | None, option("--delay-seconds", "--delay", value="N", help="Rest between pages.")
    ] = None,
    login: Annotated[bool, option("--login", help="Use the login that is kept for the site.")] = False,
    deadline_seconds: o.Deadline = None,
    fresh: o.Fresh = False,
) -> None:
    """Read a whole site into files. Run it again to go on after Ctrl-C, or to see what has changed."""
    from webstack.faces.cli import crawling

    crawling.crawl(context.params)


@jobs.command("list")
def list_jobs(as_json: o.Json = False) -> None:
    """The newest jobs."""
    from webstack.faces.cli import crawling

    crawling.show(lambda backend: backend.jobs.list(), as_json)


@jobs.command()
def cancel(job_id: JobId, as_json: o.Json = False) -> None:
    """Stop a job, and keep its pages."""
    from webstack.faces.cli import crawling

    crawling.show(lambda backend: backend.jobs.cancel(job_id), as_json)


@jobs.command()
def delete(job_id: JobId, as_json: o.Json = False) -> None:
    """Stop a job, and delete its pages."""
    from webstack.faces.cli import crawling

    crawling.show(lambda backend: backend.jobs.delete(job_id), as_json)
