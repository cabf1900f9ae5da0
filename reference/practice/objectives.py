"""A learner's loss as an Objective, for a scikit-learn estimator or a plain function."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from flint import fmpq

from exact import (
    Distribution,
    Number,
    Prefix,
    as_outcome,
    brief,
    extra,
    listed,
    pair,
    read,
    require_function,
    require_type,
    whole,
    wrong,
)
from exact.graph import Bounds, Objective, read_bounds
from reference.practice.data import require_like_labels
from reference.practice.estimators import is_estimator, predictions
from reference.practice.learned import Learned
from reference.tampering.learning import (
    Hypothesis,
    Learner,
    Loss,
    chance_of_failing,
    labelled,
    mean_risk,
    zero_one,
)

Score = Callable[[Learner, Distribution, Loss, Prefix], Number]


def _objective(
    score: Score,
    ends: tuple[fmpq, fmpq],
    learner: object,
    data: Distribution,
    n: int,
    target: tuple[object, object] | Distribution,
    loss: Loss,
    bounds: Bounds,
    order_invariant: bool,
) -> Objective:
    """The score is taken on one example, or on a distribution of them."""
    labelled(data)
    require_function("loss", loss)
    low, high = read_bounds(bounds)
    predict = predictions(
        learner, data, target if isinstance(target, Distribution) else [target[0]]
    )
    if (
        loss is zero_one
        and is_estimator(learner)
        and extra("sklearn.base", "sklearn").is_regressor(learner)
    ):
        raise wrong("loss", "given for a regressor, with its bounds", None)
    # A model predicts all test instances at once, so each is known by its place among them.
    weighted = (
        zip((y for _, y in target), target.weights, strict=True)
        if isinstance(target, Distribution)
        else [(target[1], 1)]
    )
    test = Distribution.of_counts({(j, y): weight for j, (y, weight) in enumerate(weighted)})

    def by_place(training_set: Prefix) -> list[tuple[Hypothesis, fmpq]]:
        return [(answers.__getitem__, chance) for answers, chance in predict(training_set)]

    def bounded(prediction: object, label: object) -> fmpq:
        value = read("the loss", given := loss(prediction, label))
        if not low <= value <= high:
            raise wrong("the loss", f"within its bounds [{low}, {high}]", given)
        return value

    f, size = (
        partial(
            score, by_place, test, loss if loss is zero_one and low <= 0 < 1 <= high else bounded
        ),
        whole("n", n, least=int(is_estimator(learner))),
    )
    return Objective.of(Learned(data, size, ends, f, bool(order_invariant), is_estimator(learner)))


def targeted_loss(
    learner: object,
    data: Distribution,
    n: int,
    target: tuple[object, object],
    *,
    loss: Loss = zero_one,
    bounds: Bounds = (0, 1),
    order_invariant: bool = False,
) -> Objective:
    """The loss on `target = (x, y)` after training on n examples. Its mean is Definition 3's error.

    An estimator is cloned for each fit. A classifier that refuses a set with one class is taken
    to predict that class.

    >>> data = examples([[0], [1]], ["a", "b"])
    >>> def first_label(training_set):
    ...     return lambda x: training_set[0].y
    >>> analyze(PTam("1/4"), targeted_loss(first_label, data, 2, target=([0], "a"))).mean
    4/7
    """
    x, y = pair("target", target)
    if getattr(y, "ndim", 0) or isinstance(y, list):
        if len(one := listed("the target's label", y)) != 1:
            raise wrong("the target's label", "one value", y)
        (y,) = one
    labels = list(dict.fromkeys(label for _, label in labelled(data)))
    if y != y or isinstance(y, str) not in {isinstance(label, str) for label in labels}:
        raise wrong("the target's label", f"of the kind in the data, {data.support[0][1]!r}", y)
    ends, target = read_bounds(bounds), (x, as_outcome(y))
    f = _objective(mean_risk, ends, learner, data, n, target, loss, bounds, order_invariant)
    if loss is zero_one and is_estimator(learner) and y not in labels:  # it would always be 1
        raise wrong("the target's label", f"one of the data's, {brief(labels)}", y)
    return f


def _test_set(data: Distribution, test: Distribution | None, loss: Loss) -> Distribution:
    if test is None:
        return labelled(data)
    require_type("test", test, Distribution, "a Distribution, such as examples(X_test, y_test)")
    if loss is zero_one:
        known, tested = ({label for _, label in labelled(part)} for part in (data, test))
        require_like_labels("the test set's labels", known, "the data's", tested)
    return labelled(test)


def learned_risk(
    learner: object,
    data: Distribution,
    n: int,
    *,
    test: Distribution | None = None,
    loss: Loss = zero_one,
    bounds: Bounds = (0, 1),
    order_invariant: bool = False,
) -> Objective:
    """The risk of the hypothesis learned from n examples, on the data or else on `test`.

    >>> data = examples([[0], [1]], ["a", "b"])
    >>> def first_label(training_set):
    ...     return lambda x: training_set[0].y
    >>> learned_risk(first_label, data, n=2).mean
    1/2
    """
    ends, held_out = read_bounds(bounds), _test_set(data, test, loss)
    return _objective(mean_risk, ends, learner, data, n, held_out, loss, bounds, order_invariant)


def failure(
    learner: object,
    data: Distribution,
    n: int,
    epsilon: Number,
    *,
    test: Distribution | None = None,
    strict: bool = False,
    loss: Loss = zero_one,
    bounds: Bounds = (0, 1),
    order_invariant: bool = False,
) -> Objective:
    """The chance that the learned risk is at least epsilon, as in Corollary 8. With `strict`, that
    it is above epsilon, which is the failure of Definitions 2 and 4. The risk is on the data,
    or else on `test`.

    >>> data = examples([[0], [1]], ["a", "b"])
    >>> def first_label(training_set):
    ...     return lambda x: training_set[0].y
    >>> failure(first_label, data, n=2, epsilon="1/2").mean
    1
    """
    threshold = read("epsilon", epsilon)

    def fails(found: fmpq) -> bool:
        return found > threshold if strict else found >= threshold

    score, ends = partial(chance_of_failing, fails), (fmpq(0), fmpq(1))
    held_out = _test_set(data, test, loss)
    return _objective(score, ends, learner, data, n, held_out, loss, bounds, order_invariant)
