"""The `ptamper` command. Imports wait inside the commands, so that `--help` starts at once."""

from __future__ import annotations

import os
import sys
import tempfile
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from properties.results import ClaimResult

_THOROUGH = 20


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ptamper")
@click.pass_context
def main(context: click.Context) -> None:
    """Machine checks of p-tampering attacks and of robust learning on the Boolean cube."""
    # Hypothesis keeps caches, which must not land in the user's folder.
    scratch = context.with_resource(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = scratch


def _select(targets: Iterable[str]) -> list[tuple[str, str | None]]:
    from properties import loading, report

    try:
        return loading.select(targets)
    except loading.NotFound as error:
        raise click.UsageError(report.plain(str(error))) from error


def _run(name: str, file: str | None, seed: int, effort: int) -> ClaimResult:
    from properties import loading, runner

    return runner.verify(loading.find(name, file), seed=seed, effort=effort)


@main.command()
@click.argument("targets", nargs=-1, metavar="[ID or FILE]...")
@click.option("--json", "as_json", is_flag=True, help="Print only a JSON report.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write a page too.",
)
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Seed of the search."
)
@click.option("--thorough", is_flag=True, help=f"Search {_THOROUGH} times as long.")
@click.option("--jobs", type=click.IntRange(1), help="Processes.  [default: one for each core]")
def verify(
    targets: tuple[str, ...],
    as_json: bool,
    html: Path | None,
    seed: int,
    thorough: bool,
    jobs: int | None,
) -> None:
    """Check claims: by default, all the built-in ones.

    Exits 0 if every claim came out as declared, 1 if one did not, and 2 on wrong usage.
    """
    from joblib import Parallel, cpu_count, delayed
    from tqdm import tqdm

    from properties import report

    if html and not html.parent.is_dir():
        raise click.BadParameter(f"there is no folder {str(html.parent)!r}", param_hint="--html")
    chosen, effort, results = _select(targets), _THOROUGH if thorough else 1, []
    pool = Parallel(min(jobs or cpu_count(), len(chosen)), return_as="generator", batch_size=1)
    running = pool(delayed(_run)(name, file, seed, effort) for name, file in chosen)
    if not as_json:
        click.echo(report.HEADER)
    for result in tqdm(running, total=len(chosen), leave=False, disable=None, unit="claim"):
        results.append(result)
        if not as_json:
            with tqdm.external_write_mode():
                click.secho(report.row(result), fg=None if result.as_declared else "red")
    if as_json:
        click.echo(report.as_json(results, thorough))
    else:
        for result in results:
            if not result.as_declared or (targets and result.witness):
                click.echo(f"\n{report.details(result)}")
        click.echo(f"\n{report.LEGEND}\n{report.summary(results)}")
    if html:
        html.write_text(report.as_html(results), "utf-8")
    sys.exit(0 if all(result.as_declared for result in results) else 1)


@main.command("list")
@click.argument("targets", nargs=-1, metavar="[FILE]...")
def list_claims(targets: tuple[str, ...]) -> None:
    """List the claims."""
    from properties import loading, report

    for name, file in _select(targets):
        statement = report.plain(loading.find(name, file).statement)
        click.echo(f"{name:29} {textwrap.shorten(statement, 50, placeholder='...')}")


@main.command()
@click.argument("target", metavar="ID")
def show(target: str) -> None:
    """Run a claim, and show its statement, evidence and source. Yours is FILE::ID."""
    import inspect

    from properties import loading, report

    for name, file in _select([target]):
        click.echo(report.details(_run(name, file, 0, 1), formulas=True))
        click.echo("\n" + report.plain(inspect.getsource(loading.find(name, file).body)))
