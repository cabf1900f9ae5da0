"""What a claim returns: two sides and a relation, decided exactly."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from numbers import Number
from typing import Any, Literal, NoReturn

import numpy as np
from flint import arb, fmpq

from exact import certified
from exact.errors import brief, wrong
from exact.floats import is_typed
from exact.numbers import decimal, rational, read


class PremiseNotMet(Exception):
    pass


def require(premise: object) -> None:
    """State a premise. A case that does not meet it is not counted."""
    if isinstance(premise, Iterator) or (callable(premise) and not is_expression(premise)):
        raise wrong("a premise", "true or false (for several, use all)", premise)
    if not premise:
        raise PremiseNotMet


_undecided: ContextVar[dict[int, Check] | None] = ContextVar("undecided", default=None)


@contextmanager
def undecided_checks() -> Iterator[dict[int, Check]]:
    """Gathers the checks that are made inside a `with` block and never decided."""
    gathered: dict[int, Check] = {}
    token = _undecided.set(gathered)
    try:
        yield gathered
    finally:
        _undecided.reset(token)


def is_expression(side: Any) -> bool:
    sympy = sys.modules.get("sympy")
    return sympy is not None and isinstance(side, sympy.Expr) and not side.is_Rational


def _side(value: Any) -> Any:
    """A rational or a sympy expression. A computed float has already been rounded."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise wrong("each side of a check", "a number (for other values, use true(a == b))", value)
    rounded = isinstance(value, float | np.floating) and not (
        isinstance(value, float) and is_typed(value)
    )
    if rounded or (is_expression(value) and value.has(sys.modules["sympy"].Float)):
        raise wrong("each side of a check", "exact, not a computed float", value)
    return value if is_expression(value) else read("each side of a check", value)


@dataclass(frozen=True, repr=False)
class Check:
    left: Any
    relation: Literal["==", "<=", "is"]
    right: Any
    label: str

    def __post_init__(self) -> None:
        if (gathered := _undecided.get()) is not None:
            gathered[id(self)] = self

    @property
    def holds(self) -> bool:
        (_undecided.get() or {}).pop(id(self), None)
        if self.relation == "is":
            return bool(self.left)
        if isinstance(self.left, fmpq) and isinstance(self.right, fmpq):
            return self.left == self.right if self.relation == "==" else self.left <= self.right
        sign = certified.sign(self.gap)
        return sign == 0 if self.relation == "==" else sign >= 0

    @property
    def gap(self) -> Any:
        """right - left, as a sympy expression."""
        left, right = (rational(x) if isinstance(x, fmpq) else x for x in (self.left, self.right))
        return right - left

    @property
    def closeness(self) -> float | None:
        """1 when an inequality is attained. For sides of one sign, the smaller over the larger.
        It steers the search, and no verdict rests on it.
        """
        if self.relation != "<=":
            return None
        left, right = _ball(self.left), _ball(self.right)
        larger = abs(left).max(abs(right))
        return (
            min(1.0, float(1 - (right - left) / larger))
            if larger > 0 and larger.is_finite()
            else None
        )

    def sides(self) -> dict[str, str]:
        """Both sides as text, exact and in decimals."""
        found = {"label": self.label, "relation": self.relation}
        for name, side in ("left", self.left), ("right", self.right):
            found[name] = brief(side) if self.relation == "is" else text(side)
            found[f"{name}_decimal"] = "" if self.relation == "is" else decimal(_ball(side))
        return found

    def __bool__(self) -> NoReturn:
        raise TypeError("return or yield each check: `and`, `or` and `if` would drop some")

    def __repr__(self) -> str:
        return f"<Check: {brief(self.left)} {self.relation} {brief(self.right)}>"


def text(side: Any) -> str:
    """A side in full, with numbers of any length."""
    if not is_expression(side):
        return str(side)
    from sympy.printing.str import StrPrinter

    class Printer(StrPrinter):  # type: ignore[misc]
        def _print_Rational(self, number: Any) -> str:
            return str(fmpq(number.p, number.q))

        _print_Integer = _print_Rational

    return str(Printer({"order": "none"} if side.is_number else {}).doprint(side))


def _label(label: object) -> str:
    if isinstance(label, Number | np.bool_ | fmpq | Check) or is_expression(label):
        raise wrong("a check's label", "text (for a third side, make a second check)", label)
    return str(label)


def _ball(side: Any) -> arb:
    return arb(side) if isinstance(side, fmpq) else certified.approximate(side)


def equal(left: Any, right: Any, label: str = "") -> Check:
    return Check(_side(left), "==", _side(right), _label(label))


def at_most(left: Any, right: Any, label: str = "") -> Check:
    """A side may hold sympy's exp and log, which are compared through certified enclosures."""
    return Check(_side(left), "<=", _side(right), _label(label))


def true(condition: Any, label: str = "") -> Check:
    """A check that is not about numbers."""
    if isinstance(condition, Check | Iterable) or callable(condition):
        raise wrong("condition", "true or false (for several, use all)", condition)
    return Check(condition, "is", True, _label(label))
