"""Running one claim: its search, its fixed cases, its scopes and its proofs."""

from __future__ import annotations

import inspect
import random
import sys
import traceback
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis.errors import UnsatisfiedAssumption

from exact import Distribution, brief, generator_states, progress_bars, read, whole, wrong
from exact.arithmetic import sympy_certified
from properties.framework import loading, snippets
from properties.framework.cases import Case, Drawn, as_given, own_copy
from properties.framework.checks import Check, PremiseNotMet, every_result, unused_statements
from properties.framework.declared import Claim
from properties.framework.decorators import explicit_cases
from properties.framework.proofs import Proof
from properties.framework.results import ClaimResult, Counterexample, ProofResult
from properties.framework.search import TOO_LARGE, search
from reference import Objective

_EVIDENCE = ["proved", "partly-proved", "exhaustive", "searched", "statistical"]


class _False(Exception):
    """A check came out false. Only this is a counterexample."""


@dataclass
class _Failure:
    case: Case
    check: Check | None  # None if the claim raised
    global_seed: int | None  # of the global generators, if the claim drew from them


def _seed_global_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


@contextmanager
def _own_global_generators() -> Iterator[None]:
    pythons, numpys = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)


def decide(claim: Claim, case: Case) -> tuple[Check | None, dict[str, float]] | None:
    """The first false check, and how close each true inequality came.

    None if the case gives no check.
    """
    checked, false, closest = False, None, dict[str, float]()
    with unused_statements() as dropped:
        try:
            for check in claim.checks({name: own_copy(value) for name, value in case.items()}):
                checked = True
                if false is not None:
                    continue  # to see that no premise follows
                if not check.holds:
                    false = check
                elif (closeness := check.closeness) is not None:
                    closest[check.label] = max(closeness, closest.get(check.label, closeness))
        except (PremiseNotMet, UnsatisfiedAssumption):
            if false is not None:
                raise ValueError(
                    f"a premise must come before the checks; got one after {false}"
                ) from None
            raise PremiseNotMet from None
    for check in dropped.values() if false is None else ():
        if not check.holds:
            raise ValueError(
                f"each check must be returned or yielded; {check} is false, and was not"
            )
    return (false, closest) if checked else None


def _is_degenerate(value: Any) -> bool:
    if isinstance(value, Objective):  # constant, if the claim has built its graph
        return "graph" in vars(value) and value.graph.values.shape == (1,)
    return isinstance(value, Distribution) and len(value) == 1


def _identity(case: Case) -> object:
    values = (case[name] for name in sorted(case))
    key = tuple(value.values if isinstance(value, Drawn) else value for value in values)
    try:
        hash(key)
    except TypeError:
        return snippets.source_or_brief(key)
    return key


