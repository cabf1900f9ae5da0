"""Sympy numbers that print in full, however far past Python's limit on digits they are."""

from typing import Any

import sympy
from flint import fmpq, fmpz


class _Printable:
    p: int
    q: int

    def _sympystr(self, printer: Any) -> str:
        return str(fmpz(self.p)) + (f"/{fmpz(self.q)}" if self.q > 1 else "")

    def _latex(self, printer: Any) -> str:
        return self._sympystr(printer)


# Sympy hashes a number with its class's name, so these keep their parents' names.
class Rational(_Printable, sympy.Rational):  # type: ignore[misc]
    pass


class Integer(_Printable, sympy.Integer):  # type: ignore[misc]
    pass


def of(value: fmpq) -> sympy.Rational:
    if value.q == 1:
        return Integer(int(value.p))
    return Rational.from_coprime_ints(int(value.p), int(value.q))
