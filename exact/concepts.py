"""Every way to give a Boolean function of n bits, behind one interface."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from exact import cube
from exact.bits import Point, as_bits, as_point
from exact.errors import brief, listed, optional, wrong
from exact.integers import Array
from exact.limits import check, track
from exact.numbers import whole

BATCH_BITS = 2**22  # a model is asked about this many bits at a time
_INSTEAD = "use MonotoneConjunctions, or a Distribution with a small support and a small radius"


@dataclass(frozen=True, init=False, repr=False)
class MonotoneConjunction:
    """1 where all the given bits are 1. Bits count from 0."""

    variables: frozenset[int]

    def __init__(self, variables: Iterable[int]) -> None:
        chosen = listed("variables", variables)
        if any(isinstance(v, bool | np.bool_) for v in chosen):
            raise wrong("variables", "the numbers of bits, not a mask", chosen)
        vars(self)["variables"] = frozenset(whole("each variable", v) for v in chosen)

    def __call__(self, x: Iterable[int]) -> bool:
        return value_at("the conjunction", self, as_point("x", x))

    def __repr__(self) -> str:
        return f"MonotoneConjunction({brief(sorted(self.variables))})"


class Concept:
    """A conjunction, a Boolean array, a fitted model or a function of a tuple, on n bits."""

    def __init__(self, name: str, given: Any, n: int) -> None:
        self.name, self.given, self.n = name, given, n
        self.variables: list[int] | None = None
        self.array: Array | None = None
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
            return np.asarray(self.array.reshape(-1).take(cube.numbers(points)))
        if hasattr(self.given, "predict"):
            X = points.astype(np.int64)
            if hasattr(self.given, "feature_names_in_"):  # it may pick its columns by name
                X = optional("pandas", "sklearn").DataFrame(X, columns=self.given.feature_names_in_)
            return self._answers(self.given.predict(X), len(points))
        rows = struct.iter_unpack(f"{self.n}B", points.tobytes()) if self.n else [()] * len(points)
        return self._called(rows, len(points))

    def _called(self, points: Iterable[tuple[int, ...]], count: int) -> Array:
        function, answers = self.given, []
        for x in points:
            try:
                answers.append(function(x))
            except Exception as error:
                error.add_note(f"{self.name} raised this on {brief(x)}")
                raise
        return self._answers(answers, count)

    def _answers(self, answers: Any, count: int) -> Array:
        bits = as_bits(f"the values of {self.name}", answers)
        if bits.size != count:
            raise wrong(f"the shape of {self.name}'s values", "one bit a point", bits.shape)
        return bits.reshape(-1)

    def _admit_cube(self, n: int) -> None:
        check("memory", 2 << n, f"The cube of {n} bits", _INSTEAD)

    def admit(self) -> None:
        """Refuse a whole cube that is past the limits."""
        self._admit_cube(self.n)
        if self.is_black_box:
            check(
                "calls", 1 << self.n, f"Running {self.name} on the cube of {self.n} bits", _INSTEAD
            )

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
            return self._called(track(product((0, 1), repeat=self.n), size, "running"), size)
        starts = range(0, size, 2**16)
        parts = (cube.points(self.n, start, min(size, start + 2**16)) for start in starts)
        return np.concatenate([self.on(part) for part in track(parts, len(starts), "predicting")])


def value_at(name: str, concept: Any, x: Point) -> bool:
    """Any kind of concept, at one point."""
    return bool(Concept(name, concept, len(x)).on(np.array([x], np.uint8))[0])
