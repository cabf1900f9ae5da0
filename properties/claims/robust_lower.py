"""What cannot be robustly learned, in the JMLR paper's own constants. RE and RC are its risks."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from operator import xor
from typing import TYPE_CHECKING, Any

from hypothesis import strategies as st

from properties import Check, at_most, equal, grid, log, require, strategies, true
from properties.claims.balls import at, cube, disjoint, uniform
from properties.claims.common import Q, claim
from reference import (
    Bit,
    DecisionList,
    Distribution,
    MonotoneConjunction,
    Objective,
    ProductBits,
    witness,
)
from reference import constant_in_ball_risk as RC
from reference import exact_in_ball_risk as RE

if TYPE_CHECKING:
    from sympy import Rational

LENGTHS = strategies.sizes()


@claim("jmlr-lemma-4", where="JMLR Lemma 4", h=strategies.concepts(3), q=strategies.rationals())
def jmlr_lemma_4(h: Any, q: Rational) -> Iterator[Check]:
    """Where two bits are always equal, their dictators give the same labels. Yet at radius 1 any
    h has a mean RE of at least 1/2 on them.
    """
    D = Distribution({(a, a, b): (q if a else 1 - q) / 2 for a, b in cube(2)})
    yield equal(RE(Bit(0), Bit(1), D, 0), 0, "same labels")
    yield at_most("1/2", (RE(h, Bit(0), D, 1) + RE(h, Bit(1), D, 1)) / 2, "mean RE")


PAIRS = strategies.sizes(1, 8).flatmap(
    lambda n: st.tuples(st.just(n), *[strategies.concepts(n) | strategies.formulas(n)] * 2)
)


@claim(
    "jmlr-theorem-5",
    where="The proof of JMLR Theorem 5",
    case=PAIRS,
    eta=strategies.probabilities(),
)
def jmlr_theorem_5(case: tuple[int, Any, Any], eta: Rational) -> Iterator[Check]:
    """Take a point z where two concepts agree and next to which they differ, and the set I of bits
    that matter to either. Let each bit of I differ from z's with probability eta. Then they agree
    with probability at least (1 - eta)^|I|, and their RE at radius 1 is at least that too.
    """
    n, c1, c2 = case
    found: Any = witness([c1, c2], n)
    require(found is not None)

    def matters(j: int) -> bool:
        return any(at(c, x) != at(c, (*x[:j], 1, *x[j + 1 :])) for c in (c1, c2) for x in cube(n))

    relevant = list(map(matters, range(n)))
    D = ProductBits(
        abs(z - eta) if is_in else "1/2" for z, is_in in zip(found.point, relevant, strict=True)
    )
    yield at_most((1 - eta) ** sum(relevant), 1 - RE(c1, c2, D, 0), "they agree")
    yield at_most((1 - eta) ** sum(relevant), RE(c1, c2, D, 1), "RE")


@claim("jmlr-footnote-7", where="JMLR footnote 7", k=LENGTHS)
def jmlr_footnote_7(k: int) -> Check:
    """Under the uniform distribution, a conjunction of k bits has RC(c, c) = (k + 1) / 2^k at
    radius 1.
    """
    c = MonotoneConjunction(range(k))
    return equal(RC(c, c, uniform(k), 1), Q(k + 1) / 2**k)


@claim("jmlr-footnote-7-lists", where="JMLR footnote 7", rest=strategies.formulas(5))
def jmlr_footnote_7_lists(rest: Any) -> Check:
    """Likewise a list that begins (x0, 0), (x1, 1) has RC(c, c) >= 1/2."""
    c = DecisionList([(Bit(0), 0), (Bit(1), 1)], rest)
    return at_most("1/2", RC(c, c, uniform(5), 1))


PARITIES = LENGTHS.flatmap(
    lambda n: st.tuples(
        st.sets(st.integers(0, n - 1), min_size=1).map(sorted), strategies.bit_distributions(n)
    )
)


@claim(
    "jmlr-footnote-7-parities", where="JMLR footnote 7", case=PARITIES, rho=strategies.sizes(1, 4)
)
def jmlr_footnote_7_parities(case: tuple[list[int], Any], rho: int) -> Check:
    """Under any distribution, a parity that is not constant has RC(c, c) = 1 from radius 1 on."""
    c = reduce(xor, map(Bit, case[0]))
    return equal(RC(c, c, case[1], rho), 1)


@claim("jmlr-proposition-33", where="JMLR Proposition 33, repaired", k=LENGTHS)
def jmlr_proposition_33(k: int) -> Iterator[Check]:
    """Under the uniform distribution and at radius 1, the constant 0 is a more robust hypothesis
    for a conjunction c than c is: RC(c, c) > RC(0, c). For a parity, RC(0, c) = RC(1, c) = 1/2.
    """
    c, parity = MonotoneConjunction(range(k)), reduce(xor, map(Bit, range(k)))
    yield true(RC(c, c, uniform(k), 1) > RC(0, c, uniform(k), 1), "conjunction")
    yield from (equal(RC(h, parity, uniform(k), 1), "1/2", "parity") for h in (0, 1))


@claim(
    "jmlr-lemma-11",
    where="JMLR Lemma 11",
    length=strategies.sizes(3),
    more=st.integers(0, 3),
    exhaustive=grid("l from 3 to 40, at rho = ceil(l/2)", length=range(3, 41), more=[0]),
)
def jmlr_lemma_11(length: int, more: int) -> Check:
    """Under the uniform distribution, two disjoint conjunctions of length l >= 3 have
    RE >= (1 - 2^-l) / 2 for rho >= ceil(l/2).
    """
    return at_most((1 - Q("1/2") ** length) / 2, RE(*disjoint(length), -(-length // 2) + more))


def _all_labelled_0(length: int, m: int) -> Rational:
    """The chance that both conjunctions are 0 on all of m examples."""
    first, second, D = disjoint(length)
    positive = RE(first | second, 0, D, 0)
    labels = Distribution({0: 1 - positive, 1: positive})
    return Objective.from_machine(labels, m, 0, max, lambda seen: not seen).mean


def _few_enough(length: int, m: int) -> bool:
    """Equation 7."""
    return bool(2 * m * log(1 / (1 - Q("1/2") ** length)) <= log(2))


SAMPLES: dict[str, Any] = {"length": strategies.sizes(3, 12), "m": strategies.sizes(0)}


@claim("jmlr-lemma-12", where="JMLR Lemma 12", **SAMPLES)
def jmlr_lemma_12(length: int, m: int) -> Iterator[Check]:
    """Two such conjunctions label m examples 0 with probability (1 - 2^-l)^(2m). That is at least
    1/2 if m <= ln 2 / (2 ln(2^l / (2^l - 1))).
    """
    chance = _all_labelled_0(length, m)
    yield equal(chance, (1 - Q("1/2") ** length) ** (2 * m), "equation 6")
    if _few_enough(length, m):
        yield at_most("1/2", chance, "at least 1/2")


@claim(
    "jmlr-theorem-13",
    where="JMLR Theorems 9 and 13",
    **SAMPLES,
    inside=st.tuples(*[strategies.formulas(6) | st.integers(0, 1)] * 3),
)
def jmlr_theorem_13(length: int, m: int, inside: tuple[Any, Any, Any]) -> Check:
    """For such an m and rho = l/2, let the target be either conjunction. Whatever h a learner
    gives for a sample of zeros, those samples alone give it an expected RE of at least 5/48.
    """
    require(_few_enough(length, m))
    first, second, D = disjoint(length)
    h = DecisionList([(first, inside[0]), (second, inside[1])], inside[2])
    risks = RE(h, first, D, length // 2) + RE(h, second, D, length // 2)
    return at_most("5/48", _all_labelled_0(length, m) * risks / 2)
