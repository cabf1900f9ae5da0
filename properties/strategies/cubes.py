"""Concepts and distributions on the Boolean cube."""

from __future__ import annotations

import operator
from itertools import product

import numpy as np
from hypothesis import strategies as st

from exact import enforce, size_power, whole
from exact.arithmetic import Array
from exact.cube import AnyConcept, Formula
from properties.strategies.numbers import FRACTIONS, over, several, sizes
from reference import Bit, DecisionList, Distribution, Halfspace, MonotoneConjunction, ProductBits

_MOST_TABLE_BITS = 14
_MOST_LISTED_BITS = 8


def dimensions() -> st.SearchStrategy[int]:
    """A number of bits, to give to the strategies below with `flatmap`.

    >>> from hypothesis import find
    >>> find(dimensions().flatmap(product_bits), lambda D: D.support_size == 4)
    ProductBits(['1/2', '1/2'])
    """
    return sizes()


@st.composite
def monotone_conjunctions(draw: st.DrawFn, bits: int) -> MonotoneConjunction:
    """Of any of these bits, or past 8 bits often of a few.

    >>> from hypothesis import find
    >>> find(monotone_conjunctions(3), lambda c: len(c.variables) == 3)
    MonotoneConjunction([0, 1, 2])
    """
    if bits > _MOST_LISTED_BITS and not draw(st.booleans()):  # a long one is all but constant
        return MonotoneConjunction(draw(st.sets(st.integers(0, bits - 1), max_size=8)))
    return MonotoneConjunction(np.flatnonzero(draw(several(st.booleans(), bits))))


def truth_tables(bits: int) -> st.SearchStrategy[Array]:
    """Boolean arrays of shape (2,)*bits.

    >>> from hypothesis import find
    >>> find(truth_tables(1), lambda c: c[0] > c[1]).tolist()
    [True, False]
    """
    enforce("memory", 20 * size_power(2, bits), f"A truth table on {bits} bits", "use concepts")
    return several(st.booleans(), 2**bits).map(lambda row: np.array(row).reshape((2,) * bits))


def concepts(bits: int) -> st.SearchStrategy[Array | MonotoneConjunction]:
    """Truth tables and conjunctions, or past 14 bits only conjunctions.

    >>> from hypothesis import find
    >>> find(concepts(1), lambda c: perturbation(c, 1, (0,), radius=1) == (1,)).tolist()
    [True, False]
    """
    if bits > _MOST_TABLE_BITS:
        return monotone_conjunctions(bits)
    return truth_tables(bits) | monotone_conjunctions(bits)


def formulas(bits: int) -> st.SearchStrategy[Formula]:
    """Bits, halfspaces and conjunctions, joined by operators and in decision lists.

    >>> from hypothesis import find
    >>> find(formulas(3), lambda c: perturbation(c, 0, (0, 0, 0), radius=1) == (0, 1, 0))
    Bit(1)
    """
    bits = whole("bits", bits, least=1)
    weights = st.dictionaries(st.integers(0, bits - 1), st.integers(-3, 3), max_size=12)
    leaves = st.one_of(
        st.integers(0, bits - 1).map(Bit),
        st.builds(Halfspace, weights, st.integers(-3, 4)),
        monotone_conjunctions(bits),
    )

    def larger(parts: st.SearchStrategy[Formula]) -> st.SearchStrategy[Formula]:
        rules = st.lists(st.tuples(parts, st.integers(0, 1)), min_size=1, max_size=3)
        return st.one_of(
            parts.map(operator.invert),
            *(
                st.builds(sign, parts, parts)
                for sign in (operator.and_, operator.or_, operator.xor)
            ),
            st.builds(DecisionList, rules, st.integers(0, 1)),
        )

    return st.recursive(leaves, larger, max_leaves=6)


def concept_classes(bits: int, *, max_size: int = 4) -> st.SearchStrategy[list[AnyConcept]]:
    """Lists of `concepts`.

    >>> from hypothesis import find
    >>> len(find(concept_classes(2), lambda C: not is_trivial(C, 2)))
    2
    """
    return st.lists(concepts(bits), min_size=1, max_size=max_size)


def product_bits(bits: int) -> st.SearchStrategy[ProductBits]:
    """With full support: one bias for all bits, or one for each.

    >>> from hypothesis import find
    >>> find(product_bits(1), lambda D: log_lipschitz_constant(D) > 1)
    ProductBits(['1/3'])
    """
    alike = FRACTIONS.map(lambda q: (q,) * bits)
    return (alike | several(FRACTIONS, bits)).map(ProductBits)


def bit_distributions(
    bits: int, *, full_support: bool = False
) -> st.SearchStrategy[Distribution | ProductBits]:
    """Products, and any other distribution. Past 8 bits, those others have a few points.

    >>> from hypothesis import find
    >>> find(bit_distributions(1), lambda D: isinstance(D, Distribution) and len(D) == 2)
    Distribution({(0,): '1/2', (1,): '1/2'})
    """
    if bits <= _MOST_LISTED_BITS:
        return product_bits(bits) | over(list(product((0, 1), repeat=bits)), holes=not full_support)
    if full_support:
        return product_bits(bits)
    points = st.lists(several(st.integers(0, 1), bits), min_size=1, max_size=4, unique=True)
    return product_bits(bits) | points.flatmap(over)
