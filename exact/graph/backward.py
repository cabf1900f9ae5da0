"""The backward pass, which gives every node a value from its children's."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from flint import fmpq

from exact.arithmetic import Packer, Ratios, Rounded
from exact.graph.ladder import Ladder
from exact.graph.layers import Graph
from exact.limits import ENCLOSE, enforce, track
from exact.meter import spend

# From a layer's number and the next layer's values, this layer's, flat, and whether there is one
# for each node. A value must be made of its children's by weighted means and maxima alone.
Rule = Callable[[int, Ratios], tuple[Ratios, bool]]


def admit_pass(n: int, edges: int) -> None:
    """Refuse a backward pass that is too long. Its numbers gain a few bits in each layer."""
    enforce("work", edges * (1 + n // 32), f"A backward pass on {n:,} blocks", ENCLOSE)


def backward(
    graph: Graph, leaves: Ratios, rule: Rule, sizes: list[int], *, packed: bool = True
) -> Iterator[Ratios]:
    """Each layer's values, from the last layer to the first. `sizes` counts each one's edges.

    A caller who goes on to multiply or divide the values saves unpacking them with `packed=False`.
    """
    assert not leaves.bottoms, "the leaves must share one denominator"
    n = len(graph.layers)
    admit_pass(n, sum(sizes))
    spend(50 * n + sum(sizes) * (0.01 + n / 20_000))
    below, scale, packer = leaves.top, leaves.scale, Packer(sizes)
    for i in track(reversed(range(n)), n, "backward pass"):
        values, by_node = rule(i, Ratios(below))  # the scale is long, so it stays outside
        scale *= values.scale
        yield Ratios(values.top, scale)
        keeps_order = graph.layers[i].keeps_order if by_node else bool
        below = packer.ready(below, values.top, keeps_order) if packed else values.top


def backward_in(course: Graph | Ladder, leaves: Any, rule: Callable[[int, Any], Any]) -> Any:
    """The first layer's values, in numbers that need no packing: enclosures, or functions of p."""
    stretches = course.stretches()
    spend(30 * len(course.layers))
    for stretch in track(stretches, len(stretches), "backward pass"):
        (leaves,) = course.enter(stretch, [leaves])
        for i in reversed(stretch):
            leaves = leaves.through(partial(rule, i))
    return leaves


def _honest(graph: Graph, leaves: Ratios, *, packed: bool) -> Iterator[Ratios]:
    def mean(i: int, below: Ratios) -> tuple[Ratios, bool]:
        layer = graph.layers[i]
        return layer.blocks.mean(below.take(layer.children)), False

    sizes = [layer.children.size for layer in graph.layers]
    return backward(graph, leaves, mean, sizes, packed=packed)


def expectation(graph: Graph, leaves: Ratios) -> fmpq:
    """The honest mean. Only one layer is held at a time."""
    return deque(chain([leaves], _honest(graph, leaves, packed=True)), maxlen=1)[0].item()


def averages(graph: Graph, leaves: Ratios) -> list[Ratios]:
    """The honest mean at every node, layer by layer."""
    found, size = [leaves], 0
    for values in _honest(graph, leaves, packed=False):
        size += values.top.nbytes
        enforce("memory", size, "Keeping every partial average", f"{ENCLOSE}, or sample")
        found.append(values)
    return found[::-1]


def enclosed_averages(course: Graph | Ladder, averages: Rounded) -> list[tuple[Rounded, Rounded]]:
    """For each layer, the honest mean at its nodes and at those below, as floats with a bound."""
    found, size = [], 0
    for stretch in course.stretches():
        (averages,) = course.enter(stretch, [averages])
        for layer in (course.layers[i] for i in reversed(stretch)):
            below, averages = averages, averages.take(layer.children).through(layer.blocks.mean)
            found.append((averages, below))
            size += averages.array.nbytes
        enforce("memory", size, "Keeping every partial average", "use fewer blocks")
    return found[::-1]
