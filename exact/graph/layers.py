"""The layered graph that every objective becomes. Layer i holds the prefixes of length i."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq

from exact.arithmetic import Array, Ints, Numbers, Ratios
from exact.caching import cached
from exact.distribution import Distribution
from exact.limits import size_power

Support = tuple[int, ...]  # places among a graph's outcomes, in a distribution's own order

_EDGES_AT_ONCE = 2**15


@dataclass(frozen=True, eq=False)
class Blocks:
    """The honest distribution of the next block: one column for all nodes, or one for each."""

    weights: Ratios
    supports: tuple[Support, ...]
    which: Array | None = None  # if there are several supports, each node's
    even: bool = False  # uniform, so that weighing needs no multiplication

    @staticmethod
    def of(distribution: Distribution) -> Blocks:
        k = len(distribution)
        weights = Ratios(Ints.of(distribution.weights), fmpq(1, distribution.total))
        return Blocks(weights.reshape(-1, 1), (tuple(range(k)),), even=distribution.total == k)

    @property
    def varies(self) -> bool:
        return self.weights.shape[1] > 1

    def at(self, nodes: Array) -> Blocks:
        if not self.varies:
            return self
        which = None if self.which is None else self.which[nodes]
        return Blocks(self.weights[:, nodes], self.supports, which)

    def support(self, node: int) -> Support:
        return self.supports[0 if self.which is None else self.which[node]]

    def by_support(self) -> list[tuple[Support, Array | None]]:
        """Each support, and the nodes that have it. None stands for all of them."""
        if self.which is None:
            return [(self.supports[0], None)]
        return [
            (support, np.flatnonzero(self.which == j)) for j, support in enumerate(self.supports)
        ]

    def weigh(self, x: Numbers) -> Numbers:
        """D(d) x(d), for x with a row for each block d."""
        return x * self.weights.scale if self.even else x * self.weights

    def mean(self, x: Numbers) -> Numbers:
        return x.sum() * self.weights.scale if self.even else (x * self.weights).sum()


@dataclass(frozen=True, eq=False)
class Layer:
    """`children[d, node]` is the next layer's node after block d.

    A block that a node cannot draw has the child of one that it can.
    """

    children: Array
    blocks: Blocks

    def keeps_order(self) -> bool:
        """Whether each node's children are, block for block, no earlier than the last node's.

        Then values that are sorted in the next layer are sorted in this one. That is so throughout
        when f is a monotone function of a running total.
        """
        falls = self.children[:, 1:] < self.children[:, :-1]
        return not np.count_nonzero(falls) and not self.blocks.varies


@dataclass(frozen=True, eq=False)
class Graph:
    outcomes: tuple[Any, ...]
    layers: tuple[Layer, ...]
    values: Ratios  # f at the nodes after the last layer
    steps: int = 0  # for a machine, how many of its steps it took to find the states

    @cached
    def position(self) -> dict[Any, int]:
        return {outcome: place for place, outcome in enumerate(self.outcomes)}

    def width(self, i: int) -> int:
        """How many nodes layer i has. The leaves are layer n."""
        return int(
            self.layers[i].children.shape[1] if i < len(self.layers) else self.values.shape[0]
        )

    def leaves_of(self, blocks: Array) -> Array:
        """Where each column of blocks leads."""
        nodes = np.zeros(blocks.shape[1], np.intp)
        for layer, row in zip(self.layers, blocks, strict=True):
            nodes = layer.children[row, nodes]
        return nodes

    def stretches(self) -> list[range]:
        """Runs of layers, from the last, whose nodes may be taken together: they draw alike."""
        found, edges = list[range](), 0
        for i, layer in reversed(list(enumerate(self.layers))):
            edges += layer.children.size
            is_alike = found and layer.blocks is self.layers[i + 1].blocks
            if is_alike and not layer.blocks.varies and edges < _EDGES_AT_ONCE:
                found[-1] = range(i, found[-1].stop)
            else:
                found.append(range(i, i + 1))
                edges = layer.children.size
        return found

    def enter(self, stretch: range, values: list[Any]) -> list[Any]:
        """A stored graph has nothing to get ready."""
        return values

    def count(self) -> int:
        """How many sequences the honest source can give, or a huge number below that."""
        if all(layer.blocks.weights.top.array.all() for layer in self.layers):
            return size_power(len(self.outcomes), len(self.layers))
        counts = np.ones(self.values.shape, object)
        for layer in reversed(self.layers):
            counts = (counts[layer.children] * (layer.blocks.weights.top.array != 0)).sum(axis=0)
        return int(counts[0])

    def prefix(self, i: int, node: int) -> tuple[Any, ...]:
        """Blocks that lead to a node of layer i."""
        blocks = []
        for layer in reversed(self.layers[:i]):
            leads = (layer.children == node) & (layer.blocks.weights.top.array != 0)
            block, node = divmod(int(leads.argmax()), leads.shape[1])
            blocks.append(self.outcomes[block])
        return tuple(reversed(blocks))


@dataclass(frozen=True, eq=False)
class Draft:
    """A layer before merging. `children` is None in a tree, where they follow from position."""

    children: Array | None
    blocks: Blocks
    kinds: Array | None = None  # equal for nodes whose blocks have one distribution


def merge(
    outcomes: tuple[Any, ...], drafts: Sequence[Draft], leaves: Array, values: Ratios
) -> Graph:
    """The graph in which nodes with equal futures are one. Leaf j has `values[leaves[j]]`."""
    layers: list[Layer] = []
    ids, count, settled = leaves, values.shape[0], None
    for draft, later in zip(reversed(drafts), [None, *reversed(drafts)], strict=False):
        if draft is settled:
            layers.append(layers[-1])
            continue
        before = ids
        if draft.children is None:
            children = ids.reshape(-1, len(outcomes)).T
        else:
            children = ids.take(draft.children)
        ids, kept = _equal_columns(children, count, draft.kinds)
        layers.append(Layer(children.take(kept, axis=1), draft.blocks.at(kept)))
        count = len(kept)
        settled = draft if draft is later and np.array_equal(ids, before) else None
    return Graph(outcomes, tuple(reversed(layers)), values)


def _equal_columns(rows: Array, base: int, kinds: Array | None) -> tuple[Array, Array]:
    """Number the distinct columns of digits below `base`, and find one of each."""
    keys, bound = (rows[0], base) if kinds is None else (kinds, int(kinds.max()) + 1)
    for row in rows[1:] if kinds is None else rows:
        if bound * base >= 2**63:
            keys, kept = number_keys(keys, bound)
            bound = len(kept)
        bound *= base
        keys = np.multiply(keys, base, dtype=np.int32 if bound < 2**31 else np.int64)
        keys += row
    return number_keys(keys, bound)


def number_keys(keys: Array, bound: int) -> tuple[Array, Array]:
    """Replace keys below `bound` by their ranks among the distinct ones, and find one of each."""
    if bound <= 4 * len(keys) + 1024:
        places = np.full(bound, -1, np.int32)
        places[keys] = np.arange(len(keys), dtype=np.int32)
        present = places >= 0
        return (present.cumsum(dtype=np.int32) - 1).take(keys), places[present]
    order = keys.argsort(kind="stable")
    ordered, new = keys.take(order), np.empty(len(keys), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=new[1:])
    new[0] = False
    ids = np.empty(len(keys), np.int32)
    ids[order] = np.add.accumulate(new, dtype=np.int32)
    new[0] = True
    return ids, order[new]
