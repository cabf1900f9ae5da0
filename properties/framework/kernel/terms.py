"""Terms and formulas, on which a claim's body and the reference's rules can be run.

Arithmetic is kept as a sum of monomials, so equal polynomials are one term, and a mean is linear
by construction. As in most proof assistants, 1/0 is 0.
"""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any, TypeAlias

from flint import fmpq

from exact import is_typed, read, spend, wrong

BOOL, REAL, INT, NAT = "bool", "real", "int", "nat"  # any other sort is opaque
NUMERIC = (REAL, INT, NAT)

Like: TypeAlias = Any  # a term, or a number or truth value to be made one

_serials = itertools.count()


class Symbol:
    """A constant, a variable or a function. Two with one name are still two."""

    def __init__(self, name: str, sort: str, inputs: Sequence[str] = ()) -> None:
        self.name, self.sort, self.inputs = name, sort, tuple(inputs)
        self.key = f"{name!r}{next(_serials):09}"

    def __call__(self, *arguments: Like) -> Term:
        terms = tuple(map(term, arguments))
        if len(terms) != len(self.inputs) or not all(map(fits, terms, self.inputs)):
            raise wrong(f"the arguments of {self.name}", f"of the sorts {self.inputs}", terms)
        return Term("apply", terms, self.sort, self)


def fits(x: Term, sort: str) -> bool:
    """A negative number fits NAT here. The rules that need it to be at least 0 say so."""
    return x.sort == sort or (sort in NUMERIC and x.sort in (INT, NAT))


class Term:
    """`op` is apply, sum, inverse, floor, if, mean, max, <=, ==, and, or not."""

    is_unknown = True  # the reference's readers of numbers let such a value through
    __array_ufunc__ = None
    _op_priority = 100  # sympy's numbers defer to this class
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, op: str, parts: tuple[Term, ...], sort: str, head: Any = None) -> None:
        self.op, self.parts, self.sort, self.head = op, parts, sort, head
        label = head.key if isinstance(head, Symbol) else str(head)
        self.key: str = f"({op} {label} {' '.join(part.key for part in parts)})"
        spend(2 + len(self.key) / 50)
        is_leaf = op == "apply" and not parts
        self.leaves: frozenset[Symbol] = frozenset([head] * is_leaf).union(
            *(x.leaves for x in parts)
        )
        if op in ("mean", "max"):
            self.leaves -= {head}
        self.height: int = max((x.height for x in parts), default=0) + (op in ("mean", "max"))
        if parts and op in ("inverse", "apply"):
            hooks["made"](self)

    @property
    def number(self) -> fmpq | None:
        if self.op != "sum" or self.parts:
            return None
        return sum((factor for factor, _ in self.head), fmpq(0))

    def __add__(self, other: Like) -> Term:
        return _sum([*monomials(self), *monomials(other)])

    def __mul__(self, other: Like) -> Term:
        return _sum((a * b, xs + ys) for a, xs in monomials(self) for b, ys in monomials(other))

    def __neg__(self) -> Term:
        return self * -1

    def __sub__(self, other: Like) -> Term:
        return self.__add__(-term(other))

    def __rsub__(self, other: Like) -> Term:
        return term(other) - self

    def __truediv__(self, other: Like) -> Term:
        return self * inverse(term(other))

    def __rtruediv__(self, other: Like) -> Term:
        return term(other) / self

    def __pow__(self, exponent: Like) -> Term:
        power = term(exponent).number
        if power is None:
            return term(hooks["power"](self, exponent))
        if power.q != 1 or abs(power) > 64:
            raise wrong("an exponent in a proof", "a small whole number, or a symbol", exponent)
        return math.prod([self if power > 0 else inverse(self)] * abs(int(power.p)), start=term(1))

    def __rpow__(self, base: Like) -> Term:
        return term(base) ** self

    def geometric(self, ratio: Like) -> tuple[Term, Term]:
        """What the engine's `geometric` gives for this many terms."""
        return hooks["series"](ratio, self), hooks["power"](ratio, self)

    def __abs__(self) -> Term:
        return larger(self, -self)

    def __floor__(self) -> Term:
        if self.number is not None:
            return term(self.number.floor())
        return self if self.sort in (INT, NAT) else Term("floor", (numeric(self),), INT)

    def __ceil__(self) -> Term:
        return -(-self).__floor__()

    def __floordiv__(self, other: Like) -> Term:
        return (self / term(other)).__floor__()

    def __le__(self, other: Like) -> Term:
        return _comparison("<=", self, other)

    def __ge__(self, other: Like) -> Term:
        return _comparison("<=", other, self)

    def __lt__(self, other: Like) -> Term:
        return ~_comparison("<=", other, self)

    def __gt__(self, other: Like) -> Term:
        return ~_comparison("<=", self, other)

    def __eq__(self, other: Like) -> Term:  # type: ignore[override]
        if self.sort == BOOL:
            return implies(self, other) & implies(other, self)
        return _comparison("==", self, other)

    def __ne__(self, other: Like) -> Term:  # type: ignore[override]
        return ~self.__eq__(other)

    def __and__(self, other: Like) -> Term:
        return every(self, other)

    def __or__(self, other: Like) -> Term:
        return ~every(~self, ~formula(other))

    def __invert__(self) -> Term:
        return self.parts[0] if self.op == "not" else Term("not", (formula(self),), BOOL)

    __radd__, __rmul__, __rand__, __ror__ = __add__, __mul__, __and__, __or__

    def __bool__(self) -> bool:
        condition = self if self.sort == BOOL else self != 0
        if condition.key in (TRUE.key, FALSE.key):
            return condition.key == TRUE.key
        return bool(hooks["branch"](condition))

    def __float__(self) -> float:
        raise TypeError(
            "a symbol has no one value: use arithmetic, and exp and log from properties"
        )

    def __repr__(self) -> str:
        return str(hooks["written"](self))


