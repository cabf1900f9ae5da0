"""The reduction from PAC learning to robust learning, from Section 6 of the JMLR paper."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from attrs import field, frozen

from exact import Distribution, whole, wrong
from exact.cube import AnyConcept, BitDistribution, Point, as_point, pointwise, value_at


def _repeats(k: int) -> int:
    return whole("k", k)


@frozen
class Reduction:
    """Each bit is repeated 2k + 1 times, and the label follows.

    >>> Reduction(k=1).encode((0, 1), label=1)
    (0, 0, 0, 1, 1, 1, 1)
    """

    k: int = field(converter=_repeats)

    def encode(self, x: Iterable[int], label: int) -> Point:
        """phi_k(x), for `label = c(x)`."""
        repeated = (bit for bit in as_point("x", x) for _ in range(2 * self.k + 1))
        return (*repeated, *as_point("label", [label]))

    def decode(self, z: Iterable[int]) -> Point:
        """The majority of each group. The last bit is ignored."""
        point, width = as_point("z", z), 2 * self.k + 1
        if not point or (len(point) - 1) % width:
            raise wrong("z's length", f"one more than a multiple of {width}", len(point))
        starts = range(0, len(point) - 1, width)
        return tuple(int(sum(point[j : j + width]) > self.k) for j in starts)

    def concept(self, c: AnyConcept) -> Callable[[Iterable[int]], int]:
        """c' = c after the majority."""
        return lambda z: int(value_at("c", c, self.decode(z)))

    def distribution(self, distribution: BitDistribution, c: AnyConcept) -> Distribution:
        """D', the distribution of phi_k(x)."""
        return pointwise(distribution).map(lambda x: self.encode(x, value_at("c", c, x)))

    def recover(self, robust: AnyConcept) -> Callable[[Iterable[int]], int]:
        """A hypothesis for the original problem, from a robust one for the lifted problem."""
        return lambda x: int(value_at("robust", robust, self.encode(x, 0)))
