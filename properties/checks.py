"""What a claim returns: two sides and a relation, decided exactly."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, NoReturn

import numpy as np
from flint import arb, fmpq

from exact import certified
from exact.errors import brief, wrong
from exact.numbers import decimal, is_typed, rational, read


class PremiseNotMet(Exception):
    pass


def require(premise: object) -> None:
    """State a premise. A case that does not meet it is not counted."""
    if not premise:
        raise PremiseNotMet


def is_expression(side: Any) -> bool:
    sympy = sys.modules.get("sympy")
    return sympy is not None and isinstance(side, sympy.Expr) and not side.is_Rational


def _side(value: Any) -> Any:
    """A rational or a sympy expression. A computed float has already been rounded."""
    if isinstance(value, Iterable) and not isinstance(value, str | np.ndarray):
        raise wrong("each side of a check", "a number (for other values, use true(a == b))", value)
    rounded = isinstance(value, float | np.floating) and not is_typed(Decimal(str(value)))
    if rounded or (is_expression(value) and value.has(sys.modules["sympy"].Float)):
        raise wrong("each side of a check", "exact, not a computed float", value)
    return value if is_expression(value) else read("each side of a check", value)


@dataclass(frozen=True, repr=False)
class Check:
    left: Any
    relation: Literal["==", "<=", "is"]
    right: Any
    label: str

    @property
    def holds(self) -> bool:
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
        larger = max(abs(left).mid(), abs(right).mid())
        return float(1 - (right - left) / larger) if larger > 0 else None

    def sides(self) -> dict[str, str]:
        """Both sides as text, exact and in decimals."""
        found = {"label": self.label, "relation": self.relation}
        for name, side in ("left", self.left), ("right", self.right):
            found[name] = brief(side) if self.relation == "is" else str(side)
            found[f"{name}_decimal"] = "" if self.relation == "is" else decimal(_ball(side))
        return found

    def __bool__(self) -> NoReturn:
        raise TypeError("return or yield each check: `and`, `or` and `if` would drop some")

    def __repr__(self) -> str:
        return f"<Check: {brief(self.left)} {self.relation} {brief(self.right)}>"


def _ball(side: Any) -> arb:
    return arb(side) if isinstance(side, fmpq) else certified.enclose(side)


def equal(left: Any, right: Any, label: str = "") -> Check:
    return Check(_side(left), "==", _side(right), str(label))


def at_most(left: Any, right: Any, label: str = "") -> Check:
    """A side may hold sympy's exp and log, which are compared through certified enclosures."""
    return Check(_side(left), "<=", _side(right), str(label))


def true(condition: Any, label: str = "") -> Check:
    """A check that is not about numbers."""
    if isinstance(condition, Check | Iterable) or callable(condition):
        raise wrong("condition", "true or false (for several, use all)", condition)
    return Check(condition, "is", True, str(label))
