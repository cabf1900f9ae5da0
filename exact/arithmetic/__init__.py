"""Whole layers of exact numbers, and certified comparisons."""

from exact.arithmetic.boxed import Boxed
from exact.arithmetic.certified import (
    Undecided,
    approximate,
    ceiling,
    least_power,
    sign,
    sympy_certified,
)
from exact.arithmetic.curves import EVERY_P, Curve, Odds, is_symbolic, read_or_curve
from exact.arithmetic.enclosure import Enclosure
from exact.arithmetic.integers import FLINT, Array, Ints, admit
from exact.arithmetic.kinds import Numbers
from exact.arithmetic.packing import Packer
from exact.arithmetic.pointwise import Where, probabilities
from exact.arithmetic.ratios import Ratios, geometric, is_enclosed
from exact.arithmetic.rounded import Rounded

__all__ = [
    "EVERY_P",
    "FLINT",
    "Array",
    "Boxed",
    "Curve",
    "Enclosure",
    "Ints",
    "Numbers",
    "Odds",
    "Packer",
    "Ratios",
    "Rounded",
    "Undecided",
    "Where",
    "admit",
    "approximate",
    "ceiling",
    "geometric",
    "is_enclosed",
    "is_symbolic",
    "least_power",
    "probabilities",
    "read_or_curve",
    "sign",
    "sympy_certified",
]
