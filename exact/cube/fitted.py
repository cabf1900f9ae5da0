"""Reading the structure of a halfspace, or of a fitted scikit-learn model, as scores."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from exact.arithmetic import Array
from exact.cube.families import Halfspace
from exact.cube.opaque import AnyConcept, answers, model_input
from exact.cube.scores import Forest, Linear, Scores

_BITS = 48  # of a score, so that sums of many fit a machine word
_TREES = {"DecisionTreeClassifier", "ExtraTreeClassifier"}
_FORESTS = {"RandomForestClassifier", "ExtraTreesClassifier"}
_LINEAR = {
    "LinearDiscriminantAnalysis", "LinearSVC", "LogisticRegression", "LogisticRegressionCV",
    "PassiveAggressiveClassifier", "Perceptron", "RidgeClassifier", "RidgeClassifierCV",
    "SGDClassifier",
}  # fmt: skip
_SCALERS = {"Binarizer", "MaxAbsScaler", "MinMaxScaler", "RobustScaler", "StandardScaler"}


def of_halfspace(halfspace: Halfspace, n: int) -> Linear:
    weights, threshold = halfspace.in_integers
    size = sum(map(abs, weights.values())) + abs(threshold)
    dropped = max(0, size.bit_length() - _BITS)
    rows, reads = np.zeros((2, n), np.int64), np.zeros(n, bool)
    for bit, weight in weights.items():
        rows[1, bit], reads[bit] = weight >> dropped, weight != 0
    bias = np.array([0, 1 - threshold >> dropped])
    return Linear([False, True], bias, len(weights) + 2 if dropped else 0, reads, rows)


def _kind(model: object) -> str:
    """Its class's name, if it is scikit-learn's own. A subclass may predict in another way."""
    is_own = type(model).__module__.startswith("sklearn.") and "predict" not in vars(model)
    return type(model).__name__ if is_own else ""


def of_model(name: str, model: AnyConcept, n: int) -> Scores | None:
    """None if it is of no kind that is known here, or if its `predict` belies its structure."""
    if not _kind(model):
        return None
    points = np.random.default_rng(0).integers(0, 2, (16, n), np.uint8)
    said = answers(name, model, points).tolist()
    with np.errstate(all="ignore"):
        scores = _read(model, model_input(model, np.repeat([[0], [1]], n, axis=1)))
    if scores is None:
        return None
    totals = scores.totals(points) + scores.bias
    chosen = totals[np.arange(len(points)), list(map(scores.classes.index, said))]
    return scores if (chosen >= totals.max(axis=1) - scores.slack).all() else None


def _read(model: Any, inputs: Any) -> Scores | None:
    """`inputs` has two rows: each feature's value when its bit is 0, and when it is 1."""
    kind = _kind(model)
    if kind in ("GridSearchCV", "RandomizedSearchCV"):
        return _read(model.best_estimator_, inputs)
    if kind == "Pipeline":
        *before, last = (step for _, step in model.steps if step not in (None, "passthrough"))
        for step in before:
            if _kind(step) not in _SCALERS:
                return None
            inputs = step.transform(inputs)
        return _read(last, inputs)
    inputs = np.asarray(inputs, float)
    if kind in _TREES | _FORESTS and model.n_outputs_ == 1:
        return _forest(model.classes_, getattr(model, "estimators_", [model]), inputs)
    if kind in _LINEAR:
        return _linear(model.classes_, _dense(model.coef_), model.intercept_, inputs)
    if kind == "SVC" and model.kernel == "linear" and len(model.classes_) == 2:
        duals, vectors = _dense(model.dual_coef_), _dense(model.support_vectors_)
        sizes = (abs(duals) @ abs(vectors))[0] * (1 + len(vectors))
        return _linear(model.classes_, duals @ vectors, model.intercept_, inputs, sizes)
    if kind == "BernoulliNB" and model.feature_log_prob_.dtype == float:
        ones = model.feature_log_prob_
        zeros, inputs = np.log(1 - np.exp(ones)), _binarized(inputs, model.binarize)
        prior, sizes = model.class_log_prior_ + zeros.sum(axis=1), -(ones + zeros).sum(axis=0)
        return _linear(model.classes_, ones - zeros, prior, inputs, sizes)
    return None


