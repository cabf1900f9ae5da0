"""The elimination learner for monotone conjunctions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from exact import listed, pair, whole, wrong
from exact.cube import MonotoneConjunction, as_point


def eliminate(training_set: Iterable[tuple[Any, Any]], n: int) -> MonotoneConjunction:
    """Start from all n bits, and drop each one that is 0 in a positive example.

    >>> eliminate([((1, 0, 1), 1), ((0, 0, 0), 0)], n=3)
    MonotoneConjunction([0, 2])
    """
    kept = set(range(whole("n", n)))
    for x, label in (pair("each example", e) for e in listed("training_set", training_set)):
        if len(point := as_point("x", x)) != n:
            raise wrong("x", f"{n} bits long", point)
        if as_point("each label", [label])[0]:
            kept = {v for v in kept if point[v]}
    return MonotoneConjunction(kept)
