"""Only trivial classes are robustly learnable under every distribution."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from exact import Distribution, pair, whole, wrong
from exact.cube import AnyConcept, Concept, Point, as_point, point_numbered, value_at


@dataclass(frozen=True, eq=False)
class Witness:
    """Two concepts that agree at a point and differ at its neighbour.

    >>> found = witness([Bit(0), Bit(1)], n=2)
    >>> found.point, found.neighbour
    ((0, 0), (0, 1))
    """

    first: AnyConcept
    second: AnyConcept
    point: Point
    neighbour: Point

    @property
    def distribution(self) -> Distribution:
        """All mass at the point: no sample tells the two apart, and no h is robust for both."""
        return Distribution({self.point: 1})


def _members(concepts: Iterable[AnyConcept]) -> list[AnyConcept]:
    if not isinstance(concepts, Iterable) or not (members := list(concepts)):
        raise wrong("concepts", "a class with at least one member", concepts)
    return members


def witness(concepts: Iterable[AnyConcept], n: int) -> Witness | None:
    """Why no learner is robust for a class on n bits, or None if the class is trivial.

    >>> witness([Bit(0), Bit(1)], n=2).point, witness([Bit(0)], n=2)
    ((0, 0), None)
    """
    n, distinct = whole("n", n), {}
    for concept in (Concept("a concept", given, n) for given in _members(concepts)):
        table = concept.table()
        distinct[table.tobytes()] = concept.given, table
        if len(distinct) == 3:  # of three functions, two agree somewhere
            break
    for (first, one), (second, other) in combinations(distinct.values(), 2):
        agree = one == other
        if agree.any():
            x, far = (point_numbered(int(j), n) for j in (agree.argmax(), agree.argmin()))
            for bit in range(n):  # walk from agreement to disagreement, a bit at a time
                neighbour = (*far[: bit + 1], *x[bit + 1 :])
                if not agree.reshape((2,) * n)[neighbour]:
                    return Witness(first, second, x, neighbour)
                x = neighbour
    return None


def is_trivial(concepts: Iterable[AnyConcept], n: int) -> bool:
    """At most two functions, which differ at every point.

    >>> is_trivial([Bit(0), ~Bit(0)], n=2), is_trivial([Bit(0), Bit(1)], n=2)
    (True, False)
    """
    return witness(concepts, n) is None


def learn_trivial(concepts: Iterable[AnyConcept], example: tuple[Iterable[int], int]) -> AnyConcept:
    """The member of a trivial class that fits one example (x, label).

    >>> learn_trivial([Bit(0), ~Bit(0)], ((1, 1), 0))
    ~Bit(0)
    """
    x, label = pair("example", example)
    members, point = _members(concepts), as_point("x", x)
    if not is_trivial(members, len(point)):
        raise wrong("concepts", "a trivial class", members)
    (bit,) = as_point("the label", [label])
    for concept in members:
        if value_at("a concept", concept, point) == bit:
            return concept
    raise wrong("example", "labelled by a member of the class", example)
