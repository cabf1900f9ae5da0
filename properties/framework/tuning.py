"""Moves a case's numbers together toward its bound. Floats only steer: each case is exact."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from exact import rational, read
from exact.arithmetic import Array
from properties.framework.cases import Case
from properties.framework.declared import Range

_EDGE = 1e-6  # of a range, which is as near to its ends as the strategies go


class Axis:
    """A number's range, on a scale of log odds, so that steps near its ends are short."""

    def __init__(self, known: Range, met: Sequence[Any]) -> None:
        """A whole number stays among those that the claim has afforded."""
        self.is_whole = known.is_whole
        low, high = (min(met), max(met)) if known.is_whole else (known.low, known.high)
        self.low, self.width = read("low", low), read("high", high) - read("low", low)

    def place(self, value: Any) -> float:
        share = float((read("a number", value) - self.low) / self.width)
        edge = max(_EDGE, float(1 / (2 * self.width + 2))) if self.is_whole else _EDGE
        share = min(max(share, edge), 1 - edge)
        return float(np.log(share / (1 - share)))

    def value(self, place: float) -> Any:
        to_an_end = max(_EDGE, 1 / (1 + np.exp(min(abs(place), 99))))
        share = read("a share", f"{to_an_end:.3g}")
        x = self.low + self.width * (1 - share if place > 0 else share)
        return int((2 * x + 1).floor()) // 2 if self.is_whole else rational(x)


def tune(
    start: Case, axes: Mapping[str, Axis], closeness: Callable[[Case], float], tries: int
) -> None:
    """Nelder and Mead's method, which can follow a ridge such as p = 1/n."""
    from scipy.optimize import minimize

    def room_left(places: Array) -> float:
        moved = {name: axes[name].value(x) for name, x in zip(axes, places, strict=True)}
        return 1 - closeness({**start, **moved})

    first = np.array([axis.place(start[name]) for name, axis in axes.items()])
    simplex = np.vstack([first, first + np.eye(len(axes)) / 2])
    options = {"initial_simplex": simplex, "maxfev": tries, "xatol": 0.01}
    minimize(room_left, first, method="Nelder-Mead", options=options)
