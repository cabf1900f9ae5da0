"""The `ptamper` command. Imports wait inside the commands, so that `--help` starts at once."""

from __future__ import annotations

import io
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from properties.framework.details import details, plain

if TYPE_CHECKING:
    from properties.report.pool import Listed, Pool

_THOROUGH = 20


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ptamper")
def main() -> None:
    """Machine checks of p-tampering attacks and of robust learning on the Boolean cube."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # users' text may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")


def _select(targets: Iterable[str], jobs: int | None = None) -> tuple[Pool, list[Listed]]:
    """The claims, and processes to run them that last as long as the command."""
    from properties.framework import loading
    from properties.report.pool import Pool

    pool = click.get_current_context().with_resource(Pool(jobs or 1))
    try:
        return pool, pool.select(targets)
    except loading.NotFound as error:
        raise click.UsageError(plain(str(error))) from error


@main.command()
@click.argument("targets", nargs=-1, metavar="[ID, FILE or FOLDER]...")
@click.option("--all", "every_row", is_flag=True, help="Print a line for each built-in claim.")
@click.option("--json", "as_json", is_flag=True, help="Print only a JSON report.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write a page too.",
)
@click.option(
    "--smtlib",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="Write each proof's steps to this folder too.",
)
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Seed of the search."
)
@click.option("--thorough", is_flag=True, help=f"Search {_THOROUGH} times as long.")
@click.option("--jobs", type=click.IntRange(1), help="Processes.  [default: one for each core]")
def verify(
    targets: tuple[str, ...],
    every_row: bool,
    as_json: bool,
    html: Path | None,
    smtlib: Path | None,
    seed: int,
    thorough: bool,
    jobs: int | None,
) -> None:
    """Check claims: by default, all the built-in ones.

    Exits 0 if every claim came out as declared, 1 if one did not, and 2 on wrong usage.
    """
    from joblib import cpu_count
    from tqdm import tqdm

    from properties.report import formats, table
    from properties.report.obligations import write_obligations

    for option, path in ("--html", html), ("--smtlib", smtlib):
        if path and not path.parent.is_dir():
            raise click.BadParameter(f"there is no folder {str(path.parent)!r}", param_hint=option)
    pool, chosen = _select(targets, jobs or cpu_count())
    running = pool.verify(chosen, seed=seed, effort=_THOROUGH if thorough else 1)
    has_rows = (targets or every_row) and not as_json
    width = max(len(listed.id) for listed in chosen)
    results = []
    progress = tqdm(running, total=len(chosen), leave=False, disable=None, unit="claim")
    for result in progress:
        results.append(result)
        if has_rows:
            with tqdm.external_write_mode():
                line = table.row(result, width)
                click.secho(line, fg=None if result.as_declared else "red")
    if as_json:
        click.echo(formats.as_json(results, thorough))
    else:
        for line in () if has_rows else table.overview(results):
            click.echo(line)
        for result in results:
            if not result.as_declared or (targets and result.witness):
                click.echo(f"\n{details(result)}")
        if has_rows and any(map(table.is_starred, results)):
            click.echo(f"\n{table.STAR}", nl=False)
        click.echo(f"\n{table.summary(results)}")
    if html:
        from properties.report import page

        entries = [
            page.Entry(
                result,
                f"{listed.id}-{j}" if listed.file else listed.id,
                listed.source,
                not listed.file,
            )
            for j, (listed, result) in enumerate(zip(chosen, results, strict=True))
        ]
        html.write_text(page.as_html(entries, thorough), "utf-8", "backslashreplace")
    if smtlib:
        write_obligations(results, smtlib)
    sys.exit(0 if all(result.as_declared for result in results) else 1)


@main.command("list")
@click.argument("targets", nargs=-1, metavar="[FILE or FOLDER]...")
def list_claims(targets: tuple[str, ...]) -> None:
    """List the claims."""

    for listed in _select(targets)[1]:
        statement = textwrap.shorten(plain(listed.blank.statement), 47, placeholder="...")
        click.echo(f"{listed.id:32} {statement}")


@main.command()
@click.argument("target", metavar="ID")
def show(target: str) -> None:
    """Run a claim, and show its statement, evidence and source. Yours is FILE::ID."""

    pool, chosen = _select([target])
    for listed, result in zip(chosen, pool.verify(chosen, seed=0), strict=True):
        click.echo(details(result, formulas=True))
        click.echo("\n" + plain(listed.source))
