"""One result as text, for a failing test or a report."""

import textwrap
from collections.abc import Mapping

from properties.framework.results import ClaimResult


def plain(text: str) -> str:
    """Users' text, with control characters spelled out so that a terminal only prints them."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def span(ends: Mapping[str, int | str]) -> str:
    return str(ends["min"]) if ends["min"] == ends["max"] else f"{ends['min']} to {ends['max']}"


def headline(result: ClaimResult) -> str:
    """The reach in a few words: the main size, or else the largest whole argument."""
    tops = {name: ends["max"] for name, ends in result.reach.items()}
    for name in "bits", "blocks", "points", "outcomes":
        if name in tops:
            return f"to {tops[name]:,} {name.removesuffix('s') if tops[name] == 1 else name}"
    wholes = {name: top for name, top in tops.items() if isinstance(top, int) and top > 1}
    return "".join(
        f"{name} to {wholes[name]:,}" for name in sorted(wholes, key=wholes.__getitem__)[-1:]
    )


def _field(name: str, text: str) -> str:
    lines = [part for line in text.splitlines() for part in textwrap.wrap(line, 66)]
    return f"  {name:11} " + f"\n{'':14}".join(lines)


def details(result: ClaimResult, *, formulas: bool = False) -> str:
    fields = [("statement", result.statement), ("where", result.where), ("why", result.reason)]
    if result.verdict == "holds":  # a counterexample is its own evidence
        fields.append(("evidence", ", ".join(result.evidence)))
        fields.append(("caveat", result.caveat))
    fields.append(("cases", f"{result.cases:,} distinct, {result.nontrivial:,} not trivial"))
    ranges = (f"{name} {span(ends)}" for name, ends in result.reach.items())
    fields.append(("reach", ", ".join(ranges)))
    fields += [("skipped", f"{count:,}: {why}") for why, count in result.skipped.items()]
    fields += [("exhaustive", f"{s['description']} ({s['cases']:,} cases)") for s in result.scopes]
    for proof in result.proofs:
        title = proof.status if proof.steps or proof.status != "proved" else "lemma"
        fields.append((title, "\n".join([proof.statement, *proof.formulas * formulas])))
        fields += [("given", premise) for premise in proof.premises]
        fields += [("assuming", assumption) for assumption in proof.assumptions]
        solved = [step.name for step in proof.steps if step.smtlib]
        fields.append(("steps", "; ".join(dict.fromkeys(solved)) * formulas))
    if formulas and result.verdict == "holds":
        fields.append(("not proved", result.not_proved))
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