# What terms need of the files that build on this one: powers, Python's `if`, printing, and a
# note of each quotient, which may later cancel.
hooks: dict[str, Callable[..., Any]] = {"made": lambda x: None, "whole": lambda f: numeric(f())}

TRUE = Term("and", (), BOOL)
FALSE = Term("not", (TRUE,), BOOL)


def term(value: Like) -> Term:
    if isinstance(value, Term):
        return value
    if isinstance(value, float) and not is_typed(value):
        raise wrong("each number in a proof", "exact, not a computed float", value)
    return _sum([(read("each number in a proof", value), ())])


def formula(value: Like) -> Term:
    if isinstance(value, bool):
        return TRUE if value else FALSE
    if not isinstance(value, Term) or value.sort != BOOL:
        raise wrong("a statement", "a comparison, or several joined with & and |", value)
    return value


def numeric(value: Like) -> Term:
    x = term(value)
    if x.sort == BOOL:
        return if_else(x, 1, 0)
    if x.sort not in NUMERIC:
        raise wrong("each operand", "a number", x)
    return x


def monomials(value: Like) -> list[tuple[fmpq, tuple[Term, ...]]]:
    x = numeric(value)
    if x.op != "sum":
        return [(fmpq(1), (x,))]
    return [(factor, tuple(x.parts[j] for j in places)) for factor, places in x.head]


def _sum(addends: Iterable[tuple[fmpq, tuple[Term, ...]]]) -> Term:
    """Its parts are the distinct atoms, and its head lists each monomial's factor and atoms."""
    factors: dict[tuple[str, ...], fmpq] = defaultdict(fmpq)
    atoms: dict[str, Term] = {}
    for factor, product in addends:
        spend(1 + len(product) / 4)
        factors[tuple(sorted(x.key for x in product))] += factor
        atoms.update((x.key, x) for x in product)
    kept = sorted((keys, factor) for keys, factor in factors.items() if factor)
    used = sorted({key for keys, _ in kept for key in keys})
    head = tuple((factor, tuple(map(used.index, keys))) for keys, factor in kept)
    parts = tuple(atoms[key] for key in used)
    if len(head) == 1 and head[0][0] == 1 and len(head[0][1]) == 1:
        return parts[0]
    is_whole = all(f.q == 1 for f, _ in head) and all(x.sort in (INT, NAT) for x in parts)
    return Term("sum", parts, INT if is_whole else REAL, head)


