"""A classifier's robustness on labelled rows of bits, and sampled estimates of robust risks."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpq

from exact import Number, TooLarge, as_outcome, brief, enforce, rational, whole, wrong
from exact.arithmetic import Array
from exact.cube import (
    AnyConcept,
    BitDistribution,
    Concept,
    Formula,
    ProductBits,
    Search,
    as_bits,
    bit_names,
    dimension,
    support_of,
)
from reference.practice.confidence import Interval, chance_of_missing, for_share
from reference.practice.data import labels_for, require_like_labels
from reference.practice.rows import is_sparse
from reference.practice.sampling import Seed, generator
from reference.robust.risks import concepts_under

if TYPE_CHECKING:
    from sympy import Rational


def robust_error(model: AnyConcept, X: Any, y: Any, radius: int) -> Rational:
    """The share of the rows that can be given a wrong label by flipping up to `radius` bits.

    That is the constant-in-the-ball risk on the data, with any labels and any number of classes.

    >>> robust_error(Halfspace([1, 1, 1], 2), [[1, 1, 1], [0, 0, 1]], [1, 0], radius=1)
    1/2
    """
    search = Search(*_labelled(model, X, y), whole("radius", radius)).run(any_will_do=True)
    return rational(fmpq(int(search.is_found.sum()), len(search.points)))


@dataclass(frozen=True, eq=False)
class NearestErrors:
    """For each row, the flips to the nearest wrong label, and the row after them.

    A row that has no error within the radius has the distance infinity, and is left as it was.

    >>> nearest_errors(Bit(0) & Bit(1), [[0, 0], [0, 1]], [0, 0], radius=1).distances.tolist()
    [inf, 1.0]
    """

    distances: Array
    points: Array


def nearest_errors(model: AnyConcept, X: Any, y: Any, radius: int | None = None) -> NearestErrors:
    """`robust_error` for every radius up to this one, with each row's perturbation.

    >>> found = nearest_errors(Halfspace([2, 1, 1], 2), [[1, 0, 0], [0, 0, 0]], [1, 0])
    >>> found.distances.tolist(), found.points.tolist()
    ([1.0, 1.0], [[0, 0, 0], [1, 0, 0]])
    """
    h, labels, points = _labelled(model, X, y)
    search = Search(h, labels, points, h.n if radius is None else whole("radius", radius)).run()
    moved = search.moved.astype(int)
    if (order := _columns_read(h, X)) is not None:
        moved = moved[:, np.argsort(order)]
    return NearestErrors(np.where(search.is_found, search.most, np.inf), moved)


def estimate_robust_risk(
    h: AnyConcept,
    c: AnyConcept,
    distribution: BitDistribution,
    radius: int,
    *,
    constant: bool = False,
    size: int = 1000,
    rng: Seed = None,
    confidence: Number = 0.95,
) -> Interval:
    """The exact-in-the-ball risk, or with `constant` the other, from `size` random points.

    Its `value` is the share at which an error was found. A point that the limits leave undecided
    counts as safe for `low` and as at risk for `high`, so the interval always has its confidence.

    >>> found = estimate_robust_risk(Bit(0), Bit(0) & Bit(1), ProductBits([0.5] * 9), 1, rng=0)
    >>> found.low < 0.75 < found.high
    True
    """
    n, random, miss = dimension(distribution), generator(rng), chance_of_missing(confidence)
    (mine, truth), size = concepts_under(h, c, distribution), _sample_size(size, n)
    if isinstance(distribution, ProductBits):
        points = (random.random((size, n)) < list(map(float, distribution.ones))).view(np.uint8)
    else:
        chances = [weight / distribution.total for weight in distribution.weights]
        points = random.choice(support_of(distribution), size, p=chances)
    search = Search(mine, truth.on(points) if constant else truth, points, whole("radius", radius))
    return _estimate(search, random, miss)


def estimate_robust_error(
    model: AnyConcept,
    X: Any,
    y: Any,
    radius: int,
    *,
    size: int = 1000,
    rng: Seed = None,
    confidence: Number = 0.95,
) -> Interval:
    """`robust_error` in the same way. If X has up to `size` rows, it tries them all, and the
    interval is certain.

    >>> print(estimate_robust_error(Halfspace([1, 1, 1], 2), [[1, 1, 1], [0, 0, 1]], [1, 0], 1))
    0.500 [0.500, 0.500]
    """
    (h, labels, points), random = _labelled(model, X, y), generator(rng)
    size, miss = _sample_size(size, h.n), chance_of_missing(confidence)
    is_sampled = size < len(points)
    rows = random.integers(len(points), size=size) if is_sampled else np.arange(len(points))
    search = Search(h, labels[rows], points[rows], whole("radius", radius))
    return _estimate(search, random, miss if is_sampled else None)


def _sample_size(given: int, n: int) -> int:
    size = whole("size", given, least=1)
    enforce("memory", 16 * size * n, f"Drawing {size:,} points of {n:,} bits", "draw fewer")
    return size


def _estimate(search: Search, random: np.random.Generator, miss: float | None) -> Interval:
    with suppress(TooLarge):
        search.run(any_will_do=True)
    search.probe(random)
    size, found = len(search.points), int(search.is_found.sum())
    possible = found + int(search.is_open.sum())
    if miss is None:
        return Interval(found / size, found / size, possible / size)
    return Interval(
        found / size, for_share(found, size, miss)[0], for_share(possible, size, miss)[1]
    )


def _labelled(model: AnyConcept, X: Any, y: Any) -> tuple[Concept, Array, Array]:
    """The model, the labels and the rows of bits."""
    points = _rows_of_bits(X)
    h, names = Concept("the model", model, points.shape[1]), labels_for(points, y)
    if (order := _columns_read(h, X)) is not None:
        points = points.take(order, axis=1)
    if isinstance(h.given, Formula) or h.is_array:
        return h, as_bits("each label of a Boolean concept", names), points
    if (
        hasattr(model, "__sklearn_tags__")
        and model.__sklearn_tags__().estimator_type != "classifier"
    ):
        raise wrong("the model", "a classifier", model)
    said = model.classes_ if hasattr(model, "classes_") else h.answers(points)
    require_like_labels("y's labels", set(map(as_outcome, said)), "the model's", set(names))
    return h, np.fromiter(names, object, len(names)), points


def _columns_read(model: Concept, X: Any) -> list[int] | None:
    """Where each of the model's features is among the columns, if both have names."""
    features, place = model.names, {name: j for j, name in enumerate(bit_names("X", X))}
    if not (features and place):
        return None
    if set(place) != set(features) or len(place) < X.shape[1]:
        other = sorted(set(place) ^ set(features), key=str)
        raise ValueError(
            f"X must have the model's columns, once each; they differ in {brief(other)}"
        )
    return [place[name] for name in features]


def _rows_of_bits(X: Any) -> Array:
    if is_sparse(X):
        enforce("memory", 10 * X.shape[0] * X.shape[1], "X as a dense array", "use fewer rows")
        X = X.toarray()
    points = as_bits("the entries of X", X)
    if points.ndim != 2:
        raise wrong("X's shape", "(rows, bits)", points.shape)
    return np.ascontiguousarray(points).view(np.uint8)
