"""The real roots of a polynomial between 0 and 1, as exact algebraic numbers."""

from __future__ import annotations

from functools import total_ordering
from itertools import count
from typing import Any

from attrs import frozen
from flint import arb, ctx, fmpq, fmpq_poly, fmpz_poly

from exact.arithmetic.enclosure import ends_of
from exact.caching import memo
from exact.meter import spend

_X_PLUS_1 = fmpz_poly([1, 1])


@memo
def _real_roots(coefficients: tuple[int, ...], bits: int) -> list[arb]:
    """Rising, each in a ball that holds no other."""
    spend(100 + 20 * len(coefficients) ** 2)
    with ctx.workprec(bits):
        roots: Any = fmpz_poly(list(coefficients)).complex_roots()
    return sorted((z.real for z, _ in roots if z.imag.is_zero()), key=lambda x: ends_of(x)[0])


@total_ordering
@frozen(order=False)
class Root:
    """It has one spelling, so two are equal only if they are spelled alike."""

    coefficients: tuple[int, ...]  # of an irreducible polynomial, with no common factor
    index: int  # among its real roots

    def gap_to(self, other: Root) -> tuple[bool, fmpq]:
        """Whether the other, which must differ, is larger, and a rational between the two."""
        for bits in (64 << j for j in count()):
            (low, high), (their_low, their_high) = (
                ends_of(_real_roots(x.coefficients, bits)[x.index]) for x in (self, other)
            )
            if high < their_low:
                return True, _simple_between(high, their_low)
            if their_high < low:
                return False, _simple_between(their_high, low)
        raise AssertionError

    def __lt__(self, other: Root) -> bool:
        return self != other and self.gap_to(other)[0]

    def expression(self) -> Any:
        import sympy

        return sympy.rootof(sympy.Poly(self.coefficients[::-1], sympy.Symbol("x")), self.index)


ZERO, ONE = Root((0, 1), 0), Root((-1, 1), 0)


def _simple_between(low: fmpq, high: fmpq) -> fmpq:
    """One with a small power of 2 below it."""
    candidates = (fmpq((low * 2**j).floor() + 1, 2**j) for j in count())
    return next(x for x in candidates if x < high)


def roots_inside(polynomial: fmpq_poly) -> list[Root]:
    """Those strictly between 0 and 1, rising. The zero polynomial is given none."""
    if (degree := polynomial.degree()) < 1 or (degree == 1 and polynomial[0] * polynomial(1) >= 0):
        return []
    whole = polynomial.numer()
    spend(5 + whole.degree())
    # Descartes' rule, with (0, 1) moved to the positive numbers: no change of sign, no root.
    moved = fmpz_poly(whole.coeffs()[::-1])(_X_PLUS_1).coeffs()
    if min(moved) >= 0 or max(moved) <= 0:
        return []
    found = []
    for factor, _ in whole.factor()[1]:
        coefficients = tuple(
            map(int, (factor if factor[factor.degree()] > 0 else -factor).coeffs())
        )
        found += [Root(coefficients, j) for j in range(len(_real_roots(coefficients, 64)))]
    return sorted(root for root in found if ZERO < root < ONE)
