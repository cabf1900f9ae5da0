"""Confidence intervals for a mean in [0, 1]. They hold for any distribution, at any sample size."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from exact import Number, read, wrong
from exact.arithmetic import Array

_BINOMIAL_SHARE = 0.8
_LARGEST_STAKE = 0.9


class Interval(NamedTuple):
    """An estimate, and the ends of its confidence interval.

    >>> print(Interval(value=0.5, low=0.43, high=0.57))
    0.500 [0.430, 0.570]
    """

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.rounded(self.value)} [{self.rounded(self.low)}, {self.rounded(self.high)}]"

    def rounded(self, number: float) -> str:
        """To three places, or as many as the interval's width needs."""
        places = max(3, 1 - math.floor(math.log10(self.high - self.low or 1)))
        return f"{number:z.{places}f}"


def chance_of_missing(confidence: Number) -> float:
    miss = float(1 - read("confidence", confidence))
    if not 0 < miss < 1:
        raise wrong("confidence", "between 0 and 1", confidence)
    return miss


def for_mean(values: Array, miss: float) -> tuple[float, float]:
    """An interval that misses the mean with probability at most `miss`.

    Values that are all 0 or 1 get Clopper and Pearson's. That is sound even if others can occur:
    rounding each at random keeps the mean, and leaves such a sample as it is. Each method has its
    share of `miss`, since the sample chooses between them.
    """
    if not np.isin(values, (0, 1)).all():
        return for_weighted_mean(values, np.ones(len(values)), (1 - _BINOMIAL_SHARE) * miss)
    return for_share(int(values.sum()), len(values), _BINOMIAL_SHARE * miss)


def for_share(count: int, size: int, miss: float) -> tuple[float, float]:
    """Clopper and Pearson's interval. Each end is wrong with probability at most `miss` / 2."""
    from scipy.stats import binomtest

    low, high = binomtest(count, size).proportion_ci(1 - miss)
    return float(low), float(high)


def for_weighted_mean(values: Array, weights: Array, miss: float) -> tuple[float, float]:
    """The same for E[weight * value] / E[weight], with weights in (0, 1]."""
    mean = float(np.average(values, weights=weights))
    low, high = _floor(values, weights, miss / 2), 1 - _floor(1 - values, weights, miss / 2)
    return min(low, mean), max(high, mean)


def _floor(values: Array, weights: Array, miss: float) -> float:
    """A lower bound, by betting that the mean is above each candidate m.

    At the true mean each bet, on weight * (value - m), is fair. Stakes depend on earlier values
    alone and never risk everything, so by Ville's inequality the capital ever reaches 1 / miss
    with probability at most `miss`. The capital falls as m rises, so bisection finds the bound.
    """
    size, goal = len(values), math.log(1 / miss)
    means = (0.5 + (weights * values).cumsum()) / (1 + weights.cumsum())
    squares = (weights * (values - means)) ** 2
    variances = (0.25 + squares.cumsum() - squares) / np.arange(1, size + 1)
    stakes = np.sqrt(2 * goal / (size * variances))
    low, high = 0.0, 1.0
    for _ in range(40):
        m = (low + high) / 2
        gains = np.minimum(stakes, _LARGEST_STAKE / m) * weights * (values - m)
        low, high = (m, high) if np.log1p(gains).cumsum().max() >= goal else (low, m)
    return low
