"""What a finished diagram tells: its mass, and the nearest of its points to any other."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from flint import fmpq

from exact.arithmetic import Array
from exact.cube.diagrams import FALSE, TRUE, Diagrams
from exact.cube.scores import FAR
from exact.limits import enforce
from exact.meter import spend

_INSTEAD = "call estimate_robust_risk"


def masses(diagrams: Diagrams, roots: Sequence[int], ones: Sequence[fmpq]) -> list[fmpq]:
    """The probability of each, when bit j is 1 with probability `ones[j]`."""
    chances = [(int(ones[bit].p), int(ones[bit].q)) for bit in diagrams.order]
    total, nodes = math.prod(bottom for _, bottom in chances), diagrams.below(roots)
    enforce("digits", total.bit_length() * 3 // 10, "The diagram's mass", _INSTEAD)
    enforce("memory", len(nodes) * total.bit_length() // 8, "The diagram's mass", _INSTEAD)
    spend(len(nodes) * (0.5 + total.bit_length() / 2000))
    weights = {FALSE: 0, TRUE: total}
    for node in nodes[2:]:
        top, bottom = chances[diagrams.place[node]]
        if_0 = weights[diagrams.low[node]]
        weights[node] = if_0 + (weights[diagrams.high[node]] - if_0) // bottom * top
    return [fmpq(weights[root], total) for root in roots]


def nearest_in(diagrams: Diagrams, root: int, points: Array) -> tuple[Array, Array]:
    """For each point, its distance to the diagram's nearest, and that one."""
    nodes = np.array(diagrams.below([root]))
    size = len(nodes) * len(points)
    enforce("work", 10 * size, "Searching the diagram", _INSTEAD)
    spend(30 * len(diagrams.order) + size / 100)
    place = np.array(diagrams.place)[nodes]
    children = nodes.searchsorted(np.array([diagrams.low, diagrams.high]).T[nodes])
    by_place = np.argsort(place)[:-2]
    groups = np.split(by_place, np.flatnonzero(np.diff(place[by_place])) + 1)
    layers = [(diagrams.order[place[group[0]]], group) for group in groups if len(group)]
    start = int(nodes.searchsorted(root))

    def search(batch: Array) -> tuple[Array, Array]:
        flips = np.zeros((len(nodes), len(batch)), np.int32)  # from each node to a true end
        flips[FALSE] = FAR
        for bit, layer in reversed(layers):
            if_0, if_1 = flips[children[layer].T]
            flips[layer] = np.minimum(if_0 + batch[:, bit], if_1 + (1 - batch[:, bit]))
        moved, at = batch.copy(), np.full(len(batch), start)
        for bit, layer in layers:
            rows = np.flatnonzero(place[at] == place[layer[0]])
            unchanged = children[at[rows], batch[rows, bit]]
            moved[rows, bit] ^= flips[unchanged, rows] > flips[at[rows], rows]
            at[rows] = children[at[rows], moved[rows, bit]]
        return flips[start], moved

    found = [search(batch) for batch in np.array_split(points, min(len(points), 1 + size // 2**24))]
    return np.concatenate([d for d, _ in found]), np.concatenate([z for _, z in found])
