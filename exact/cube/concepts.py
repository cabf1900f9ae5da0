"""Every way to give a Boolean function of n bits, behind one interface."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from attrs import field, frozen

from exact.arithmetic import Array
from exact.caching import cached
from exact.cube import packed
from exact.cube.bits import Point, as_bits, as_point
from exact.errors import blame, brief, extra, listed, wrong
from exact.limits import enforce, track
from exact.meter import met, spend
from exact.numbers import whole
from exact.purity import without_unseeded_draws

AnyConcept: TypeAlias = Any  # a conjunction, an array, a fitted model or a function of a tuple

BATCH_BITS = 2**22  # a model is asked about this many bits at a time
_INSTEAD = "use MonotoneConjunctions, or a Distribution with a small support and a small radius"


def _variables(given: Iterable[int]) -> frozenset[int]:
    chosen = listed("variables", given)
    if any(isinstance(v, bool | np.bool_) for v in chosen):
        raise wrong("variables", "the numbers of bits, not a mask", chosen)
    return frozenset(whole("each variable", v) for v in chosen)


@frozen(repr=False)
class MonotoneConjunction:
    """1 where all the given bits are 1. Bits count from 0."""

    variables: frozenset[int] = field(converter=_variables)

    def __call__(self, x: Iterable[int]) -> bool:
        return value_at("the conjunction", self, as_point("x", x))

    def __repr__(self) -> str:
        return f"MonotoneConjunction({brief(sorted(self.variables))})"


class Concept:
    """A conjunction, a Boolean array, a fitted model or a function of a tuple, on n bits."""

    def __init__(self, name: str, given: AnyConcept, n: int) -> None:
        self.name, self.given, self.n = name, given, n
        self.variables: list[int] | None = None
        self.array: Array | None = None
        met(bits=n)
        spend(15)
        if isinstance(given, MonotoneConjunction):
            self.variables = sorted(given.variables)
            if self.variables and self.variables[-1] >= n:
                raise wrong(
                    f"each variable of {name}", f"below the dimension {n}", self.variables[-1]
                )
        elif hasattr(given, "predict"):
            if (width := getattr(given, "n_features_in_", n)) != n:
                raise wrong(f"{name}'s number of features", f"the dimension {n}", width)
        elif not callable(given):
            if isinstance(given, np.ndarray):
                self._admit_cube(given.ndim)
            self.array = as_bits(f"the entries of {name}", given)
            if self.array.shape != (2,) * n:
                raise wrong(f"{name}'s shape", f"(2,)*{n} for {n} bits", self.array.shape)

    @property
    def is_black_box(self) -> bool:
        return self.variables is None and self.array is None

    def on(self, points: Array) -> Array:
        """The value at each row of bits, given as uint8."""
        if self.variables is not None:
            return np.asarray(points[:, self.variables].all(axis=1))
        if self.array is not None:
            return np.asarray(self.array.reshape(-1).take(packed.numbers(points)))
        if hasattr(self.given, "predict"):
            X = points.astype(np.int64)
            if hasattr(self.given, "feature_names_in_"):  # it may pick its columns by name
                X = extra("pandas", "sklearn").DataFrame(X, columns=self.given.feature_names_in_)
            return self._answers(
                without_unseeded_draws(lambda: self.given.predict(X), self.given), len(points)
            )
        if not self.n:
            return self._called(lambda: [()] * len(points), len(points))
        return self._called(lambda: struct.iter_unpack(f"{self.n}B", points.tobytes()), len(points))

    def _called(self, points: Callable[[], Iterable[Point]], count: int) -> Array:
        spend(2 * count)

        def run() -> list[object]:
            function, answers = self.given, []
            with blame(self.name, lambda: f"on {brief(x)}"):
                for x in points():
                    answers.append(function(x))
            return answers

        return self._answers(without_unseeded_draws(run, self.given), count)

    def _answers(self, answers: Any, count: int) -> Array:
        bits = as_bits(f"the values of {self.name}", answers)
        if bits.size != count:
            raise wrong(f"the shape of {self.name}'s values", "one bit a point", bits.shape)
        return bits.reshape(-1)

    def _admit_cube(self, n: int) -> None:
        enforce("memory", 2 << n, f"The cube of {n} bits", _INSTEAD)

    def admit(self) -> None:
        """Refuse a whole cube that is past the limits."""
        self._admit_cube(self.n)
        if self.is_black_box:
            enforce(
                "calls", 1 << self.n, f"Running {self.name} on the cube of {self.n} bits", _INSTEAD
            )

    def differs_from(self, other: Concept | bool) -> Region:
        return Region(self, other)

    def equals(self, label: bool) -> Region:
        return Region(self, not label)

    @cached
    def words(self) -> Array:
        """The table, packed."""
        return packed.pack(self.table())

    def table(self) -> Array:
        """The value at every point, flat."""
        if self.array is not None:
            return self.array.reshape(-1)
        self.admit()
        size = 1 << self.n
        if self.variables is not None:
            table = np.zeros((2,) * self.n, bool)
            table[tuple(1 if j in self.variables else slice(None) for j in range(self.n))] = True
            return table.reshape(-1)
        if not hasattr(self.given, "predict"):
            return self._called(
                lambda: track(product((0, 1), repeat=self.n), size, "running"), size
            )
        starts = range(0, size, 2**16)
        parts = (packed.points(self.n, start, min(size, start + 2**16)) for start in starts)
        return np.concatenate([self.on(part) for part in track(parts, len(starts), "predicting")])


@dataclass(frozen=True)
class Region:
    """The points at which a concept differs from another, or from a label."""

    concept: Concept
    other: Concept | bool

    @property
    def concepts(self) -> list[Concept]:
        return [self.concept, *([self.other] if isinstance(self.other, Concept) else [])]

    @property
    def is_of_conjunctions(self) -> bool:
        return all(concept.variables is not None for concept in self.concepts)

    def holds(self, points: Array) -> Array:
        other = self.other.on(points) if isinstance(self.other, Concept) else self.other
        return np.asarray(self.concept.on(points) != other)

    def words(self) -> Array:
        if isinstance(self.other, Concept):
            return self.concept.words ^ self.other.words
        return ~self.concept.words if self.other else self.concept.words


def value_at(name: str, concept: AnyConcept, x: Point) -> bool:
    """Any kind of concept, at one point."""
    return bool(Concept(name, concept, len(x)).on(np.array([x], np.uint8))[0])
