"""A learner's loss as an objective: Definitions 3 and 4, and Corollaries 7 and 8."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from flint import fmpq

from exact import Distribution, Objective
from exact.errors import brief, listed, optional, pair, require_function, wrong
from exact.numbers import Number, read, whole
from exact.objective import Bounds, read_bounds
from reference.data import labelled
from reference.learners import Learned, predictions

if TYPE_CHECKING:
    from sympy import Rational

Loss = Callable[[Any, Any], Number]  # (prediction, true label) -> loss


def zero_one(prediction: Any, label: Any) -> bool:
    return bool(prediction != label)


def risk(h: Callable[[Any], Any], data: Distribution, loss: Loss = zero_one) -> Rational:
    """The expected loss of a hypothesis."""
    require_function("h", h)
    require_function("loss", loss)
    return labelled(data).expect(lambda example: loss(h(example[0]), example[1]))


def _objective(
    learner: Any,
    data: Distribution,
    n: int,
    target: tuple[Any, Any] | None,
    loss: Loss,
    bounds: Bounds,
    order_invariant: bool,
    event: Callable[[fmpq], bool] | None = None,
) -> Objective:
    """The mean, over the learner's own coins, of its loss on the target, or of its risk if there
    is no target, or of an event about that.
    """
    labelled(data)
    require_function("loss", loss)
    low, high = read_bounds(bounds)
    test = data if target is None else [target[0]]
    labels = [(e[1], data.mass(e)) for e in data] if target is None else [(target[1], fmpq(1))]
    predict = predictions(learner, data, test)
    if (
        loss is zero_one
        and hasattr(learner, "fit")
        and optional("sklearn.base", "sklearn").is_regressor(learner)
    ):
        raise wrong("loss", "given for a regressor, with its bounds", None)

    def bounded(prediction: Any, label: Any) -> fmpq:
        value = read("the loss", given := loss(prediction, label))
        if not low <= value <= high:
            raise wrong("the loss", f"within its bounds [{low}, {high}]", given)
        return value

    def f(training_set: Sequence[Any]) -> fmpq:
        total = fmpq(0)
        for answers, chance in predict(training_set):
            pairs = zip(answers, labels, strict=True)
            mean = sum((bounded(answer, y) * mass for answer, (y, mass) in pairs), fmpq(0))
            total += chance * (int(event(mean)) if event else mean)
        return total

    ends = (fmpq(0), fmpq(1)) if event else (low, high)
    size = whole("n", n, least=int(hasattr(learner, "fit")))
    return Objective.of(Learned(data, size, ends, f, bool(order_invariant)))


def targeted_loss(
    learner: Any,
    data: Distribution,
    n: int,
    target: tuple[Any, Any],
    *,
    loss: Loss = zero_one,
    bounds: Bounds = (0, 1),
    order_invariant: bool = False,
) -> Objective:
    """The loss on `target = (x, y)` after training on n examples. Its mean is Definition 3's error.

    An estimator is cloned for each fit. A classifier that refuses a set with one class is taken
    to predict that class.
    """
    x, y = pair("target", target)
    if getattr(y, "ndim", 0) or isinstance(y, list):
        if len(one := listed("the target's label", y)) != 1:
            raise wrong("the target's label", "one value", y)
        (y,) = one
    labels = list(dict.fromkeys(label for _, label in labelled(data)))
    if y != y or isinstance(y, str) not in {isinstance(label, str) for label in labels}:
        raise wrong("the target's label", f"of the kind in the data, {data.support[0][1]!r}", y)
    f = _objective(learner, data, n, (x, y), loss, bounds, order_invariant)
    if loss is zero_one and hasattr(learner, "fit") and y not in labels:  # it would always be 1
        raise wrong("the target's label", f"one of the data's, {brief(labels)}", y)
    return f


def learned_risk(
    learner: Any,
    data: Distribution,
    n: int,
    *,
    loss: Loss = zero_one,
    bounds: Bounds = (0, 1),
    order_invariant: bool = False,
) -> Objective:
    """The risk of the hypothesis learned from n examples."""
    return _objective(learner, data, n, None, loss, bounds, order_invariant)


def failure(
    learner: Any,
    data: Distribution,
    n: int,
    epsilon: Number,
    *,
    strict: bool = False,
    loss: Loss = zero_one,
    bounds: Bounds = (0, 1),
    order_invariant: bool = False,
) -> Objective:
    """The chance that the learned risk is at least epsilon, as in Corollary 8. With `strict`, that
    it is above epsilon, which is the failure of Definitions 2 and 4.
    """
    threshold = read("epsilon", epsilon)

    def fails(found: fmpq) -> bool:
        return found > threshold if strict else found >= threshold

    return _objective(learner, data, n, None, loss, bounds, order_invariant, fails)
