"""Scopes and small helpers that several areas use."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

from flint import fmpq

from exact import Number, Prefix, rational, read, spend
from properties import Scope, grid
from properties import claim as declare
from reference import Distribution, Objective

if TYPE_CHECKING:
    from sympy import Rational


SIGNED = (-1, 1)
COIN = Distribution.uniform([0, 1])
SKEWED = Distribution({0: "1/3", 1: "2/3"})


def Q(value: Number) -> Rational:
    """An exact number, made when a claim runs so that listing claims does not load sympy."""
    return rational(read("value", value))


def symbols(names: str) -> Any:
    import sympy

    return sympy.symbols(names)


def exp(x: Any) -> Any:
    import sympy

    return sympy.exp(x)


def log(x: Any) -> Any:
    import sympy

    return sympy.log(x, evaluate=False) if x != 1 else sympy.Integer(0)


def between(low: Any, high: Any, *values: Any) -> list[Any]:
    return [premise for x in values for premise in (x >= low, x <= high)]


def ratio(x: Any, y: Any) -> Any:
    return max(x / y, y / x)


def binomial_at_most(trials: int, q: Rational, most: Rational) -> Any:
    counts = range(min(math.floor(most), trials) + 1)
    return Q(sum(math.comb(trials, j) * q**j * (1 - q) ** (trials - j) for j in counts))


def boolean_functions(bounds: tuple[int, int] = (0, 1), **axes: Any) -> Scope:
    def functions() -> Iterator[Objective]:
        for row in product(bounds, repeat=8):
            yield Objective.from_table(SKEWED, [[row[:2], row[2:4]], [row[4:6], row[6:]]], bounds)

    description = "all 256 two-valued f on 3 bits, D = (1/3, 2/3), p in {1/10, 3/4}"
    description += "".join(f", {name} in {values}" for name, values in axes.items())
    return grid(description, f=functions, p=lambda: [Q("1/10"), Q("3/4")], **axes)


def honest_law(f: Objective) -> Distribution:
    """The source's law, multiplied out without the engine's graph."""
    masses: dict[Prefix, fmpq] = {(): fmpq(1)}
    for _ in range(f.n):
        laws = {z: f.distribution(z) for z in masses}
        masses = {(*z, d): masses[z] * law.mass(d) for z, law in laws.items() for d in law}
    return Distribution(masses)


def step_laws(law: Distribution) -> dict[Prefix, Any]:
    """Pr[the last block of a prefix | the blocks before it]."""
    mass: dict[Prefix, fmpq] = defaultdict(fmpq)
    spend(2 * sum(map(len, law)))
    for z in law:
        for i in range(len(z) + 1):
            mass[z[:i]] += law.mass(z)
    return {z: rational(mass[z] / mass[z[:-1]]) for z in mass if z}


def prefixes(f: Objective) -> list[Prefix]:
    """Every prefix of at least one block."""
    return [z for level in f.levels() for z in level if z]


# Half a user's tries, so that all the built-in claims together take about a minute.
claim = partial(declare, tries=50)
