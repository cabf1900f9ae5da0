"""When a backward pass turns its numbers into limbs, and when it carries them."""

from __future__ import annotations

from collections.abc import Callable

from exact.arithmetic.integers import MACHINE_BITS, PYTHON, Array, Ints, admit
from exact.arithmetic.limbs import ROOM, WIDTHS, Limbs

WIDE_LAYER = 200  # with fewer edges a layer, numpy's cost for a call outweighs the gain


class Packer:
    def __init__(self, edges: list[int]) -> None:
        self.edges, self.total = list(edges), sum(edges)  # of the layers to come, the next last
        self.growth = 1  # the most that one layer has multiplied the bound by

    def ready(self, before: Ints, after: Ints, keeps_order: Callable[[], bool]) -> Ints:
        """`after`, which a layer's rule made of `before`, with room for the next layer."""
        self.total -= self.edges.pop()
        if not self.edges:
            return after
        if isinstance(before, Limbs) and isinstance(after, Limbs):
            self.growth = max(self.growth, -(-after.most // before.most))
            if after.most * self.growth > ROOM:
                admit(self.edges[-1], after.bound, PYTHON)
                after = after.carried()
            if before.trend and keeps_order():
                after.trend = before.trend
            return after
        if self.total < WIDE_LAYER * len(self.edges):
            return after
        self.growth = max(self.growth, int(-(-after.bound // before.bound)))
        bits = (after.bound * self.growth).bit_length()
        width = min(WIDTHS[-1], (ROOM // self.growth).bit_length() - 1)
        splitting = after.shape[0] * (bits // WIDTHS[0])
        if bits <= MACHINE_BITS or width not in WIDTHS or self.total < 4 * splitting:
            return after
        admit(self.edges[-1], after.bound, PYTHON)
        limbs = Limbs.split(after, width)
        limbs.trend = _trend(after.array)
        return limbs


def _trend(values: Array) -> int:
    if (values[1:] >= values[:-1]).all():
        return 1
    return -1 if (values[1:] <= values[:-1]).all() else 0
