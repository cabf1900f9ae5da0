"""The backward pass, which gives every node a value from its children's."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from exact.graph import Blocks, Graph, Layer
from exact.integers import Array
from exact.limits import check, track
from exact.ratios import Ratios


@dataclass(frozen=True, eq=False)
class Choice:
    """What a node rule sees: for each state of a layer, the value after each block.

    With a budget, state `node * (budget + 1) + left` is a node with `left` units to spend.
    """

    blocks: Blocks
    values: Ratios  # a row for each block, a column for each state
    _below: Ratios
    _children: Array
    _width: int

    def paid(self) -> Ratios:
        """`values` with one unit less of budget. With none left, a value that never wins."""
        children = self._children - 1
        children[:, :: self._width] = self._below.top.array.argmin()
        return self._below[children]


def with_budget(layer: Layer, states: Array, width: int) -> Layer:
    """The layer's columns for some states, whose children keep the budget that they have."""
    nodes, left = np.divmod(states, width)
    children = layer.children.take(nodes, axis=1).astype(np.intp) * width + left
    return Layer(children, layer.blocks.at(nodes))


def backward(
    graph: Graph, leaves: Ratios, rule: Callable[[Choice], Ratios], budget: int = 0
) -> Iterator[tuple[Choice, Ratios]]:
    """Each layer's choice and values, from the last layer to the first."""
    width = budget + 1
    widest = max((layer.children.size for layer in graph.layers), default=1)
    check("memory", 64 * widest * width, f"A budget axis of {width:,}", "use fewer blocks")
    values = leaves.rearranged(lambda array: array.repeat(width))
    for layer in track(reversed(graph.layers), len(graph.layers), "backward pass"):
        if budget:
            layer = with_budget(layer, np.arange(layer.children.shape[1] * width), width)
        choice = Choice(layer.blocks, values[layer.children], values, layer.children, width)
        values = rule(choice)
        yield choice, values


def root_value(
    graph: Graph, leaves: Ratios, rule: Callable[[Choice], Ratios], budget: int = 0
) -> fmpq:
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
    for _, values in backward(graph, leaves, _honest):
        size += values.top.nbytes
        check("memory", size, "Keeping every partial average", "use fewer blocks, or sample")
        found.append(values)
    return found[::-1]