class _Run:
    def __init__(self, claim: Claim, seed: int) -> None:
        repair = claim.erratum.repair if claim.erratum else None
        self.result = ClaimResult(claim.id, claim.statement, claim.where, repair, seed=seed)
        self.claim, self.seen, self.skipped = claim, set[object](), Counter[str]()
        self.met = 0  # cases that met the premises, repeats too
        self.empty: list[str] = []  # declared sources that gave no such case
        self.failure: _Failure | None = None
        self.global_seed = zlib.crc32(f"{seed} {claim.id}".encode())

    def case(self, case: Case, evidence: str) -> dict[str, float] | None:
        """How close each inequality came, or None if the case does not meet the premises."""
        if self.claim.statistical:
            if "seed" in case:
                raise ValueError("a statistical claim must leave its seed to the run")
            case, evidence = {**case, "seed": self.result.seed}, "statistical"
        if self.failure is None:  # while it is shrunk, a failure keeps its draws
            self.global_seed = (self.global_seed + 1) % 2**32
        _seed_global_generators(self.global_seed)
        given = {name: as_given(value) for name, value in case.items()}
        try:
            decided = decide(self.claim, case)
        except PremiseNotMet:
            self.skipped["the premises were not met"] += 1
            return None
        except Exception:
            self._fail(given, None)
            raise
        if decided is None:
            self.skipped["it gave no check"] += 1
            return None
        false, closest = decided
        if false is not None:
            self._fail(given, false)
        self._count(case, closest, evidence)
        if false is not None:
            raise _False
        return closest

    def _fail(self, case: Case, check: Check | None) -> None:
        after = generator_states()
        _seed_global_generators(self.global_seed)
        drew = after != generator_states()
        if check is not None or self.failure is None or self.failure.check is None:
            self.failure = _Failure(case, check, self.global_seed if drew else None)

    def _count(self, case: Case, closest: dict[str, float], evidence: str) -> None:
        result, judge = self.result, self.claim.trivial
        self.met += 1
        if evidence and evidence not in result.evidence:
            result.evidence.append(evidence)
        trivial = judge(**case) if judge else any(map(_is_degenerate, case.values()))
        if (key := _identity(case)) not in self.seen:
            self.seen.add(key)
            result.cases += 1
            result.nontrivial += not trivial
        for label, closeness in {} if trivial else closest.items():
            result.closest[label] = max(round(closeness, 4), result.closest.get(label, -1.0))

    def each(self, source: str, cases: Iterable[Case], evidence: str) -> int:
        """How many of the cases met the premises."""
        before = self.met
        for case in cases:
            if not hasattr(case, "items"):
                raise wrong(f"each case of {source}", "a dict of arguments", case)
            self.case(case, evidence)
        if self.met == before:
            self.empty.append(source)
        return self.met - before

    def fixed(self, examples: list[Case]) -> None:
        claim = self.claim
        if claim.cases is not None or examples:
            self.each("the fixed cases", [*(claim.cases or ()), *examples], "searched")
        elif not claim.strategies and claim.exhaustive is None:
            self.each("the claim", [{}], "searched")

    def search(self, effort: float, shrink: bool) -> None:
        if not self.claim.strategies:
            return
        before, tries = self.met, max(1, round(self.claim.tries * effort))
        search(
            self.claim,
            lambda case: self.case(case, "searched"),
            self.skipped,
            seed=self.result.seed,
            tries=tries,
            shrink=shrink,
        )
        if self.met == before:
            self.empty.append("the search")

    def exhaust(self) -> None:
        if self.claim.exhaustive == []:
            self.empty.append("the list of scopes")
        for scope in self.claim.exhaustive or ():
            met = self.each(f"the scope {brief(scope.description)}", scope.cases(), "")
            self.result.scopes.append({"description": str(scope.description), "cases": met})
            if met and "exhaustive" not in self.result.evidence:
                self.result.evidence.append("exhaustive")

    def prove(self) -> None:
        if self.claim.proof is None:
            return
        proofs = _proofs(self.claim.proof)
        for proof in proofs:
            tried = ProofResult(proof.statement, proof.formulas(), proof.partial, *proof.attempt())
            self.result.proofs.append(tried)
        if all(tried.status == "proved" for tried in self.result.proofs):
            is_whole = not all(proof.partial for proof in proofs)
            self.result.evidence.append("proved" if is_whole else "partly-proved")

    def everything(self, effort: float, shrink: bool) -> None:
        examples = explicit_cases(self.claim)
        if slip := self.claim.surroundings.slip:
            raise ValueError(slip)
        if self.claim.erratum:  # its fixed cases are the ones that a reader can check by hand
            self.fixed(examples)
        self.search(effort, shrink)
        if not self.claim.erratum:
            self.fixed(examples)
        self.exhaust()
        self.prove()

    def stopped_by(self, error: BaseException) -> None:
        result, failure = self.result, self.failure
        if failure is not None and failure.check is not None:
            result.verdict = "erratum" if self.claim.erratum else "refuted"
            result.evidence = result.evidence or ["searched"]
            if not self._repeats(failure):
                result.reason = "the case passed when it was run again, so its snippet may too"
        else:
            result.reason = "it raised " + "".join(traceback.format_exception_only(error)).strip()
            if isinstance(error, AssertionError):
                result.reason += "\nAn assert is not a check: return true(...) to have it refuted."
        if failure is not None and (failure.case or failure.check is not None):
            result.witness = self._witness(failure)

    def _repeats(self, failure: _Failure) -> bool:
        """A claim may have a generator or a memory of its own."""
        _seed_global_generators(failure.global_seed or 0)
        again = {
            k: Drawn(v.values) if isinstance(v, Drawn) else as_given(v)
            for k, v in failure.case.items()
        }
        try:
            decided = decide(self.claim, again)
        except Exception:  # such as a strategy's object that lives only inside Hypothesis
            return False
        return decided is not None and decided[0] is not None

    def _witness(self, failure: _Failure) -> Counterexample:
        claim, case = self.claim, failure.case
        arguments = {name: snippets.describe(value) for name, value in case.items()}
        try:
            code = snippets.snippet(claim.id, claim.file, case, failure.global_seed)
        except Exception as error:  # an argument of the user's that cannot be pickled
            code = (
                f"# The case cannot be written as code ({error!r}). Use --seed {self.result.seed}."
            )
        return Counterexample(
            arguments, None if failure.check is None else failure.check.sides(), code
        )

    def conclude(self) -> None:
        """The verdict of a run in which no case failed."""
        result = self.result
        unproved = sorted(
            (p for p in result.proofs if p.status != "proved"), key=lambda p: p.status
        )
        if unproved:
            first = unproved[0]
            result.reason = f"{first.status}: {first.statement} ({first.detail})"
            if first.status == "refuted" and not first.partial:
                result.verdict = "erratum" if self.claim.erratum else "refuted"
        elif self.skipped[TOO_LARGE]:
            result.reason = f"some cases are {TOO_LARGE}: draw a seed, and build them from that"
        elif self.empty:
            result.reason = f"no case of {self.empty[0]} met the premises and returned a check"
        elif result.repair is not None:
            result.reason = "it is declared false, but no counterexample was found"
        else:
            result.verdict = "holds"
            result.reason = "" if result.nontrivial else "every case was trivial"


