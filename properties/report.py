"""Results as text, JSON and HTML."""

from __future__ import annotations

import json
import platform
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from importlib.resources import files

from properties.results import ClaimResult

HEADER = f"{'claim':29} {'verdict':12} {'cases':>7} {'closest':>7}  evidence"
LEGEND = "P proved, p proved in part, E exhaustive in a scope, S searched, T statistical"
_LETTERS = {
    "proved": "P",
    "partly-proved": "p",
    "exhaustive": "E",
    "searched": "S",
    "statistical": "T",
}


def plain(text: str) -> str:
    """Users' text, with control characters spelled out so that a terminal only prints them."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def row(result: ClaimResult) -> str:
    closest = (
        f"{max(result.closest.values()):.3f}"
        if result.closest and result.verdict == "holds"
        else ""
    )
    letters = " ".join(_LETTERS[e] for e in result.evidence)
    warning = "  (all trivial)" * (result.verdict == "holds" and not result.nontrivial)
    line = f"{result.id:29} {result.verdict:12} {result.cases:>7,} {closest:>7}  {letters}{warning}"
    return plain(line.rstrip())


def summary(results: Sequence[ClaimResult]) -> str:
    counts = ", ".join(
        f"{n} {verdict}" for verdict, n in Counter(r.verdict for r in results).items()
    )
    unexpected = sum(not result.as_declared for result in results)
    outcome = f"{unexpected} NOT as declared" if unexpected else "All as declared"
    return f"{outcome}: {counts}. Seed {results[0].seed}."


def _field(name: str, text: str) -> str:
    lines = [part for line in text.splitlines() for part in textwrap.wrap(line, 66)]
    return f"  {name:11} " + f"\n{'':14}".join(lines)


def details(result: ClaimResult, *, formulas: bool = False) -> str:
    fields = [("statement", result.statement), ("where", result.where), ("why", result.reason)]
    fields.append(("evidence", ", ".join(result.evidence)))
    fields.append(("cases", f"{result.cases:,} distinct, {result.nontrivial:,} not trivial"))
    fields += [("skipped", f"{count:,}: {why}") for why, count in result.skipped.items()]
    fields += [("exhaustive", f"{s['description']} ({s['cases']:,} cases)") for s in result.scopes]
    for proof in result.proofs:
        fields.append((proof.status, "\n".join([proof.statement, *proof.formulas * formulas])))
    if result.verdict == "holds":
        fields += [("closest", f"{x:.4f} {label}") for label, x in result.closest.items()]
    if witness := result.witness:
        fields += [(f"{name} =", value) for name, value in witness.arguments.items()]
        if check := witness.check:
            fields.append(("false", f"left {check['relation']} right  {check['label']}"))
            for side in "left", "right":
                exact = check[side] if len(check[side]) <= 200 else "(long: see --json)"
                fields.append((side, f"{exact}  ({check[side + '_decimal']})".removesuffix("  ()")))
    fields.append(("repair", result.repair or ""))
    lines = [f"{result.id}: {result.verdict} (seed {result.seed})"]
    lines += [_field(name, plain(text)) for name, text in fields if text]
    return plain(
        "\n".join([*lines, *(["", "# To reproduce:", witness.snippet] if witness else [])])
    )


def _versions() -> dict[str, str]:
    used = ("ptamper", "hypothesis", "numpy", "python-flint", "sympy", "z3-solver")
    return {"python": platform.python_version(), **{name: version(name) for name in used}}


def as_json(results: Sequence[ClaimResult], thorough: bool) -> str:
    claims = [{**asdict(result), "as_declared": result.as_declared} for result in results]
    run = {"seed": results[0].seed, "thorough": thorough, "versions": _versions()}
    return json.dumps({"version": 2, **run, "claims": claims}, indent=1, allow_nan=False)


def as_html(results: Sequence[ClaimResult]) -> str:
    from jinja2 import Template

    page = Template(files("properties").joinpath("report.html").read_text("utf-8"), autoescape=True)
    return str(
        page.render(
            results=results, summary=summary(results), versions=_versions(), details=details
        )
    )
