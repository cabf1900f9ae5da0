"""Proofs for all real values of some symbols: sympy for identities, z3 for inequalities."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from exact import wrong
from properties.framework.checks import Check, Statement, every_result, is_expression, text

Status = Literal["proved", "refuted", "unknown"]

_SIGNS = {
    "positive": ">",
    "nonnegative": ">=",
    "negative": "<",
    "nonpositive": "<=",
    "nonzero": "!=",
}


@dataclass(frozen=True)
class Proof(Statement):
    """A lemma, as `for_all` makes it.

    >>> import sympy
    >>> x = sympy.Symbol("x")
    >>> for_all("a square", at_most(0, x**2)).attempt()
    ('proved', '')
    """

    statement: str
    goals: tuple[Check, ...]
    given: tuple[Any, ...]
    partial: bool

    @property
    def names(self) -> set[str]:
        """Those of its symbols."""
        parts = [*self.given, *(side for goal in self.goals for side in (goal.left, goal.right))]
        return {symbol.name for x in parts for symbol in getattr(x, "free_symbols", ())}

    def formulas(self) -> list[str]:
        premises = " and ".join(map(str, self.given)) or "true"
        return [f"if {premises}: {text(g.left)} {g.relation} {text(g.right)}" for g in self.goals]

    def attempt(self) -> tuple[Status, str]:
        """The status, and for any but a proof the counterexample or the reason."""
        import sympy

        from properties.framework import solver

        premises = [_where_defined(premise) for premise in self.given]
        if (answer := solver.solve(premises)[0]) != "sat":
            return "unknown", f"the premises were not found satisfiable ({answer})"
        for goal in self.goals:
            for side in filter(is_expression, (goal.left, goal.right)):
                for part, undefined in _hazards(side):
                    if (found := solver.solve([*premises, undefined]))[0] != "unsat":
                        return "unknown", f"{part} may be undefined ({' '.join(found)})"
            top, bottom = sympy.fraction(sympy.cancel(goal.gap))
            if top != 0:
                negative = ((top < 0) & (bottom > 0)) | ((top > 0) & (bottom < 0))
                false = sympy.Ne(top, 0) if goal.relation == "==" else negative
                answer, detail = solver.solve([*premises, false])
                if answer != "unsat":
                    return "refuted" if answer == "sat" else "unknown", detail
        return "proved", ""


def _hazards(x: Any) -> Iterator[tuple[Any, Any]]:
    """Each part of an expression that may have no real value, with the condition for that."""
    import sympy

    total = sympy.Add, sympy.Mul, sympy.exp, sympy.Abs, sympy.Max, sympy.Min, sympy.core.Rel
    for part in dict.fromkeys(sympy.postorder_traversal(x)):
        if part.is_Pow and part.exp.is_Integer:
            if part.exp < 0:
                yield part, sympy.Eq(sympy.numer(sympy.cancel(part.base)), 0)
        elif part.is_Pow or isinstance(part, sympy.log):
            is_root = part.is_Pow and part.exp.is_positive
            yield part, part.args[0] < 0 if is_root else part.args[0] <= 0
        elif not (part.is_Symbol or part.is_Rational or part is sympy.E or isinstance(part, total)):
            raise wrong("each part of a proof", "exact, finite and real arithmetic", part)


def _where_defined(premise: Any) -> Any:
    """A comparison is met only where both of its sides have a value."""
    import sympy

    def guarded(comparison: Any) -> Any:
        return sympy.And(comparison, *(~undefined for _, undefined in _hazards(comparison)))

    return premise.xreplace({part: guarded(part) for part in premise.atoms(sympy.core.Rel)})


def _plain_symbols(expressions: Sequence[Any]) -> tuple[dict[Any, Any], list[Any]]:
    """A symbol with a name of its own for each one here, and their assumptions as premises."""
    import sympy

    plain: dict[Any, Any] = {}
    premises, names = [], set()
    for symbol in sympy.ordered({s for x in expressions for s in x.atoms(sympy.Symbol)}):
        name = symbol.name
        while name in names:
            name += "'"
        names.add(name)
        plain[symbol] = sympy.Symbol(name)
        facts = symbol.assumptions0
        sign = next(
            (s for s in _SIGNS if sympy.Symbol(name, **{s: True}).assumptions0 == facts), ""
        )
        if sign:
            premises.append(sympy.Rel(plain[symbol], 0, _SIGNS[sign]))
        elif facts not in (sympy.Symbol(name, real=real).assumptions0 for real in (None, True)):
            raise wrong("each symbol", "plain, real, or of a given sign", sympy.srepr(symbol))
    return plain, premises


def _premise(given: object) -> Any:
    import sympy

    if isinstance(given, bool | np.bool_):
        must_be = "a comparison of symbols (Python decides == and != itself: use sympy's Eq and Ne)"
        raise wrong("each premise", must_be, given)
    if not isinstance(given, sympy.logic.boolalg.Boolean) or isinstance(given, sympy.Symbol):
        raise wrong("each premise", "a comparison of symbols, such as p > 0", given)
    return given


def for_all(
    statement: str,
    goals: Check | Iterable[Check],
    given: Sequence[Any] = (),
    *,
    partial: bool = False,
) -> Proof:
    """Checks on sympy symbols, to be proved for all real values that meet the premises `given`.

    Set `partial` if the statement is one step or one case of the claim.

    >>> import sympy
    >>> p = sympy.Symbol("p")
    >>> for_all("variance", at_most(p * (1 - p), "1/4"), [p >= 0]).attempt()
    ('proved', '')
    """
    checks = tuple(check.use() for check in every_result(goals, Check, "goals", "checks"))
    if not checks or any(check.relation == "is" for check in checks):
        raise wrong("goals", "one or more of equal(...) and at_most(...)", goals)
    premises = [
        _premise(premise) for premise in (given if isinstance(given, Iterable) else [given])
    ]
    sides = [side for check in checks for side in (check.left, check.right) if is_expression(side)]
    plain, assumed = _plain_symbols([*premises, *sides])
    if not plain:
        raise wrong("a proof", "about symbols (sympy may have simplified them away)", checks)

    def renamed(x: Any) -> Any:
        return x.xreplace(plain) if hasattr(x, "xreplace") else x

    checks = tuple(replace(c, left=renamed(c.left), right=renamed(c.right)).use() for c in checks)
    return Proof(str(statement), checks, (*assumed, *map(renamed, premises)), bool(partial))