def _proofs(make: Callable[[], object]) -> list[Proof]:
    with unused_statements() as dropped:
        returned = make()
        proofs = [
            p.use() for p in every_result(returned, Proof, "a proof's result", "for_all(...)")
        ]
    if not proofs:
        raise wrong("a proof's result", "one or more of for_all(...)", returned)
    for statement in dropped.values():
        raise wrong("each check and proof", "returned, yielded or given to for_all", statement)
    return proofs


def verify(claim: Any, *, seed: int = 0, effort: float = 1, shrink: bool = True) -> ClaimResult:
    """Run a claim, given as a function declared with `@claim` or as a built-in id."""
    declared = loading.find(claim) if isinstance(claim, str) else getattr(claim, "claim", claim)
    if not isinstance(declared, Claim):
        raise wrong("claim", "a function declared with @claim, or an id", claim)
    if inspect.ismethod(claim):
        declared = declared.as_method_of(claim.__self__)
    if read("effort", effort) <= 0:
        raise wrong("effort", "above 0", effort)
    run = _Run(declared, whole("seed", seed))
    with (
        redirect_stdout(sys.stderr),
        progress_bars(False),
        sympy_certified(),
        _own_global_generators(),
    ):
        try:
            run.everything(effort, shrink)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # even sys.exit or pytest.skip is never a pass
            run.stopped_by(error)
        else:
            run.conclude()
    run.result.evidence.sort(key=_EVIDENCE.index)
    run.result.skipped = dict(run.skipped) if run.failure is None else {}
    return run.result
