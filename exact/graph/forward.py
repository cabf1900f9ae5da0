"""The forward pass, which pushes mass through the step laws of a process on a graph."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from exact.arithmetic import Array, Ratios, Rounded
from exact.distribution import Distribution, Outcome, Prefix
from exact.graph.layers import Graph
from exact.limits import enforce, track
from exact.meter import spend


@dataclass(frozen=True, eq=False)
class Step:
    """The moves from some states, each of which plays a block and leads to a child state.

    Either the arrays have a row for each block and a column for each state, or they are flat, and
    `origins` says which of the states each move leaves.
    """

    blocks: Array
    children: Array
    chances: Any
    origins: Array | None = None

    def carry(self, mass: Ratios) -> Ratios:
        """The mass on each move, over one denominator. Dividing first keeps the numbers short."""
        if self.origins is not None:
            carried: Ratios = mass.take(self.origins) * self.chances
            return carried
        bare = Ratios(mass.top, mass.scale, self.chances.bottoms).shared()
        return bare * Ratios(self.chances.top, self.chances.scale)

    def spread(self, by_state: Array) -> Array:
        """For each move, the entry of the state that it leaves."""
        return by_state if self.origins is None else by_state.take(self.origins)


class Move(NamedTuple):
    block: int
    spends: bool  # whether the process counts it against a budget of its own
    child: int


Conduct = dict[int, dict[Move, fmpq]]  # for each honest block, the chance of each move


def gather(keys: Array, flow: Ratios) -> tuple[Array, Ratios]:
    """The distinct keys that any mass flows to, and the total for each."""
    spend(25 + keys.size / 10)
    live = np.flatnonzero(flow.top.array)
    order = live.take(keys.take(live).argsort(kind="stable"))
    ordered, new = keys.take(order), np.ones(len(order), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=new[1:])
    starts = np.flatnonzero(new)
    totals = flow.top.summed(len(order), lambda array: np.add.reduceat(array.take(order), starts))
    return ordered.take(starts), Ratios(totals, flow.scale)


class Process(ABC):
    """A random walk down a graph. Its states are integers, and it starts at 0."""

    graph: Graph

    @abstractmethod
    def step(self, i: int, states: Array) -> Step:
        """The law of block i + 1."""

    @abstractmethod
    def conduct(self, i: int, states: Array) -> Iterable[Conduct]:
        """The same law for each of the states, given the honest block."""

    def nodes(self, i: int, states: Array) -> Array:
        """The states' nodes in layer i."""
        return states % self.graph.width(i)

    def _origin(self) -> tuple[Array, Ratios]:
        return np.zeros(1, np.intp), Ratios.of([fmpq(1)])

    def mean(self) -> fmpq:
        (states, mass), n = self._origin(), len(self.graph.layers)
        for i in track(range(n), n, "forward pass"):
            step = self.step(i, states)
            states, mass = gather(step.children, step.carry(mass))
        return (mass * self.graph.values[self.nodes(n, states)]).sum().item()

    def mean_of(self, leaves: Any) -> Any:
        """The same in other numbers. The steps are found first, and then taken from the last."""
        states, steps, n, edges = np.zeros(1, np.intp), [], len(self.graph.layers), 0
        for i in track(range(n), n, "forward pass"):
            step = self.step(i, states)
            assert step.origins is not None
            enforce(
                "memory", 60 * (edges := edges + len(step.origins)), "Keeping each step", "sample"
            )
            states, children = np.unique(step.children, return_inverse=True)
            order = step.origins.argsort(kind="stable")
            starts = np.flatnonzero(np.diff(step.origins[order], prepend=-1))
            chances = Rounded.of(step.chances) if isinstance(leaves, Rounded) else step.chances
            steps.append((children[order], chances.take(order), starts))
        values = leaves.take(self.nodes(n, states))
        for children, chances, starts in reversed(steps):
            values = values.take(children).through(lambda x, q=chances, s=starts: (x * q).sums(s))
        return values.item()

    def probability(self, sequence: Sequence[Outcome]) -> fmpq:
        states, mass = self._origin()
        for i, block in enumerate(sequence):
            step = self.step(i, states)
            plays = step.blocks == self.graph.position.get(block, -1)
            states, mass = gather(step.children, step.carry(mass) * Ratios.of(plays))
            if not len(states):
                return fmpq(0)
        return mass.sum().item()

    def law(self) -> Distribution:
        """The distribution of the whole sequence."""
        outcomes, n, k = self.graph.outcomes, len(self.graph.layers), len(self.graph.outcomes)
        instead = "ask for the mean or for one sequence's probability, or sample"
        enforce("memory", self.graph.count() * (600 + 16 * n), f"The law of {n:,} blocks", instead)
        spend(self.graph.count() * (1 + n / 4))
        (states, mass), owners = self._origin(), np.zeros(1, np.intp)
        prefixes: list[Prefix] = [()]
        for i in range(n):  # each entry is a state, with the prefix that owns it
            step = self.step(i, states)
            base = int(step.children.max()) + 1
            longer = step.spread(owners) * k + step.blocks
            keys, mass = gather(longer * base + step.children, step.carry(mass))
            longer, states = np.divmod(keys, base)
            kept, owners = np.unique(longer, return_inverse=True)
            prefixes = [(*prefixes[j // k], outcomes[j % k]) for j in kept.tolist()]
        weights = gather(owners, mass)[1].top.array.tolist()
        return Distribution.of_counts(dict(zip(prefixes, map(int, weights), strict=True)))

    def likelihood_ratios(self) -> dict[fmpq, fmpq] | None:
        """Pr[z] over the honest Pr[z], for each value of f(z), in time linear in the graph.

        None if two paths into one state disagree on the ratio, or a block has two moves or none.
        """
        (states, ratio), n = self._origin(), len(self.graph.layers)
        for i, layer in enumerate(self.graph.layers):
            step = self.step(i, states)
            weights = layer.blocks.at(self.nodes(i, states)).weights
            possible = np.broadcast_to(weights > 0, (len(layer.children), len(states)))
            if step.origins is not None:
                moves = np.zeros(possible.shape, int)
                np.add.at(moves, (step.blocks, step.origins), 1)
                if (moves != possible).any():
                    return None
                weights = weights[step.blocks, step.origins % weights.shape[1]]
                flow, children = step.carry(ratio) / weights, step.children
            else:
                relative = step.chances / (weights + Ratios.of(~(weights > 0)))
                flow = replace(step, chances=relative).carry(ratio)[possible]
                children = step.children[possible]
            flow = flow.shared() if flow.bottoms else flow
            states, first, ids = np.unique(children, return_index=True, return_inverse=True)
            ratio = flow[first]
            if (flow.top.array != ratio.top.array[ids]).any():
                return None
        values = self.graph.values[self.nodes(n, states)]
        pairs = set(zip(values.tolist(), ratio.tolist(), strict=True))
        return dict(pairs) if len(dict(pairs)) == len(pairs) else None


class Beside(Process):
    """A process that is played on its own graph, and scored on another with the same blocks."""

    def __init__(self, played: Process, graph: Graph) -> None:
        self.played, self.graph = played, graph
        self._places = np.array([graph.position[outcome] for outcome in played.graph.outcomes])

    def _child(self, i: int, theirs: Any, block: Any, node: Any) -> Any:
        mine = self.graph.layers[i].children[self._places[block], node]
        return theirs * self.graph.width(i + 1) + mine

    def step(self, i: int, states: Array) -> Step:
        theirs, nodes = np.divmod(states, self.graph.width(i))
        step = self.played.step(i, theirs)
        children = self._child(i, step.children, step.blocks, step.spread(nodes))
        return replace(step, blocks=self._places[step.blocks], children=children)

    def conduct(self, i: int, states: Array) -> Iterator[Conduct]:
        theirs, nodes = np.divmod(states, self.graph.width(i))
        places, (distinct, which) = self._places.tolist(), np.unique(theirs, return_inverse=True)
        conducts = list(self.played.conduct(i, distinct))
        for node, conduct in zip(nodes, map(conducts.__getitem__, which), strict=True):
            yield {
                places[honest]: {
                    Move(places[block], spends, int(self._child(i, child, block, node))): chance
                    for (block, spends, child), chance in moves.items()
                }
                for honest, moves in conduct.items()
            }
