"""The backward pass, which gives every node a value from its children's."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from exact.graph import Blocks, Graph, Layer
from exact.integers import Array, Ints
from exact.limits import check, track
from exact.packing import Packer
from exact.ratios import Ratios


@dataclass(eq=False, slots=True)
class Choice:
    """What a node rule sees: for each state of a layer, the value after each block, in some unit.

    With a budget, state `node * (budget + 1) + left` is a node with `left` units to spend.
    """

    blocks: Blocks
    values: Ratios  # a row for each block, a column for each state
    _below: Ints  # the next layer, and with a budget a zero after it
    _children: Array
    _width: int

    def paid(self) -> Ratios:
        """`values` with one unit less of budget. With none left it is 0, which never wins."""
        if self._width == 1:
            return 0 * self.values
        children = self._children - 1
        children[:, :: self._width] = -1
        return Ratios(self._below.take(children))


# A node's value must be made of its children's by weighted means and maxima, with no constant.
Rule = Callable[[Choice], Ratios]


def with_budget(layer: Layer, states: Array, width: int) -> Layer:
    """The layer's columns for some states, whose children keep the budget that they have."""
    nodes, left = np.divmod(states, width)
    children = layer.children.take(nodes, axis=1).astype(np.intp) * width + left
    return Layer(children, layer.blocks.at(nodes))


def admit_pass(n: int, edges: int) -> None:
    """Refuse a backward pass that is too long. Its numbers gain a few bits in each layer."""
    check("work", edges * (1 + n // 32), f"A backward pass on {n:,} blocks", "use fewer blocks")


def backward(
    graph: Graph, leaves: Ratios, rule: Rule, budget: int = 0, *, packed: bool = True
) -> Iterator[tuple[Choice, Ratios]]:
    """Each layer's choice and values, from the last layer to the first.

    With a budget, no leaf may be below 0. A caller who goes on to multiply or divide the values
    saves unpacking them with `packed=False`.
    """
    assert not leaves.bottoms, "the leaves must share one denominator"
    width = budget + 1
    edges = [layer.children.size * width for layer in graph.layers]
    check("memory", 64 * max(edges, default=1), f"A budget axis of {width:,}", "use fewer blocks")
    admit_pass(len(edges), sum(edges))
    below, scale = leaves.top.moved(leaves.top.array.repeat(width)), leaves.scale
    packer = Packer(edges)
    for layer in track(reversed(graph.layers), len(graph.layers), "backward pass"):
        if budget:
            layer = with_budget(layer, np.arange(layer.children.shape[1] * width), width)
            below = below.with_zero()
        after = Ratios(below.take(layer.children))  # the scale is long, so it stays outside
        values = rule(choice := Choice(layer.blocks, after, below, layer.children, width))
        scale *= values.scale
        yield choice, Ratios(values.top, scale)
        below = packer.ready(layer, below, values.top) if packed else values.top


def root_value(graph: Graph, leaves: Ratios, rule: Rule, budget: int = 0) -> fmpq:
    """The value of the empty prefix with the whole budget. Only one layer is held at a time."""
    last = deque(backward(graph, leaves, rule, budget), maxlen=1)
    return last[0][1].item(budget) if last else leaves.item()


def _honest(choice: Choice) -> Ratios:
    return choice.blocks.mean(choice.values)


def expectation(graph: Graph, leaves: Ratios) -> fmpq:
    return root_value(graph, leaves, _honest)


def averages(graph: Graph, leaves: Ratios) -> list[Ratios]:
    """The honest mean at every node, layer by layer."""
    found, size = [leaves], 0
    for _, values in backward(graph, leaves, _honest, packed=False):
        size += values.top.nbytes
        check("memory", size, "Keeping every partial average", "use fewer blocks, or sample")
        found.append(values)
    return found[::-1]
