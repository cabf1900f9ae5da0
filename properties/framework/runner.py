"""Running one claim: its search, its fixed cases, its scopes and its proofs."""

from __future__ import annotations

import inspect
import os
import random
import subprocess
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from typing import Any

import numpy as np

from exact import (
    Meter,
    Unaffordable,
    brief,
    forget_memos,
    metered,
    progress_bars,
    read,
    whole,
    wrong,
)
from exact.arithmetic import sympy_certified
from properties.framework import loading, snippets
from properties.framework.cases import Case
from properties.framework.deciding import Cases, Failure
from properties.framework.declared import Claim
from properties.framework.decorators import explicit_cases
from properties.framework.drawing import UNDRAWN
from properties.framework.proving import prove_claim
from properties.framework.results import ClaimResult, Counterexample
from properties.framework.search import Search
from properties.framework.tracing import interrupted

_REPLAYING = "PTAMPER_REPLAYING"  # a file that verifies as it is imported must not do so for ever
_WORK_OF_A_SUSPECT = 1_000_000
_EVIDENCE = ["proved", "partly-proved", "exhaustive", "searched", "statistical"]


@contextmanager
def _own_global_generators() -> Iterator[None]:
    pythons, numpys = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)


class _Run:
    def __init__(self, claim: Claim, seed: int) -> None:
        self.result = replace(claim.blank_result(), seed=seed)
        self.claim, self.cases = claim, Cases(claim, self.result)
        self.empty: list[str] = []  # declared sources of which no case met the premises

    def each(self, source: str, cases: Iterable[Case], evidence: str) -> int:
        """How many of the cases met the premises."""
        before = self.cases.met
        for case in cases:
            if not hasattr(case, "items"):
                raise wrong(f"each case of {source}", "a dict of arguments", case)
            with metered(meter := Meter()):
                self.cases.run(case, evidence, meter)
        if self.cases.met == before:
            self.empty.append(source)
        return self.cases.met - before

    def fixed(self, examples: list[Case]) -> None:
        claim = self.claim
        if claim.cases is not None or examples:
            self.each("the fixed cases", [*(claim.cases or ()), *examples], "searched")
        elif not claim.strategies and claim.exhaustive is None:
            self.each("the claim", [{}], "searched")

    def search(self, effort: float, shrink: bool) -> None:
        if not self.claim.strategies:
            return
        before = self.cases.met
        Search(self.cases, self.result.seed, effort, shrink).run()
        if self.cases.met == before:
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
        if not self.cases.checked and self.claim.proof is None:
            return
        found = prove_claim(self.claim, self.cases.checked or None)
        if found.suspect is not None:
            with metered(meter := Meter(_WORK_OF_A_SUSPECT)), suppress(Unaffordable):
                self.cases.run(found.suspect, "searched", meter)
        self.result.proofs, self.result.not_proved = found.results, found.obstacle
        self.result.evidence += [found.evidence] * bool(found.evidence)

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
        result, failure = self.result, self.cases.failure
        if failure is not None and failure.check is not None:
            result.verdict = "erratum" if self.claim.erratum else "refuted"
            result.evidence = result.evidence or ["searched"]
            if not self.cases.repeats(failure):
                result.reason = "the case passed when it was run again, so its snippet may too"
        else:
            result.reason = "it raised " + "".join(traceback.format_exception_only(error)).strip()
            if isinstance(error, AssertionError):
                result.reason += "\nAn assert is not a check: return true(...) to have it refuted."
        if failure is not None and (failure.case or failure.check is not None):
            result.witness = self._witness(failure)
            if failure.check is not None and self._passes_afresh(result.witness.snippet):
                result.verdict = "inconclusive"
                result.reason = (
                    "its counterexample passes in a new process. A case that was too large was "
                    "stopped, and may have left a table half filled: store a value once it is whole"
                )

    def _passes_afresh(self, snippet: str) -> bool:
        is_script = self.claim.body.__module__ == "__main__" or _REPLAYING in os.environ
        if is_script or not (interrupted.is_set() and self.claim.file and "replay(" in snippet):
            return False
        environment = {**os.environ, _REPLAYING: "1"}
        ran = subprocess.run(
            [sys.executable, "-"], input=snippet.encode(), capture_output=True, env=environment
        )
        return ran.returncode == 0

    def _witness(self, failure: Failure) -> Counterexample:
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
        elif self.cases.skipped[UNDRAWN]:
            result.reason = f"some cases are {UNDRAWN}: draw a seed, and build them from that"
        elif self.empty:
            result.reason = f"no case of {self.empty[0]} met the premises and returned a check"
        elif result.repair is not None:
            result.reason = "it is declared false, but no counterexample was found"
        else:
            result.verdict = "holds"
            result.reason = "" if result.nontrivial else "every case was trivial"


def verify(claim: Any, *, seed: int = 0, effort: float = 1, shrink: bool = True) -> ClaimResult:
    """Run a claim, given as a function declared with `@claim` or as a built-in id.

    >>> verify("lemma-25").verdict
    'holds'
    """
    declared = loading.find(claim) if isinstance(claim, str) else getattr(claim, "claim", claim)
    if not isinstance(declared, Claim):
        raise wrong("claim", "a function declared with @claim, or an id", claim)
    if inspect.ismethod(claim):
        declared = declared.as_method_of(claim.__self__)
    if read("effort", effort) <= 0:
        raise wrong("effort", "above 0", effort)
    forget_memos()  # what they hold would change the work that a case is charged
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
    run.result.skipped = dict(run.cases.skipped) if run.cases.failure is None else {}
    run.result.reach = run.cases.reach.ranges()
    return run.result
