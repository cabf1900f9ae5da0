"""Results in a terminal: a line for each claim, or an overview of the two papers."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from properties.claims.main import CAVEATS, PAPERS
from properties.framework.details import headline, plain
from properties.framework.results import TOO_LARGE, UNCOUNTED, ClaimResult

STAR = "* some larger cases were drawn, but cost too much to check"


def is_proved(result: ClaimResult) -> bool:
    return result.verdict == "holds" and "proved" in result.evidence


def standing(result: ClaimResult, is_built_in: bool = False) -> str:
    """How far a claim that holds has been shown to, in a few words."""
    if is_proved(result):
        return f"proved, {CAVEATS[result.id]}" if is_built_in and result.id in CAVEATS else "proved"
    if not result.nontrivial:
        return "every case was trivial"
    star = "*" * any(map(result.skipped.get, (TOO_LARGE, UNCOUNTED)))
    how = next((word for word in ("searched", "statistical") if word in result.evidence), "")
    parts = ["partly proved"] * ("partly-proved" in result.evidence)
    parts += [f"{how} {headline(result)}".strip() + star if how else "exhaustive in its scope"]
    return ", ".join(parts)


def row(result: ClaimResult, width: int, is_built_in: bool = False) -> str:
    words = standing(result, is_built_in) if result.verdict == "holds" else ""
    words = "false as printed" if result.verdict == "erratum" else words
    return plain(f"{result.id:{width}}  {result.verdict:7}  {words}".rstrip())


def overview(results: Sequence[ClaimResult]) -> Iterator[str]:
    """Of a run of all the built-in claims."""
    by_id = {result.id: result for result in results}
    for title, headlines in PAPERS.items():
        yield title
        for line in headlines:
            result = by_id[line.id]
            holds = result.verdict == "holds"
            words = standing(result, True).strip("*") if holds else result.verdict.upper()
            yield f"  {line.place:13}{line.gist:37}{words}"
        yield ""
    yield "False as printed, or short of a condition. `ptamper show ID` gives the repair:"
    errata = ", ".join(result.id for result in results if result.verdict == "erratum")
    yield textwrap.fill(
        errata, 80, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
    )
    yield f"\n`ptamper verify --all` has a line for each of the {len(results)} claims."


def summary(results: Sequence[ClaimResult]) -> str:
    counts = Counter(result.verdict for result in results)
    proved = sum(map(is_proved, results))
    parts = [
        f"{n} {verdict}" + f" ({proved} proved)" * (verdict == "holds" and proved > 0)
        for verdict, n in counts.items()
    ]
    unexpected = sum(not result.as_declared for result in results)
    outcome = f"{unexpected} NOT as declared" if unexpected else "All as declared"
    return f"{outcome}: {', '.join(parts)}. Seed {results[0].seed}."
