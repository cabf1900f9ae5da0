"""Batches of sequences that grow a block at a time. A block is a place among `outcomes`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import fmpq

from exact.arithmetic import Array, Ints, Ratios, Rounded
from exact.caching import memo
from exact.chance.dice import Dice, Source
from exact.distribution import Distribution
from exact.graph import Blocks, Graph, Ladder, Machine, Objective, Outlook, outlook
from exact.limits import enforce


def die(distribution: Distribution) -> Dice:
    """A die whose faces are the support."""
    return _die(distribution.weights, distribution.total)


@memo
def _die(weights: tuple[int, ...], total: int) -> Dice:
    return Dice.weighted(Ratios(Ints.of(weights), fmpq(1, total)).reshape(-1, 1))


class Walk(ABC):
    outcomes: Sequence[Any]

    def __init__(self, f: Objective, size: int) -> None:
        self.f, self.size, self.length = f, size, 0
        self.blocks = np.empty((f.n, size), np.int8 if len(self.outcomes) < 128 else np.int32)

    @abstractmethod
    def draw(self, source: Source, rows: Array | None = None) -> Array:
        """An honest next block for these rows, or for all."""

    def advance(self, blocks: Array) -> None:
        self.blocks[self.length] = blocks
        self.length += 1


class GraphWalk(Walk):
    """Knows each row's node in the objective's graph.

    Looking up every row's child is slow, and few rows need theirs. So a row keeps a short number
    for an earlier node and its blocks since, and one table says where each such route ends.
    """

    def __init__(self, f: Objective, size: int) -> None:
        self.outcomes = f.graph.outcomes
        widest = max((layer.children.size for layer in f.graph.layers), default=1)
        self._routes: Array = np.zeros(size, np.uint16 if widest < 2**16 else np.intp)
        self._ends: Array = np.zeros(1, np.intp)
        self._dice: dict[Blocks, Dice] = {}
        super().__init__(f, size)

    def nodes(self, rows: Array | None = None) -> Array:
        return self._ends.take(self._routes if rows is None else self._routes.take(rows))

    def outlook(self) -> Outlook:
        """At every node of the current layer."""
        return outlook(self.f, self.length, np.arange(self.f.graph.width(self.length)))

    def toss(self, source: Source, coins: Dice, rows: Array, blocks: Array) -> Array:
        """For each row, the coin of its node and block, among coins made from `outlook`."""
        width = self.f.graph.width(self.length)
        return source.toss(coins, blocks.astype(np.intp) * width + self.nodes(rows))

    def draw(self, source: Source, rows: Array | None = None) -> Array:
        blocks = self.f.graph.layers[self.length].blocks
        if blocks not in self._dice:
            self._dice[blocks] = Dice.weighted(blocks.weights)
        if blocks.varies:
            return source.roll(self._dice[blocks], self.nodes(rows))
        return source.roll(self._dice[blocks], self.size if rows is None else len(rows))

    def advance(self, blocks: Array) -> None:
        by_node = self.f.graph.layers[self.length].children.T.astype(np.intp, order="C")
        if len(self._ends) * len(self.outcomes) <= min(2**16, self.size // 8):
            self._ends = by_node.take(self._ends, axis=0).ravel()
        else:
            self._routes = self._ends.astype(self._routes.dtype).take(self._routes)
            self._ends = by_node.ravel()
        self._routes *= len(self.outcomes)
        self._routes += blocks.astype(self._routes.dtype)
        super().advance(blocks)


class BlindWalk(Walk):
    """Never builds the graph. It can only run f."""

    @staticmethod
    def of(f: Objective, size: int) -> BlindWalk:
        return _ProductWalk(f, size) if f.is_product else _ChainWalk(f, size)

    def rollouts(self, source: Source, rows: Array, blocks: Array | None = None) -> Ratios:
        """f on a random continuation of each row, after one more block if that is given."""
        source.runs += len(rows)
        return self._continued(source, rows, blocks)

    def mean_of(
        self, runs: int, source: Source, rows: Array, blocks: Array | None = None
    ) -> Ratios:
        """The mean of that many rollouts for each row, with f's bounds moved to [-1, 1]."""
        enforce("calls", runs, "One estimate", "use a larger epsilon, or Rollouts()")
        total, at_once = Ratios.of(np.zeros(len(rows), int)), 2**20 // (len(rows) * self.f.n) + 1
        for done in range(0, runs, at_once):
            count = min(at_once, runs - done)
            candidates = None if blocks is None else np.tile(blocks, count)
            total += (
                self.rollouts(source, np.tile(rows, count), candidates).reshape(count, -1).sum()
            )
        return self.f.centred(total / runs)

    @abstractmethod
    def _continued(self, source: Source, rows: Array, blocks: Array | None) -> Ratios: ...

    @abstractmethod
    def distribution(self, row: int) -> Distribution:
        """The honest distribution of a row's next block."""

    @abstractmethod
    def place(self, outcome: Any) -> int: ...


