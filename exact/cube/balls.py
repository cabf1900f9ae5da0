"""For each of some points, the nearest error, found by trying its whole ball."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

import numpy as np

from exact.arithmetic import Array
from exact.cube import packed
from exact.cube.opaque import BATCH_BITS
from exact.cube.scores import FAR
from exact.limits import current_limits, enforce, track
from exact.meter import spend

INSTEAD_OF_A_SEARCH = "call estimate_robust_risk (on labelled rows, estimate_robust_error)"
_PROBES = 100


class BallSearch(ABC):
    """Each point's distance to an error lies between `least` and `most`, and `moved` is an error
    at `most`. The methods close that gap, as far as it matters within the radius.
    """

    def __init__(self, points: Array, radius: int) -> None:
        self.points, self.n = points, points.shape[1]
        self.radius = min(radius, self.n)
        self.least, self.most = np.ones(len(points), int), np.full(len(points), FAR)
        self.moved, self.any_will_do = points.copy(), False
        self._offer(np.arange(len(points)), points)

    @abstractmethod
    def _are_errors(self, rows: Array, near: Array) -> Array:
        """Whether each of `near` is an error, in place of the point that `rows` numbers."""

    def _methods(self) -> list[Callable[[], None]]:
        return [self._by_trying_all]

    @property
    def is_found(self) -> Array:
        return self.most <= self.radius

    @property
    def is_open(self) -> Array:
        enough = self.radius if self.any_will_do else self.least
        return np.asarray((self.most > enough) & (self.least <= self.radius))

    def run(self, *, any_will_do: bool = False) -> Self:
        """Close each gap. If `any_will_do`, an error within the radius need not be the nearest."""
        self.any_will_do = any_will_do
        for method in self._methods():
            if self.is_open.any():
                method()
        return self

    def probe(self, random: np.random.Generator) -> None:
        """Try some random points at the radius."""
        masks = np.tile(np.arange(self.n) < self.radius, (len(self.points), 1))
        for _ in range(_PROBES):
            rows = np.flatnonzero(self.is_open)
            self._offer(rows, self.points[rows] ^ random.permuted(masks[rows], axis=1))

    def _offer(self, rows: Array, near: Array) -> None:
        """Keep those that are errors, and nearer than any so far."""
        distances = (near != self.points[rows]).sum(axis=1)
        is_kept = (distances < self.most[rows]) & (distances <= self.radius)
        is_kept[is_kept] = self._are_errors(rows[is_kept], near[is_kept])
        self.most[rows[is_kept]], self.moved[rows[is_kept]] = distances[is_kept], near[is_kept]

    def _by_trying_all(self) -> None:
        n = self.n
        batch = max(1, BATCH_BITS // n)
        for distance in range(1, self.radius + 1):
            is_due = self.is_open & (self.least == distance)
            if not (left := int(is_due.sum())):
                continue
            # A short step may well be the last. A long one is begun only if all the rest fits too.
            if left * math.comb(n, distance) > current_limits().calls // 8:
                rest = left * (packed.ball_size(n, self.radius) - packed.ball_size(n, distance - 1))
                what = f"Searching {left:,} balls of radius {self.radius} in {n} bits"
                enforce("calls", rest, what, f"use a smaller radius, or {INSTEAD_OF_A_SEARCH}")
            for masks in packed.flips(n, distance, batch):
                if not len(pending := np.flatnonzero(is_due & self.is_open)):
                    break
                starts = range(0, len(pending), group := max(1, batch // len(masks)))
                for start in track(starts, len(starts), f"radius {distance}"):
                    self._try(pending[start : start + group], masks, distance)
            self.least[is_due & self.is_open] += 1

    def _try(self, rows: Array, masks: Array, distance: int) -> None:
        spend(30 + len(rows) * masks.size / 50)
        near = self.points[rows, None] ^ masks
        are_errors = self._are_errors(rows.repeat(len(masks)), near.reshape(-1, self.n))
        are_errors = are_errors.reshape(len(rows), -1)
        found = np.flatnonzero(are_errors.any(axis=1))
        self.most[rows[found]] = distance
        self.moved[rows[found]] = near[found, are_errors[found].argmax(axis=1)]
