"""What a float stands for: the decimal that it prints as, or a simple fraction next to it."""

from __future__ import annotations

from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

Float: TypeAlias = "float | np.floating[Any]"

_TYPED_DIGITS = 12  # a float with more digits than this was computed, not typed
_SIMPLE_DENOMINATOR = 10_000
_CLOSE = 10**14


def _printed(value: Float) -> str:
    """The shortest digits that identify the float, whatever numpy's print options are."""
    return float.__repr__(value) if isinstance(value, float) else np.format_float_scientific(value)


def is_typed(value: Float) -> bool:
    """Whether a float is short enough for someone to have typed it."""
    digits = _printed(value).partition("e")[0].replace(".", "").strip("-0")
    return len(digits) <= _TYPED_DIGITS


def read_float(value: Float) -> fmpq:
    """The rational that a finite float stands for."""
    top, bottom = Decimal(_printed(value)).as_integer_ratio()
    # Any simple fraction this close is a convergent p/q of the continued fraction, and Euclid's
    # remainder there is |top q - bottom p|.
    rest, gap, q, last_q = bottom, top % bottom, 1, 0
    while gap and q <= _SIMPLE_DENOMINATOR:
        if gap * _CLOSE <= q * bottom:
            p = (2 * top * q + bottom) // (2 * bottom)
            if gap * _CLOSE <= abs(p) * bottom and not is_typed(value):
                return fmpq(p, q)
        q, last_q, rest, gap = rest // gap * q + last_q, q, gap, rest % gap
    return fmpq(top, bottom)


def are_plain(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which of some floats are certain to stand for their decimals, with no simple fraction near.

    It follows each one's continued fraction in floats, with a margin far wider than their error.
    """
    rest, is_near = values % 1, abs(values) > 100
    bottom, last = np.ones(len(values)), np.zeros(len(values))
    while len(going := np.flatnonzero(bottom <= _SIMPLE_DENOMINATOR)):
        scaled = values[going] * bottom[going]
        is_near[going] |= abs(scaled - np.rint(scaled)) < 1e-7
        whole, rest[going] = np.divmod(1 / np.maximum(rest[going], 1e-9), 1)
        bottom[going], last[going] = whole * bottom[going] + last[going], bottom[going]
    return ~is_near
