"""The graph of an objective that runs a learner."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np

from exact import brief, cached, enforce, size_power, without_unseeded_draws, wrong
from exact.arithmetic import Array, Ratios
from exact.graph import Builder, Counted, Graph

_LEAST_ORDERS = 256
_WORK_OF_A_FIT = 200_000


class _Placed(tuple[Any, ...]):
    """A training set that knows its places in the support, since long examples are slow to hash."""

    places: Array

    @staticmethod
    def of(training_set: Array, places: Array) -> _Placed:
        placed = _Placed(training_set.tolist())
        placed.places = places
        return placed


@dataclass(frozen=True)
class Learned(Builder):
    """An objective that runs a learner, and checks first that exact answers make sense."""

    order_invariant: bool
    is_estimator: bool

    def evaluate(self, rows: Array) -> Ratios:
        leaves, values = self.tabulate(
            map(_Placed.of, self.outcomes.take(rows), rows), lambda s: brief(tuple(s))
        )
        return values[leaves]

    def repeats(self, count: int) -> int:
        return count

    @cached
    def _counted(self) -> Counted:
        def on_counts(counts: Counter[Any]) -> Any:
            return self.function(tuple(counts.elements()))

        return Counted(self.source, self.n, self.bounds, on_counts)

    @property
    def runs(self) -> int:
        if not self.order_invariant:
            return 1 + 2 * size_power(len(self.source), self.n)
        multisets = self._counted.multisets
        orders = min(
            size_power(len(self.source), self.n), multisets + max(multisets, _LEAST_ORDERS)
        )
        return 1 + self._counted.runs + orders

    def build(self) -> Graph:
        if self.is_estimator:
            instead = "use fewer rows, order_invariant=True, or measure"
            enforce("work", _WORK_OF_A_FIT * self.runs, "Fitting every training set", instead)
        first = np.arange(self.n)[None] % len(self.source)
        without_unseeded_draws(lambda: self.evaluate(first))  # so that a refusal need not wait
        if not self.order_invariant:
            return super().build()
        graph, rows = self._counted.build(), self._other_orders()
        nodes = graph.leaves_of(rows.T)
        if (differs := (self.evaluate(rows) - graph.values[nodes]).top.array != 0).any():
            chosen = tuple(self.outcomes[rows[differs.argmax()]])
            raise wrong("order_invariant", "False: the order matters on this set", chosen)
        return graph

    def _other_orders(self) -> Array:
        """Every training set if they are few. Else each multiset reversed, and shuffled ones."""
        k, multisets = len(self.source), self._counted.multisets
        shuffles = max(multisets, _LEAST_ORDERS)
        if size_power(k, self.n) <= multisets + shuffles:
            return np.array(list(product(range(k), repeat=self.n)), np.intp)
        enforce("memory", 48 * self.n * shuffles, "Trying other orders", "use sample")
        falling = np.array(list(combinations_with_replacement(range(k)[::-1], self.n)))
        shuffled = np.random.default_rng(0).permuted(np.resize(falling, (shuffles, self.n)), axis=1)
        return np.concatenate([falling, shuffled])
