"""For each of some points, the nearest one at which a concept is wrong."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from exact.arithmetic import Array
from exact.cube import packed
from exact.cube.balls import INSTEAD_OF_A_SEARCH, BallSearch
from exact.cube.bits import Point
from exact.cube.branching import candidates
from exact.cube.building import with_diagrams
from exact.cube.concepts import Concept, Region
from exact.cube.conjunctions import nearest_to_conjunctions
from exact.cube.formulas import Formula
from exact.cube.nodes import nearest_in
from exact.cube.opaque import BATCH_BITS
from exact.cube.scores import Scores
from exact.limits import TooLarge, enforce, track
from exact.meter import spend

_DIVE_AT = 5  # whole searches below this radius cost less than a dive at a large one
_ROWS_AT_ONCE = 32  # whose searches are open, so that the model confirms their finds together


def nearest_point(region: Region, x: Point, radius: int) -> Point | None:
    """A point of the region nearest to x, if one is within the radius."""
    search = Search.of(region, np.array([x], np.uint8), radius).run()
    return tuple(search.moved[0].tolist()) if search.is_found[0] else None


class Search(BallSearch):
    """An error is where h differs from the truth: a concept, or else a label for each point.

    Structure only ever suggests one, and the concepts themselves are asked before it counts.
    """

    def __init__(self, h: Concept, truth: Concept | Array, points: Array, radius: int) -> None:
        self.h, self.truth, self._work = h, truth, 0.0
        self.concepts = [h, truth] if isinstance(truth, Concept) else [h]
        super().__init__(points, radius)

    @staticmethod
    def of(region: Region, points: Array, radius: int) -> Search:
        other = region.other
        truth = other if isinstance(other, Concept) else np.full(len(points), other)
        return Search(region.concept, truth, points, radius)

    def _methods(self) -> list[Callable[[], None]]:
        return [self._by_scores, self._by_formula, *super()._methods()]

    def _are_errors(self, rows: Array, near: Array) -> Array:
        if isinstance(self.truth, Concept):
            return np.asarray(self.h.on(near) != self.truth.on(near))
        says = self.h.on if self.truth.dtype == bool else self.h.answers
        return np.asarray(says(near) != self.truth[rows])

    def _pay(self, microseconds: float) -> None:
        spend(microseconds)
        self._work += 1000 * microseconds
        enforce("work", int(self._work), "Searching for the nearest errors", INSTEAD_OF_A_SEARCH)

    def _by_scores(self) -> None:
        """At an error, some concept has lost the label that they all give the point itself."""
        if self.h.is_same_as(self.truth) or not any(concept.scores for concept in self.concepts):
            return
        rows = np.flatnonzero(self.is_open)
        labels = self.h.on(self.points) if isinstance(self.truth, Concept) else self.truth
        floors = [self._first_guess(concept, rows, labels) for concept in self.concepts]
        scored = [
            (c.scores, floor) for c, floor in zip(self.concepts, floors, strict=True) if c.scores
        ]
        self.least = np.min(floors, axis=0)
        for budget in range(1, self.radius + 1):
            for scores, floor in scored:
                if self.any_will_do and budget == _DIVE_AT:
                    list(self._branch(scores, self.is_open, labels, self.radius, dive=True))
                is_due = self.is_open & (self.least == budget) & (floor == budget)
                for done in self._branch(scores, is_due, labels, budget):
                    floor[done] += self.most[done] > budget
                    self.least = np.min(floors, axis=0)

    def _first_guess(self, concept: Concept, rows: Array, labels: Array) -> Array:
        """A floor on the flips that lose each point its label."""
        floor = np.ones(len(self.points), int)
        if scores := concept.scores:
            for part in np.array_split(
                rows, min(len(rows), 1 + len(rows) * concept.n // BATCH_BITS)
            ):
                floor[part], near = scores.first_guess(
                    self.points[part], _places(scores, labels[part])
                )
                self._offer(part, near)
        elif concept.formula is not None:
            with suppress(TooLarge):
                alone = Search(concept, labels, self.points, self.radius).run()
                floor = alone.most
                self._offer(rows, alone.moved[rows])
        return np.maximum(floor, 1)

    def _branch(
        self, scores: Scores, is_due: Array, labels: Array, budget: int, *, dive: bool = False
    ) -> Iterator[Array]:
        """Look for errors within the budget. It gives each batch of rows once it is done."""
        due = np.flatnonzero(is_due)
        free = scores.reads if len(self.concepts) == 1 else np.ones(self.h.n, bool)
        starts = range(0, len(due), _ROWS_AT_ONCE)
        for start in track(starts, len(starts), f"radius {budget}"):
            rows = due[start : start + _ROWS_AT_ONCE]
            search = partial(
                candidates, scores.forest, budget=budget, free=free, pay=self._pay, dive=dive
            )
            searches = {
                row: search(self.points[row], label)
                for row, label in zip(rows, _places(scores, labels[rows]).tolist(), strict=True)
            }
            while found := {
                row: flips for row in searches if (flips := next(searches[row], None)) is not None
            }:
                self._pay(500 + 100 * len(found))
                near = self.points[list(found)]
                for z, flips in zip(near, found.values(), strict=True):
                    z[flips] ^= 1
                self._offer(np.array(list(found)), near)
                searches = {row: searches[row] for row in found if self.most[row] > budget}
            yield rows

    def _by_formula(self) -> None:
        for other, is_its in self._truths():
            region, rows = Region(self.h, other), np.flatnonzero(self.is_open & is_its)
            if not len(rows) or (formula := region.formula) is None:
                continue
            with suppress(TooLarge):
                self.least[rows], near = self._nearest(region, formula, self.points[rows])
                self._offer(rows, near)

    def _truths(self) -> list[tuple[Concept | bool, Array | bool]]:
        """What h is held against, and at which points."""
        if isinstance(self.truth, Concept):
            return [(self.truth, True)]
        return [(label, self.truth == label) for label in (False, True)]

    def _nearest(self, region: Region, formula: Formula, points: Array) -> tuple[Array, Array]:
        if region.is_of_conjunctions:
            other = (
                region.other.variables or [] if isinstance(region.other, Concept) else region.other
            )
            return nearest_to_conjunctions(self.h.variables or [], other, points)

        most = len(points) * packed.ball_size(self.h.n, self.radius)
        return with_diagrams([formula], partial(nearest_in, points=points), most)


def _places(scores: Scores, labels: Array) -> Array:
    return np.array(list(map(scores.classes.index, labels.tolist())), int)
