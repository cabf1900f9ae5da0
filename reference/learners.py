"""Running a learner: a scikit-learn estimator, or a function from a training set to a predictor."""

from __future__ import annotations

import copy
import inspect
import pickle
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from exact import Distribution
from exact.definitions import Counted, Definition
from exact.errors import brief, optional, wrong
from exact.graph import Graph
from exact.integers import Array
from exact.ratios import Ratios
from reference.data import Examples, examples, instances

# From a training set to its predictions on the test instances: a law, since a learner may
# return a Distribution over predictors.
Predictions = Callable[[Sequence[Any]], list[tuple[Sequence[Any], Any]]]

_SPOT_CHECKS = 12


def predictions(learner: Any, data: Distribution, test: Any) -> Predictions:
    """`test` is one instance in a list, or a Distribution over examples."""
    if hasattr(learner, "fit"):
        return _estimator(learner, data, test)
    try:
        inspect.signature(learner).bind(None)
    except (TypeError, ValueError):
        must_be = "a scikit-learn estimator, or a function of one training set"
        raise wrong("learner", must_be, learner) from None
    if isinstance(test, Distribution):
        points = [x for x, _ in test]
    else:
        points = list(instances(data.row_like(test[0]))) if isinstance(data, Examples) else test

    def run(training_set: Sequence[Any]) -> list[tuple[Sequence[Any], Any]]:
        found = learner(tuple(training_set))
        law = (
            [(h, found.mass(h)) for h in found] if isinstance(found, Distribution) else [(found, 1)]
        )
        for h, _ in law:
            if not callable(h):
                raise wrong("the learner's result", "a function of x, or a Distribution of them", h)
        return [([h(x) for x in points], mass) for h, mass in law]

    return run


def _as_examples(data: Distribution) -> Examples:
    return data if isinstance(data, Examples) else examples(*zip(*data, strict=True))


def _estimator(learner: Any, data: Distribution, test: Any) -> Predictions:
    base = optional("sklearn.base", "sklearn")
    if isinstance(learner, type):
        raise wrong("learner", f"an instance, such as {learner.__name__}()", learner)
    unfitted, source = base.clone(learner), _as_examples(data)
    X_test = (
        _as_examples(test).at(slice(None))[0]
        if isinstance(test, Distribution)
        else source.row_like(test[0])
    )
    flat = all(isinstance(v, int | float | str | None) for v in vars(unfitted).values())
    fresh = copy.copy if flat else copy.deepcopy  # either is much faster than another clone
    usable: list[bool] = []

    def check_usable() -> None:
        """Raise the estimator's own error if it refuses several classes too."""
        by_label: dict[Any, list[int]] = {}
        for place, (_, label) in enumerate(data):
            by_label.setdefault(label, []).append(place)
        if len(by_label) > 1:
            fresh(unfitted).fit(*source.at([j for rows in by_label.values() for j in rows[:20]]))
        usable.append(True)

    def run(training_set: Sequence[Any]) -> list[tuple[Sequence[Any], Any]]:
        places = getattr(training_set, "places", None)
        X, y = source.at([data.position[e] for e in training_set] if places is None else places)
        try:
            model = fresh(unfitted).fit(X, y)
        except ValueError:
            if not base.is_classifier(unfitted) or len(set(y.tolist())) != 1:
                raise
            if not usable:
                check_usable()
            return [(y[:1].tolist() * X_test.shape[0], 1)]  # one class: the constant hypothesis
        return [(np.ravel(model.predict(X_test)).tolist(), 1)]

    return run


class _Placed(tuple[Any, ...]):
    """A training set that knows its places in the support, since long examples are slow to hash."""

    places: Array

    @staticmethod
    def of(training_set: Array, places: Array) -> _Placed:
        placed = _Placed(training_set.tolist())
        placed.places = places
        return placed


@dataclass(frozen=True)
class Learned(Definition):
    """An objective that runs a learner, and checks first that exact answers make sense."""

    order_invariant: bool

    def evaluate(self, rows: Array) -> Ratios:
        leaves, values = self.tabulate(
            map(_Placed.of, self._support.take(rows), rows), lambda s: brief(tuple(s))
        )
        return values[leaves]

    def _spot_sets(self) -> list[list[Any]]:
        rows = np.random.default_rng(0).integers(len(self.source), size=(_SPOT_CHECKS, self.n))
        return [[self.source.support[j] for j in row] for row in rows]

    def _value(self, training_set: Sequence[Any]) -> Any:
        return self.run([training_set]).item()

    @cached_property
    def _repeatable(self) -> bool:
        def observed(training_set: list[Any]) -> tuple[Any, ...]:
            """A learner with no seed of its own moves a global generator."""
            return self._value(training_set), pickle.dumps(np.random.get_state()), random.getstate()

        return all(observed(chosen) == observed(chosen) for chosen in self._spot_sets())

    def is_repeatable(self) -> bool:
        return self._repeatable

    @cached_property
    def _counted(self) -> Counted:
        def on_counts(counts: Counter[Any]) -> Any:
            return self.function(tuple(counts.elements()))

        return Counted(self.source, self.n, self.bounds, on_counts)

    @property
    def runs(self) -> int | None:
        return self._counted.runs if self.order_invariant else super().runs

    def build(self) -> Graph:
        if not self.is_repeatable():
            raise ValueError(
                "an exact answer needs a learner that repeats itself; got one with unseeded "
                "randomness. Set its random_state, return a Distribution of predictors, or sample."
            )
        if not self.order_invariant:
            return super().build()
        for chosen in self._spot_sets():
            ordered = sorted(chosen, key=self.source.position.__getitem__)
            if len({self._value(s) for s in (chosen, ordered, ordered[::-1])}) > 1:
                raise wrong("order_invariant", "False: the order matters on this set", chosen)
        return self._counted.build()
