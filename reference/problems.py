"""Finite learning problems: Definitions 1 and 10 to 12, and some ready ones."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations, product
from typing import TYPE_CHECKING, Any

from exact import Distribution, Objective
from exact.errors import brief, listed, require_function, wrong
from exact.limits import check
from exact.numbers import Number, rational, read, whole
from exact.objective import PicklesFunctions
from reference.attacks import Attack
from reference.data import Table, labelled
from reference.learning import Loss, risk, zero_one
from reference.threats import StrongBudget

if TYPE_CHECKING:
    from sympy import Rational

Hypothesis = Callable[[Any], Any]


@dataclass(frozen=True, init=False, repr=False)
class Problem(PicklesFunctions):
    """A distribution over examples (x, y), a class and a loss, as in Section 2.

    A hypothesis is a function of x, a mapping from x, or a row of labels for x = 0, 1, 2...
    """

    data: Distribution
    hypotheses: tuple[Hypothesis, ...]
    loss: Loss

    def __init__(
        self, data: Distribution, hypotheses: Iterable[Any], loss: Loss = zero_one
    ) -> None:
        require_function("loss", loss)
        members = tuple(map(_hypothesis, listed("hypotheses", hypotheses)))
        if not members:
            raise wrong("hypotheses", "a class with at least one member", hypotheses)
        vars(self).update(data=labelled(data), hypotheses=members, loss=loss)

    def risk(self, h: Hypothesis) -> Rational:
        return risk(_hypothesis(h), self.data, self.loss)

    @property
    def realizable(self) -> bool:
        """Definition 1: some hypothesis has risk 0."""
        return any(self.risk(h) == 0 for h in self.hypotheses)

    def consistent(self, training_set: Iterable[Any]) -> Hypothesis:
        """The canonical learner (Definition 12, repaired): the first consistent hypothesis."""
        seen = listed("training_set", training_set)
        for h in self.hypotheses:
            if all(h(x) == y for x, y in seen):
                return h
        raise ValueError(f"the problem must be realizable; no hypothesis fits {brief(seen)}")

    def bad(self, n: int, epsilon: Number) -> Objective:
        """Definition 10: a hypothesis of risk above epsilon is consistent with n examples.

        Its mean is Definition 11's delta. The state is the set of examples seen, as a bit mask.
        """
        threshold = rational(read("epsilon", epsilon))
        if not self.realizable:
            least = min(map(self.risk, self.hypotheses))
            raise ValueError(f"the problem must be realizable; got a least risk of {least}")
        bit = {example: 1 << j for j, example in enumerate(self.data)}
        mistakes = {
            sum(bit[x, y] for x, y in self.data if h(x) != y)
            for h in self.hypotheses
            if self.risk(h) > threshold
        }
        return Objective.from_machine(
            self.data,
            n,
            0,
            lambda seen, example: seen | bit[example],
            lambda seen: any(not seen & wrong_on for wrong_on in mistakes),
        )

    def __repr__(self) -> str:
        return f"<Problem: {len(self.hypotheses):,} hypotheses, data {brief(self.data)}>"


def _hypothesis(h: Any) -> Hypothesis:
    if not callable(h):
        h = Table(h if isinstance(h, Mapping) else dict(enumerate(listed("a hypothesis", h))))
    function: Hypothesis = h
    return function


def _even(
    points: list[Any], concept: Callable[[Any, Any], bool], names: list[Any], target: Any
) -> Problem:
    if target not in names:
        raise wrong("target", f"one of {brief(names)}", target)
    target = names[names.index(target)]
    data = Distribution.uniform((x, int(concept(target, x))) for x in points)
    return Problem(data, [{x: int(concept(name, x)) for x in points} for name in names])


def _size(name: str, value: int, entries: Callable[[int], int]) -> int:
    size = whole(name, value, least=1)
    check("memory", 100 * entries(min(size, 4096)), "The class's table", "use a smaller problem")
    return size


def thresholds(size: int, target: int) -> Problem:
    """x >= t, on even points 0 to size - 1."""
    size = _size("size", size, lambda k: k * k)
    return _even(
        list(range(size)), lambda t, x: x >= t, list(range(size + 1)), whole("target", target)
    )


def intervals(size: int, target: tuple[int, int]) -> Problem:
    """a <= x < b, on even points 0 to size - 1. The empty interval is (0, 0)."""
    size = _size("size", size, lambda k: k**3 // 2)
    ends = [(0, 0), *combinations(range(size + 1), 2)]
    return _even(list(range(size)), lambda e, x: e[0] <= x < e[1], ends, listed("target", target))


def conjunctions(bits: int, target: Iterable[int]) -> Problem:
    """Monotone conjunctions, on the even cube."""
    bits = _size("bits", bits, lambda k: 4**k)
    sets = [set(chosen) for size in range(bits + 1) for chosen in combinations(range(bits), size)]
    points = list(product((0, 1), repeat=bits))
    return _even(points, lambda s, x: all(x[j] for j in s), sets, set(listed("target", target)))


def hidden_point(p: Number, k: int | None = None) -> tuple[Problem, Problem, Attack]:
    """Theorem 16: two problems on the points 1 to k that differ at k alone, and the attack that
    turns point k into (1, 0) while its budget lasts. 1/p < k <= 2/p; by default k is the largest.
    """
    threat = StrongBudget(p)
    if threat.p == 0:
        raise wrong("p", "above 0", p)
    last = _size("k", int(2 / threat.p) if k is None else k, lambda k: k * 2**k)
    if not 1 < last * threat.p <= 2:
        raise wrong("k", "above 1/p and at most 2/p", k)
    points = range(1, last + 1)
    every = [Table(dict(zip(points, row, strict=True))) for row in product((0, 1), repeat=last)]
    zero, one = (Problem(Distribution.uniform((x, c(x)) for x in points), every) for c in every[:2])
    decoy = Distribution({(1, 0): 1})

    def hide(_: None, block: Any, left: int) -> Distribution | None:
        return decoy if block[0] == last and left else None

    return zero, one, Attack(threat, hide, None, lambda _, block: None)
