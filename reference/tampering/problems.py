"""Finite learning problems: Definitions 1 and 10 to 12, and Theorem 16's."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import product
from typing import TYPE_CHECKING, Any

from attrs import field, frozen

from exact import (
    Distribution,
    Number,
    Outcome,
    PicklesFunctions,
    Table,
    brief,
    is_function,
    listed,
    rational,
    read,
    wrong,
)
from exact.graph import Objective
from reference.tampering.learning import Hypothesis, Loss, labelled, risk, zero_one

if TYPE_CHECKING:
    from sympy import Rational


def _hypothesis(h: Any) -> Hypothesis:
    if not callable(h):
        h = Table(h if isinstance(h, Mapping) else dict(enumerate(listed("a hypothesis", h))))
    function: Hypothesis = h
    return function


def _class(hypotheses: Iterable[object]) -> tuple[Hypothesis, ...]:
    if not (members := tuple(map(_hypothesis, listed("hypotheses", hypotheses)))):
        raise wrong("hypotheses", "a class with at least one member", hypotheses)
    return members


@frozen(slots=False, repr=False)
class Problem(PicklesFunctions):
    """A distribution over examples (x, y), a class and a loss, as in Section 2.

    A hypothesis is a function of x, a mapping from x, or a row of labels for x = 0, 1, 2...

    >>> problem = Problem(Distribution.uniform([(0, 0), (1, 1)]), [[0, 1], [0, 0]])
    >>> problem.bad(n=3, epsilon=0).mean
    1/8
    """

    data: Distribution = field(converter=labelled)
    hypotheses: tuple[Hypothesis, ...] = field(converter=_class)
    loss: Loss = field(default=zero_one, validator=is_function)

    def risk(self, h: Hypothesis) -> Rational:
        return risk(_hypothesis(h), self.data, self.loss)

    @property
    def realizable(self) -> bool:
        """Definition 1: some hypothesis has risk 0."""
        return any(self.risk(h) == 0 for h in self.hypotheses)

    def consistent(self, training_set: Iterable[Any]) -> Hypothesis:
        """The first consistent hypothesis. Definition 12 asks for risk 0, which is an erratum."""
        seen = listed("training_set", training_set)
        for h in self.hypotheses:
            if all(h(x) == y for x, y in seen):
                return h
        raise ValueError(f"the problem must be realizable; no hypothesis fits {brief(seen)}")

    def bad(self, n: int, epsilon: Number) -> Objective:
        """Definition 10: a hypothesis of risk above epsilon is consistent with n examples.

        Its mean is Definition 11's delta. The machine's state is the set of bad hypotheses that
        are consistent so far.
        """
        threshold = rational(read("epsilon", epsilon))
        if not self.realizable:
            least = min(map(self.risk, self.hypotheses))
            raise ValueError(f"the problem must be realizable; got a least risk of {least}")
        bad = [h for h in self.hypotheses if self.risk(h) > threshold]
        fitting = {
            (x, y): frozenset(j for j, h in enumerate(bad) if h(x) == y) for x, y in self.data
        }

        def step(consistent: frozenset[int], example: Outcome) -> frozenset[int]:
            return consistent & fitting[example]

        return Objective.from_machine(self.data, n, frozenset(range(len(bad))), step, bool)

    def __repr__(self) -> str:
        return f"<Problem: {len(self.hypotheses):,} hypotheses, data {brief(self.data)}>"


def two_targets(k: int) -> tuple[Problem, Problem]:
    """Theorem 16's problems: uniform on 1 to k, with labels 0, or 0 but for k. 1/p < k <= 2/p."""
    points = range(1, k + 1)
    every = [Table(dict(zip(points, row, strict=True))) for row in product((0, 1), repeat=k)]
    c0, c1 = [(x, 0) for x in points], [(x, int(x == k)) for x in points]
    return Problem(Distribution.uniform(c0), every), Problem(Distribution.uniform(c1), every)


def hide(k: int, honest: Outcome, left: int) -> Distribution | None:
    """Theorem 16's Tam: turn point k into (1, 0). The paper's (0, 0) is not in the support."""
    return Distribution({(1, 0): 1}) if honest[0] == k and left > 0 else None
