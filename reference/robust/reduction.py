"""The poster's reduction from PAC learning to robust learning."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from exact import Distribution
from exact.bits import BitDistribution, Point, as_point, pointwise
from exact.concepts import Concept
from exact.errors import wrong
from exact.numbers import whole


def _value(name: str, concept: Any, x: Point) -> int:
    return int(Concept(name, concept, len(x)).on(np.array([x], np.uint8))[0])


@dataclass(frozen=True, init=False)
class Reduction:
    """Each bit is repeated 2k + 1 times, and the label follows."""

    k: int

    def __init__(self, k: int) -> None:
        vars(self)["k"] = whole("k", k)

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

    def concept(self, c: Any) -> Callable[[Iterable[int]], int]:
        """c' = c after the majority."""
        return lambda z: _value("c", c, self.decode(z))

    def distribution(self, distribution: BitDistribution, c: Any) -> Distribution:
        """D', the distribution of phi_k(x)."""
        return pointwise(distribution).map(lambda x: self.encode(x, _value("c", c, x)))

    def recover(self, robust: Any) -> Callable[[Iterable[int]], int]:
        """A hypothesis for the original problem, from a robust one for the lifted problem."""
        return lambda x: _value("robust", robust, self.encode(x, 0))
