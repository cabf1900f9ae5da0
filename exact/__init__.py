"""The engine: rationals, distributions, layered graphs, certified comparisons and the cube."""

from exact.distribution import Distribution
from exact.limits import TooLarge, limits, progress_bars
from exact.objective import Objective

__all__ = ["Distribution", "Objective", "TooLarge", "limits", "progress_bars"]
