"""Running one claim: its proofs, its search, its fixed cases and its scopes."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout, suppress
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable, UnsatisfiedAssumption

from exact import Distribution, Objective, progress_bars
from exact.errors import wrong
from properties import loading, snippets
from properties.checks import Check, PremiseNotMet
from properties.declaration import Case, Claim
from properties.proofs import Proof
from properties.results import ClaimResult, Counterexample, ProofResult


class _False(Exception):
    """A check came out false. Only this is a counterexample."""

    def __init__(self, case: Case, check: Check) -> None:
        self.case, self.check = case, check


def _checks(claim: Claim, case: Case) -> Iterator[Check]:
    returned = claim.body(**case)
    several = isinstance(returned, Iterable) and not isinstance(returned, str)
    for check in returned if several else () if returned is None else [returned]:
        if not isinstance(check, Check):
            raise wrong("a claim's result", "checks: at_most(...), equal(...) or true(...)", check)
        yield check


def _is_degenerate(value: Any) -> bool:
    if isinstance(value, Objective):  # constant, if the claim has built its graph
        return "graph" in vars(value) and value.graph.values.shape == (1,)
    return isinstance(value, Distribution) and len(value) == 1


class _Run:
    def __init__(self, claim: Claim, seed: int) -> None:
        repair = claim.erratum.repair if claim.erratum else None
        self.result = ClaimResult(claim.id, claim.statement, claim.where, repair, seed=seed)
        self.claim, self.seen, self.current = claim, set[Any](), dict[str, Any]()

    def case(self, case: Case, evidence: str) -> dict[str, float] | None:
        """How close each inequality came, or None if the case does not meet the premises."""
        claim, result = self.claim, self.result
        self.current = case = {**case, "seed": result.seed} if claim.statistical else dict(case)
        closest: dict[str, float] = {}
        checked, failed = False, None
        try:
            for check in _checks(claim, case):
                checked = True
                if failed is None and not check.holds:
                    failed = check  # go on, since a later premise may rule the case out
                elif (closeness := check.closeness) is not None:
                    closest[check.label] = max(closeness, closest.get(check.label, closeness))
        except (PremiseNotMet, UnsatisfiedAssumption):
            checked = False
        self.current = {}
        if not checked:
            return None
        self._count(case, closest, "statistical" if claim.statistical else evidence)
        if failed is not None:
            raise _False(case, failed)
        return closest

    def _count(self, case: Case, closest: dict[str, float], evidence: str) -> None:
        result, judge = self.result, self.claim.trivial
        if evidence and evidence not in result.evidence:
            result.evidence.append(evidence)
        key: Any = tuple(case[name] for name in sorted(case))
        try:
            hash(key)
        except TypeError:
            key = snippets.source(key)
        trivial = judge(**case) if judge else any(map(_is_degenerate, case.values()))
        if key not in self.seen:
            self.seen.add(key)
            result.cases += 1
            result.nontrivial += not trivial
        for label, closeness in {} if trivial else closest.items():
            result.closest[label] = max(round(closeness, 4), result.closest.get(label, -1.0))

    def prove(self) -> None:
        found = self.claim.proof() if self.claim.proof else ()
        for proof in [found] if isinstance(found, Proof) else found:
            attempt = ProofResult(
                proof.statement, proof.formulas(), proof.partial, *proof.attempt()
            )
            self.result.proofs.append(attempt)
        if self.result.proofs and all(proof.status == "proved" for proof in self.result.proofs):
            self.result.evidence.append("proved")

    def fixed(self) -> None:
        claim = self.claim
        bare = not (claim.cases or claim.strategies or claim.exhaustive)
        for case in [{}] if bare else claim.cases:
            self.case(case, "searched")

    def search(self, effort: float, shrink: bool) -> None:
        if not self.claim.strategies:
            return

        @hypothesis.seed(f"{self.result.seed} {self.claim.id}")
        @hypothesis.settings(
            hypothesis.settings.get_profile("default"),
            max_examples=max(1, round(self.claim.tries * effort)),
            database=None,
            deadline=None,
            phases=[Phase.generate, Phase.target, *[Phase.shrink] * shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(st.fixed_dictionaries(dict(self.claim.strategies)))
        def test(case: Case) -> None:
            closest = self.case(case, "searched")
            hypothesis.assume(closest is not None)
            for label, closeness in (closest or {}).items():
                hypothesis.target(closeness, label=label)

        with suppress(Unsatisfiable):
            test()

    def exhaust(self) -> None:
        for scope in self.claim.exhaustive:
            met = sum(self.case(case, "") is not None for case in scope.cases())
            self.result.scopes.append({"description": scope.description, "cases": met})
            if met and "exhaustive" not in self.result.evidence:
                self.result.evidence.append("exhaustive")

    def witness(self, case: Case, check: Check | None) -> Counterexample:
        arguments = {name: snippets.describe(value) for name, value in case.items()}
        try:
            code = snippets.snippet(self.claim.id, loading.file_of(self.claim), dict(case))
        except Exception as error:  # an argument of the user's that cannot be pickled
            code = f"# The case cannot be written as code ({error}). Use --seed {self.result.seed}."
        return Counterexample(arguments, None if check is None else check.sides(), code)


def verify(claim: Any, *, seed: int = 0, effort: float = 1, shrink: bool = True) -> ClaimResult:
    """Run a claim, given as a function declared with `@claim` or as a built-in id."""
    declared = loading.find(claim) if isinstance(claim, str) else getattr(claim, "claim", claim)
    if not isinstance(declared, Claim):
        raise wrong("claim", "a function declared with @claim, or an id", claim)
    run = _Run(declared, seed)
    result, false = run.result, "erratum" if declared.erratum else "refuted"
    try:
        with redirect_stdout(sys.stderr), progress_bars(False):
            if declared.erratum:  # its fixed cases are the ones that a reader can check by hand
                run.fixed()
            run.search(effort, shrink)
            if not declared.erratum:
                run.fixed()
            run.exhaust()
            run.prove()
    except _False as found:
        result.verdict, result.witness = false, run.witness(found.case, found.check)  # type: ignore[assignment]
        result.evidence = result.evidence or ["searched"]
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # even sys.exit or pytest.skip is never a pass
        result.reason = "it raised " + "".join(traceback.format_exception_only(error)).strip()
        if isinstance(error, AssertionError):
            result.reason += "\nAn assert is not a check: return true(...) to have it refuted."
        result.witness = run.witness(run.current, None) if run.current else None
    else:
        _conclude(result, false)
    result.evidence.sort(key=["proved", "exhaustive", "searched", "statistical"].index)
    return result


def _conclude(result: ClaimResult, false: Any) -> None:
    """The verdict of a run in which no case failed."""
    unproved = sorted((p for p in result.proofs if p.status != "proved"), key=lambda p: p.status)
    if unproved:
        first = unproved[0]
        result.reason = f"{first.status}: {first.statement} ({first.detail})"
        if first.status == "refuted" and not first.partial:
            result.verdict = false
    elif not result.cases:
        result.reason = "no case met the premises and returned a check"
    elif result.repair is not None:
        result.reason = "it is declared false, but no counterexample was found"
    else:
        result.verdict = "holds"
        result.reason = "" if result.nontrivial else "every case was trivial"


def replay(name: str, file: str | None = None, /, **case: Any) -> None:
    """Run one case of a claim, and raise AssertionError if a check is false."""
    for check in list(_checks(loading.find(name, file), case)):
        if not check.holds:
            raise AssertionError(f"{name} is false here: {check.label} {check}")
