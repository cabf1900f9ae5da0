"""A process whose step law depends on the honest mean of f before and after each block."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from exact.arithmetic import Array, Ratios, Where
from exact.errors import brief
from exact.graph.forward import Conduct, Move, Process, Step
from exact.graph.objective import Objective


@dataclass(frozen=True)
class Outlook:
    """Some prefixes of one length, with f's bounds moved to [-1, 1].

    `before` is f's mean after each prefix, and `after` its mean with each block added.
    """

    before: Ratios
    after: Ratios
    mean: Callable[[Ratios], Ratios]  # over the honest block
    where: Where


def outlook(f: Objective, i: int, nodes: Array) -> Outlook:
    layer, averages = f.graph.layers[i], f.centred_averages
    return Outlook(
        averages[i].take(nodes),
        averages[i + 1].take(layer.children.take(nodes, axis=1)),
        layer.blocks.at(nodes).mean,
        lambda column: f"after {brief(f.graph.prefix(i, nodes[column]))}",
    )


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
