"""A process whose step law depends on the honest mean of f before and after each block."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from exact.arithmetic import Array, Ratios, Where
from exact.errors import brief
from exact.graph.forward import Conduct, Move, Process, Step
from exact.graph.ladder import Ladder
from exact.graph.layers import Graph
from exact.graph.objective import Objective
from exact.limits import track
from exact.meter import spend


@dataclass(frozen=True)
class Outlook:
    """Some prefixes of one length, with f's bounds moved to [-1, 1].

    `before` is f's mean after each prefix, and `after` its mean with each block added.
    """

    before: Any
    after: Any
    mean: Callable[[Any], Any]  # over the honest block
    where: Where


def outlook(f: Objective, i: int, nodes: Array) -> Outlook:
    layer, averages = f.graph.layers[i], f.centred_averages
    return Outlook(
        averages[i].take(nodes),
        averages[i + 1].take(layer.children.take(nodes, axis=1)),
        layer.blocks.at(nodes).mean,
        lambda column: f"after {brief(f.graph.prefix(i, nodes[column]))}",
    )


def guided_mean(
    relative_law: Callable[[Outlook], Any], course: Graph | Ladder, leaves: Any, honest: Any
) -> Any:
    """A guided process's mean of f, from the last layer back, so that no layer need be kept.

    `leaves` has f on [0, 1], and `honest` the same in the numbers that the averages are to have.
    The law is worked out for a whole stretch of layers at once.
    """
    stretches, averages = course.stretches(), 2 * honest - 1
    spend(50 * len(course.layers))
    for stretch in track(stretches, len(stretches), "backward pass"):
        averages, leaves = course.enter(stretch, [averages, leaves])
        layers, befores, afters = [course.layers[i] for i in reversed(stretch)], [], []
        for layer in layers:
            afters.append(averages.take(layer.children))
            averages = afters[-1].through(layer.blocks.mean)
            befores.append(averages)
        together, blocks = type(averages).side_by_side, layers[0].blocks
        at = Outlook(together(befores), together(afters), blocks.mean, partial(_within, stretch))
        chances, done = blocks.weigh(relative_law(at)).shared(), 0
        for layer in layers:
            start, done = done, done + layer.children.shape[1]
            leaves = leaves.take(layer.children).mean_under(chances[:, start:done])
    return leaves.item()


def _within(stretch: range, column: int) -> str:
    return f"at a block from {stretch.start + 1:,} to {stretch.stop:,}"


class Guided(Process):
    """Its states are the graph's nodes."""

    def __init__(self, f: Objective) -> None:
        self.f, self.graph = f, f.graph

    @abstractmethod
    def relative_law(self, at: Outlook) -> Ratios:
        """Each block's probability, over its honest one."""

    @abstractmethod
    def replacement(self, at: Outlook) -> tuple[Ratios, Ratios]:
        """The chance that each honest block is drawn anew, and the relative law of that draw."""

    def step(self, i: int, states: Array) -> Step:
        layer = self.graph.layers[i]
        chances = layer.blocks.at(states).weigh(self.relative_law(outlook(self.f, i, states)))
        blocks = np.arange(len(layer.children))[:, None]
        return Step(blocks, layer.children.take(states, axis=1), chances)

    def changes(self, i: int) -> dict[int, dict[int, Ratios]]:
        """At all nodes of a layer whose law is shared, Pr[e is played | d is honest], e != d."""
        layer = self.graph.layers[i]
        dropped, relative = self.replacement(outlook(self.f, i, np.arange(self.graph.width(i))))
        redrawn, support = layer.blocks.weigh(relative + 0 * dropped), layer.blocks.support(0)
        return {d: {e: dropped[d] * redrawn[e] for e in support if e != d} for d in support}

    def conduct(self, i: int, states: Array) -> Iterator[Conduct]:
        layer = self.graph.layers[i]
        dropped, relative = self.replacement(outlook(self.f, i, states))
        redrawn = layer.blocks.at(states).weigh(relative + 0 * dropped)
        for node, drops, draws in zip(states, dropped.columns(), redrawn.columns(), strict=True):
            children = layer.children[:, node].tolist()
            moves = {e: Move(e, False, children[e]) for e in layer.blocks.support(node)}
            yield {
                d: {
                    move: drops[d] * draws[e] + (1 - drops[d]) * (e == d)
                    for e, move in moves.items()
                }
                for d in moves
            }
