"""The states of a weighted sum on its way to a threshold: what is still lacking after each term."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from exact.arithmetic import Array
from exact.meter import spend

_NEVER, _ALREADY = 0, 1  # the first two states after any term
Step = tuple[list[int], list[int]]  # each other state's next one, without the term and with it


def remainders(weights: Sequence[int], threshold: int, most: int) -> tuple[int, list[Step]] | None:
    """The first state, and a step for each term. None if there are over `most` states."""
    kind = np.int64 if sum(map(abs, weights)) + abs(threshold) < 2**62 else object
    most //= 1 if kind is np.int64 else 4
    sums = _sums_of_the_rest(weights, kind, most)
    low, high = sum(w for w in weights if w < 0), sum(w for w in weights if w > 0)

    def states(lacks: Array, done: int) -> tuple[Array, list[int]]:
        """What the open ones lack, and the state of each."""
        spend(30 + len(lacks) / 10)
        is_open, numbers = (lacks > low) & (lacks <= high), np.where(lacks > high, _NEVER, _ALREADY)
        lacks = lacks[is_open]
        if done in sums:  # two that the same sums make up for are one state
            lacks = sums[done][sums[done].searchsorted(lacks)]
        distinct, places = np.unique(lacks, return_inverse=True)
        numbers[is_open] = 2 + places
        return distinct, numbers.tolist()

    lacks, (first,) = states(np.array([threshold], kind), 0)
    steps = []
    for done, weight in enumerate(weights, 1):
        if (most := most - len(lacks)) < 0:
            return None
        low, high, count = low - min(weight, 0), high - max(weight, 0), len(lacks)
        lacks, numbers = states(np.concatenate([lacks, lacks - weight]), done)
        steps.append((numbers[:count], numbers[count:]))
    return first, steps


def _sums_of_the_rest(weights: Sequence[int], kind: type, most: int) -> dict[int, Array]:
    """By the number of terms done, for as many of the last terms as there is room."""
    sums = {}
    rest: Array = np.zeros(1, kind)
    for done in reversed(range(len(weights))):
        if (most := most - len(rest)) < 0:
            break
        spend(10 + len(rest) / 10)
        both = np.sort(np.concatenate([rest, rest + weights[done]]), kind="stable")
        sums[done] = rest = both[np.append(True, both[1:] != both[:-1])]
    return sums
