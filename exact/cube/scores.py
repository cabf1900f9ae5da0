"""Classifiers that say the first class with the highest score, in whole numbers.

A model's own floats may put the gap between two scores off by up to `slack`. So the scores show
where an error cannot be, and only the model itself can confirm one.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from exact.arithmetic import Array
from exact.caching import cached
from exact.cube.families import Threshold
from exact.cube.formulas import Bit, Formula, joined
from exact.meter import spend

FAR = 2**30  # the distance to what cannot be reached


@dataclass(frozen=True, eq=False)
class Scores(ABC):
    classes: Sequence[object]
    bias: Array  # of each class
    slack: int
    reads: Array  # which bits can have any effect

    def needed(self, label: int, rival: int) -> int:
        """The least that the terms must give the rival over the label, if it is to win."""
        return int(rival > label) - self.slack - int(self.bias[rival] - self.bias[label])

    @abstractmethod
    def totals(self, points: Array) -> Array:
        """Each point's score for each class, without the bias."""

    @abstractmethod
    def first_guess(self, points: Array, labels: Array) -> tuple[Array, Array]:
        """For each point, a floor on the flips that lose it its label, and a point to try."""

    @abstractmethod
    def gap_at_least(self) -> Callable[[int], Formula]:
        """Where the terms give class 1 at least so much over class 0."""

    @property
    @abstractmethod
    def forest(self) -> Forest: ...


@dataclass(frozen=True, eq=False)
class Linear(Scores):
    weights: Array  # a row for each class

    def totals(self, points: Array) -> Array:
        """Sums below 2^53 are exact in floats, which multiply faster."""
        return np.asarray(points @ self.weights.T.astype(float)).astype(np.int64)

    def are_tied(self, points: Array) -> Array:
        ranked = np.sort(self.totals(points) + self.bias, axis=1)
        return np.asarray((ranked[:, -1:] - ranked[:, :-1] <= self.slack).any(axis=1))

    def first_guess(self, points: Array, labels: Array) -> tuple[Array, Array]:
        """Flip the heaviest bits that help a rival, until it may win."""
        floors, moved = np.full(len(points), FAR), points.copy()
        for label, rival in permutations(range(len(self.classes)), 2):
            if not len(rows := np.flatnonzero(labels == label)):
                continue
            spend(50 + len(rows) * points.shape[1] / 100)
            gap = self.weights[rival] - self.weights[label]
            order = np.argsort(-abs(gap))
            gap, bits = gap[order], points[rows].take(order, axis=1)
            helps = bits != (gap > 0)
            gains = helps * abs(gap)
            after = gains.cumsum(axis=1)
            lack = self.needed(label, rival) - bits @ gap
            flips = helps & (after - gains < lack[:, None])
            counts = np.where(gains.sum(axis=1) >= lack, flips.sum(axis=1), FAR)
            is_nearer = counts < floors[rows]
            rows = rows[is_nearer]
            floors[rows] = counts[is_nearer]
            moved[rows] = points[rows] ^ flips[is_nearer].take(order.argsort(), axis=1)
        return floors, moved

    def gap_at_least(self) -> Callable[[int], Formula]:
        gaps = (self.weights[1] - self.weights[0]).tolist()
        terms = [(Bit(bit), gap) for bit, gap in enumerate(gaps)]
        return lambda least: Threshold.of(terms, least)

    @cached
    def forest(self) -> Forest:
        """A stump for each bit."""
        bits = np.arange(len(self.reads)).repeat(2)
        wants = np.arange(len(bits), dtype=np.intp) % 2
        values = self.weights.T[bits] * wants[:, None]
        return Forest(
            self.classes, self.bias, self.slack, self.reads, bits, values, bits[None], wants[None]
        )


@dataclass(frozen=True, eq=False)
class Forest(Scores):
    """The sum of one leaf's values from each tree. The leaves are in the order of their trees."""

    tree: Array  # of each leaf
    values: Array  # a row for each leaf
    bits: Array  # a column for each leaf: those tested on the way to it, padded with n
    wants: Array  # the values that it needs them to have, padded with 0

    @property
    def forest(self) -> Forest:
        return self

    def misses(self, x: Array) -> Array:
        """Which of the tests on the way to each leaf the point fails."""
        spend(10 + self.bits.size / 400)
        return np.asarray(np.append(x, np.uint8(0)).take(self.bits) != self.wants)

    def totals(self, points: Array) -> Array:
        return np.array([self.values[~self.misses(x).any(axis=0)].sum(axis=0) for x in points])

    def first_guess(self, points: Array, labels: Array) -> tuple[Array, Array]:
        """Of one tree, the nearest leaf with another label. A forest needs the search."""
        floors, moved = np.zeros(len(points), int), points.copy()
        if self.tree[-1] == 0:
            says = self.values.argmax(axis=1)
            for row, (x, label) in enumerate(zip(points, labels, strict=True)):
                misses = self.misses(x)
                flips = np.where(says == label, FAR, misses.sum(axis=0))
                leaf = flips.argmin()
                floors[row] = flips[leaf]
                moved[row, self.bits[misses[:, leaf], leaf]] ^= 1
        return floors, moved

    def gap_at_least(self) -> Callable[[int], Formula]:
        literals = [(~Bit(bit), Bit(bit)) for bit in range(len(self.reads))]
        paths = [
            joined("&", (literals[bit][want] for bit, want in path if bit < len(literals)))
            for path in np.dstack([self.bits.T, self.wants.T]).tolist()
        ]
        gaps, floor, terms = self.values[:, 1] - self.values[:, 0], 0, []
        for leaves in np.split(np.arange(len(gaps)), np.flatnonzero(np.diff(self.tree)) + 1):
            lowest, *others = np.unique(gaps[leaves]).tolist()
            floor += lowest
            for gap in others:
                alike = (paths[leaf] for leaf in leaves[gaps[leaves] == gap])
                terms.append((joined("|", alike), gap - lowest))
        return lambda least: Threshold.of(terms, least - floor)

    @cached
    def slots(self) -> tuple[Array, Array]:
        """A number for each bit of each tree, in the shape of `bits`, and the bit of each number.
        The padding is number 0.
        """
        n = len(self.reads)
        keys = np.where(self.bits == n, -1, self.tree * n + self.bits)
        distinct = np.unique(np.append(keys, -1))
        return distinct.searchsorted(keys), np.where(distinct < 0, n, distinct % max(n, 1))
