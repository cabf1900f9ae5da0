"""Objectives: tables, and the families whose graphs stay small at hundreds of blocks.

A family's functions are made from their source, so that a counterexample can be printed.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from hypothesis import strategies as st

from exact import size_power
from exact.graph import Bounds, read_bounds
from properties.framework.growth import room
from properties.strategies.numbers import (
    UNIT,
    limits_of,
    most_outcomes,
    mostly,
    over,
    several,
    up_to,
)
from reference import Distribution, Objective, Table
from reference.practice.attacks import extend

_MOST_ENTRIES = 4096
_MOST_COUNTS = 2000


@lru_cache(maxsize=4096)
def formula(source: str) -> Callable[..., Any]:
    from sympy import Rational

    code = compile(source, "<formula>", "eval")
    function: Callable[..., Any] = eval(code, {"Rational": Rational, "Distribution": Distribution})
    vars(function)["source"] = source
    return function


class Shape(NamedTuple):
    """A machine in source: `step` is of the state s and the block d, and `value` of s.

    The value is a truth, or with `scale` a whole number from 0 to that.
    """

    start: int
    step: str
    value: str
    scale: int = 0


@st.composite
def _threshold(draw: st.DrawFn, top: int, mean: fmpq) -> int:
    """For a total from 0 to `top`: a majority, near its mean, an OR, an AND, or anywhere."""
    near = [1, top, top // 2 + 1, int(mean) + 1, int(mean) + 1, int(mean) + 1, 1]
    spread = st.integers(-2, 2).map(lambda z: int(mean) + z * math.isqrt(top) // 2)
    kinds = [st.sampled_from(near)] * 4 + [spread, st.integers(1, max(1, top))]
    return max(1, min(top, draw(draw(st.sampled_from(kinds)))))


def _of_total(draw: st.DrawFn, total: str, top: int, mean: fmpq, boolean: bool) -> tuple[str, int]:
    """The value and scale of a function of a total."""
    kind = draw(st.sampled_from([">="] * 7 + ["<", "<", "==", "%"] + ["share"] * 2 * (not boolean)))
    if kind == "share":
        return total, max(top, 1)
    if kind == "%":
        return f"({total}) % {draw(st.integers(2, 3))} == 1", 0
    return f"{total} {kind} {draw(_threshold(top, mean))}", 0


def _outcome(draw: st.DrawFn, k: int) -> int:
    """Mostly the last, which is often the rare one."""
    return k - 1 - (draw(st.integers(0, k - 1)) if draw(st.booleans()) else 0)


def _shape(draw: st.DrawFn, law: Distribution, n: int, boolean: bool) -> Shape:
    k, family = (
        len(law),
        draw(st.sampled_from(["hits"] * 4 + ["sum", "tribes", "run", "seen", "any"])),
    )
    hit = _outcome(draw, k)
    if family == "sum" and n * k <= 400:
        return Shape(0, "s + d", *_of_total(draw, "s", n * (k - 1), n * law.mean_of(int), boolean))
    width = draw(st.integers(2, 5))
    if family == "tribes":  # s // 2 is the place in a tribe, and an odd s has missed in it
        done = 2 * width
        closed = f"({done} if s % 2 == 0 and d == {hit} else 0)"
        inside = f"s + 2 | (d != {hit})"
        return Shape(
            0,
            f"s if s == {done} else {closed} if s // 2 == {width - 1} else {inside}",
            f"s == {done}",
        )
    if family == "run":
        return Shape(0, f"s if s == {width} else s + 1 if d == {hit} else 0", f"s == {width}")
    if family == "seen" and k <= 6:
        return Shape(0, "s | 1 << d", f"s {draw(st.sampled_from(['==', '!=']))} {2**k - 1}")
    if family == "any":
        moves = draw(several(several(st.integers(0, width - 1), k), width))
        scale = 1 if boolean else draw(st.sampled_from([1, 6]))
        return Shape(
            0, f"{moves}[s][d]", f"{draw(several(st.integers(0, scale), width))}[s]", scale
        )
    return Shape(0, f"s + (d == {hit})", *_of_total(draw, "s", n, n * law.mass(hit), boolean))


def _scaled(value: str, scale: int, low: fmpq, high: fmpq) -> str:
    if not scale:
        return value if low == 0 and high == 1 else f"'{high}' if {value} else '{low}'"
    share = f"Rational({value}, {scale})"
    return (
        share
        if low == 0 and high == 1
        else f"Rational('{low}') + Rational('{high - low}') * {share}"
    )


def _table(
    draw: st.DrawFn, law: Distribution, n: int, bounds: Bounds, boolean: bool, joint: bool
) -> Objective:
    low, high = read_bounds(bounds)
    entries = UNIT if not boolean and draw(st.booleans()) else st.sampled_from([fmpq(0), fmpq(1)])
    values = [low + (high - low) * x for x in draw(several(entries, len(law) ** n))]
    if not joint:
        return Objective.from_table(law, np.array(values, object).reshape((len(law),) * n), bounds)
    prefixes = [z for i in range(n) for z in product(law, repeat=i)]
    laws = draw(several(over(law.support, holes=True), len(prefixes)))
    source = Table(dict(zip(prefixes, laws, strict=True)))
    table = Table(dict(zip(product(law, repeat=n), values, strict=True)))
    return Objective.from_machine(source, n, (), extend, table, bounds)


def _most_blocks(k: int, size: int) -> int:
    """Up to size 26, a claim can still go through every sequence, of which there are few."""
    return size if k <= 2 or size > 26 else int((size + 2) / math.log2(k))


@st.composite
def objectives(
    draw: st.DrawFn,
    *,
    min_blocks: int = 1,
    max_blocks: int | None = None,
    max_outcomes: int | None = None,
    bounds: Bounds = (0, 1),
    boolean: bool = False,
    non_product: bool = False,
) -> Objective:
    """Tables, counts and machines: votes, ANDs, ORs, parities, tribes, runs and thresholds.

    Values are at the bounds, or unless `boolean` between them too. With `non_product`, half have
    a source that depends on the prefix.

    >>> from hypothesis import find
    >>> find(objectives(boolean=True), lambda f: f.n > 1).n
    2
    """
    least, most = limits_of("blocks", min_blocks, max_blocks)
    _, widest = limits_of("outcomes", 1, max_outcomes, floor=1)
    widest = room(1, widest, most_outcomes if widest is None else int)
    k = draw(st.integers(min(2, widest) if draw(mostly(9)) else 1, widest))
    k = k if draw(st.booleans()) else min(k, 2)
    law, n = draw(over(range(k))), up_to(draw, least, room(least, most, partial(_most_blocks, k)))
    joint, (low, high) = non_product and draw(st.booleans()), read_bounds(bounds)
    form = draw(st.sampled_from(["table", "table", "counts", "machine"]))
    if form == "table" and size_power(max(k, 2), n) <= _MOST_ENTRIES:
        return _table(draw, law, n, bounds, boolean, joint)
    if (
        form != "machine"
        and not joint
        and draw(st.booleans())
        and math.comb(n + k - 1, n) <= _MOST_COUNTS
    ):
        hit = _outcome(draw, k)
        value = _scaled(*_of_total(draw, f"c[{hit}]", n, n * law.mass(hit), boolean), low, high)
        return Objective.from_counts(law, n, formula(f"lambda c: {value}"), bounds)
    shape = _shape(draw, law, n, boolean)
    source: Distribution | Callable[[int], Distribution] = law
    if joint:
        laws = ", ".join(
            f"Distribution({ {d: str(q) for d, q in x.items()} })"
            for x in (law, draw(over(range(k))))
        )
        source = formula(f"lambda s, laws=({laws}): laws[s % 2]")
    step = formula(f"lambda s, d: {shape.step}")
    value_of = formula(f"lambda s: {_scaled(shape.value, shape.scale, low, high)}")
    return Objective.from_machine(source, n, shape.start, step, value_of, bounds)
