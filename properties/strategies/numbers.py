"""Numbers, sizes and distributions. Each list begins with what a counterexample shrinks to."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from flint import fmpq
from hypothesis import strategies as st

from exact import Number, Outcome, rational, read, spend, whole, wrong
from properties.framework.declared import Range
from properties.framework.growth import room
from reference import Distribution

if TYPE_CHECKING:
    from sympy import Rational


T = TypeVar("T")

_SIMPLE = [fmpq(a, b) for b in range(2, 11) for a in range(1, b) if fmpq(a, b).q == b]
_SMALL = [fmpq(1, d) for d in (12, 15, 20, 25, 30, 40, 50, 70, 100, 200, 500, 1000, 10**4, 10**6)]
_NEAR_ONE = [1 - fmpq(1, d) for d in (20, 50, 100, 1000, 10**6)]
_PERCENT = [fmpq(a, 100) for a in range(1, 100)]

FRACTIONS = st.one_of(
    st.sampled_from(_SIMPLE), st.sampled_from(_SMALL), st.sampled_from(_PERCENT + 6 * _NEAR_ONE)
)
UNIT = st.sampled_from([fmpq(0), fmpq(1)] * 12 + _SIMPLE + _SMALL[::3] + _NEAR_ONE[::2])
_WEIGHTS = [1, 2, 3, 5, 7, 10, 20, 100, 1000]
_ODDS = [2, 4, 9, 19, 49, 99, 299, 999]
_MOST_DRAWS = 32


def _standing_for(numbers: Range, strategy: st.SearchStrategy[T]) -> st.SearchStrategy[T]:
    """A proof covers the range. Under a filter it still does, and more than is searched."""
    wider, filtered = replace(numbers, is_exact=False), strategy.filter
    vars(strategy).update(range=numbers, filter=lambda keep: _standing_for(wider, filtered(keep)))
    return strategy


def probabilities() -> st.SearchStrategy[Rational]:
    """Strictly between 0 and 1, at every scale down to one in a million.

    >>> from hypothesis import find
    >>> find(probabilities(), lambda p: p > 0.9999)
    999999/1000000
    """
    return _standing_for(Range(0, 1, is_open=True), FRACTIONS.map(rational))


def rationals(min_value: Number = 0, max_value: Number = 1) -> st.SearchStrategy[Rational]:
    """In a closed interval, with its ends likely.

    >>> from hypothesis import find
    >>> find(rationals(-1, 1), lambda x: x > 0)
    1
    """
    low, high = read("min_value", min_value), read("max_value", max_value)
    if low > high:
        raise wrong("max_value", "at least min_value", max_value)
    return _standing_for(Range(low, high), UNIT.map(lambda x: rational(low + (high - low) * x)))


@cache
def mostly(odds: int) -> st.SearchStrategy[bool]:
    """True at these odds to 1. It shrinks to False."""
    return st.sampled_from([False, *[True] * odds])


def up_to(draw: st.DrawFn, least: int, most: int) -> int:
    """Mostly near the top, which the search has not seen yet. It still shrinks to `least`."""
    start = max(least, min(most, 2), most * 2 // 3) if draw(mostly(4)) else least
    return draw(st.integers(start, most))


def limits_of(name: str, least: int, most: int | None, floor: int = 0) -> tuple[int, int | None]:
    least = whole(f"min_{name}", least, floor)
    return least, None if most is None else whole(f"max_{name}", most, least)


def sizes(min_value: int = 1, max_value: int | None = None) -> st.SearchStrategy[int]:
    """Whole numbers, such as a number of blocks or examples, that grow into the hundreds.

    >>> from hypothesis import find
    >>> find(sizes(max_value=50), lambda n: n * n > 200)
    15
    """
    least, most = limits_of("value", min_value, max_value)

    @st.composite
    def growing(draw: st.DrawFn) -> int:
        return up_to(draw, least, room(least, most, lambda size: max(size, least + size // 2)))

    return _standing_for(Range(least, most, is_whole=True), growing())


def several(elements: st.SearchStrategy[T], size: int) -> st.SearchStrategy[tuple[T, ...]]:
    if size <= _MOST_DRAWS:
        return st.tuples(*[elements] * size)

    def scatter(palette: list[T], skew: int, seed: int) -> tuple[T, ...]:
        """Hypothesis can neither hold nor shrink thousands of draws."""
        spend(size)
        weights = [skew, *[1] * (len(palette) - 1)]
        return tuple(random.Random(seed).choices(palette, weights, k=size))

    palettes, skews = st.lists(elements, min_size=2, max_size=6), st.sampled_from([size, 10, 1, 1])
    return st.builds(scatter, palettes, skews, st.integers(0, 999))


@st.composite
def over(draw: st.DrawFn, outcomes: Sequence[Outcome], *, holes: bool = False) -> Distribution:
    """Even, or with masses as skewed as 1000 to 1. With `holes`, some may be 0."""
    skew = draw(st.sampled_from(["none", "none", "rare last", "any", "any"]))
    if skew == "none":
        return Distribution.uniform(outcomes)
    if skew == "rare last":
        weights = [draw(st.sampled_from(_ODDS))] * (len(outcomes) - 1) + [1]
    else:
        weights = list(draw(several(st.sampled_from(_WEIGHTS + [0] * 5 * holes), len(outcomes))))
    weights[0] += not any(weights)
    return Distribution.from_weights(dict(zip(outcomes, weights, strict=True)))


def most_outcomes(size: int) -> int:
    return min(size, 8) if size <= 301 else 16


@st.composite
def distributions(
    draw: st.DrawFn, *, min_outcomes: int = 1, max_outcomes: int | None = None
) -> Distribution:
    """Over 0, 1, 2..., with up to 8 outcomes unless you ask for more.

    >>> from hypothesis import find
    >>> find(distributions(), lambda D: len(D) == 2)
    Distribution({0: '1/2', 1: '1/2'})
    """
    least, most = limits_of("outcomes", min_outcomes, max_outcomes, floor=1)
    top = room(least, most, most_outcomes if most is None else int)
    return draw(over(range(up_to(draw, least, top))))