def inverse(x: Term) -> Term:
    if x.number is None:
        return Term("inverse", (numeric(x),), REAL)
    return term(1 / x.number)


def _comparison(op: str, left: Like, right: Like) -> Term:
    a, b = numeric(left), numeric(right)
    if (gap := (b - a).number) is not None:
        return formula(gap >= 0 if op == "<=" else gap == 0)
    return Term(op, (a, b), BOOL)


def every(*statements: Like) -> Term:
    parts = [y for x in map(formula, statements) for y in (x.parts if x.op == "and" else [x])]
    if any(part.key == FALSE.key for part in parts):
        return FALSE
    return parts[0] if len(parts) == 1 else Term("and", tuple(parts), BOOL)


def implies(premise: Like, conclusion: Like) -> Term:
    """The statement that the conclusion holds wherever the premise does.

    >>> def proof(p):
    ...     return prove("a step", implies(p <= 1, p**2 <= p))
    >>> c = claim("c", p=strategies.rationals(), proof=proof)(lambda p: at_most(p**2, p))
    >>> verify(c).evidence
    ['proved', 'searched']
    """
    return ~every(premise, ~formula(conclusion))


def if_else(condition: Like, then: Like, otherwise: Like) -> Term:
    test, a, b = formula(condition), numeric(then), numeric(otherwise)
    if test.key in (TRUE.key, FALSE.key) or a.key == b.key:
        return b if test.key == FALSE.key else a
    return Term("if", (test, a, b), REAL if REAL in (a.sort, b.sort) else INT)


def larger(a: Like, b: Like) -> Term:
    return if_else(term(a) >= b, a, b)


@cache
def _bound(height: int, sort: str) -> Symbol:
    return Symbol(f"d{height + 1}", sort)


def bind(op: str, law: Term, variable: Symbol, body: Term) -> Term:
    """The mean, or the largest, of the body when the variable is drawn from a finite distribution.

    A mean is taken of each monomial, and whatever does not hold the variable comes out of it.
    """

    def closed(core: Term) -> Term:
        name = _bound(max(core.height, law.height), variable.sort)
        return Term(op, (law, substitute(core, {variable: name()})), REAL, name)

    if variable not in body.leaves:
        return numeric(body)
    if op == "max":
        return closed(numeric(body))
    total = term(0)
    for factor, atoms in monomials(body):
        inside = tuple(x for x in atoms if variable in x.leaves)
        outside = _sum([(factor, tuple(x for x in atoms if variable not in x.leaves))])
        total += outside * closed(_sum([(fmpq(1), inside)])) if inside else outside
    return total


def substitute(x: Term, values: Mapping[Symbol, Term]) -> Term:
    if x.leaves.isdisjoint(values):
        return x
    if x.op == "apply" and not x.parts:
        return values[x.head]
    if x.op in ("mean", "max"):
        fresh = Symbol(x.head.name, x.head.sort)
        body = substitute(x.parts[1], {**values, x.head: fresh()})
        return bind(x.op, substitute(x.parts[0], values), fresh, body)
    parts = [substitute(part, values) for part in x.parts]
    if x.op == "sum":
        products = (math.prod((parts[j] for j in js), start=term(f)) for f, js in x.head)
        return _sum(chain.from_iterable(map(monomials, products)))
    rebuild: dict[str, Callable[..., Term]] = {
        "apply": x.head, "inverse": inverse, "floor": Term.__floor__, "if": if_else, "and": every,
        "not": Term.__invert__, "<=": Term.__le__, "==": Term.__eq__,
    }  # fmt: skip
    return rebuild[x.op](*parts)


def subterms(roots: Iterable[Term]) -> list[Term]:
    """Each once, parts first. What lies under a mean or a maximum is left out."""
    found: dict[str, Term] = {}

    def visit(x: Term) -> None:
        if x.key not in found:
            for part in () if x.op in ("mean", "max") else x.parts:
                visit(part)
            found[x.key] = x

    for root in roots:
        visit(root)
    return list(found.values())
