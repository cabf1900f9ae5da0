"""Hypothesis strategies for small instances, edge cases included. Numbers are sympy Rationals."""

from __future__ import annotations

import random
from collections.abc import Sequence
from itertools import islice, product
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpq
from hypothesis import strategies as st

from exact import Number, rational, read
from exact.arithmetic import Array
from reference import (
    Attack,
    Distribution,
    MonotoneConjunction,
    Objective,
    Problem,
    ProductBits,
    Resetting,
    StrongBudget,
    Table,
    Tampering,
    Threat,
    WeakBudget,
)
from reference.practice.attacks import extend

if TYPE_CHECKING:
    from sympy import Rational

_INSIDE = [fmpq(a, b) for b in range(2, 11) for a in range(1, b) if fmpq(a, b).q == b]
_EDGES = [x for d in (100, 1000, 10**6) for x in (fmpq(1, d), fmpq(d - 1, d))]
_FRACTIONS = st.sampled_from(_INSIDE + _EDGES)
_UNIT = st.sampled_from([fmpq(0), fmpq(1)]) | _FRACTIONS
_WEIGHTS = st.sampled_from([1, 2, 3, 5, 7, 20, 1000])


def probabilities() -> st.SearchStrategy[Rational]:
    """Strictly between 0 and 1, and as near to either as one in a million."""
    return _FRACTIONS.map(rational)


def rationals(min_value: Number = 0, max_value: Number = 1) -> st.SearchStrategy[Rational]:
    """In a closed interval, with its ends likely."""
    low, high = read("min_value", min_value), read("max_value", max_value)
    return _UNIT.map(lambda x: rational(low + (high - low) * x))


def _several(elements: st.SearchStrategy[Any], size: int) -> st.SearchStrategy[tuple[Any, ...]]:
    if size <= 256:
        return st.tuples(*[elements] * size)

    def scatter(palette: list[Any], seed: int) -> tuple[Any, ...]:
        """Hypothesis can neither hold nor shrink thousands of draws."""
        return tuple(random.Random(seed).choices(palette, k=size))

    return st.builds(scatter, st.lists(elements, min_size=2, max_size=8), st.integers(0, 2**32))


def _over(outcomes: Sequence[Any], *, holes: bool = False) -> st.SearchStrategy[Distribution]:
    weights = _several(_WEIGHTS | st.just(0) if holes else _WEIGHTS, len(outcomes)).filter(any)
    return weights.map(lambda w: Distribution.from_weights(dict(zip(outcomes, w, strict=True))))


def _size(least: int, most: int) -> st.SearchStrategy[int]:
    """Mostly 2 or more, where the cases are not trivial. It still shrinks to `least`."""
    return st.sampled_from([s for s in range(least, most + 1) for _ in range(1 + 3 * (s > 1))])


def distributions(
    *, min_outcomes: int = 1, max_outcomes: int = 3
) -> st.SearchStrategy[Distribution]:
    """Over 0, 1, 2..., with masses as skewed as 1000 to 1."""
    return _size(min_outcomes, max_outcomes).flatmap(lambda k: _over(range(k)))


@st.composite
def objectives(
    draw: st.DrawFn,
    *,
    min_blocks: int = 1,
    max_blocks: int = 3,
    max_outcomes: int = 3,
    bounds: tuple[Number, Number] = (0, 1),
    boolean: bool = False,
    non_product: bool = False,
) -> Objective:
    """Tables, two-valued or real-valued. With `non_product`, half have a source that depends on
    the whole prefix.
    """
    law, n = draw(distributions(max_outcomes=max_outcomes)), draw(_size(min_blocks, max_blocks))
    low, high = (read("each of the bounds", end) for end in bounds)
    entries = _UNIT if not boolean and draw(st.booleans()) else st.sampled_from([0, 1])
    values = [low + (high - low) * x for x in draw(_several(entries, len(law) ** n))]
    if non_product and draw(st.booleans()):
        prefixes = [z for i in range(n) for z in product(law, repeat=i)]
        source = Table({z: draw(_over(law.support, holes=True)) for z in prefixes})
        table = Table(dict(zip(product(law, repeat=n), values, strict=True)))
        return Objective.from_machine(source, n, (), extend, table, bounds)
    return Objective.from_table(law, np.array(values, object).reshape((len(law),) * n), bounds)


def threats() -> st.SearchStrategy[Threat]:
    kinds = st.sampled_from([Tampering, Resetting, WeakBudget, StrongBudget])
    changes = probabilities().map(lambda p: WeakBudget(p, "changes"))
    return st.builds(lambda kind, p: kind(p), kinds, probabilities()) | changes


@st.composite
def attacks(draw: st.DrawFn, threat: Threat, f: Objective) -> Attack:
    """Legal attacks of a class on f's blocks."""
    replies: dict[Any, Distribution | None] = {}
    budget = threat.budget(f.n)
    for level in islice(f.levels(), f.n):
        for prefix in level:
            honest = f.distribution(prefix)
            plays = (
                st.just(honest)
                if isinstance(threat, Resetting)
                else _over(honest.support, holes=True)
            )
            for block, left in product(honest, range(budget + 1)):
                if (key := (prefix, *threat.shows(block, left))) not in replies:
                    is_spent = left == 0 and threat.charges(changed=True)
                    replies[key] = None if is_spent else draw(st.none() | plays)
    return Attack(threat, Table(replies))


@st.composite
def problems(draw: st.DrawFn, *, max_points: int = 3, max_hypotheses: int = 5) -> Problem:
    """Realizable problems with labels 0 and 1."""
    points = draw(distributions(max_outcomes=max_points))
    labellings = _several(st.integers(0, 1), len(points))
    rows = draw(st.lists(labellings, min_size=2, max_size=max_hypotheses, unique=True))
    target = draw(st.sampled_from(rows))
    return Problem(points.map(lambda x: (x, target[x])), rows)


@st.composite
def learners(draw: st.DrawFn, problem: Problem, n: int, *, randomised: bool = False) -> Table:
    """Any map from training sets of n examples to the problem's hypotheses."""
    answers = (
        _over(problem.hypotheses, holes=True) if randomised else st.sampled_from(problem.hypotheses)
    )
    return Table({chosen: draw(answers) for chosen in product(problem.data, repeat=n)})


def monotone_conjunctions(bits: int) -> st.SearchStrategy[MonotoneConjunction]:
    return _several(st.booleans(), bits).map(lambda mask: MonotoneConjunction(np.flatnonzero(mask)))


def truth_tables(bits: int) -> st.SearchStrategy[Array]:
    return _several(st.booleans(), 2**bits).map(lambda row: np.array(row).reshape((2,) * bits))


def concepts(bits: int) -> st.SearchStrategy[Array | MonotoneConjunction]:
    return truth_tables(bits) | monotone_conjunctions(bits)


def concept_classes(bits: int, *, max_size: int = 4) -> st.SearchStrategy[list[Any]]:
    return st.lists(concepts(bits), min_size=1, max_size=max_size)


def product_bits(bits: int) -> st.SearchStrategy[ProductBits]:
    return _several(_FRACTIONS, bits).map(ProductBits)


def bit_distributions(
    bits: int, *, full_support: bool = False
) -> st.SearchStrategy[Distribution | ProductBits]:
    """Products, and any other distribution on the cube."""
    return product_bits(bits) | _over(list(product((0, 1), repeat=bits)), holes=not full_support)