def _dense(matrix: Any) -> Array:
    return np.atleast_2d(matrix.toarray() if hasattr(matrix, "toarray") else matrix).astype(float)


def _binarized(inputs: Array, threshold: float | None) -> Array:
    return inputs if threshold is None else (inputs > threshold).astype(float)


def _are_short(*arrays: Array) -> bool:
    """Whether these are multiples of 2^-10, whose sums and products floats hold exactly."""
    return all((array * 1024 % 1 == 0).all() for array in arrays)


def _scale(size: float, terms: int, is_short: bool) -> tuple[float, int]:
    """What turns scores of up to this size into whole numbers, and the slack.

    Each of the terms is rounded by half a unit for each of two classes. The floats' own errors, in
    the model and here, are at most 2^-53 of the size for each operation: 1/32 of a unit.
    """
    if is_short and size < 2**20:
        return 2.0**20, 0
    return 2.0 ** (_BITS - max(-900, math.frexp(size)[1])), 2 * (terms + 2)


def _linear(
    classes: Array, slopes: Array, intercept: Any, inputs: Array, sizes: Array | None = None
) -> Linear | None:
    """`sizes` bounds what `predict` adds up for each feature, if that is not just the slopes."""
    intercepts = np.zeros(len(slopes)) + intercept
    if len(slopes) == 1 and len(classes) == 2:
        slopes, intercepts = np.vstack([0 * slopes, slopes]), np.append(0, intercepts)
    is_short = sizes is None and _are_short(slopes, intercepts, inputs)
    sizes = abs(slopes).max(axis=0) if sizes is None else sizes
    size = sizes @ (1 + abs(inputs).sum(axis=0)) + abs(intercepts).max()
    if not np.isfinite(size) or len(slopes) != len(classes):
        return None
    scale, slack = _scale(size, len(sizes), is_short)
    weights = np.rint(slopes * (inputs[1] - inputs[0]) * scale).astype(np.int64)
    bias = np.rint((intercepts + slopes @ inputs[0]) * scale).astype(np.int64)
    return Linear(classes.tolist(), bias, slack, sizes != 0, weights)


def _forest(classes: Array, trees: Sequence[Any], inputs: Array) -> Forest:
    n, inputs = inputs.shape[1], inputs.astype(np.float32).astype(float)  # as a tree reads them
    leaves = [_leaves(tree.tree_, inputs) for tree in trees]
    values = np.concatenate(
        [t.tree_.value[list(ends), 0] for t, ends in zip(trees, leaves, strict=True)]
    )
    if len(trees) == 1:
        values = np.eye(len(classes))[values.argmax(axis=1)]
    scale, slack = _scale(len(trees), len(trees), _are_short(values))
    paths = [path for ends in leaves for path in ends.values()]
    bits = np.full((len(paths), max(1, *map(len, paths))), n)
    wants = np.zeros(bits.shape, np.uint8)
    is_test = np.arange(bits.shape[1]) < np.array(list(map(len, paths)))[:, None]
    bits[is_test] = [bit for path in paths for bit in path]
    wants[is_test] = [want for path in paths for want in path.values()]
    return Forest(
        classes.tolist(),
        np.zeros(len(classes), np.int64),
        slack,
        np.isin(np.arange(n), bits),
        np.arange(len(trees)).repeat(list(map(len, leaves))),
        np.rint(values * scale).astype(np.int64),
        bits.T.copy(),
        wants.T.copy(),
    )


def _leaves(tree: Any, inputs: Array) -> dict[int, dict[int, int]]:
    """The nodes at which bits can end, each with the values of the bits that lead there."""
    feature = np.maximum(tree.feature, 0)
    goes_left = inputs[:, feature] <= tree.threshold
    children = np.where(goes_left, tree.children_left, tree.children_right).T.tolist()
    tested, leaves, stack = feature.tolist(), {}, [(0, dict[int, int]())]
    while stack:
        node, path = stack.pop()
        bit, (if_0, if_1) = tested[node], children[node]
        if if_0 < 0:
            leaves[node] = path
        elif if_0 == if_1 or bit in path:  # it was fitted on more values than 0 and 1
            stack.append((children[node][path.get(bit, 0)], path))
        else:
            stack += (if_1, {**path, bit: 1}), (if_0, {**path, bit: 0})
    return leaves
