"""What a claim returns: two sides and a relation, decided exactly."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from numbers import Number
from typing import Any, Literal, NoReturn, Self, TypeVar

import numpy as np
from flint import arb, fmpq

from exact import brief, decimal, is_typed, is_unknown, rational, read, wrong
from exact.arithmetic import EVERY_P, Curve, approximate, sign
from reference import Enclosure

T = TypeVar("T")


class PremiseNotMet(Exception):
    pass


def every_p() -> Any:
    """All p strictly between 0 and 1 at once, as one value of a case.

    A check on it holds only if it does for each. An `if` whose answer depends on p is an error.

    >>> vote, p = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2), every_p()
    >>> at_most(analyze(PTam(p), vote).mean, optimal(Tampering(p), vote).mean).holds
    True
    """
    if (uses := unknowns.get()) is not None:
        require_one_unknown(uses, 1)
    return EVERY_P


unknowns: ContextVar[list[int] | None] = ContextVar("unknowns", default=None)  # in the case at hand


def require_one_unknown(uses: list[int], more: int) -> None:
    uses.append(more)
    if sum(uses) > 1:
        raise ValueError("every_p() must stand once in a case: two would be one and the same p")


def require(premise: object) -> None:
    """State a premise. A case that does not meet it is not counted.

    >>> def body(n):
    ...     require(n >= 4)
    ...     return at_most(n**2, 2**n)
    >>> verify(claim("c", cases=[{"n": 3}, {"n": 4}])(body)).cases
    1
    """
    if isinstance(premise, Iterator) or (callable(premise) and not is_expression(premise)):
        raise wrong("a premise", "true or false (for several, use all)", premise)
    if not premise:
        raise PremiseNotMet


_unused: ContextVar[dict[int, Any] | None] = ContextVar("unused", default=None)


@contextmanager
def unused_statements() -> Iterator[dict[int, Any]]:
    """Gathers the checks and proofs that are made inside a `with` block, and never used."""
    gathered: dict[int, Any] = {}
    token = _unused.set(gathered)
    try:
        yield gathered
    finally:
        _unused.reset(token)


class Statement:
    """A check or a proof. One that is dropped would go unnoticed, so each is kept track of."""

    def __post_init__(self) -> None:
        if (gathered := _unused.get()) is not None:
            gathered[id(self)] = self

    def use(self) -> Self:
        (_unused.get() or {}).pop(id(self), None)
        return self

    def __bool__(self) -> NoReturn:
        raise TypeError("return or yield each check or proof: `and`, `or` and `if` would drop some")


def is_expression(side: Any) -> bool:
    sympy = sys.modules.get("sympy")
    return sympy is not None and isinstance(side, sympy.Expr) and not side.is_Rational


def as_side(value: Any) -> Any:
    """A rational, an enclosure, a function of p, or a sympy expression. A computed float has
    already been rounded.
    """
    if type(value) is fmpq or is_unknown(value) or isinstance(value, Curve | Enclosure):
        return value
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
class Check(Statement):
    """Two sides and a relation, as `at_most`, `equal` and `true` make it.

    >>> check = at_most("1/4", "1/2")
    >>> check.holds, check.closeness
    (True, 0.5)
    """

    left: Any
    relation: Literal["==", "<=", "is"]
    right: Any
    label: str

    @property
    def holds(self) -> bool:
        self.use()
        if self.relation == "is":
            return bool(self.left)
        if is_unknown(self.left) or is_unknown(self.right):
            raise TypeError("a check on symbols must be returned or yielded, not decided")
        if isinstance(self.left, fmpq) and isinstance(self.right, fmpq):
            return self.left == self.right if self.relation == "==" else self.left <= self.right
        if self.is_for_all_p:
            return self._false_at() is None
        if self.is_enclosed:
            left = Enclosure.of(self.left)
            return bool(left == self.right if self.relation == "==" else left <= self.right)
        order = sign(self.gap)
        return order == 0 if self.relation == "==" else order >= 0

    @property
    def is_for_all_p(self) -> bool:
        return isinstance(self.left, Curve) or isinstance(self.right, Curve)

    @property
    def is_enclosed(self) -> bool:
        return isinstance(self.left, Enclosure) or isinstance(self.right, Enclosure)

    def _false_at(self) -> fmpq | None:
        """Some p at which a check on functions of p fails."""
        gaps = (self.right - self.left).some_values().items()
        return next((p for p, gap in gaps if gap < 0 or (gap and self.relation == "==")), None)

    def _at(self, p: fmpq) -> Check:
        left, right = (x.at(p) if isinstance(x, Curve) else x for x in (self.left, self.right))
        return Check(left, self.relation, right, f"{self.label} at p = {p}".strip()).use()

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
        if self.is_for_all_p:
            return self._at(fmpq(1, 2)).closeness
        left, right = _ball(self.left), _ball(self.right)
        larger = abs(left).max(abs(right))
        return (
            min(1.0, float(1 - (right - left) / larger))
            if larger > 0 and larger.is_finite()
            else None
        )

    def sides(self) -> dict[str, str]:
        """Both sides as text, exact and in decimals."""
        if self.relation != "is" and self.is_for_all_p:
            return self._at(self._false_at() or fmpq(1, 2)).sides()
        found = {"label": self.label, "relation": self.relation}
        for name, side in ("left", self.left), ("right", self.right):
            found[name] = brief(side) if self.relation == "is" else text(side)
            found[f"{name}_decimal"] = "" if self.relation == "is" else decimal(_ball(side))
        return found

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
    if (
        isinstance(label, Number | np.bool_ | fmpq | Check | Curve | Enclosure)
        or is_expression(label)
        or is_unknown(label)
    ):
        raise wrong("a check's label", "text (for a third side, make a second check)", label)
    return str(label)


def _ball(side: Any) -> arb:
    if isinstance(side, Enclosure):
        return arb((side.ends[0] + side.ends[1]) / 2)
    return arb(side) if isinstance(side, fmpq) else approximate(side)


def equal(left: Any, right: Any, label: str = "") -> Check:
    """The two sides are the same number.

    >>> equal(0.1, "1/10").holds
    True
    """
    return Check(as_side(left), "==", as_side(right), _label(label))


def at_most(left: Any, right: Any, label: str = "") -> Check:
    """A side may hold sympy's exp and log, which are compared through certified enclosures.

    >>> at_most("2.718", exp(1)).holds
    True
    """
    return Check(as_side(left), "<=", as_side(right), _label(label))


def true(condition: Any, label: str = "") -> Check:
    """A check that is not about numbers.

    >>> true("a" in "abc").holds
    True
    """
    if isinstance(condition, Check | Iterable) or callable(condition):
        raise wrong("condition", "true or false (for several, use all)", condition)
    return Check(condition, "is", True, _label(label))


def every_result(returned: object, kind: type[T], name: str, must_be: str) -> Iterator[T]:
    """All that a function returned or yielded, and what it returned after yielding."""
    if isinstance(returned, kind):
        yield returned
    elif isinstance(returned, Iterable) and not isinstance(returned, str | Mapping):
        items = iter(returned)
        while True:
            try:
                item = next(items)
            except StopIteration as end:
                yield from every_result(end.value, kind, name, must_be)
                return
            if item is None:
                raise wrong(name, must_be, item)
            yield from every_result(item, kind, name, must_be)
    elif returned is not None:
        raise wrong(name, must_be, returned)
