"""The commands that look after an installation."""

from pathlib import Path
from typing import Annotated

import typer

from webstack.faces.cli.options import Json, option

operator_commands = typer.Typer()
cache = typer.Typer(help="List, measure or purge the cache.", no_args_is_help=True)
config = typer.Typer(help="Show the settings or the token.", no_args_is_help=True)
skill = typer.Typer(help="Install the skill that teaches an agent to use Web Stack.", no_args_is_help=True)
for name, group in {"cache": cache, "config": config, "skill": skill}.items():
    operator_commands.add_typer(group, name=name)

Site = Annotated[str | None, option(value="SITE", help="Only this site's rows.")]


@operator_commands.command()
def doctor(
    live: Annotated[
        bool, option("--live", help="Also try each engine, tier and adapter once, on the internet.")
    ] = False,
    samples: Annotated[
        Path | None, option(value="FILE", help="With --live: try these pages instead.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check each part, and name the fix."""
    from webstack.faces.cli.doctor import doctor

    doctor(as_json, live, samples)


@operator_commands.command()
def stats(
    days: Annotated[float, typer.Option(metavar="N", help="How far back to count.")] = 7,
    as_json: Json = False,
) -> None:
    """Show requests, tiers, cache hits, latency and failures."""
    from webstack.faces.cli.stats import show_stats

    show_stats(days, as_json)


@operator_commands.command()
def normalize(
    urls: Annotated[list[str], typer.Argument(help="Links as they were pasted.")],
    as_json: Annotated[bool, option("--json", help="Add the URL that is requested, and the site.")] = False,
) -> None:
    """Print the one form that equivalent links share."""
    from webstack.faces.cli.normalize import normalize

    normalize(urls, as_json)


@operator_commands.command()
def backup(file: Annotated[Path, typer.Argument(help="The archive to write.")]) -> None:
    """Copy the data folder to an archive, even while serving."""
    from webstack.faces.cli import upkeep

    upkeep.back_up(file)


@operator_commands.command()
def restore(file: Annotated[Path, typer.Argument(help="An archive that `backup` wrote.")]) -> None:
    """Replace the cache and the telemetry with a backup's, and add its logins."""
    from webstack.faces.cli import upkeep

    upkeep.restore(file)


@cache.command("list")
def cache_list(
    site: Site = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=10**9, metavar="N", help="Rows.")] = 100,
    as_json: Json = False,
) -> None:
    """List the newest rows. URLs are sealed, so only sites show."""
    from webstack.faces.cli import upkeep

    upkeep.list_cache(site, limit, as_json)


@cache.command("stats")
def cache_stats(as_json: Json = False) -> None:
    """Count the rows and their size."""
    from webstack.faces.cli import upkeep

    upkeep.measure_cache(as_json)


@cache.command("purge")
def cache_purge(
    site: Site = None,
    expired: Annotated[bool, option("--expired", help="Only the rows that are no longer fresh.")] = False,
    tracked: Annotated[
        bool, option("--tracked", help="The copies that --compare-to keeps, instead.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Delete every row, or those chosen."""
    from webstack.faces.cli import upkeep

    upkeep.purge_cache(site, expired, tracked, as_json)


@config.command("show")
def config_show(as_json: Json = False) -> None:
    """Show every setting in force, with secrets masked."""
    from webstack.faces.cli.config import show_settings

    show_settings(as_json)


@config.command("token")
def config_token() -> None:
    """Print the bearer token, for a client or the status page."""
    from webstack.faces.cli.session import read_settings, server_token

    typer.echo(server_token(read_settings()))


@skill.command("install")
def skill_install(
    folder: Annotated[
        Path | None, option("--dir", value="FOLDER", help="The agent's skills. Default: ~/.claude/skills.")
    ] = None,
    force: Annotated[bool, option("--force", help="Replace a copy that differs.")] = False,
) -> None:
    """Write webstack/SKILL.md into an agent's skills folder."""
    from webstack.faces.cli.skill import install_skill

    typer.echo(f"Installed {install_skill(folder, force)}")
