"""Results in a terminal: a line for each claim, or an overview of the two papers."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from properties.claims.main import PAPERS
from properties.framework.details import headline, plain
from properties.framework.results import TOO_LARGE, UNCOUNTED, ClaimResult

STAR = "* some larger cases were drawn, but cost too much to check"


def is_proved(result: ClaimResult) -> bool:
    return result.verdict == "holds" and "proved" in result.evidence


def is_starred(result: ClaimResult) -> bool:
    """Whether its reach is shown, and was held back by what larger cases cost."""
    has_reach = result.verdict == "holds" and result.nontrivial and not is_proved(result)
    return bool(has_reach) and any(map(result.skipped.get, (TOO_LARGE, UNCOUNTED)))


def standing(result: ClaimResult) -> str:
    """How a claim stands, in a few words."""
    if result.verdict != "holds":
        return "false as printed" if result.verdict == "erratum" else result.verdict
    return ", ".join(filter(None, [_how_far(result), result.caveat]))


def _how_far(result: ClaimResult) -> str:
    if is_proved(result):
        return "proved"
    if not result.nontrivial:
        return "every case was trivial"
    how = next((word for word in ("searched", "statistical") if word in result.evidence), "")
    words = f"{how} {headline(result)}".strip() if how else "exhaustive in its scope"
    return (
        "partly proved, " * ("partly-proved" in result.evidence) + words + "*" * is_starred(result)
    )


def row(result: ClaimResult, width: int) -> str:
    words = standing(result).removeprefix(result.verdict)
    return plain(f"{result.id:{width}}  {result.verdict:7}  {words}".rstrip())


def overview(results: Sequence[ClaimResult]) -> Iterator[str]:
    """Of a run of all the built-in claims."""
    by_id = {result.id: result for result in results}
    for title, headlines in PAPERS.items():
        yield title
        for line in headlines:
            result = by_id[line.id]
            words = standing(result).strip("*") if result.as_declared else result.verdict.upper()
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
    outcome = f"FAILED {unexpected} of {len(results)}" if unexpected else "All as declared"
    return f"{outcome}: {', '.join(parts)}. Seed {results[0].seed}."
