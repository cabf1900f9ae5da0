"""Running ordinary Python on terms: each `if` on a term is tried both ways."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

from flint import fmpq

from exact import rational, setting
from properties.framework.checks import as_side
from properties.framework.kernel.analysis import EXP, LOG
from properties.framework.kernel.rules import Function
from properties.framework.kernel.terms import (
    Like,
    Symbol,
    Term,
    bind,
    every,
    hooks,
    if_else,
    implies,
    numeric,
    subterms,
)
from reference import Enclosure

T = TypeVar("T")

_MOST_PATHS = 256


@dataclass
class _Path:
    script: list[bool]
    decided: dict[str, bool]  # on this path, and on those that it is run inside
    outer: list[Term]  # the conditions of those
    conditions: list[Term] = field(default_factory=list)


_path: ContextVar[_Path | None] = ContextVar("path", default=None)


def _branch(condition: Term) -> bool:
    if (path := _path.get()) is None:
        raise TypeError("join statements with & and |, and write implies(a, b) in place of `if`")
    if condition.op == "not":
        return not _branch(condition.parts[0])
    if condition.key not in path.decided:
        if (depth := len(path.conditions)) == _MOST_PATHS // 8:
            raise ValueError("it must branch on its numbers only a few times")
        answer = path.decided[condition.key] = depth >= len(path.script) or path.script[depth]
        path.conditions.append(condition if answer else ~condition)
    return path.decided[condition.key]


# While it is set, it gathers what must be true for each term that is made to have a value.
needs: ContextVar[list[Term] | None] = ContextVar("needs", default=None)


def _made(x: Term) -> None:
    if (gathered := needs.get()) is not None and (path := _path.get()):
        gathered.append(implies(every(*path.outer, *path.conditions), is_defined(x)))


hooks.update(branch=_branch, made=_made)


def every_branch(function: Callable[[], T]) -> Iterator[tuple[list[Term], T]]:
    """The conditions of each way through the function, and what it gives there."""
    outer, scripts = _path.get() or _Path([], {}, []), list[list[bool]]([[]])
    for _ in range(_MOST_PATHS):
        path = _Path(scripts.pop(), dict(outer.decided), outer.outer + outer.conditions)
        with setting(_path, path):
            result = function()
        taken = path.script + [True] * (len(path.conditions) - len(path.script))
        scripts += [[*taken[:j], False] for j in range(len(path.script), len(taken))]
        yield path.conditions, result
        if not scripts:
            return
    raise ValueError("it must branch on its numbers only a few times")


def by_cases(function: Callable[[], Like]) -> Term:
    """The function's value, as one term."""
    *earlier, (_, value) = every_branch(function)
    for conditions, other in reversed(earlier):
        value = if_else(every(*conditions), other, value)
    return numeric(value)


def _whole(body: Callable[[], Like]) -> Term:
    """A definition outlives the branch on which it is made, so it must not lean on that."""
    with setting(_path, None):
        return by_cases(body)


hooks.update(whole=_whole)


def mean(law: Term, sort: str, function: Callable[[Term], Like]) -> Term:
    outcome = Symbol("d", sort)
    return bind("mean", law, outcome, by_cases(lambda: function(outcome())))


def largest(law: Term, sort: str, function: Callable[[Term], Like]) -> Term:
    outcome = Symbol("d", sort)
    return bind("max", law, outcome, by_cases(lambda: function(outcome())))


def is_defined(*roots: Term) -> Term:
    """Python would raise at 1/0 or log(0), where the logic has some value."""
    found = subterms(roots)
    return every(
        *(x.parts[0] != 0 for x in found if x.op == "inverse"),
        *(x.parts[0] > 0 for x in found if x.head is LOG),
        *(x.parts[-1] >= 0 for x in found if isinstance(x.head, Function) and x.head.is_recursive),
    )


def exp(x: Like) -> Like:
    """e^x, for a check or a proof. Checks compare it through certified enclosures.

    >>> at_most(exp(1), "2.72").holds
    True
    """
    import sympy

    if isinstance(x, Enclosure):
        return Enclosure.of(x.ball().exp())
    return EXP(x) if isinstance(x, Term) else sympy.exp(exact_side(x))


def log(x: Like) -> Like:
    """The natural logarithm, likewise.

    >>> at_most(log(2), "0.7").holds
    True
    """
    import sympy

    if isinstance(x, Term):
        return LOG(x)
    if isinstance(x, Enclosure):
        return Enclosure.of(x.ball().log())
    side = exact_side(x)
    if side.is_Rational and side.p == 1:  # so that log(1/2) and log(2) can cancel
        return -sympy.log(side.q)
    return sympy.log(side, evaluate=False)


def exact_side(x: Like) -> Like:
    return rational(side) if isinstance(side := as_side(x), fmpq) else side


def written(x: Term) -> str:
    """For a reader."""
    parts = list(map(written, x.parts))
    match x.op:
        case "apply":
            return f"{x.head.name}({', '.join(parts)})" if parts else str(x.head.name)
        case "sum":
            products = (
                [*[str(f)] * (f != 1 or not js), *(parts[j] for j in js)] for f, js in x.head
            )
            total = " + ".join("*".join(factors) for factors in products) or "0"
            return re.sub(r"^-1\*", "-", total).replace("+ -", "- ").replace("- 1*", "- ")
        case "inverse":
            return f"({parts[0]})^-1"
        case "mean" | "max":
            return f"{x.op}[{parts[1]} for {x.head.name} in {parts[0]}]"
        case "<=" | "==":
            return f"{parts[0]} {x.op} {parts[1]}"
        case "and":
            return " and ".join(parts) or "true"
        case "not":
            return _denied(x.parts[0])
    return f"{x.op}({', '.join(parts)})"


def _denied(x: Term) -> str:
    if x.op in ("<=", "=="):
        return f"{x.parts[0]} {'>' if x.op == '<=' else '!='} {x.parts[1]}"
    if x.op == "and" and x.parts:
        return f"(if {every(*x.parts[:-1])} then {~x.parts[-1]})"
    return f"not {x}"


hooks.update(written=written)
