"""One step of a proof, as an SMT-LIB problem over the reals that must have no solution.

Each function value and each mean becomes an unknown real. That forgets facts and adds none, so if
the problem has no solution, the step is valid.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flint import fmpq

from properties.framework.kernel.terms import BOOL, NAT, NUMERIC, REAL, Term, subterms


class Question(NamedTuple):
    text: str
    meanings: dict[str, Term]  # of its unknowns


def _number(value: fmpq) -> str:
    size = f"{abs(value.p)}.0" if value.q == 1 else f"(/ {abs(value.p)}.0 {value.q}.0)"
    return size if value >= 0 else f"(- {size})"


def _call(operation: str, operands: Sequence[str], empty: str) -> str:
    return f"({operation} {' '.join(operands)})" if len(operands) > 1 else (*operands, empty)[0]


def question(statements: Sequence[Term]) -> Question:
    """It has a solution if the statements can all be true."""
    written: dict[str, str] = {}
    meanings: dict[str, Term] = {}
    known: list[str] = []  # what is true of the unknowns
    applications: list[Term] = []
    for x in subterms(statements):
        parts = [written.get(part.key, "") for part in x.parts]
        if x.op == "sum":
            products = ([*[_number(f)] * (f != 1), *(parts[j] for j in js)] for f, js in x.head)
            written[x.key] = _call("+", [_call("*", factors, "1.0") for factors in products], "0.0")
        elif x.op == "and":
            written[x.key] = _call("and", parts, "true")
        elif x.op in ("not", "if", "<=", "=="):
            written[x.key] = f"({ {'if': 'ite', '==': '='}.get(x.op, x.op) } {' '.join(parts)})"
            if x.op in ("<=", "==") and REAL not in (x.parts[0].sort, x.parts[1].sort):
                a, b = parts  # whole numbers are equal, or 1 apart at least
                known.append(f"(or (= {a} {b}) (<= (+ {a} 1.0) {b}) (<= (+ {b} 1.0) {a}))")
        elif x.sort in (*NUMERIC, BOOL):
            name = written[x.key] = f"v{len(meanings)}"
            meanings[name] = x
            if x.op == "inverse":
                known.append(
                    f"(ite (= {parts[0]} 0.0) (= {name} 0.0) (= (* {name} {parts[0]}) 1.0))"
                )
            elif x.op == "floor":
                known.append(f"(and (<= {name} {parts[0]}) (< {parts[0]} (+ {name} 1.0)))")
            elif x.op == "apply" and x.parts:
                known += filter(None, (_congruence(x, other, written) for other in applications))
                applications.append(x)
            if x.sort == NAT:
                known.append(f"(or (= {name} 0.0) (>= {name} 1.0))")
    lines = ["(set-logic QF_NRA)"]
    lines += [
        f"(declare-const {v} {'Bool' if x.sort == BOOL else 'Real'})" for v, x in meanings.items()
    ]
    lines += [f"(assert {fact})" for fact in (*known, *(written[x.key] for x in statements))]
    return Question("\n".join([*lines, "(check-sat)", ""]), meanings)


def _congruence(x: Term, y: Term, written: Mapping[str, str]) -> str | None:
    """A function gives equal values at equal numbers."""
    unlike = [(a, b) for a, b in zip(x.parts, y.parts, strict=False) if a.key != b.key]
    if x.head is not y.head or any(
        a.sort not in NUMERIC or (a - b).number is not None for a, b in unlike
    ):
        return None
    equal = _call("and", [f"(= {written[a.key]} {written[b.key]})" for a, b in unlike], "true")
    return f"(=> {equal} (= {written[x.key]} {written[y.key]}))"
