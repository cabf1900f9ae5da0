"""Whole layers of exact numbers, and certified comparisons."""

from exact.arithmetic.certified import approximate, ceiling, least_power, sign, sympy_certified
from exact.arithmetic.integers import FLINT, Array, Ints, admit
from exact.arithmetic.packing import Packer
from exact.arithmetic.pointwise import Where, probabilities
from exact.arithmetic.ratios import Ratios, geometric

__all__ = [
    "FLINT",
    "Array",
    "Ints",
    "Packer",
    "Ratios",
    "Where",
    "admit",
    "approximate",
    "ceiling",
    "geometric",
    "least_power",
    "probabilities",
    "sign",
    "sympy_certified",
]
