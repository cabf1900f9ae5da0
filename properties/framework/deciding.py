"""Running a claim on cases, one at a time, and keeping count."""

from __future__ import annotations

import math
import random
import zlib
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import islice

import numpy as np
from hypothesis.errors import UnsatisfiedAssumption

from exact import Meter, Unaffordable, generator_states, held_by, rational, read, setting, spend
from exact.arithmetic import EVERY_P
from properties.framework import snippets
from properties.framework.cases import Case, Drawn, as_given, left_as_it_was, own_copy
from properties.framework.checks import (
    Check,
    PremiseNotMet,
    require_one_unknown,
    unknowns,
    unused_statements,
)
from properties.framework.declared import Claim
from properties.framework.reach import Reach, sizes_in
from properties.framework.results import ClaimResult
from reference import Distribution, Objective, Threat, TooLarge, Variation

OUTGROWN = TooLarge, MemoryError, RecursionError


class FalseCheck(Exception):
    """A check came out false. Only this is a counterexample."""


@dataclass
class Failure:
    case: Case
    check: Check | None  # None if the claim raised
    error: Exception
    global_seed: int | None  # of the global generators, if the claim drew from them


def seed_global_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


def decide(claim: Claim, case: Case) -> tuple[Check | None, dict[str, float]] | None:
    """The first false check, and how close each true inequality came.

    None if the case gives no check.
    """
    checked, false, closest = False, None, dict[str, float]()
    uses: list[int] = []
    require_one_unknown(uses, _unknowns_in([*case.values(), *held_by(claim.body)]))
    with unused_statements() as dropped, setting(unknowns, uses):
        try:
            for check in claim.checks({name: own_copy(value) for name, value in case.items()}):
                checked = True
                spend(20)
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


def _unknowns_in(value: object) -> int:
    if isinstance(value, tuple | list | dict):
        return sum(
            map(_unknowns_in, islice(value.values() if isinstance(value, dict) else value, 32))
        )
    return EVERY_P is (
        value.p if isinstance(value, Threat | Variation) and hasattr(value, "p") else value
    )


def _is_degenerate(value: object) -> bool:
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


class Cases:
    def __init__(self, claim: Claim, result: ClaimResult) -> None:
        self.claim, self.result = claim, result
        self.met = 0  # cases that met the premises, repeats too
        self.skipped, self.reach = Counter[str](), Reach()
        self.failure: Failure | None = None
        self.checked: list[Case] = []  # each distinct one
        self._seen: set[object] = set()
        self._global_seed = zlib.crc32(f"{result.seed} {claim.id}".encode())

    def run(
        self,
        case: Case,
        evidence: str,
        meter: Meter,
        tracing: Callable[[], AbstractContextManager[None]] = nullcontext,
        *,
        may_be_too_large: bool = False,
    ) -> dict[str, float] | None:
        """How close each inequality came, or None if the case does not count. It raises if the
        claim does, or is false.
        """
        if self.claim.file and (names := [name for name in case if case[name] is EVERY_P]):
            for p in "1/997", "1/2", "996/997":  # a body could tell every_p() from a number
                at_p = {**case, names[0]: rational(read("p", p))}
                with left_as_it_was(case):
                    self.run(at_p, evidence, meter, tracing, may_be_too_large=may_be_too_large)
        if self.claim.statistical:
            if "seed" in case:
                raise ValueError("a statistical claim must leave its seed to the run")
            case, evidence = {**case, "seed": self.result.seed}, "statistical"
        if self.failure is None:  # while it is shrunk, a failure keeps its draws
            self._global_seed = (self._global_seed + 1) % 2**32
        seed_global_generators(self._global_seed)
        given = {name: as_given(value) for name, value in case.items()}
        try:
            with tracing():
                try:
                    decided = decide(self.claim, case)
                finally:
                    if meter.has_stopped:  # even if the claim has caught that
                        raise Unaffordable
        except PremiseNotMet:
            self.skipped["the premises were not met"] += 1
            return None
        except Exception as error:
            if not (may_be_too_large and isinstance(error, OUTGROWN)):
                self._fail(given, None, error)
            raise
        if decided is None:
            self.skipped["it gave no check"] += 1
            return None
        false, closest = decided
        if false is not None:
            self._fail(given, false, FalseCheck())
        meter.most = math.inf
        self._count(case, closest, evidence, meter)
        if false is not None:
            raise FalseCheck
        return closest

    def raise_any_failure(self) -> None:
        if self.failure is not None:
            raise self.failure.error

    def _fail(self, case: Case, check: Check | None, error: Exception) -> None:
        after = generator_states()
        seed_global_generators(self._global_seed)
        drew = after != generator_states()
        if check is not None or self.failure is None or self.failure.check is None:
            self.failure = Failure(case, check, error, self._global_seed if drew else None)

    def _is_trivial(self, case: Case, meter: Meter) -> bool:
        powers = [size for name, size in meter.sizes if name == "power"]
        if powers and not any(powers):  # no adversary in it could do anything
            return True
        if self.claim.trivial:
            return bool(self.claim.trivial(**case))
        return any(map(_is_degenerate, case.values()))

    def _count(self, case: Case, closest: dict[str, float], evidence: str, meter: Meter) -> None:
        result, trivial = self.result, self._is_trivial(case, meter)
        self.met += 1
        if evidence and evidence not in result.evidence:
            result.evidence.append(evidence)
        if (key := _identity(case)) not in self._seen:
            self._seen.add(key)
            self.checked.append(case)
            result.cases += 1
            result.nontrivial += not trivial
        if trivial:
            return
        own = [size for name in case.keys() - {"seed"} for size in sizes_in(name, case[name])]
        known = {"power", *(name for name, _ in own)}
        self.reach.add([*own, *(size for size in meter.sizes if size[0] not in known)])
        for label, closeness in closest.items():
            result.closest[label] = max(round(closeness, 4), result.closest.get(label, -1.0))

    def repeats(self, failure: Failure) -> bool:
        """Whether it fails again. A claim may have a generator or a memory of its own."""
        seed_global_generators(failure.global_seed or 0)
        again = {
            k: Drawn(v.values) if isinstance(v, Drawn) else as_given(v)
            for k, v in failure.case.items()
        }
        try:
            decided = decide(self.claim, again)
        except Exception:  # such as a strategy's object that lives only inside Hypothesis
            return False
        return decided is not None and decided[0] is not None
