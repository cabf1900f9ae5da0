"""Asking a question of f in other numbers than exact ones: enclosures, or functions of p."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from exact.arithmetic import Boxed, Curve, Enclosure, Undecided
from exact.graph.backward import backward_in
from exact.graph.ladder import Ladder
from exact.graph.layers import Graph
from exact.graph.objective import Objective
from exact.limits import enforce

# From a course and f at its leaves, moved to [0, 1], a mean of those.
Question = Callable[[Any, Any], Any]

_MOST_EDGES_FOR_BALLS = 50_000
_BALL_BITS = 256
_NARROW = fmpq(1, 10**9)


def _edges(graph: Graph) -> int:
    return sum(layer.children.size for layer in graph.layers)


def enclosure_of(f: Objective, question: Question, *, needs_the_graph: bool = False) -> Enclosure:
    """In floats. If that leaves it wide for its size and the graph is small, in long balls too."""
    course, leaves = f.in_floats(needs_the_graph=needs_the_graph)
    found = Enclosure(fmpq(0), fmpq(1))
    is_small = isinstance(course, Graph) and _edges(course) <= _MOST_EDGES_FOR_BALLS
    try:
        with np.errstate(all="ignore"):
            found = question(course, leaves).within(*found.ends)
    except Undecided:
        if not is_small:
            raise
    if is_small and found.ends[1] - found.ends[0] > _NARROW * found.ends[1]:
        with ctx.workprec(_BALL_BITS):
            balls = Boxed.of(f.on_unit_scale(f.graph.values), arb)
            found = Enclosure.of(question(course, balls)).within(*found.ends)
    low, high = f.builder.bounds
    scaled: Enclosure = found * (high - low) + low
    return scaled


def curve_of(f: Objective, question: Question) -> Curve:
    """Each layer adds to the degree of a polynomial, and to the length of its coefficients."""
    work = _edges(f.graph) * (100_000 + 10 * f.n**2)
    enforce("work", work, f"A function of p for {f.n:,} blocks", "give p a value")
    low, high = f.builder.bounds
    leaves = Boxed.of(f.on_unit_scale(f.graph.values), Curve.constant)
    with np.errstate(all="ignore"):  # FLINT's root finder leaves the processor's flags set
        found: Curve = question(f.graph, leaves) * (high - low) + low
    return found


def honest_mean(course: Graph | Ladder, leaves: Any) -> Any:
    def mean(i: int, below: Any) -> Any:
        return course.layers[i].blocks.mean(below.take(course.layers[i].children))

    return backward_in(course, leaves, mean).item()
