"""The backward pass, which gives every node a value from its children's."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain

from flint import fmpq

from exact.arithmetic import Packer, Ratios
from exact.graph.layers import Graph
from exact.limits import enforce, track
from exact.meter import spend

# From a layer's number and the next layer's values, this layer's, flat, and whether there is one
# for each node. A value must be made of its children's by weighted means and maxima alone.
Rule = Callable[[int, Ratios], tuple[Ratios, bool]]


def admit_pass(n: int, edges: int) -> None:
    """Refuse a backward pass that is too long. Its numbers gain a few bits in each layer."""
    enforce("work", edges * (1 + n // 32), f"A backward pass on {n:,} blocks", "use fewer blocks")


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
        enforce("memory", size, "Keeping every partial average", "use fewer blocks, or sample")
        found.append(values)
    return found[::-1]
