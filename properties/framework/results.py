"""What a run found. These are plain data, and the JSON report is made of them."""

from dataclasses import dataclass, field
from typing import Literal

TOO_LARGE = "too large for the claim to afford"
UNCOUNTED = "the clock ended growth, since most work was inside a library"


@dataclass
class Counterexample:
    """A failing case. `check` is None if the claim raised, or a proof was refuted."""

    arguments: dict[str, str]
    check: dict[str, str] | None
    snippet: str


@dataclass
class ProofStep:
    number: int
    name: str
    rule: str
    statement: str
    uses: list[int]
    smtlib: str | None  # what the solver found to have no solution


@dataclass
class ProofResult:
    """The proof of a claim's own statement, which has steps, or else a lemma."""

    statement: str
    formulas: list[str]
    partial: bool
    status: str
    detail: str
    premises: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    steps: list[ProofStep] = field(default_factory=list)
    tied: int = 0  # the cases on which its definitions gave the engine's numbers


@dataclass
class ClaimResult:
    id: str
    statement: str
    where: str
    repair: str | None
    caveat: str = ""
    verdict: Literal["holds", "refuted", "inconclusive", "erratum"] = "inconclusive"
    evidence: list[str] = field(default_factory=list)
    cases: int = 0
    nontrivial: int = 0
    reach: dict[str, dict[str, int | str]] = field(default_factory=dict)
    skipped: dict[str, int] = field(default_factory=dict)
    closest: dict[str, float] = field(default_factory=dict)
    scopes: list[dict[str, str | int]] = field(default_factory=list)
    proofs: list[ProofResult] = field(default_factory=list)
    witness: Counterexample | None = None
    reason: str = ""
    not_proved: str = ""
    seed: int = 0

    @property
    def as_declared(self) -> bool:
        return self.verdict == ("holds" if self.repair is None else "erratum")
