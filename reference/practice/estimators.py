"""Running a learner: a scikit-learn estimator, or a function from a training set to a predictor."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from flint import fmpq

from exact import Distribution, extra, wrong
from reference.practice.data import Examples, as_examples
from reference.practice.rows import instances, pick

# From a training set to its predictions on the test instances: a law, since a learner may
# return a Distribution over predictors.
Predictions = Callable[[Sequence[Any]], list[tuple[Sequence[object], fmpq]]]


def is_estimator(learner: object) -> bool:
    return hasattr(learner, "fit")


def predictions(learner: Any, data: Distribution, test: Any) -> Predictions:
    """`test` is one instance in a list, or a Distribution over examples."""
    if is_estimator(learner):
        return _estimator(learner, data, test)
    try:
        inspect.signature(learner).bind(None)
    except (TypeError, ValueError):
        must_be = "a scikit-learn estimator, or a function of one training set"
        raise wrong("learner", must_be, learner) from None
    if isinstance(test, Distribution):
        points = [x for x, _ in test]
        if isinstance(data, Examples) and test is not data:
            points = list(instances(data.rows_like(test)))
    else:
        points = list(instances(data.row_like(test[0]))) if isinstance(data, Examples) else test

    def run(training_set: Sequence[Any]) -> list[tuple[Sequence[object], fmpq]]:
        found = learner(tuple(training_set))
        law = (
            [(h, found.mass(h)) for h in found]
            if isinstance(found, Distribution)
            else [(found, fmpq(1))]
        )
        for h, _ in law:
            if not callable(h):
                raise wrong("the learner's result", "a function of x, or a Distribution of them", h)
        return [([h(x) for x in points], mass) for h, mass in law]

    return run


def _estimator(learner: Any, data: Distribution, test: Any) -> Predictions:
    base = extra("sklearn.base", "sklearn")
    if isinstance(learner, type):
        raise wrong("learner", f"an instance, such as {learner.__name__}()", learner)
    unfitted, source = base.clone(learner), as_examples(data)
    X_test = source.rows_like(test) if isinstance(test, Distribution) else source.row_like(test[0])
    flat = all(isinstance(v, int | float | str | None) for v in vars(unfitted).values())
    fresh = copy.copy if flat else copy.deepcopy  # either is much faster than another clone
    usable: list[bool] = []
    pairwise, idle_seed = _is_pairwise(unfitted), _draws_an_idle_seed(unfitted)
    if pairwise and (len(source.X.shape) != 2 or source.X.shape[0] != source.X.shape[1]):
        raise wrong("X's shape", "square, for a precomputed metric or kernel", source.X.shape)

    def seen_by_model(X: Any, places: Any) -> Any:
        """With a precomputed metric, the features are the distances to the training rows."""
        return pick(X.T, source.rows[places]).T if pairwise else X

    def fit(places: Any) -> Any:
        (X, y), state = source.at(places), np.random.get_state() if idle_seed else None
        model = fresh(unfitted)
        model.fit(seen_by_model(X, places), y)
        if state:
            np.random.set_state(state)
        return model

    def check_usable() -> None:
        """Raise the estimator's own error if it refuses several classes too."""
        by_label: dict[Any, list[int]] = {}
        for place, (_, label) in enumerate(source):
            by_label.setdefault(label, []).append(place)
        if len(by_label) > 1:
            fit([j for rows in by_label.values() for j in rows[:20]])
        usable.append(True)

    def run(training_set: Sequence[Any]) -> list[tuple[Sequence[object], fmpq]]:
        places = getattr(training_set, "places", None)
        if places is None:
            places = [data.position[example] for example in training_set]
        try:
            model = fit(places)
        except ValueError:
            labels = set(source.y[source.rows[places]].tolist())
            if not base.is_classifier(unfitted) or len(labels) != 1:
                raise
            if not usable:
                check_usable()
            return [([*labels] * X_test.shape[0], fmpq(1))]  # one class: the constant hypothesis
        X = pick(X_test, np.arange(X_test.shape[0]))  # a model may write over what it is given
        answers = np.ravel(model.predict(seen_by_model(X, places))).tolist()
        if len(answers) != X.shape[0]:
            raise wrong("the model's predictions", "one for each row", answers)
        return [(answers, fmpq(1))]

    return run


def _is_pairwise(estimator: Any) -> bool:
    has_tags = hasattr(estimator, "__sklearn_tags__")
    return has_tags and bool(estimator.__sklearn_tags__().input_tags.pairwise)


def _draws_an_idle_seed(estimator: Any) -> bool:
    """Whether the only unseeded parts are support vector machines that never use their seed."""
    svm = extra("sklearn.svm", "sklearn")
    parts = [part for part in (estimator, *estimator.get_params().values()) if hasattr(part, "fit")]
    idle = [
        isinstance(part, svm.SVC | svm.NuSVC | svm.SVR | svm.NuSVR) and part.probability is not True
        for part in parts
        if getattr(part, "random_state", 0) is None
    ]
    return bool(idle) and all(idle)
