"""The kinds of number that a layer can hold. Each pass and each rule runs on them all."""

from typing import TypeVar

from exact.arithmetic.boxed import Boxed
from exact.arithmetic.ratios import Ratios
from exact.arithmetic.rounded import Rounded

Numbers = TypeVar("Numbers", Ratios, Rounded, Boxed)
