"""Asks z3 whether some real numbers meet a list of sympy conditions."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import reduce
from threading import Thread
from typing import Any, Literal

import sympy
import z3

from exact import wrong
from properties.framework.checks import text

Answer = tuple[Literal["sat", "unsat", "unknown"], str]  # with the numbers, or the reason

_STEPS = 20_000_000  # a count, not a time, so that the answer is the same on any machine
_SECONDS = 10  # a backstop, since some of z3's work goes uncounted

_OPERATIONS = {
    sympy.Add: operator.add, sympy.Mul: operator.mul, sympy.And: z3.And, sympy.Or: z3.Or,
    sympy.Le: operator.le, sympy.Lt: operator.lt, sympy.Ge: operator.ge, sympy.Gt: operator.gt,
    sympy.Eq: operator.eq, sympy.Ne: operator.ne,
    sympy.Max: lambda x, y: z3.If(x >= y, x, y), sympy.Min: lambda x, y: z3.If(x <= y, x, y),
}  # fmt: skip


def _translate(x: Any, context: z3.Context) -> Any:
    """Symbols go by their names. To z3, x/0 is some number, so callers must rule that out."""
    if x is sympy.true or x is sympy.false:
        return z3.BoolVal(bool(x), context)
    if x.is_Symbol:
        return z3.Real(x.name, context)
    if x.is_Rational:
        return z3.RealVal(str(x), context)
    parts = [_translate(part, context) for part in x.args]
    if x.is_Pow and x.exp.is_Integer:
        power = reduce(operator.mul, parts[:1] * abs(x.exp))
        return power if x.exp > 0 else 1 / power
    if isinstance(x, sympy.Abs):
        return z3.Abs(parts[0])
    if type(x) not in _OPERATIONS:
        raise wrong("each part of a proof", "exact rational arithmetic or a comparison", text(x))
    return reduce(_OPERATIONS[type(x)], parts)


def solve(conditions: Sequence[Any]) -> Answer:
    context = z3.Context()
    solver = z3.SolverFor("QF_NRA", context)
    solver.set(rlimit=_STEPS, ctrl_c=False)
    solver.add(*(_translate(condition, context) for condition in conditions))
    answers: list[object] = []
    # z3 works in a thread of its own, which leaves this one free to notice Ctrl-C.
    worker = Thread(target=lambda: answers.append(solver.check()), daemon=True)
    worker.start()
    try:
        worker.join(_SECONDS)
    finally:
        if not answers:
            context.interrupt()
            worker.join(1)
    if answers == [z3.unsat]:
        return "unsat", ""
    if answers != [z3.sat]:
        return "unknown", "z3 gave up"
    model = solver.model()
    names = [name for name in model if name.arity() == 0]
    return "sat", ", ".join(sorted(f"{name} = {model[name]}" for name in names))
