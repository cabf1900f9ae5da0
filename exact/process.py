"""The forward pass, which pushes mass through the step laws of a process on a graph."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq

from exact.distribution import Distribution
from exact.graph import Blocks, Graph
from exact.integers import Array
from exact.limits import check, track
from exact.ratios import Ratios


@dataclass(frozen=True, eq=False)
class Step:
    """One block, from some states. Move j emits outcome j mod k and leads to `children[j]`."""

    children: Array
    honest: Blocks
    law: Ratios  # a row for each move, a column for each state


def _carry(mass: Ratios, law: Ratios) -> Ratios:
    """mass * law over one denominator. Dividing first keeps the numbers short."""
    bare = Ratios(mass.top, mass.scale, law.bottoms).shared()
    return bare * Ratios(law.top, law.scale)


def _gather(keys: Array, flow: Ratios) -> tuple[Array, Ratios]:
    """The distinct keys that any mass flows to, and the total for each."""
    live = np.flatnonzero(flow.top.array)
    order = live.take(keys.take(live).argsort(kind="stable"))
    ordered, new = keys.take(order), np.ones(len(order), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=new[1:])
    starts = np.flatnonzero(new)
    totals = flow.top.summed(len(order), lambda array: np.add.reduceat(array.take(order), starts))
    return ordered.take(starts), Ratios(totals, flow.scale)


class Process(ABC):
    """A random walk down a graph. Its states are integers: the nodes, unless it says otherwise."""

    graph: Graph
    start = 0

    @abstractmethod
    def step(self, i: int, states: Array) -> Step:
        """The law of block i + 1."""

    def leaves(self, states: Array) -> Array:
        """The graph's nodes for the states after the last block."""
        return states

    def _origin(self) -> tuple[Array, Ratios]:
        return np.array([self.start]), Ratios.of([fmpq(1)])

    def mean(self) -> fmpq:
        (states, mass), n = self._origin(), len(self.graph.layers)
        for i in track(range(n), n, "forward pass"):
            step = self.step(i, states)
            states, mass = _gather(step.children, _carry(mass, step.law))
        return (mass * self.graph.values[self.leaves(states)]).sum().item()

    def probability(self, places: Sequence[int]) -> fmpq:
        """The probability of a sequence, given as places among the graph's outcomes."""
        (states, mass), k = self._origin(), len(self.graph.outcomes)
        for i, place in enumerate(places):
            step = self.step(i, states)
            states, mass = _gather(step.children[place::k], _carry(mass, step.law)[place::k])
            if not len(states):
                return fmpq(0)
        return mass.sum().item()

    def law(self) -> Distribution:
        """The distribution of the whole sequence."""
        outcomes, n, k = self.graph.outcomes, len(self.graph.layers), len(self.graph.outcomes)
        instead = "ask for the mean or for one sequence's probability, or sample"
        (states, mass), owners = self._origin(), np.zeros(1, np.intp)
        prefixes: list[tuple[Any, ...]] = [()]
        check("memory", self.count() * (600 + 16 * n), f"The law of {n:,} blocks", instead)
        for i in range(n):  # each entry is a state, with the prefix that owns it
            step = self.step(i, states)
            moves, base = len(step.children), int(step.children.max()) + 1
            longer = owners * k + (np.arange(moves) % k)[:, None]
            keys, mass = _gather(longer * base + step.children, _carry(mass, step.law))
            longer, states = np.divmod(keys, base)
            kept, owners = np.unique(longer, return_inverse=True)
            prefixes = [(*prefixes[j // k], outcomes[j % k]) for j in kept.tolist()]
        weights = _gather(owners, mass)[1].top.array.tolist()
        return Distribution._of(dict(zip(prefixes, map(int, weights), strict=True)))

    def count(self) -> int:
        """How many sequences the honest source can give, or a huge number below that."""
        if all(layer.blocks.weights.top.array.all() for layer in self.graph.layers):
            return int(len(self.graph.outcomes) ** min(len(self.graph.layers), 4096))
        counts = np.ones(self.graph.values.shape, object)
        for layer in reversed(self.graph.layers):
            counts = (counts[layer.children] * (layer.blocks.weights.top.array != 0)).sum(axis=0)
        return int(counts[0])

    def likelihood_ratios(self) -> dict[fmpq, fmpq] | None:
        """Pr[z] over the honest Pr[z], for each value of f(z), in time linear in the graph.

        None if two paths into one state disagree on the ratio.
        """
        states, ratio = self._origin()
        k = len(self.graph.outcomes)
        for i in range(len(self.graph.layers)):
            step = self.step(i, states)
            if len(step.children) > k:
                return None
            weights = step.honest.weights
            possible = weights > 0
            relative = step.law / (weights + Ratios.of(~possible))
            possible = np.broadcast_to(possible, step.children.shape)
            flow = _carry(ratio, relative)[possible]
            states, first, ids = np.unique(
                step.children[possible], return_index=True, return_inverse=True
            )
            ratio = flow[first]
            if (flow.top.array != ratio.top.array[ids]).any():
                return None
        pairs = set(
            zip(self.graph.values[self.leaves(states)].tolist(), ratio.tolist(), strict=True)
        )
        return dict(pairs) if len(dict(pairs)) == len(pairs) else None
