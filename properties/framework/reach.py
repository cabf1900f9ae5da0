"""How far a run looked: the range of each size and number that it met."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable

from flint import fmpq

from exact import read, show
from properties.framework.cases import Drawn
from reference import Attack, Distribution, Objective, Problem, ProductBits, Threat, Variation

Sizes = Iterable[tuple[str, int | fmpq]]


def sizes_in(name: str, value: object) -> Sizes:
    """Those of one argument."""
    match value:
        case bool():
            return
        case int():
            yield name, value
        case Objective():
            yield "blocks", value.n
            if value.is_product:
                yield "outcomes", len(value.builder.source)
        case Problem():
            yield "points", len(value.data)
            yield "hypotheses", len(value.hypotheses)
        case Distribution():
            yield "outcomes", len(value)
        case ProductBits():
            yield "bits", len(value.ones)
        case Threat() | Variation():
            yield from sizes_in("p", getattr(value, "p", None))
        case Attack():
            yield from sizes_in(name, value.threat)
        case Drawn():
            yield from sizes_in(name, value.values)
        case tuple() | list():
            for item in value[:8]:
                if not isinstance(item, int):
                    yield from sizes_in(name, item)
        case _ if isinstance(value, numbers.Rational) or (
            isinstance(value, float) and math.isfinite(value)
        ):
            yield name, read(name, value)


class Reach:
    def __init__(self) -> None:
        self._ranges: dict[str, tuple[int | fmpq, int | fmpq]] = {}

    def add(self, sizes: Sizes) -> None:
        for name, size in sizes:
            low, high = self._ranges.get(name, (size, size))
            self._ranges[name] = size if size < low else low, size if size > high else high

    def ranges(self) -> dict[str, dict[str, int | str]]:
        return {
            name: {"min": _written(low), "max": _written(high)}
            for name, (low, high) in sorted(self._ranges.items())
        }


def _written(size: int | fmpq) -> int | str:
    number = fmpq(size)
    return int(number.p) if number.q == 1 and number.height_bits() < 53 else show(number)