class _ProductWalk(BlindWalk):
    def __init__(self, f: Objective, size: int) -> None:
        self._source: Distribution = f.builder.source
        self.outcomes, self._die = self._source.support, die(self._source)
        super().__init__(f, size)

    def distribution(self, row: int) -> Distribution:
        return self._source

    def place(self, outcome: Any) -> int:
        return self._source.position[outcome]

    def draw(self, source: Source, rows: Array | None = None) -> Array:
        return source.roll(self._die, self.size if rows is None else len(rows))

    def _continued(self, source: Source, rows: Array, blocks: Array | None) -> Ratios:
        known = [self.blocks[: self.length].take(rows, axis=1)]
        known += [] if blocks is None else [blocks[None]]
        missing = self.f.n - sum(map(len, known))
        rest = source.roll(self._die, missing * len(rows)).reshape(missing, len(rows))
        return self.f.builder.evaluate(np.concatenate([*known, rest]).T)


class _ChainWalk(BlindWalk):
    """For a source that is not a product. Outcomes are numbered as they turn up."""

    def __init__(self, f: Objective, size: int) -> None:
        assert isinstance(f.builder, Machine)
        self._machine, self._states = f.builder, [f.builder.start] * size
        self._places: dict[Any, int] = {}
        self.outcomes: list[Any] = []
        super().__init__(f, size)
        self.blocks = self.blocks.astype(np.int32)

    def distribution(self, row: int) -> Distribution:
        return self._machine.distribution(self._states[row])

    def place(self, outcome: Any) -> int:
        if outcome not in self._places:
            self._places[outcome] = len(self.outcomes)
            self.outcomes.append(outcome)
        return self._places[outcome]

    def _draw(self, source: Source, states: list[Any]) -> Array:
        groups: dict[Any, list[int]] = {}
        for j, state in enumerate(states):
            groups.setdefault(state, []).append(j)
        blocks = np.empty(len(states), np.intp)
        for state, members in groups.items():
            law = self._machine.distribution(state)
            places = np.array([self.place(outcome) for outcome in law])
            blocks[members] = places[source.roll(die(law), len(members))]
        return blocks

    def _after(self, states: list[Any], blocks: Array) -> list[Any]:
        pairs = zip(states, blocks.tolist(), strict=True)
        return [self._machine.advance(state, self.outcomes[block]) for state, block in pairs]

    def draw(self, source: Source, rows: Array | None = None) -> Array:
        return self._draw(source, self._states if rows is None else [self._states[j] for j in rows])

    def advance(self, blocks: Array) -> None:
        self._states = self._after(self._states, blocks)
        super().advance(blocks)

    def _continued(self, source: Source, rows: Array, blocks: Array | None) -> Ratios:
        states = [self._states[j] for j in rows]
        for _ in range(self.length, self.f.n):
            states = self._after(states, self._draw(source, states) if blocks is None else blocks)
            blocks = None
        leaves, values = self._machine.tabulate(states)
        return values[leaves]


class EnclosedWalk(Walk):
    """Knows f's partial averages along each row only as floats with a bound, which stay short."""

    def __init__(self, f: Objective, size: int) -> None:
        self._course, self._averages = f.enclosed_averages
        self._inner = (
            GraphWalk(f, size) if isinstance(self._course, Graph) else BlindWalk.of(f, size)
        )
        self.f, self.size, self.length = f, size, 0
        self.outcomes, self.blocks = self._inner.outcomes, self._inner.blocks
        self._counts = np.zeros(size, np.intp)

    def draw(self, source: Source, rows: Array | None = None) -> Array:
        return self._inner.draw(source, rows)

    def advance(self, blocks: Array) -> None:
        self._inner.advance(blocks)
        self._counts += blocks
        self.length += 1

    def averages(self, rows: Array, blocks: Array) -> tuple[Rounded, Rounded]:
        """Of these rows now, and after these blocks, on the scale [-1, 1]."""
        i = self.length
        if isinstance(self._inner, GraphWalk):
            nodes = self._inner.nodes(rows)
            return self._averages[i][0].take(nodes), self._averages[i][1].take(
                self._course.layers[i].children[blocks, nodes]
            )
        before, after = self._averages[i]
        assert isinstance(self._course, Ladder)
        nodes, last = self._counts[rows] - self._course.firsts[i], len(before.array) - 1
        return before.take(nodes.clip(0, last)), after.take((nodes + blocks).clip(0, last))
