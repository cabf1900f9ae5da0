"""From a formula to a diagram: the order of the bits, the size limit, and a model's ties."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any, NoReturn, TypeVar

import numpy as np
from attrs import frozen
from flint import fmpq

from exact.arithmetic import Array
from exact.caching import cached
from exact.cube.diagrams import FALSE, TRUE, Diagrams, OutOfRoom
from exact.cube.formulas import Bit, Constant, Formula
from exact.cube.nodes import masses
from exact.cube.opaque import AnyConcept, answer_at_a_tie
from exact.cube.orders import orders
from exact.cube.scores import Scores
from exact.limits import TooLarge, current_limits

T = TypeVar("T")

_STEP_BYTES = 256  # a result and perhaps a node, in dicts that grow by doubling
_FIRST_ROOM = 2**13
_LEADERS_SHARE = 8
_MOST_TIES = 1000


class _Workshop(Diagrams):
    """Diagrams that remember the formulas that they were made of."""

    def __init__(self, order: Sequence[int]) -> None:
        super().__init__(order)
        self.built: dict[int, int] = {}
        self.roots: list[int] = []

    def opaque(self, given: AnyConcept) -> NoReturn:
        raise TypeError("a diagram needs a formula with no opaque part")

    def rank(self) -> tuple[int, int]:
        """Least for the one that has built most, and of those for the smallest."""
        return -len(self.built), len(self.below(self.roots))


def with_diagrams(formulas: Sequence[Formula], job: Callable[..., T], most: float) -> T:
    """`job(diagrams, *nodes)`, with a node for each formula, or TooLarge past `most` steps.

    Each order works on it in turn, in ever more room. The one that has got furthest gets most.
    """
    allowed, room = current_limits().memory, _FIRST_ROOM
    most = min(max(most, room), allowed // _STEP_BYTES)
    with ExitStack() as stack:
        rivals = [stack.enter_context(closing(_Workshop(order))) for order in orders(formulas)]
        stack.enter_context(_recursion_room(len(rivals[0].order)))
        while True:
            room = int(min(room, most) if len(rivals) > 1 else most)
            for rank, workshop in enumerate(rivals):
                workshop.room = room // _LEADERS_SHARE if rank else room
                with suppress(OutOfRoom):
                    workshop.roots = [x.worked_out(workshop, workshop.built) for x in formulas]
                    return job(workshop, *workshop.roots)
            if room == most:
                raise TooLarge(
                    f"The diagram needs more than the limit of {allowed:,} bytes. "
                    "Raise it with `with reference.limits(memory=...)`, "
                    "or call estimate_robust_risk."
                )
            rivals.sort(key=_Workshop.rank)
            room *= 4


@contextmanager
def _recursion_room(depth: int) -> Iterator[None]:
    """Calls from Python to Python use none of the machine's stack, so any depth is safe."""
    sys.setrecursionlimit(sys.getrecursionlimit() + depth)
    try:
        yield
    finally:
        sys.setrecursionlimit(sys.getrecursionlimit() - depth)


@frozen(repr=False, slots=False, eq=False)
class Fitted(Formula):
    """A model with two classes, read by its structure. It is only ever made into a diagram."""

    given: AnyConcept
    reads: Array
    sure: Formula  # where it says 1 however it rounds
    possible: Formula

    @staticmethod
    def of(model: AnyConcept, scores: Scores) -> Formula:
        if len(scores.classes) == 1:
            return Constant(bool(scores.classes[0]))
        at_least, least = scores.gap_at_least(), scores.needed(0, 1)
        if not scores.slack:
            return at_least(least)
        return Fitted(model, scores.reads, at_least(least + 2 * scores.slack), at_least(least))

    @cached
    def parts(self) -> Sequence[Formula]:
        return [self.sure, self.possible, *map(Bit, np.flatnonzero(self.reads).tolist())]

    def value(self, logic: Any, parts: Sequence[int]) -> int:
        """Where rounding decides, the model is asked."""
        ones, possible, *bits = parts
        tied, n = logic.joined("^", [ones, possible]), len(self.reads)
        if masses(logic, [tied], [fmpq(1, 2)] * n)[0] * 2 ** len(bits) > _MOST_TIES:
            raise TooLarge(
                f"The model's scores tie on over {_MOST_TIES:,} points, and there its rounding "
                "decides. Write it as a Halfspace, or call estimate_robust_risk."
            )
        while tied != FALSE:
            z = _a_point(logic, tied, n)
            values = z[self.reads].tolist()
            point = logic.joined(
                "&",
                [TRUE, *(logic.choice(bit, v, 1 - v) for bit, v in zip(bits, values, strict=True))],
            )
            tied = logic.joined("^", [tied, point])
            if answer_at_a_tie("the model", self.given, z):
                ones = logic.joined("|", [ones, point])
        return ones


def _a_point(diagrams: Diagrams, node: int, n: int) -> Array:
    z = np.zeros(n, np.uint8)
    while node != TRUE:
        is_one = diagrams.low[node] == FALSE
        z[diagrams.order[diagrams.place[node]]] = is_one
        node = diagrams.high[node] if is_one else diagrams.low[node]
    return z
