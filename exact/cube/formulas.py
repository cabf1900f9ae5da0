"""Concepts with structure: bits, and the operators & | ^ ~ on any concepts."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from functools import reduce
from typing import Any, ClassVar, NoReturn, Protocol, TypeVar

import numpy as np
from attrs import field, frozen

from exact.arithmetic import Array
from exact.caching import cached
from exact.cube.bits import as_bits, as_point
from exact.cube.opaque import AnyConcept, answers, as_opaque, check_width
from exact.errors import brief, wrong
from exact.meter import spend
from exact.numbers import whole

T = TypeVar("T")


class Logic(Protocol[T]):
    """Where a formula is worked out: on rows of bits, or as a diagram."""

    def bit(self, index: int) -> T: ...
    def constant(self, value: bool) -> T: ...
    def opaque(self, given: AnyConcept) -> T: ...
    def choice(self, test: T, yes: T, no: T) -> T: ...
    def joined(self, sign: str, parts: Sequence[T]) -> T: ...
    def at_least(self, tests: Sequence[T], weights: Sequence[int], threshold: int) -> T: ...


class _Comparison(int):
    """What `==` gives on formulas: true or false as usual, but never to be taken for a concept."""

    def __repr__(self) -> str:
        return repr(bool(self))


class Formula(ABC):
    """A concept that is made of its `parts`. Calling it on a tuple of bits gives its value."""

    __array_ufunc__ = None  # so that `array & formula` is a formula
    spells_its_parts: ClassVar[bool] = True

    @property
    def parts(self) -> Sequence[Formula]:
        return ()

    @abstractmethod
    def value(self, logic: Logic[Any], parts: Sequence[Any]) -> Any:
        """Its value, from those of its parts."""

    def check_width(self, name: str, n: int) -> None:
        """Refuse it if it cannot be a concept on n bits. Its parts are checked on their own."""
        return

    @cached
    def steps(self) -> list[Formula]:
        """Each formula in it once, after its parts."""
        done: dict[int, Formula] = {}
        stack = [(self, iter(self.parts))]
        while stack:
            part = next((x for x in stack[-1][1] if id(x) not in done), None)
            if part is None:
                formula, _ = stack.pop()
                done[id(formula)] = formula
            else:
                stack.append((part, iter(part.parts)))
        return list(done.values())

    def worked_out(self, logic: Logic[T], known: dict[int, T] | None = None) -> T:
        """`known` has the values of formulas so far, by identity, and gets those of this one."""
        spend(3 * len(self.steps))
        values = {} if known is None else known
        for step in self.steps:
            if id(step) not in values:
                values[id(step)] = step.value(logic, [values[id(part)] for part in step.parts])
        return values[id(self)]

    def fit_to(self, name: str, n: int) -> None:
        for step in self.steps:
            step.check_width(name, n)

    def __call__(self, x: Iterable[int]) -> bool:
        point = as_point("x", x)
        self.fit_to("the concept", len(point))
        return bool(self.worked_out(Rows("the concept", np.array([point], np.uint8)))[0])

    def __and__(self, other: AnyConcept) -> Formula:
        return joined("&", [self, other])

    def __or__(self, other: AnyConcept) -> Formula:
        return joined("|", [self, other])

    def __xor__(self, other: AnyConcept) -> Formula:
        return joined("^", [self, other])

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __invert__(self) -> Formula:
        return Not(self)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "join concepts with & | ^ and ~: `and`, `or`, `not` and `if` would drop some"
        )

    def __add__(self, other: object) -> NoReturn:
        raise TypeError(
            "concepts cannot be added: for a sum of bits, write Halfspace(weights, threshold)"
        )

    __radd__ = __add__

    @property
    def identity(self) -> Hashable:
        """What two formulas share if they are equal."""
        return id(self)

    def __eq__(self, other: object) -> Any:
        return _Comparison(type(other) is type(self) and self.identity == other.identity)

    def __ne__(self, other: object) -> Any:
        return _Comparison(not self == other)

    def __hash__(self) -> int:
        return hash(self.identity)

    def spelled(self) -> str:
        return f"<{type(self).__name__}>"

    def __repr__(self) -> str:
        """Shared parts can make the text exponentially long."""
        lengths: dict[int, int] = {}
        for step in self.steps:
            lengths[id(step)] = 1 + step.spells_its_parts * sum(lengths[id(x)] for x in step.parts)
        return (
            self.spelled()
            if lengths[id(self)] <= 100
            else f"<A formula of {len(self.steps):,} parts>"
        )

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "steps"}


def as_formula(name: str, given: AnyConcept) -> Formula:
    if isinstance(given, Formula):
        return given
    if isinstance(given, _Comparison):
        raise wrong(
            name, "a concept, not a comparison: write ~a for a == 0, and a ^ b for a != b", given
        )
    opaque = as_opaque(name, given)
    if isinstance(opaque, np.ndarray) and opaque.ndim == 0:
        return Constant(bool(opaque))
    return Opaque(opaque)


def bit_number(given: int) -> int:
    if isinstance(given, bool | np.bool_):
        raise wrong("variables", "the numbers of bits, not a mask", given)
    return whole("each variable", given)


@frozen(repr=False, slots=False, eq=False)
class Bit(Formula):
    """1 where this bit is 1. Bits count from 0.

    >>> (Bit(0) & ~Bit(1) | Bit(2))((1, 0, 0))
    True
    """

    index: int = field(converter=bit_number)

    @property
    def identity(self) -> Hashable:
        return self.index

    def value(self, logic: Logic[T], parts: Sequence[T]) -> T:
        return logic.bit(self.index)

    def check_width(self, name: str, n: int) -> None:
        if self.index >= n:
            raise wrong(f"each variable of {name}", f"below the dimension {n}", self.index)

    def spelled(self) -> str:
        return f"Bit({self.index})"


@frozen(repr=False, slots=False, eq=False)
class Constant(Formula):
    label: bool

    def value(self, logic: Logic[T], parts: Sequence[T]) -> T:
        return logic.constant(self.label)

    def spelled(self) -> str:
        return str(int(self.label))


@frozen(repr=False, slots=False, eq=False)
class Opaque(Formula):
    """An array, a model or a function, as a part of a formula."""

    given: AnyConcept

    def value(self, logic: Logic[T], parts: Sequence[T]) -> T:
        return logic.opaque(self.given)

    def check_width(self, name: str, n: int) -> None:
        check_width(name, self.given, n)

    def spelled(self) -> str:
        return brief(self.given)


@frozen(repr=False, slots=False, eq=False)
class Not(Formula):
    denied: Formula

    @property
    def parts(self) -> Sequence[Formula]:
        return (self.denied,)

    def value(self, logic: Logic[T], parts: Sequence[T]) -> T:
        return logic.joined("^", [parts[0], logic.constant(True)])

    def spelled(self) -> str:
        return f"~{self.denied!r}"


@frozen(repr=False, slots=False, eq=False)
class Joined(Formula):
    sign: str
    members: tuple[Formula, ...]

    @property
    def parts(self) -> Sequence[Formula]:
        return self.members

    def value(self, logic: Logic[T], parts: Sequence[T]) -> T:
        return logic.joined(self.sign, parts or [logic.constant(self.sign == "&")])

    def spelled(self) -> str:
        return f"({f' {self.sign} '.join(map(repr, self.members))})"


def joined(sign: str, concepts: Iterable[AnyConcept]) -> Formula:
    members: list[Formula] = []
    for given in concepts:
        part = as_formula(f"each side of {sign}", given)
        members += part.members if isinstance(part, Joined) and part.sign == sign else [part]
    return Joined(sign, tuple(members))


@frozen
class Rows:
    """A formula's values on rows of bits, given as uint8."""

    name: str
    points: Array

    def bit(self, index: int) -> Array:
        return self.points[:, index].view(bool)

    def constant(self, value: bool) -> Array:
        return np.full(len(self.points), value)

    def opaque(self, given: AnyConcept) -> Array:
        return as_bits(f"the values of {self.name}", answers(self.name, given, self.points))

    def choice(self, test: Array, yes: Array, no: Array) -> Array:
        return np.where(test, yes, no)

    def joined(self, sign: str, parts: Sequence[Array]) -> Array:
        return reduce({"&": operator.and_, "|": operator.or_, "^": operator.xor}[sign], parts)

    def at_least(self, tests: Sequence[Array], weights: Sequence[int], threshold: int) -> Array:
        kind = np.int64 if sum(map(abs, weights)) + abs(threshold) < 2**63 else object
        held = np.array(tests, bool).reshape(len(tests), len(self.points))
        return np.asarray(np.array(weights, kind) @ held >= threshold)
