"""Every way to give a function of n bits, behind one interface."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from exact.arithmetic import Array
from exact.caching import cached
from exact.cube import fitted, opaque, packed
from exact.cube.bits import Point, as_bits
from exact.cube.building import Fitted
from exact.cube.families import Halfspace, MonotoneConjunction, Threshold
from exact.cube.formulas import Bit, Constant, Formula, Opaque, Rows, as_formula, joined
from exact.cube.opaque import BATCH_BITS, INSTEAD, AnyConcept
from exact.cube.scores import Linear, Scores
from exact.errors import brief
from exact.limits import TooLarge, enforce, track
from exact.meter import met, spend

_TIES_CHECKED, _ROWS_CHECKED = 64, 256  # in a batch


class Concept:
    """A formula, a Boolean array, a fitted model or a function of a tuple, on n bits."""

    def __init__(self, name: str, given: AnyConcept, n: int, dtype: DTypeLike = np.int64) -> None:
        """`dtype` is what a model gets its bits as, unless its structure is read."""
        met(bits=n)
        spend(15)
        self.name, self.n, self.written = name, n, as_formula(name, given)
        self.written.fit_to(name, n)
        self.given = self.written.given if isinstance(self.written, Opaque) else self.written
        self.variables = sorted(given.variables) if isinstance(given, MonotoneConjunction) else None
        self.dtype, self._spot_checks_left = dtype, 2

    @property
    def names(self) -> tuple[str, ...]:
        """Of the columns that its models were fitted on."""
        if self.variables is not None:
            return ()
        models = (step.given for step in self.written.steps if isinstance(step, Opaque))
        return one_order(tuple(getattr(model, "feature_names_in_", ())) for model in models)

    @property
    def is_array(self) -> bool:
        return isinstance(self.given, np.ndarray)

    @cached
    def scores(self) -> Scores | None:
        if isinstance(self.given, Halfspace):
            return fitted.of_halfspace(self.given, self.n)
        return fitted.of_model(self.name, self.given, self.n)

    @cached
    def formula(self) -> Formula | None:
        """The same with each model read by its structure, if that leaves no opaque part."""
        if not any(isinstance(step, Opaque) for step in self.written.steps):
            return self.written
        try:
            return self.written.worked_out(_Reading(self))
        except _Unreadable:
            return None

    def answers(self, points: Array) -> Array:
        """What it says of each row of bits, given as uint8. A model's may be any label."""
        if self.variables is not None:
            return np.asarray(points[:, self.variables].all(axis=1))
        batch = max(1, BATCH_BITS // max(1, self.n, len(self.written.steps) // 8))
        parts = [self._answers(points[j : j + batch]) for j in range(0, len(points), batch)]
        return np.concatenate(parts) if parts else np.zeros(0, bool)

    def _answers(self, points: Array) -> Array:
        if not isinstance(self.written, Opaque):
            spend(len(self.written.steps) * len(points) / 300)
            return self.written.worked_out(Rows(self.name, points))
        if opaque.is_model(self.given) and not self.scores:
            return self._spot_checked(points)
        if isinstance(self.scores, Linear) and self.scores.slack:
            for z in points[self.scores.are_tied(points)][:_TIES_CHECKED]:
                opaque.answer_at_a_tie(self.name, self.given, z)
        return opaque.answers(self.name, self.given, points)

    def _spot_checked(self, points: Array) -> Array:
        ask = partial(opaque.answers, self.name, self.given, dtype=self.dtype)
        said = ask(points)
        if self._spot_checks_left:
            self._spot_checks_left -= 1
            first = said[:_ROWS_CHECKED]
            opaque.require_row_by_row(self.name, first, lambda rows: ask(points[rows]))
        return said

    def on(self, points: Array) -> Array:
        """Its answers, which must be bits."""
        return as_bits(f"the values of {self.name}", self.answers(points))

    def admit(self) -> None:
        """Refuse a whole cube that is past the limits."""
        opaque.admit_cube(self.n)
        if self.variables is None and not self.is_array:
            what = f"Running {self.name} on the cube of {self.n} bits"
            enforce("calls", 1 << self.n, what, INSTEAD)

    def is_same_as(self, other: object) -> bool:
        """Whether it is that very concept, and known to repeat itself."""
        return isinstance(other, Concept) and other.given is self.given and self.formula is not None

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
        if self.is_array:
            return np.asarray(self.given).reshape(-1)
        self.admit()
        size = 1 << self.n
        if self.variables is not None:
            table = np.zeros((2,) * self.n, bool)
            table[tuple(1 if j in self.variables else slice(None) for j in range(self.n))] = True
            return table.reshape(-1)
        spend(size / 4)
        starts = range(0, size, 2**16)
        parts = (packed.points(self.n, start, min(size, start + 2**16)) for start in starts)
        return np.concatenate([self.on(part) for part in track(parts, len(starts), "running")])


def one_order(namings: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    """Bits go by position, so no name may stand at two positions."""
    first, *others = [names for names in namings if names] or [()]
    for other in others:
        if any(name != theirs for name, theirs in zip(first, other, strict=False) if name in other):
            raise ValueError(
                "the models and the data must have their columns in one order; "
                f"got {brief(first)} and {brief(other)}"
            )
    return first


def concepts_on(
    h: AnyConcept, c: AnyConcept, n: int, names: tuple[str, ...]
) -> tuple[Concept, Concept]:
    """A hypothesis and a target on the same n bits, which may have names."""
    pair = Concept("h", h, n), Concept("c", c, n)
    one_order([names, *(concept.names for concept in pair)])
    return pair


class _Unreadable(Exception):
    pass


@dataclass(frozen=True)
class _Reading:
    """Builds a formula again, with its models' structure in their place."""

    concept: Concept
    bit, constant, joined = Bit, Constant, staticmethod(joined)

    def choice(self, test: Formula, yes: Formula, no: Formula) -> Formula:
        return test & yes | ~test & no

    def at_least(self, tests: Sequence[Formula], weights: Sequence[int], threshold: int) -> Formula:
        return Threshold(tests, weights, threshold)

    def opaque(self, given: AnyConcept) -> Formula:
        whole = self.concept
        scores = (whole if given is whole.given else Concept(whole.name, given, whole.n)).scores
        if scores is None or list(scores.classes) not in ([0], [1], [0, 1]):
            raise _Unreadable
        return Fitted.of(given, scores)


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

    @cached
    def formula(self) -> Formula | None:
        if self.concept.is_same_as(self.other):
            return Constant(False)
        other = self.other.formula if isinstance(self.other, Concept) else Constant(self.other)
        return (
            None if self.concept.formula is None or other is None else self.concept.formula ^ other
        )

    @property
    def fits_the_cube(self) -> bool:
        try:
            for concept in self.concepts:
                concept.admit()
        except TooLarge:
            return False
        return True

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
