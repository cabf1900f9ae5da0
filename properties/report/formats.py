"""Results as text, JSON and HTML."""

from __future__ import annotations

import json
import platform
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from importlib.resources import files

from properties.framework.details import details, headline, plain
from properties.framework.results import TOO_LARGE, UNCOUNTED, ClaimResult

HEADER = f"{'claim':28} {'verdict':12}{'cases':>6} {'closest':>7} evidence reach"
LEGEND = (
    "P proved, p proved in part, E exhaustive in a scope, S searched, T statistical\n"
    "* some larger cases were drawn, but cost too much to check"
)
_LETTERS = {
    "proved": "P",
    "partly-proved": "p",
    "exhaustive": "E",
    "searched": "S",
    "statistical": "T",
}


def row(result: ClaimResult) -> str:
    closest = (
        f"{max(result.closest.values()):.3f}"
        if result.closest and result.verdict == "holds"
        else ""
    )
    letters = " ".join(_LETTERS[e] for e in result.evidence)
    is_idle = result.verdict == "holds" and not result.nontrivial
    reach = (
        "all trivial"
        if is_idle
        else headline(result) + "*" * any(map(result.skipped.get, (TOO_LARGE, UNCOUNTED)))
    )
    line = f"{result.id:28} {result.verdict:12}{result.cases:>6,} {closest:>7} {letters:8} {reach}"
    return plain(line.rstrip())


def summary(results: Sequence[ClaimResult]) -> str:
    counts = ", ".join(
        f"{n} {verdict}" for verdict, n in Counter(r.verdict for r in results).items()
    )
    unexpected = sum(not result.as_declared for result in results)
    outcome = f"{unexpected} NOT as declared" if unexpected else "All as declared"
    return f"{outcome}: {counts}. Seed {results[0].seed}."


def _versions() -> dict[str, str]:
    used = ("ptamper", "hypothesis", "numpy", "python-flint", "sympy", "z3-solver")
    return {"python": platform.python_version(), **{name: version(name) for name in used}}


def _reported(fields: list[tuple[str, object]]) -> dict[str, object]:
    return {name: value for name, value in fields if name != "smtlib"}


def as_json(results: Sequence[ClaimResult], thorough: bool) -> str:
    claims = [
        {**asdict(result, dict_factory=_reported), "as_declared": result.as_declared}
        for result in results
    ]
    run = {"seed": results[0].seed, "thorough": thorough, "versions": _versions()}
    return json.dumps({"version": 2, **run, "claims": claims}, indent=1, allow_nan=False)


def as_html(results: Sequence[ClaimResult]) -> str:
    from jinja2 import Template

    page = Template(
        files("properties.report").joinpath("page.html").read_text("utf-8"), autoescape=True
    )
    return str(
        page.render(
            results=results,
            summary=summary(results),
            versions=_versions(),
            details=details,
            headline=headline,
        )
    )
