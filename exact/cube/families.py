"""Conjunctions, halfspaces and decision lists."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import ClassVar, TypeVar

from attrs import field, frozen
from flint import fmpq

from exact.caching import cached
from exact.cube.bits import labels_of
from exact.cube.formulas import Bit, Constant, Formula, Logic, as_formula, bit_number
from exact.cube.opaque import AnyConcept
from exact.errors import brief, listed, wrong
from exact.numbers import Number, common_denominator, read, show

T = TypeVar("T")


def _variables(given: Iterable[int]) -> frozenset[int]:
    return frozenset(map(bit_number, listed("variables", given)))


@frozen(repr=False, slots=False, eq=False)
class MonotoneConjunction(Formula):
    """1 where all the given bits are 1. Bits count from 0.

    >>> MonotoneConjunction([0, 2])((1, 0, 1))
    True
    """

    spells_its_parts: ClassVar[bool] = False
    variables: frozenset[int] = field(converter=_variables)

    @property
    def identity(self) -> Hashable:
        return self.variables

    @cached
    def parts(self) -> Sequence[Formula]:
        return list(map(Bit, sorted(self.variables)))

    def value(self, logic: Logic[T], parts: Sequence[T]) -> T:
        return logic.joined("&", parts or [logic.constant(True)])

    def fit_to(self, name: str, n: int) -> None:
        if self.variables:
            Bit(max(self.variables)).check_width(name, n)

    def spelled(self) -> str:
        return f"MonotoneConjunction({brief(sorted(self.variables))})"


@frozen(repr=False, slots=False, eq=False)
class Threshold(Formula):
    """1 where the whole weights of the tests that hold add up to the threshold or more."""

    tests: Sequence[Formula]
    weights: Sequence[int]
    threshold: int

    @staticmethod
    def of(terms: Iterable[tuple[Formula, int]], threshold: int) -> Threshold:
        """The heaviest tests come first, which keeps a diagram small."""
        ranked = sorted((term for term in terms if term[1]), key=lambda term: -abs(term[1]))
        return Threshold([test for test, _ in ranked], [weight for _, weight in ranked], threshold)

    @property
    def parts(self) -> Sequence[Formula]:
        return self.tests

    def value(self, logic: Logic[T], parts: Sequence[T]) -> T:
        return logic.at_least(parts, self.weights, self.threshold)


def _weights(given: Iterable[Number] | Mapping[int, Number]) -> tuple[tuple[int, fmpq], ...]:
    if isinstance(given, str):
        raise wrong("weights", "a sequence with one for each bit", given)
    if all(type(bit) is int for bit in labels_of(given) or [None]):  # a Series by bit number
        given = dict(zip(labels_of(given), listed("weights", given), strict=True))
    pairs = (
        given.items()
        if isinstance(given, Mapping)
        else enumerate(listed("weights", given, ordered=True))
    )
    return tuple(sorted((bit_number(bit), read("each weight", weight)) for bit, weight in pairs))


def _threshold(given: Number) -> fmpq:
    return read("threshold", given)


@frozen(repr=False, slots=False, eq=False)
class Halfspace(Formula):
    """1 where the weighted sum of the bits is at least the threshold.

    The weights are those of bits 0, 1, 2..., or a mapping from bits to weights.

    >>> Halfspace([2, -1, "1/2"], 1)((1, 1, 0))
    True
    """

    spells_its_parts: ClassVar[bool] = False
    terms: tuple[tuple[int, fmpq], ...] = field(converter=_weights, alias="weights")
    threshold: fmpq = field(converter=_threshold)

    @property
    def identity(self) -> Hashable:
        return self.terms, self.threshold

    @cached
    def in_integers(self) -> tuple[dict[int, int], int]:
        """The weights and the threshold, scaled."""
        unit = common_denominator({weight.q for _, weight in self.terms}, len(self.terms))
        weights = {bit: int((weight * unit).p) for bit, weight in self.terms}
        return weights, int((self.threshold * unit).ceil())

    @cached
    def parts(self) -> Sequence[Formula]:
        weights, threshold = self.in_integers
        return [Threshold.of(((Bit(bit), w) for bit, w in weights.items()), threshold)]

    def value(self, logic: Logic[T], parts: Sequence[T]) -> T:
        return parts[0]

    def check_width(self, name: str, n: int) -> None:
        if self.terms:
            Bit(self.terms[-1][0]).check_width(name, n)

    def spelled(self) -> str:
        weights = {bit: show(weight) for bit, weight in self.terms}
        return f"Halfspace({brief(weights)}, '{show(self.threshold)}')"


def _label(given: AnyConcept) -> Formula:
    return as_formula("each label", given)


def _rules(given: Iterable[tuple[AnyConcept, AnyConcept]]) -> tuple[tuple[Formula, Formula], ...]:
    rules = listed("rules", given, ordered=True)
    for rule in rules:
        if not isinstance(rule, tuple | list) or len(rule) != 2:
            raise wrong("each rule", "a pair (test, label)", rule)
    tests = [as_formula("each test", test) for test, _ in rules]
    for test in tests:
        if isinstance(test, Constant):  # (0, 1) could mean Bit(0), or the pair could be reversed
            raise wrong("each test", "a concept, such as Bit(0), before its label", test)
    return tuple(zip(tests, (_label(label) for _, label in rules), strict=True))


@frozen(repr=False, slots=False, eq=False)
class DecisionList(Formula):
    """The label of the first test that holds, or else the default.

    A label is 0, 1 or any concept, so lists nest into trees.

    >>> DecisionList([(Bit(0), 0), (~Bit(1), 1)], 0)((0, 0))
    True
    """

    rules: tuple[tuple[Formula, Formula], ...] = field(converter=_rules)
    default: Formula = field(converter=_label)

    @property
    def parts(self) -> Sequence[Formula]:
        return [*(part for rule in self.rules for part in rule), self.default]

    def value(self, logic: Logic[T], parts: Sequence[T]) -> T:
        found = parts[-1]
        for test, label in reversed(list(zip(parts[:-1:2], parts[1::2], strict=True))):
            found = logic.choice(test, label, found)
        return found

    def spelled(self) -> str:
        return f"DecisionList({list(self.rules)}, {self.default})"
