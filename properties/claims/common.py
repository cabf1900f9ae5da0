"""Scopes and small helpers that several areas use."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

from flint import fmpq

import reference
from exact import Number, Prefix, rational, read, spend
from properties import Scope, every_p, grid
from properties import claim as declare
from properties.framework.kernel.analysis import BELOW
from properties.framework.models import defined_as
from properties.framework.symbolic import by_cases
from reference import Distribution, Objective, Variation

if TYPE_CHECKING:
    from sympy import Rational


SIGNED = (-1, 1)
COIN = Distribution.uniform([0, 1])
SKEWED = Distribution({0: "1/3", 1: "2/3"})


def Q(value: Number) -> Rational:
    """An exact number, made when a claim runs so that listing claims does not load sympy."""
    return rational(read("value", value))


def _clamp(x: Any) -> Any:
    return max(-1, min(1, x))


clamp = defined_as(lambda x: by_cases(lambda: _clamp(x)))(_clamp)


def ratio(x: Any, y: Any) -> Any:
    return max(x / y, y / x)


@defined_as(lambda trials, q, most: BELOW(q, math.floor(most) + 1, trials))
def binomial_at_most(trials: int, q: Rational, most: Rational) -> Any:
    counts = range(min(math.floor(most), trials) + 1)
    return Q(sum(math.comb(trials, j) * q**j * (1 - q) ** (trials - j) for j in counts))


def boolean_functions(
    bounds: tuple[int, int] = (0, 1), *, all_p: bool = True, **axes: Any
) -> Scope:
    """Only a mean comes as a function of p, so a claim about whole laws takes two values."""

    def functions() -> Iterator[Objective]:
        for row in product(bounds, repeat=8):
            yield Objective.from_table(SKEWED, [[row[:2], row[2:4]], [row[4:6], row[6:]]], bounds)

    description = "all 256 two-valued f on 3 bits, D = (1/3, 2/3), "
    description += "every p in (0, 1)" if all_p else "p in {1/10, 3/4}"
    description += "".join(f", {name} in {values}" for name, values in axes.items())
    return grid(
        description, f=functions, p=lambda: [every_p()] if all_p else [Q("1/10"), Q("3/4")], **axes
    )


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


@defined_as(lambda f, attack: f.step_ratios(attack))
def step_ratios(f: Objective, attack: Variation) -> list[Any]:
    """For each prefix, its last block's chance under the attack over its honest chance."""
    attacked, honest = step_laws(analyze(attack, f).law()), step_laws(honest_law(f))
    return [attacked.get(z, 0) / honest[z] for z in prefixes(f)]


# Half a user's tries, so that all the built-in claims together take about a minute.
claim = partial(declare, tries=50)

analyze = defined_as(lambda attack, f: f.effect(attack))(reference.analyze)
