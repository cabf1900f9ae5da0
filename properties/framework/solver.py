"""Asks z3 whether some real numbers meet a list of sympy conditions."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import lru_cache, reduce
from threading import Thread
from typing import Any, Literal

import sympy
import z3

from exact import wrong
from properties.framework.checks import text

Verdict = Literal["sat", "unsat", "unknown"]
Answer = tuple[Verdict, str]  # with the numbers, or the reason

_STEPS = 20_000_000  # a count, not a time, so that the answer is the same on any machine
_SECONDS = 10  # a backstop, since some of z3's work goes uncounted

# What sympy's operators mean for z3's terms, and for the kernel's.
OPERATORS = {
    sympy.Add: operator.add, sympy.Mul: operator.mul,
    sympy.And: operator.and_, sympy.Or: operator.or_, sympy.Eq: operator.eq, sympy.Ne: operator.ne,
    sympy.Le: operator.le, sympy.Lt: operator.lt, sympy.Ge: operator.ge, sympy.Gt: operator.gt,
}  # fmt: skip
_OPERATIONS = OPERATORS | {
    sympy.Max: lambda x, y: z3.If(x >= y, x, y),
    sympy.Min: lambda x, y: z3.If(x <= y, x, y),
}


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
    solver.add(*(_translate(condition, context) for condition in conditions))
    answer, values = _run(solver, _STEPS)
    found = ", ".join(sorted(f"{name} = {value}" for name, value in values.items()))
    return answer, "z3 gave up" if answer == "unknown" else found


@lru_cache(maxsize=4096)
def ask(smtlib: str, steps: int) -> tuple[Verdict, dict[str, str]]:
    """Most steps need little of their products, so z3's quick engine comes before its whole one."""
    context = z3.Context()
    for solver, share in (z3.SimpleSolver(context), 100), (z3.SolverFor("QF_NRA", context), 1):
        solver.from_string(smtlib)
        if (found := _run(solver, steps // share))[0] != "unknown":
            break
    return found


def _run(solver: z3.Solver, steps: int) -> tuple[Verdict, dict[str, str]]:
    solver.set(rlimit=steps, ctrl_c=False)
    answers: list[object] = []
    # z3 works in a thread of its own, which leaves this one free to notice Ctrl-C.
    worker = Thread(target=lambda: answers.append(solver.check()), daemon=True)
    worker.start()
    try:
        worker.join(max(1, _SECONDS * steps / _STEPS))
    finally:
        if not answers:
            solver.ctx.interrupt()
            worker.join(1)
    if answers != [z3.sat]:
        return "unsat" if answers == [z3.unsat] else "unknown", {}
    model = solver.model()
    return "sat", {str(name): str(model[name]) for name in model if name.arity() == 0}
