"""Exact functions of p between 0 and 1: continuous, and a quotient of polynomials on each piece."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import groupby, pairwise
from typing import Any, TypeAlias

from flint import fmpq, fmpq_poly

from exact.arithmetic.certified import Uncertain, Undecided
from exact.arithmetic.roots import ONE, ZERO, Root, roots_inside
from exact.errors import wrong
from exact.limits import enforce
from exact.meter import spend
from exact.numbers import read

Piece: TypeAlias = tuple[fmpq_poly, fmpq_poly]  # in lowest terms, over a monic polynomial

_UNIT = fmpq_poly([1])


def _lowest(top: fmpq_poly, bottom: fmpq_poly) -> Piece:
    if (degree := bottom.degree()) > 32:
        digits = degree * bottom.numer().height_bits() * 3 // 10
        enforce("digits", digits, "A function of p", "give p a value, or use fewer blocks")
        spend(digits / 10)
    common = top.gcd(bottom)
    return (top, bottom) if common.is_one() else (top // common, bottom // common)


def _sum(a: Piece, b: Piece) -> Piece:
    if b[1].is_one():
        return a[0] + b[0] * a[1], a[1]
    if a[1] == b[1]:
        return _lowest(a[0] + b[0], a[1])
    return _sum(b, a) if a[1].is_one() else _lowest(a[0] * b[1] + b[0] * a[1], a[1] * b[1])


def _difference(a: Piece, b: Piece) -> Piece:
    return _sum(a, (-b[0], b[1]))


def _product(a: Piece, b: Piece) -> Piece:
    if a[1].is_one() and b[1].is_one():
        return a[0] * b[0], _UNIT
    return _lowest(a[0] * b[0], a[1] * b[1])


def _quotient(a: Piece, b: Piece) -> Piece:
    lead = b[0].leading_coefficient()
    if a[1] == b[1]:
        return _lowest(a[0] / lead, b[0] / lead)
    return _lowest(a[0] * b[1] / lead, a[1] * b[0] / lead)


def _operation(
    on_pieces: Callable[[Piece, Piece], Piece],
    with_number: Callable[[fmpq_poly, fmpq_poly, fmpq], Piece] | None = None,
    *,
    reflected: bool = False,
) -> Callable[[Curve, object], Curve]:
    """`with_number` is the same for a rational other than 0, which needs no common divisor."""

    def method(self: Curve, other: object) -> Curve:
        if type(other) is fmpq and with_number and other and not self.breaks:
            return Curve((with_number(*self.pieces[0], other),))
        if (theirs := other if isinstance(other, Curve) else _as_curve(other)) is None:
            return NotImplemented  # type: ignore[no-any-return]
        a, b = (theirs, self) if reflected else (self, theirs)
        if on_pieces is _quotient and b.vanishes():
            raise ZeroDivisionError(
                "a divisor is 0 for some p, as where an uncut rule rejects every block"
            )
        if not a.breaks and not b.breaks:
            return Curve((on_pieces(a.pieces[0], b.pieces[0]),))
        return _joined((low, on_pieces(x, y)) for low, _, x, y in a._beside(b))

    return method


class Curve(Uncertain):
    """A comparison gives the answer that holds for every p in (0, 1), or else an error."""

    __slots__ = ("breaks", "pieces")
    __array_ufunc__ = None

    def __init__(self, pieces: tuple[Piece, ...], breaks: tuple[Root, ...] = ()) -> None:
        self.pieces, self.breaks = pieces, breaks

    @staticmethod
    def constant(value: fmpq) -> Curve:
        return Curve(((fmpq_poly([value]), _UNIT),))

    @staticmethod
    def of(name: str, expression: Any) -> Curve:
        """From a quotient of polynomials in one sympy symbol, which stands for p."""
        if expression.is_Symbol:
            if expression.is_nonpositive or expression.is_integer or expression.is_real is False:
                raise wrong(name, "a symbol that may lie between 0 and 1", expression)
            return EVERY_P
        if expression.is_Number:
            return Curve.constant(read(name, expression))
        if expression.is_Pow and expression.exp.is_Integer:
            return Curve.of(name, expression.base) ** int(expression.exp)
        if (expression.is_Add or expression.is_Mul) and len(expression.free_symbols) == 1:
            parts = (Curve.of(name, part) for part in expression.args)
            return reduce(operator.add if expression.is_Add else operator.mul, parts)
        raise wrong(name, "a number, or a quotient of polynomials in one symbol", expression)

    def expression(self, symbol: Any) -> Any:
        """As a sympy polynomial, rational function or Piecewise."""
        import sympy

        def written(polynomial: fmpq_poly) -> Any:
            terms = enumerate(polynomial.coeffs())
            return sympy.Add(*(sympy.Rational(int(c.p), int(c.q)) * symbol**j for j, c in terms))

        forms = []
        for top, bottom in self.pieces:
            scale = (
                1
                if bottom.is_one()
                else top.denom().lcm(bottom.denom()) * (-1 if bottom[0] < 0 else 1)
            )
            forms.append(written(top * scale) / written(bottom * scale))
        ends = [*(symbol < root.expression() for root in self.breaks), True]
        return sympy.Piecewise(*zip(forms, ends, strict=True)) if self.breaks else forms[0]

    def at(self, p: fmpq) -> fmpq:
        point = Root((int(-p.p), int(p.q)), 0)
        top, bottom = self.pieces[sum(root < point for root in self.breaks)]
        value: fmpq = top(p) / bottom(p)
        return value

    def _beside(self, other: Curve) -> Iterator[tuple[Root, Root, Piece, Piece]]:
        """The ends of each stretch on which neither has a break, and their pieces there."""
        mine = theirs = 0
        for low, high in pairwise([ZERO, *sorted({*self.breaks, *other.breaks}), ONE]):
            mine, theirs = mine + (low in self.breaks), theirs + (low in other.breaks)
            yield low, high, self.pieces[mine], other.pieces[theirs]

    def stretches(self, other: Curve) -> Iterator[tuple[Root, fmpq, Piece, Piece]]:
        """The same, cut where they meet, with each one's lower end and a p inside it."""
        for start, end, a, b in self._beside(other):
            cuts = [root for root in roots_inside(_difference(a, b)[0]) if start < root < end]
            for low, high in pairwise([start, *cuts, end]):
                yield low, fmpq(1, 2) if (low, high) == (ZERO, ONE) else low.gap_to(high)[1], a, b

    def max(self, other: Curve) -> Curve:
        return _joined(
            (low, a if a[0](p) / a[1](p) >= b[0](p) / b[1](p) else b)
            for low, p, a, b in self.stretches(other)
        )

    def vanishes(self) -> bool:
        """Whether it is 0 for some p."""
        if not self.breaks:
            return self.pieces[0][0].is_zero() or bool(roots_inside(self.pieces[0][0]))
        ends = pairwise([ZERO, *self.breaks, ONE])
        return any(
            top.is_zero() or any(low <= root <= high for root in roots_inside(top))
            for (low, high), (top, _) in zip(ends, self.pieces, strict=True)
        )

    def some_values(self) -> dict[fmpq, fmpq]:
        """At some p in each stretch on which it keeps one sign."""
        return {p: a[0](p) / a[1](p) for _, p, a, _ in self.stretches(Curve.constant(fmpq(0)))}

    __add__ = __radd__ = _operation(_sum, lambda top, bottom, x: (top + bottom * x, bottom))
    __mul__ = __rmul__ = _operation(_product, lambda top, bottom, x: (top * x, bottom))
    __sub__ = _operation(_difference)
    __rsub__ = _operation(
        _difference, lambda top, bottom, x: (bottom * x - top, bottom), reflected=True
    )
    __truediv__, __rtruediv__ = _operation(_quotient), _operation(_quotient, reflected=True)

    def __neg__(self) -> Curve:
        return Curve(tuple((-top, bottom) for top, bottom in self.pieces), self.breaks)

    def __abs__(self) -> Curve:
        return self.max(-self)

    def __pow__(self, exponent: int) -> Curve:
        if (whole := operator.index(exponent)) < 0:
            return 1 / self**-whole
        enforce("digits", whole**2 // 10, "A power of p", "give p a value")
        return _joined(
            zip([ZERO, *self.breaks], ((a**whole, b**whole) for a, b in self.pieces), strict=True)
        )

    def _decided(self, other: object, relation: Callable[[fmpq, int], bool]) -> bool:
        gap = self - other
        values = [*gap.some_values().values(), *[fmpq(0)] * gap.vanishes()]
        if len(answers := {relation(value, 0) for value in values}) > 1:
            raise Undecided(f"a comparison of {self!r} with {other!r} depends on p")
        return answers.pop()

    def __eq__(self, other: object) -> bool:
        return other is self or (_as_curve(other) is not None and self._decided(other, operator.eq))

    __hash__ = None  # type: ignore[assignment]  # a set or a dict would take it for one value

    def __reduce__(self) -> str | tuple[object, ...]:
        return "EVERY_P" if self is EVERY_P else (Curve, (self.pieces, self.breaks))

    def __repr__(self) -> str:
        import sympy

        return str(self.expression(sympy.Symbol("p")))


class Odds(Curve):
    """A function of p as a key, which is equal only to the very same function."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Odds) and (self.pieces, self.breaks) == (
            other.pieces,
            other.breaks,
        )

    def __bool__(self) -> bool:
        return any(not top.is_zero() for top, _ in self.pieces)

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(str(self.pieces))


EVERY_P = Curve(((fmpq_poly([0, 1]), _UNIT),))


def _as_curve(value: object) -> Curve | None:
    if isinstance(value, Curve):
        return value
    try:
        return (
            None
            if hasattr(value, "shape") and value.shape
            else Curve.constant(read("value", value))
        )
    except ValueError:
        return None


def _joined(parts: Iterable[tuple[Root, Piece]]) -> Curve:
    """From each piece and where it begins."""
    kept = [next(alike) for _, alike in groupby(parts, key=lambda part: part[1])]
    return Curve(tuple(piece for _, piece in kept), tuple(low for low, _ in kept[1:]))


def is_symbolic(value: object) -> bool:
    """Whether it is a Curve, or a sympy expression with a symbol in it."""
    sympy = sys.modules.get("sympy")
    is_expression = sympy is not None and isinstance(value, sympy.Expr)
    return isinstance(value, Curve) or (is_expression and bool(getattr(value, "free_symbols", ())))


def read_or_curve(name: str, value: object) -> Any:
    """A rational, or a function of p."""
    if type(value) is fmpq or isinstance(value, Curve):
        return value
    return Curve.of(name, value) if is_symbolic(value) else read(name, value)
