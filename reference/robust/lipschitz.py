"""Log-Lipschitz distributions: neighbouring points have masses within a factor alpha."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from flint import fmpq

from exact import listed, rational, require_type, whole, wrong
from exact.cube import BitDistribution, ProductBits, as_point, dimension, pointwise

if TYPE_CHECKING:
    from sympy import Rational


def log_lipschitz_constant(distribution: BitDistribution) -> Rational:
    """JMLR Definition 31: the least alpha. It is sympy's infinity if some point has no mass.

    >>> log_lipschitz_constant(ProductBits(["1/3", "1/2"]))
    2
    """
    from sympy import oo

    n = dimension(distribution)
    if isinstance(distribution, ProductBits):
        if distribution.support_size < 2**n:
            return oo
        return rational(
            max((max(q, 1 - q) / min(q, 1 - q) for q in distribution.ones), default=fmpq(1))
        )
    if len(distribution) < 2**n:
        return oo
    mass = distribution.mass
    ratios = (
        mass(x) / mass((*x[:j], 1 - x[j], *x[j + 1 :])) for x in distribution for j in range(n)
    )
    return rational(max(ratios, default=fmpq(1)))


def _bits(variables: Iterable[int], n: int) -> list[int]:
    chosen = [whole("each variable", v) for v in listed("variables", variables)]
    if len(set(chosen)) < len(chosen) or max(chosen, default=-1) >= n:
        raise wrong("variables", f"distinct, and below the dimension {n}", chosen)
    return chosen


def marginal(distribution: BitDistribution, variables: Iterable[int]) -> BitDistribution:
    """The distribution of these bits, in this order.

    >>> marginal(ProductBits(["1/2", "1/3"]), [1])
    ProductBits(['1/3'])
    """
    chosen = _bits(variables, dimension(distribution))
    if isinstance(distribution, ProductBits):
        return ProductBits(distribution.ones[v] for v in chosen)
    return distribution.map(lambda x: tuple(x[v] for v in chosen))


def conditional(distribution: BitDistribution, fixed: Mapping[int, int]) -> BitDistribution:
    """The distribution of the other bits, given the values of some.

    >>> conditional(Distribution.uniform([(0, 0), (1, 0), (1, 1)]), {0: 1})
    Distribution({(0,): '1/2', (1,): '1/2'})
    """
    require_type("fixed", fixed, Mapping, "a mapping from variables to bits")
    n = dimension(distribution)
    known = dict(
        zip(_bits(fixed, n), as_point("the fixed values", list(fixed.values())), strict=True)
    )
    if not isinstance(distribution, ProductBits):
        distribution = pointwise(distribution).given(
            lambda x: all(x[v] == b for v, b in known.items())
        )
    elif any(distribution.ones[v] == 1 - bit for v, bit in known.items()):
        raise wrong("fixed", "values of positive probability", fixed)
    return marginal(distribution, [v for v in range(n) if v not in known])
