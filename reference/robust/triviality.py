"""Only trivial classes are robustly learnable under every distribution."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from exact import Distribution
from exact.bits import Point, as_point
from exact.concepts import Concept, value_at
from exact.errors import pair, wrong
from exact.numbers import whole


@dataclass(frozen=True, eq=False)
class Witness:
    """Two concepts that agree at a point and differ at its neighbour."""

    first: Any
    second: Any
    point: Point
    neighbour: Point

    @property
    def distribution(self) -> Distribution:
        """All mass at the point: no sample tells the two apart, and no h is robust for both."""
        return Distribution({self.point: 1})


def _members(concepts: Iterable[Any]) -> list[Any]:
    if not isinstance(concepts, Iterable) or not (members := list(concepts)):
        raise wrong("concepts", "a class with at least one member", concepts)
    return members


def witness(concepts: Iterable[Any], n: int) -> Witness | None:
    """Why no learner is robust for a class on n bits, or None if the class is trivial."""
    n, distinct = whole("n", n), {}
    for concept in [Concept("a concept", given, n) for given in _members(concepts)]:
        table = concept.table()
        distinct[table.tobytes()] = concept.given, table
        if len(distinct) == 3:  # of three functions, two agree somewhere
            break
    for (first, one), (second, other) in combinations(distinct.values(), 2):
        differs = one != other
        here, there = int(differs.argmin()), int(differs.argmax())
        if differs[here]:
            continue
        while True:  # walk from agreement to disagreement, a bit at a time
            after = here ^ 1 << (here ^ there).bit_length() - 1
            if differs[after]:
                point, neighbour = (
                    tuple(x >> j & 1 for j in reversed(range(n))) for x in (here, after)
                )
                return Witness(first, second, point, neighbour)
            here = after
    return None


def is_trivial(concepts: Iterable[Any], n: int) -> bool:
    """At most two functions, which differ at every point."""
    return witness(concepts, n) is None


def learn_trivial(concepts: Iterable[Any], example: tuple[Iterable[int], int]) -> Any:
    """The member of a trivial class that fits one example (x, label)."""
    x, label = pair("example", example)
    members, point = _members(concepts), as_point("x", x)
    if not is_trivial(members, len(point)):
        raise wrong("concepts", "a trivial class", members)
    (bit,) = as_point("the label", [label])
    for concept in members:
        if value_at("a concept", concept, point) == bit:
            return concept
    raise wrong("example", "labelled by a member of the class", example)
