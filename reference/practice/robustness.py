"""A classifier's robustness on labelled rows of bits, and sampled estimates of robust risks."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpq

from exact import Number, TooLarge, enforce, rational, whole
from exact.arithmetic import Array
from exact.cube import (
    AnyConcept,
    BallSearch,
    BitDistribution,
    ProductBits,
    Search,
    dimension,
    support_of,
)
from reference.practice.confidence import Interval, chance_of_missing, for_share
from reference.practice.labelled import Columns, labelled
from reference.practice.sampling import Seed, generator
from reference.robust.risks import concepts_under

if TYPE_CHECKING:
    from sympy import Rational


def robust_error(
    model: AnyConcept, X: Any, y: Any, radius: int, *, flip: Columns | None = None
) -> Rational:
    """The share of the rows that can be given a wrong label by flipping up to `radius` bits.

    That is the constant-in-the-ball risk on the data, with any labels and any number of classes.
    With `flip`, only those columns are flipped, and the others may hold anything.

    >>> robust_error(Halfspace([1, 1, 1], 2), [[1, 1, 1], [0, 0, 1]], [1, 0], radius=1)
    1/2
    >>> robust_error(Halfspace([1, 1, 1], 2), [[1, 1, 1], [0, 0, 1]], [1, 0], radius=1, flip=[2])
    0
    """
    search = labelled(model, X, y, flip).search(whole("radius", radius)).run(any_will_do=True)
    return rational(fmpq(int(search.is_found.sum()), len(search.points)))


@dataclass(frozen=True, eq=False)
class NearestErrors:
    """For each row, the flips to the nearest wrong label, and the row after them.

    A row that has no error within the radius has the distance infinity, and is left as it was.

    >>> nearest_errors(Bit(0) & Bit(1), [[0, 0], [0, 1]], [0, 0], radius=1).distances.tolist()
    [inf, 1.0]
    """

    distances: Array
    points: Any  # an array, or with `flip` a table of X's own kind


def nearest_errors(
    model: AnyConcept, X: Any, y: Any, radius: int | None = None, *, flip: Columns | None = None
) -> NearestErrors:
    """`robust_error` for every radius up to this one, with each row's perturbation.

    >>> found = nearest_errors(Halfspace([2, 1, 1], 2), [[1, 0, 0], [0, 0, 0]], [1, 0])
    >>> found.distances.tolist(), found.points.tolist()
    ([1.0, 1.0], [[0, 0, 0], [1, 0, 0]])
    """
    data = labelled(model, X, y, flip)
    search = data.search(data.n if radius is None else whole("radius", radius)).run()
    distances = np.where(search.is_found, search.most, np.inf)
    return NearestErrors(distances, data.as_given(search.moved))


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
    flip: Columns | None = None,
    size: int = 1000,
    rng: Seed = None,
    confidence: Number = 0.95,
) -> Interval:
    """`robust_error` in the same way. If X has up to `size` rows, it tries them all, and the
    interval is certain.

    >>> print(estimate_robust_error(Halfspace([1, 1, 1], 2), [[1, 1, 1], [0, 0, 1]], [1, 0], 1))
    0.500 [0.500, 0.500]
    """
    data, random = labelled(model, X, y, flip), generator(rng)
    size, miss = _sample_size(size, data.n), chance_of_missing(confidence)
    is_sampled = size < len(data.labels)
    rows = random.integers(len(data.labels), size=size) if is_sampled else None
    search = data.search(whole("radius", radius), rows)
    return _estimate(search, random, miss if is_sampled else None)


def _sample_size(given: int, n: int) -> int:
    size = whole("size", given, least=1)
    enforce("memory", 16 * size * n, f"Drawing {size:,} points of {n:,} bits", "draw fewer")
    return size


def _estimate(search: BallSearch, random: np.random.Generator, miss: float | None) -> Interval:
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
