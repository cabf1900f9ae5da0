"""Proofs for all real values of some symbols: sympy for identities, z3 for inequalities."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal

from exact.errors import wrong
from properties.checks import Check, is_expression

_SOLVER_STEPS = 20_000_000  # a count, not a time, so that the answer is the same on any machine


@dataclass(frozen=True)
class Proof:
    statement: str
    goals: tuple[Check, ...]
    given: tuple[Any, ...]
    partial: bool

    def formulas(self) -> list[str]:
        premises = " and ".join(map(str, self.given)) or "true"
        return [f"if {premises}: {goal.left} {goal.relation} {goal.right}" for goal in self.goals]

    def attempt(self) -> tuple[Literal["proved", "refuted", "unknown"], str]:
        """The status, and for any but a proof the counterexample or the reason."""
        import sympy

        premises = [sympy.sympify(premise, strict=True) for premise in self.given]
        if (answer := _solve(premises)[0]) != "sat":
            return "unknown", f"the premises were not found satisfiable ({answer})"
        for goal in self.goals:
            if goal.relation == "is":
                raise wrong("each goal of a proof", "equal(...) or at_most(...)", goal)
            sides = [side for side in (goal.left, goal.right) if is_expression(side)]
            divisors = {x.base for side in sides for x in side.atoms(sympy.Pow) if x.exp < 0}
            for divisor in sorted(divisors, key=str):
                zero = sympy.Eq(sympy.numer(sympy.cancel(divisor)), 0)
                if (found := _solve([*premises, zero]))[0] != "unsat":
                    return "unknown", f"{divisor} may be zero ({' '.join(found)})"
            top, bottom = sympy.fraction(sympy.cancel(goal.gap))
            if top != 0:
                false = sympy.Ne(top, 0) if goal.relation == "==" else _opposite(top, bottom)
                answer, model = _solve([*premises, false])
                if answer != "unsat":
                    return ("refuted", model) if answer == "sat" else ("unknown", "z3 gave up")
        return "proved", ""


def _opposite(top: Any, bottom: Any) -> Any:
    return ((top < 0) & (bottom > 0)) | ((top > 0) & (bottom < 0))


def for_all(
    statement: str,
    goals: Check | Iterable[Check],
    given: Sequence[Any] = (),
    *,
    partial: bool = False,
) -> Proof:
    """Checks on sympy symbols, to be proved for all real values that meet the premises `given`.

    Set `partial` if the statement is one step or one case of the claim.
    """
    checks = (goals,) if isinstance(goals, Check) else tuple(goals)
    if not checks or not all(isinstance(check, Check) for check in checks):
        raise wrong("goals", "one or more checks", goals)
    return Proof(str(statement), checks, tuple(given), partial)


def _solve(conditions: list[Any]) -> tuple[str, str]:
    import sympy
    import z3

    context = z3.Context()
    operations = {
        sympy.Add: operator.add, sympy.Mul: operator.mul, sympy.And: z3.And, sympy.Or: z3.Or,
        sympy.Le: operator.le, sympy.Lt: operator.lt, sympy.Ge: operator.ge, sympy.Gt: operator.gt,
        sympy.Eq: operator.eq, sympy.Ne: operator.ne,
    }  # fmt: skip

    def translate(x: Any) -> Any:
        if x is sympy.true or x is sympy.false:
            return z3.BoolVal(bool(x), context)
        if x.is_Symbol:
            if x.assumptions0 not in (sympy.Symbol("x", real=r).assumptions0 for r in (None, True)):
                raise wrong("each symbol", "plain, with its range among the premises", x)
            return z3.Real(str(x), context)
        if x.is_Rational:
            return z3.RealVal(str(x), context)
        if x.is_Pow and x.exp.is_Integer:
            power = reduce(operator.mul, [translate(x.base)] * abs(x.exp))
            return power if x.exp > 0 else 1 / power
        if type(x) not in operations:
            raise wrong("each part of a proof", "rational arithmetic or a comparison", x)
        return reduce(operations[type(x)], map(translate, x.args))

    solver = z3.SolverFor("QF_NRA", context)
    solver.set(rlimit=_SOLVER_STEPS)
    solver.add(*map(translate, conditions))
    if (answer := str(solver.check())) != "sat":
        return answer, ""
    model = solver.model()
    return answer, ", ".join(sorted(f"{name} = {model[name]}" for name in model))
