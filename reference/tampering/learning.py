"""What is asked of a learner: Section 2's risk, and the functions f of Corollaries 7 and 8."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from flint import fmpq

from exact import Distribution, Number, Outcome, Prefix, require_function, require_type, wrong

if TYPE_CHECKING:
    from sympy import Rational


Hypothesis = Callable[[Any], Any]
Loss = Callable[[Any, Any], Number]  # (prediction, true label) -> loss
Learner = Callable[[Prefix], Iterable[tuple[Hypothesis, fmpq]]]  # each h, and its probability


def zero_one(prediction: object, label: object) -> bool:
    """Whether a prediction is wrong.

    >>> zero_one("cat", "dog"), zero_one(1, 1.0)
    (True, False)
    """
    if not (differs := bool(prediction != label)) or type(prediction) is type(label):
        return differs
    if str(prediction) in (str(label), str([label])):  # "1" or [1] for 1 would always be wrong
        raise wrong("a prediction", f"of the kind of its label, {label!r}", prediction)
    return differs


def labelled(data: Distribution) -> Distribution:
    require_type("data", data, Distribution, "a Distribution over examples, such as examples(X, y)")
    for example in data:
        if not isinstance(example, tuple) or len(example) != 2:
            raise wrong("each outcome of the data", "a pair (x, y)", example)
    return data


def risk(h: Hypothesis, data: Distribution, loss: Loss = zero_one) -> Rational:
    """The expected loss of a hypothesis.

    >>> risk(lambda x: 0, Distribution.uniform([(0, 0), (1, 1), (2, 1)]))
    2/3
    """
    require_function("h", h)
    require_function("loss", loss)
    return labelled(data).expect(partial(_loss_on, h, loss))


def _loss_on(h: Hypothesis, loss: Loss, example: Outcome) -> Number:
    x, y = example
    return loss(h(x), y)


def _risks(
    learner: Learner, test: Distribution, loss: Loss, sample: Prefix
) -> list[tuple[fmpq, fmpq]]:
    """The risk of each hypothesis that the learner may give, and its probability."""
    return [(test.mean_of(partial(_loss_on, h, loss)), chance) for h, chance in learner(sample)]


def mean_risk(learner: Learner, test: Distribution, loss: Loss, sample: Prefix) -> fmpq:
    """Over the learner's own coins. If all of `test` is one example, this is Corollary 7's f, and
    its mean is Definition 3's average error.
    """
    return sum((found * chance for found, chance in _risks(learner, test, loss, sample)), fmpq(0))


def chance_of_failing(
    fails: Callable[[fmpq], bool], learner: Learner, test: Distribution, loss: Loss, sample: Prefix
) -> fmpq:
    """Corollary 8's f, and the failure of Definitions 2 and 4: `fails` is asked of the risk."""
    risks = _risks(learner, test, loss, sample)
    return sum((chance for found, chance in risks if fails(found)), fmpq(0))
