"""Finite distributions: integer weights over one total."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import reduce
from itertools import compress, islice
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

import numpy as np
from attrs import frozen
from flint import fmpq, fmpz

from exact.caching import cached
from exact.errors import brief, listed, require_function, wrong
from exact.meter import spend
from exact.numbers import Number, common_denominator, rational, read, show
from exact.purity import without_unseeded_draws

if TYPE_CHECKING:
    from sympy import Rational


T = TypeVar("T")
Outcome: TypeAlias = Any  # any hashable value that a user's function may be given
Prefix: TypeAlias = tuple[Outcome, ...]


class _NotANumber(float):
    def __reduce__(self) -> str:
        return "NAN"


# No NaN equals another, but a tuple takes an object to equal itself. So outcomes share this one.
NAN = _NotANumber("nan")


def as_outcome(value: Any) -> Hashable:
    try:
        hash(value)
    except TypeError:
        raise wrong("an outcome", "hashable: use a tuple for a list or array", value) from None
    if isinstance(value, np.integer | np.bool_ | np.str_):  # numpy's would overflow inside f
        value = value.item()
    elif type(value) is tuple:
        value = tuple(map(as_outcome, value))
    elif isinstance(value, float | np.floating) and math.isnan(value):
        value = NAN
    outcome: Hashable = value
    return outcome


def _weights(name: str, masses: Mapping[Any, Number]) -> tuple[dict[Hashable, int], fmpq]:
    """The positive masses as integers with no common factor, and the unit that those count."""
    if not hasattr(masses, "items"):
        raise wrong(name, "a mapping from outcomes to numbers (for a list, use uniform)", masses)
    keys = [key for key, _ in masses.items()]
    given = masses.values() if isinstance(masses, Mapping) else listed(name, masses)
    exact: dict[Hashable, fmpq] = {}
    for key, mass in zip(keys, given, strict=True):
        outcome, number = as_outcome(key), read(f"each of the {name}", mass)
        if number < 0:
            raise wrong(f"the mass of {brief(outcome)}", "at least 0", mass)
        if number:
            exact[outcome] = exact.get(outcome, 0) + number
    if not exact:
        raise wrong(name, "positive for at least one outcome", masses)
    factor = reduce(fmpz.gcd, (number.p for number in exact.values()))
    common = common_denominator({number.q for number in exact.values()}, len(exact))
    weights = {x: int(number.p // factor * (common // number.q)) for x, number in exact.items()}
    return weights, fmpq(factor, common)


def _lowest(weights: Mapping[Any, int]) -> dict[Any, int]:
    factor = math.gcd(*weights.values())
    return {outcome: weight // factor for outcome, weight in weights.items()}


@frozen(init=False, eq=False, repr=False, slots=False)
class Distribution(Mapping[Outcome, "Rational"]):
    """A mapping from hashable outcomes to exact probabilities.

    Outcomes of probability 0 are left out of the support, which keeps the order given.

    >>> Distribution({"heads": 0.06, "tails": "47/50"})["heads"]
    3/50
    """

    support: tuple[Any, ...]
    weights: tuple[int, ...]
    total: int

    def __init__(self, probabilities: Mapping[Any, Number]) -> None:
        weights, unit = _weights("probabilities", probabilities)
        if (total := sum(weights.values()) * unit) != 1:
            raise ValueError(
                f"probabilities must sum to 1; got {show(total)}. "
                "Distribution.from_weights scales them for you."
            )
        self._fill(weights)

    def _fill(self, weights: Mapping[Any, int]) -> Self:
        """From positive integers with no common factor."""
        if NAN in weights:  # f could not tell it by `==`, or find it in a Counter
            raise wrong("an outcome", "equal to itself: drop or fill missing values", NAN)
        spend(10 + len(weights))
        counts = tuple(weights.values())
        self.__attrs_init__(tuple(weights), counts, sum(counts))
        return self

    @staticmethod
    def of_counts(weights: Mapping[Any, int]) -> Distribution:
        """From positive integer weights that need no checking."""
        return object.__new__(Distribution)._fill(_lowest(weights))

    @staticmethod
    def from_weights(weights: Mapping[Any, Number]) -> Distribution:
        """Probabilities in proportion to the weights."""
        return object.__new__(Distribution)._fill(_weights("weights", weights)[0])

    @staticmethod
    def uniform(items: Iterable[Any]) -> Distribution:
        """One item at random. The masses of repeated items add."""
        counts = Counter(map(as_outcome, listed("items", items)))
        if not counts:
            raise wrong("items", "at least one outcome", items)
        return Distribution.of_counts(counts)

    @cached
    def position(self) -> Mapping[Any, int]:
        """Each outcome's place in the support."""
        return {outcome: place for place, outcome in enumerate(self.support)}

    def mass(self, outcome: Any) -> fmpq:
        """`self[outcome]` in the engine's own number type."""
        spend(2)
        place = self.position.get(outcome)
        return fmpq(0 if place is None else self.weights[place], self.total)

    def __getitem__(self, outcome: Any) -> Rational:
        """The outcome's probability: 0 outside the support."""
        return rational(self.mass(as_outcome(outcome)))

    def __contains__(self, outcome: object) -> bool:
        return as_outcome(outcome) in self.position

    def __iter__(self) -> Iterator[Any]:
        return iter(self.support)

    def __len__(self) -> int:
        return len(self.support)

    def _weighted(self) -> Iterator[tuple[Any, int]]:
        return zip(self.support, self.weights, strict=True)

    def _each(self, function: Callable[[Any], T]) -> list[T]:
        return without_unseeded_draws(lambda: list(map(function, self.support)), function)

    def expect(self, function: Callable[[Any], Number]) -> Rational:
        """The mean of a function of the outcome. For an event, its probability."""
        require_function("function", function)
        return rational(without_unseeded_draws(lambda: self.mean_of(function), function))

    def mean_of(self, function: Callable[[Any], Number]) -> fmpq:
        """`expect` in the engine's own number type, for a function that may be random."""
        spend(30 + 3 * len(self))
        values = list(map(function, self.support))
        if all(type(value) is bool for value in values):  # an event, which is quick to add up
            return fmpq(sum(compress(self.weights, values)), self.total)
        terms = (
            read("the function's value", x) * w for x, w in zip(values, self.weights, strict=True)
        )
        return sum(terms, fmpq(0)) / self.total

    def map(self, function: Callable[[Any], Hashable]) -> Distribution:
        """The distribution of a function of the outcome."""
        require_function("function", function)
        weights: Counter[Hashable] = Counter()
        for image, weight in zip(self._each(function), self.weights, strict=True):
            weights[as_outcome(image)] += weight
        return Distribution.of_counts(weights)

    def given(self, event: Callable[[Any], object]) -> Distribution:
        """The distribution conditioned on an event."""
        require_function("event", event)
        weights = dict(compress(self._weighted(), self._each(event)))
        if not weights:
            raise ValueError("the condition must have positive probability; got probability 0")
        return Distribution.of_counts(weights)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Distribution):
            return NotImplemented
        return self is other or dict(self._weighted()) == dict(other._weighted())

    def __hash__(self) -> int:
        return hash(frozenset(self._weighted()))

    def __repr__(self) -> str:
        shown = [f"{brief(x)}: '{show(self.mass(x))}'" for x in islice(self, 8)]
        more = f", ... {len(self):,} outcomes in all" if len(self) > len(shown) else ""
        return f"Distribution({{{', '.join(shown)}{more}}})"
