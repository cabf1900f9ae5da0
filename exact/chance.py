"""The sampler's one source of randomness: dice with exact rational weights."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np
from flint import fmpq

from exact.integers import Array
from exact.ratios import Ratios

AGAIN = -1  # what an attempt gives for a row that must try again

Attempt = Callable[["Source", Array], Array]


class Dice:
    """A die for each column. `edges[j]` is the probability of a face up to j."""

    def __init__(self, edges: Ratios) -> None:
        self.edges = edges
        self._near: dict[tuple[int, int], tuple[int, list[fmpq]]] = {}
        self.faces = edges.shape[0] + 1
        self.dtype = np.dtype(np.uint16 if self.faces <= 4 else np.uint32)

    @staticmethod
    def weighted(weights: Ratios) -> Dice:
        return Dice(weights.cumsum()[:-1])

    @staticmethod
    def coins(heads: Ratios) -> Dice:
        return Dice(heads.reshape(1, -1))

    @staticmethod
    @lru_cache(maxsize=64)
    def coin(heads: fmpq) -> Dice:
        return Dice.coins(Ratios.of([heads]))

    def exact_edges(self, die: int) -> list[fmpq]:
        edges: list[fmpq] = self.edges[:, die].tolist()
        return edges

    def near(self, die: int, leading: int) -> tuple[int, list[fmpq]]:
        """How many edges have smaller leading bits than these, and the edges that have these."""
        if (die, leading) not in self._near:
            marks = self.marks[:, die]
            edges = self.edges[marks == leading, die].tolist()
            self._near[die, leading] = int((marks < leading).sum()), edges
        return self._near[die, leading]

    @cached_property
    def marks(self) -> Array:
        """The leading bits of each edge."""
        span = 256**self.dtype.itemsize
        marks: Array = (self.edges * span).floor().array.astype(np.int64).clip(0, span - 1)
        return marks.astype(self.dtype)


class Source(ABC):
    """`runs` counts the runs of f that were made with this source."""

    runs: int | fmpq = 0

    @abstractmethod
    def roll(self, dice: Dice, which: Array | int) -> Array:
        """Roll the dice with these numbers, or roll a lone die this many times."""

    def toss(self, coins: Dice, which: Array | int) -> Array:
        heads: Array = self.roll(coins, which) == 0
        return heads

    def until(self, attempt: Attempt, rows: Array) -> Array:
        """Each row's first result that is not AGAIN. An attempt must keep no memory."""
        results, pending = np.empty(len(rows), np.intp), np.arange(len(rows))
        while len(pending):
            results[pending] = found = attempt(self, rows[pending])
            pending = pending[found == AGAIN]
        return results


class Random(Source):
    """Exact draws. A few random bits nearly always decide, and a tie draws more."""

    def __init__(self, seed: np.random.SeedSequence) -> None:
        self.words = np.random.SFC64(seed).random_raw

    def roll(self, dice: Dice, which: Array | int) -> Array:
        count = which if isinstance(which, int) else len(which)
        bits = self.words(count * dice.dtype.itemsize // 8 + 1).view(dice.dtype)[:count]
        if isinstance(which, int) and dice.faces > 16:
            marks = dice.marks[:, 0]
            faces = marks.searchsorted(bits)
            tied = marks.take(faces, mode="clip") == bits
        else:
            faces = np.zeros(count, np.int8 if dice.faces < 128 else np.intp)
            tied = np.zeros(count, bool)
            for row in dice.marks:
                marks = row[0] if isinstance(which, int) else row.take(which)
                faces += (bits > marks).view(np.int8)
                tied |= bits == marks
        for j in tied.nonzero()[0].tolist():
            faces[j] = self._break_tie(dice, 0 if isinstance(which, int) else which[j], bits[j])
        return faces

    def _break_tie(self, dice: Dice, die: int, leading: int) -> int:
        """Extend a uniform number's bits until no edge lies among the values that it may have."""
        below, edges = dice.near(int(die), int(leading))
        width = fmpq(1, 256**dice.dtype.itemsize)
        low = int(leading) * width
        while any(low < edge < low + width for edge in edges):
            width /= 2**64
            low += int(self.words()) * width
        return below + sum(edge <= low for edge in edges)
