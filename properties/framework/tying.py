"""A claim's own statement: its body, run on symbols.

The checks give the goals, and `require` and the strategies' ranges give the premises. So there is
no second statement that could differ from the one that is tested.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice, product
from typing import Any

from hypothesis.errors import UnsatisfiedAssumption

from exact import Meter, Unaffordable, brief, metered, setting, without_unseeded_draws
from exact.arithmetic import EVERY_P, approximate
from properties.framework.cases import Case
from properties.framework.checks import (
    Check,
    PremiseNotMet,
    as_side,
    is_expression,
    unused_statements,
)
from properties.framework.declared import Claim, Range
from properties.framework.drawing import range_of
from properties.framework.kernel.rules import Constant, context
from properties.framework.kernel.terms import (
    INT,
    NAT,
    NUMERIC,
    REAL,
    Term,
    every,
    formula,
    implies,
    term,
)
from properties.framework.models import Meanings, Model, StandIn
from properties.framework.peeking import peeks
from properties.framework.proofs import Proof
from properties.framework.symbolic import every_branch, is_defined, needs

_CASES_TIED = 40
_WORK_OF_A_TIE = 80_000
_SAMPLES = 20


class Untied(Exception):
    """Why a proof would not be a proof of the claim."""


def _within(x: Term, known: Range) -> Term:
    ends = [(term(known.low), x)] if known.low is not None else []
    ends += [(x, term(known.high))] if known.high is not None else []
    return every(*(a < b if known.is_open else a <= b for a, b in ends))


def _sort(known: Range | None) -> str:
    if known is None or not known.is_whole:
        return REAL
    return NAT if known.low is not None and known.low >= 0 else INT


def _as_formula(check: Check) -> Term:
    if check.relation == "is":
        return formula(check.left if isinstance(check.left, Term) else bool(check.left))
    left = term(check.left)
    return formula(left <= check.right if check.relation == "<=" else left == check.right)


def _from_sympy(x: Any, symbols: Mapping[str, Term]) -> Term:
    from properties.framework.solver import OPERATORS

    if x.is_Symbol:
        return symbols[x.name]
    if x.is_Rational:
        return term(x)
    if x.is_Boolean and x.is_Atom:
        return formula(bool(x))
    operation = operator.pow if x.is_Pow else OPERATORS[type(x)]
    return term(reduce(operation, (_from_sympy(part, symbols) for part in x.args)))


class OwnStatement:
    def __init__(self, claim: Claim, lemmas: Sequence[Proof], names: Iterable[str]) -> None:
        """If every value of an argument is listed, a lemma's premises may give its range."""
        makers = getattr(claim.proof, "stand_ins", {})
        ranges = {
            name: range_of(claim.strategies.get(name)) for name in names if name not in makers
        }
        unranged = {name for name, known in ranges.items() if known is None}
        listed = unranged - set(claim.strategies)
        stated = [
            x for x in lemmas if not x.partial and x.names & listed and x.names <= set(ranges)
        ]
        if missing := sorted(unranged.difference(*(lemma.names & listed for lemma in stated))):
            raise Untied(f"{missing[0]} is not a number with a known range")
        given = [
            x for lemma in stated for x in lemma.given if {s.name for s in x.free_symbols} <= listed
        ]
        self.claim, self.context = claim, context.get()
        self.is_exact = not makers and all(known and known.is_exact for known in ranges.values())
        self.constants = {name: Constant(name, _sort(known)) for name, known in ranges.items()}
        numbers = {name: constant() for name, constant in self.constants.items()}
        self.lows = {
            name: known.low for name, known in ranges.items() if _sort(known) == NAT and known
        }
        self.ranges = every(
            *(_within(numbers[name], known) for name, known in ranges.items() if known),
            *(_from_sympy(premise, numbers) for premise in given),
        )
        self.context.ranges = self.ranges
        self.stand_ins: dict[str, StandIn] = {name: make(numbers) for name, make in makers.items()}
        self.arguments = {**numbers, **self.stand_ins}
        self._run_body()

    def _run_body(self) -> None:
        def checks() -> list[Check] | None:
            found: list[Check] = []
            try:
                found.extend(check.use() for check in self.claim.checks(self.arguments))
            except (PremiseNotMet, UnsatisfiedAssumption):
                if found:
                    raise Untied("a premise must come before the checks") from None
                return None
            return found

        made: list[Term] = []
        with unused_statements() as dropped, setting(needs, made), peeks() as peeked:
            branches = without_unseeded_draws(lambda: list(every_branch(checks)), self.claim.body)
        for how in peeked:
            raise Untied(f"it {how}, and so may do on a symbol what it does not on a number")
        live = [(conditions, found) for conditions, found in branches if found is not None]
        self.branches = [(every(*conditions), found) for conditions, found in live]
        goals = [implies(when, every(*map(_as_formula, found))) for when, found in self.branches]
        sides = [
            x for _, found in live for c in found for x in (c.left, c.right) if isinstance(x, Term)
        ]
        if dropped or not (sides or any(conditions for conditions, _ in live)):
            raise Untied("its checks do not all depend on its arguments")
        # Where a condition that every branch shares is false, `require` has ruled the case out.
        keys = [{condition.key for condition in conditions} for conditions, _ in live]
        shared = [x for x in live[0][0] if all(x.key in others for others in keys)]
        self.premises = self.context.ranges = every(self.ranges, *shared)
        on_numbers = {x.key: x for x in made if x.leaves <= set(self.constants.values())}
        self.goal = every(
            *goals, *on_numbers.values(), *(self._defined(*branch) for branch in live)
        )

    @staticmethod
    def _defined(conditions: Sequence[Term], checks: Sequence[Check]) -> Term:
        sides = [x for check in checks for x in (check.left, check.right) if isinstance(x, Term)]
        wanted = []
        for j, roots in enumerate([*([condition] for condition in conditions), sides]):
            wanted.append(implies(every(*conditions[:j]), is_defined(*roots)))
        return every(*wanted)

    def tie(self, cases: Sequence[Case]) -> int:
        """Hold the statement to cases that were run, and say on how many its sides were compared.

        Every case must be within its ranges. On some small ones, the premises must be true and the
        proof's definitions must give the very numbers that the engine gave.
        """
        cases = [case for case in cases if not any(x is EVERY_P for x in case.values())]
        numbers = {tuple(case[name] for name in self.constants) for case in cases}
        for values in numbers:
            meanings: Meanings = dict(zip(self.constants.values(), values, strict=True))
            is_whole = all(c.sort == REAL or x == int(x) for c, x in meanings.items())
            if not (is_whole and Model(meanings)(self.ranges)):
                raise Untied(f"the case {brief(values)} is outside the premises {self.ranges}")
        tied, spent = 0, 0.0
        for case in cases[:: 1 + len(cases) // (2 * _CASES_TIED)]:
            with suppress(Unaffordable, RecursionError), metered(meter := Meter(_WORK_OF_A_TIE)):
                self._compare(case)
                tied += 1
            spent += min(meter.spent, _WORK_OF_A_TIE)
            if tied == _CASES_TIED or (tied >= 4 and spent > _WORK_OF_A_TIE):
                break
        if not tied:
            raise Untied("no case was small enough to compare the proof's definitions with")
        return tied

    def _compare(self, case: Case) -> None:
        """Each check that is tested on the case must be an instance of one that is proved."""
        tested = {_sides(check.use(), None) for check in self.claim.checks(dict(case))}
        numbers: Meanings = {constant: case[name] for name, constant in self.constants.items()}
        models = [Model(numbers)]
        samples: Mapping[str, Iterable[object]] = {}
        for name, stand_in in self.stand_ins.items():
            named = stand_in.models(case[name], case)
            models = [Model(numbers | {stand_in.symbols[x]: m[x] for x in m}) for m in named]
            samples = stand_in.samples(case[name], case)
        self._try_premises(models[0], samples, case)
        for model in models:
            for when, checks in self.branches:
                if tested and model(when):
                    tested -= {_sides(check, model) for check in checks}
        for sides in tested:
            raise Untied(f"on {brief(case)}, its definitions do not give {' '.join(sides)}")

    def _try_premises(
        self, model: Model, samples: Mapping[str, Iterable[object]], case: Case
    ) -> None:
        domains = {
            sort: [as_side(x) if sort in NUMERIC else x for x in islice(values, _SAMPLES)]
            for sort, values in samples.items()
        }
        for text, variables, statement in self.context.premises:
            choices = list(
                islice(product(*(domains.get(x.sort, ()) for x in variables)), _SAMPLES**3)
            )
            if not choices:
                raise Untied(f"there is nothing on which to try the premise: {text}")
            for values in choices[:: 1 + len(choices) // _SAMPLES]:
                if not model(statement, dict(zip(variables, values, strict=True))):
                    raise Untied(f"the case {brief(case)} does not meet the premise: {text}")


def _sides(check: Check, model: Model | None) -> tuple[str, ...]:
    """Two forms of a number with exp or log in it are taken as one if 30 digits agree."""
    if check.relation == "is":
        return (str(bool(model(_as_formula(check)) if model else check.left)),)
    if check.is_enclosed:
        raise Unaffordable  # the case is past exact sizes
    sides = (model(term(x)) if model else x for x in (check.left, check.right))
    left, right = (
        approximate(x, 256).str(30, radius=False) if is_expression(x) else str(x) for x in sides
    )
    return left, check.relation, right
