"""Dice with exact rational weights, and the one source that the sampler rolls them with."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from flint import fmpq

from exact.arithmetic import Array, Ratios
from exact.caching import cached, memo
from exact.limits import enforce

AGAIN = -1  # what an attempt gives for a row that must try again
MANY = 4096  # from this many draws on, it pays to spend fewer random bits on each

Attempt = Callable[["Source", Array], Array]


def admit_rounds(rounds: int) -> None:
    """Refuse a rejection loop that goes on for too long."""
    enforce("work", 500_000 * rounds, f"Rejecting {rounds:,} times in a row", "cut the loop sooner")


class Dice:
    """A die for each column. `edges[j]` is the probability of a face up to j."""

    def __init__(self, edges: Ratios) -> None:
        self.edges, self.faces = edges, edges.shape[0] + 1

    @staticmethod
    def weighted(weights: Ratios) -> Dice:
        return Dice(weights.cumsum()[:-1])

    @staticmethod
    @memo
    def of(chances: tuple[fmpq, ...]) -> Dice:
        return Dice.weighted(Ratios.of(chances).reshape(-1, 1))

    @staticmethod
    def coins(heads: Ratios) -> Dice:
        return Dice(heads.reshape(1, -1))

    @staticmethod
    @memo
    def coin(heads: fmpq) -> Dice:
        return Dice.coins(Ratios.of([heads]))

    @staticmethod
    @memo
    def tails_in_a_row(heads: fmpq, most: int) -> Dice:
        """How many tails come before a coin's first heads, counted up to `most`."""
        return Dice(Ratios.of([1 - (1 - heads) ** (j + 1) for j in range(most)]).reshape(-1, 1))

    def exact_edges(self, die: int) -> list[fmpq]:
        edges: list[fmpq] = self.edges[:, die].tolist()
        return edges

    @cached
    def is_fair_coin(self) -> bool:
        return self.faces == 2 and self.exact_edges(0) == [fmpq(1, 2)]

    @cached
    def marks(self) -> Array:
        """The first 32 bits of each edge."""
        marks: Array = (self.edges * 2**32).floor().array.astype(np.int64).clip(0, 2**32 - 1)
        return marks.astype(np.uint32)

    @cached
    def table(self) -> Array:
        """A lone die's face for each 16 leading bits, or -1 where an edge begins with them."""
        marks = self.marks[:, 0] >> 16
        faces = np.arange(self.faces, dtype=np.int8 if self.faces < 128 else np.int32)
        table = faces.repeat(np.diff([0, *marks.tolist(), 2**16]))
        table[marks] = -1
        return table


class Source(ABC):
    """`runs` counts the runs of f that were made with this source."""

    runs: int | fmpq = 0

    @abstractmethod
    def roll(self, dice: Dice, which: Array | int) -> Array:
        """Roll the dice with these numbers, or roll a lone die this many times."""

    def toss(self, coins: Dice, which: Array | int) -> Array:
        heads: Array = self.roll(coins, which) == 0
        return heads

    def toss_each(self, chances: Ratios) -> Array:
        """One toss for each of these chances of heads."""
        return self.toss(Dice.coins(chances), np.arange(chances.shape[0]))

    def heads(self, chance: fmpq, size: int) -> Array:
        """The places of the heads among `size` tosses of a coin."""
        if size < MANY or 4 * chance > 1 or chance.height_bits() > 256:  # gaps need its powers
            return self.toss(Dice.coin(chance), size).nonzero()[0]
        return self.heads_by_gaps(chance, size, 64)

    def heads_by_gaps(self, chance: fmpq, size: int, longest: int) -> Array:
        """The same law, from one roll for each run of up to `longest` tails."""
        die, last, found = Dice.tails_in_a_row(chance, longest), -1, []
        rate = chance / (1 - (1 - chance) ** longest) if chance else fmpq(1, longest)
        while last < size - 1:
            tails = self.roll(die, int((rate * (size - 1 - last)).ceil()))
            is_heads = tails < longest
            ends = (tails + is_heads).astype(np.intp)
            ends[0] += last
            last = int(ends.cumsum(out=ends)[-1])
            inside = ends.searchsorted(size)
            found.append(ends[:inside][is_heads[:inside]])
        return np.concatenate(found)

    def until(self, attempt: Attempt, rows: Array) -> Array:
        """Each row's first result that is not AGAIN. An attempt must keep no memory."""
        results, pending = np.empty(len(rows), np.intp), np.arange(len(rows))
        rounds = 0
        while len(pending):
            admit_rounds(rounds := rounds + 1)
            results[pending] = found = attempt(self, rows.take(pending))
            pending = pending.compress(found == AGAIN)
        return results
