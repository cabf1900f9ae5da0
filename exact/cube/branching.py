"""Branch and bound: each set of a few flips after which a forest may prefer a rival class."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from exact.arithmetic import Array
from exact.cube.scores import Forest


class _Leaves(NamedTuple):
    """Those that are still within reach. The last axis of each array runs over them."""

    tree: Array
    value: Array  # what it gives the rival over the label
    needs: Array  # the slots that must yet be flipped, padded with 0
    keeps: Array  # the bits that must not be

    def where(self, chosen: Array) -> _Leaves:
        return _Leaves(*(array.compress(chosen, axis=-1) for array in self))


def candidates(
    forest: Forest,
    x: Array,
    label: int,
    budget: int,
    free: Array,
    pay: Callable[[float], None],
    *,
    dive: bool = False,
) -> Iterator[list[int]]:
    """All sets of up to `budget` of the free bits whose flips may cost x its label.

    A `dive` takes the most promising bit each time, and never turns back. `pay` is told the
    microseconds that each step is about to take.
    """
    slots, bit_of = forest.slots
    pay(100 + slots.size / 100)
    misses = forest.misses(x)
    distance = misses.sum(axis=0)
    near = np.flatnonzero(distance <= budget)
    misses, values = misses.take(near, axis=1), forest.values[near]
    needs = np.sort(slots.take(near, axis=1) * misses, axis=0)[-budget:]
    keeps = np.where(misses, len(x), forest.bits.take(near, axis=1)).astype(np.int32)
    totals = values[distance[near] == 0].sum(axis=0) + forest.bias
    for rival in np.argsort(-totals).tolist():
        if rival == label:
            continue
        leaves = _Leaves(forest.tree[near], values[:, rival] - values[:, label], needs, keeps)
        stack, needed = [(leaves, list[int](), free, True)], forest.needed(label, rival)
        while stack:
            leaves, flipped, undecided, is_new = stack.pop()
            left = budget - len(flipped)
            pay(60 + min(left, len(needs)) * (25 + len(bit_of) / 200) + leaves.needs.size / 30)
            gap, worth = _worth(leaves, bit_of, len(x))
            if is_new and gap >= needed:
                yield flipped
            if not left or not undecided.any() or gap + np.sort(worth)[-left:].sum() < needed:
                continue
            bit = int(np.where(undecided, worth, -1).argmax())
            undecided = undecided & (np.arange(len(x)) != bit)
            is_bit = (bit_of == bit).take(leaves.needs)
            if not dive:
                stack.append((leaves.where(~is_bit.any(axis=0)), flipped, undecided, False))
            after = leaves._replace(needs=leaves.needs * ~is_bit)
            within = (after.needs > 0).sum(axis=0) < left
            after = after.where(within & (after.keeps != bit).all(axis=0))
            stack.append((after, [*flipped, bit], undecided, True))


def _worth(leaves: _Leaves, bit_of: Array, n: int) -> tuple[int, Array]:
    """The gap now, and a worth for each bit, such that no set of flips gains more than its worth.

    Each tree gives credit to its bits, until the gain of each leaf is covered by the credit of the
    bits that it needs. Any way to do so is sound. Leaves that need few bits go first, and what is
    lacking goes to the bit that is worth least, which keeps the largest worths small.
    """
    counts = (leaves.needs > 0).sum(axis=0)
    now = leaves.value[counts == 0]
    gains = leaves.value - now[leaves.tree]
    credit, worth = np.zeros(len(bit_of), np.int64), np.zeros(n + 1, np.int64)
    worth[n] = np.iinfo(np.int64).max  # the padding is never the least
    counts *= gains > 0
    for count in range(1, counts.max() + 1):
        chosen = np.flatnonzero(counts == count)
        needs = leaves.needs.take(chosen, axis=1)
        lack = gains[chosen] - credit[needs].sum(axis=0)
        least = needs[worth[bit_of[needs]].argmin(axis=0), np.arange(len(chosen))]
        more = np.zeros_like(credit)
        np.maximum.at(more, least, lack)
        credit += more
        np.add.at(worth, bit_of, more)
    return int(now.sum()), worth[:n]
