"""Arrays of rationals against Fractions, and certified comparisons."""

import operator
from fractions import Fraction

import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from twins import frac

from exact.arithmetic import certified
from exact.arithmetic.ratios import Ratios


def test_certified_comparisons_see_past_floats():
    tiny = sympy.Rational(1, 10**400)
    assert certified.sign(sympy.exp(tiny) - 1 - tiny) == 1
    assert certified.sign(sympy.log(1 + tiny) - tiny) == -1
    assert certified.ceiling(sympy.exp(tiny)) == 2
    with pytest.raises(certified.Undecided):
        certified.sign(sympy.log(6) - sympy.log(2) - sympy.log(3))


# Entries on both sides of each switch of number type.
NEAR_SWITCHES = st.builds(
    lambda bits, off, sign: sign * (2**bits + off),
    st.sampled_from([1, 31, 32, 61, 62, 63, 64, 383, 384, 767, 768, 769]),
    st.integers(-1, 1),
    st.sampled_from([1, -1]),
)


ROWS = st.lists(
    st.builds(Fraction, NEAR_SWITCHES, st.sampled_from([1, 1, 3, 2**62])), min_size=3, max_size=3
)


@given(ROWS, ROWS)
@pytest.mark.parametrize(
    "formula",
    [
        operator.add, operator.sub, operator.mul, operator.truediv,
        lambda x, y: (1 - x) / y + 3 * x / (y * y), lambda x, y: -2 * x + 0 * y,
    ],
)  # fmt: skip
def test_arrays_agree_with_fractions(formula, xs, ys):
    x, y = (Ratios.of([fmpq(v.numerator, v.denominator) for v in row]) for row in (xs, ys))
    found, expected = formula(x, y), list(map(formula, xs, ys))
    assert list(map(frac, found.tolist())) == list(map(frac, found.shared().tolist())) == expected
    assert frac(found.sum().item()) == sum(expected)
    assert (found > x).tolist() == list(map(operator.gt, expected, xs))
    assert found.floor().array.tolist() == [value // 1 for value in expected]
