"""Any log-Lipschitz distribution on any cube, as a tree of prefixes, and an event on it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from flint import fmpq

from exact import spend
from exact.cube import BitDistribution, Point, dimension
from properties import implies
from properties.claims.clauses import Literals
from properties.framework.cases import Case
from properties.framework.kernel.rules import Function, premise
from properties.framework.kernel.terms import BOOL, NAT, REAL, Term, every, if_else
from properties.framework.models import StandIn
from reference import ProductBits, log_lipschitz_constant

PREFIX = "prefix"


class Instance(NamedTuple):
    """What one case of a claim makes of the theory."""

    D: BitDistribution
    first: Literals  # these bits are read first, and each is a hit if it has this value
    event: Callable[[Point], bool] | None  # None stands for "at most rho of those miss"
    numbers: Mapping[str, Any]  # the claim's own unknowns


class _Prefix(NamedTuple):
    left: int
    misses: int
    key: Any  # the bits so far or, where they matter no more, their mass


class AnyPoints(StandIn):
    """The bits are read in some order, and each is a `hit` or a `miss`. The first d are those of
    some literals, and `misses` counts the false ones. eta is 1 / (1 + alpha).
    """

    def __init__(self, instance: Callable[[Any], Instance], **own: str) -> None:
        super().__init__()
        self._instance = instance
        self.numbers = {name: self.unknown(name, sort)() for name, sort in own.items()}
        self.eta, self.root = self.unknown("eta", REAL)(), self.unknown("root", PREFIX)()
        self.d, self.rest = self.unknown("d", NAT)(), self.unknown("rest", NAT)()
        self.hit, self.miss = hit, miss = [self.unknown(x, PREFIX, PREFIX) for x in ("hit", "miss")]
        self.left, self.misses = left, misses = [
            self.unknown(x, NAT, PREFIX) for x in ("left", "misses")
        ]
        self.event, mass = self.unknown("event", BOOL, PREFIX), self.unknown("mass", REAL, PREFIX)
        self.twins = twins = self.unknown("differ in one bit", BOOL, PREFIX, PREFIX)

        def add_up(s: Term, m: Term, previous: Callable[[Term], Term]) -> Term:
            return previous(hit(s)) + previous(miss(s))

        self.total = Function("total", lambda s: mass(s), add_up, s=PREFIX)
        self.inside = Function(
            "mass of the event", lambda s: if_else(self.event(s), mass(s), 0), add_up, s=PREFIX
        )
        self.chance = self.inside(self.root, self.rest + self.d)
        self.is_a_law = premise(
            "the masses of all d + rest bits add up to 1, and alpha is at least 1",
            lambda: every(
                left(self.root) == self.rest + self.d,
                misses(self.root) == 0,
                self.total(self.root, self.rest + self.d) == 1,
                self.eta > 0,
                2 * self.eta <= 1,
            ),
        )
        self.is_a_tree = premise(
            "a point's mass is not negative, and a shorter prefix goes on in two ways",
            lambda s: (
                (mass(s) >= 0)
                & implies(
                    left(s) >= 1,
                    every(
                        left(hit(s)) == left(s) - 1,
                        left(miss(s)) == left(s) - 1,
                        twins(hit(s), miss(s)),
                        twins(miss(s), hit(s)),
                        misses(hit(s)) == misses(s),
                        misses(miss(s)) == misses(s) + if_else(left(s) > self.rest, 1, 0),
                    ),
                )
            ),
            s=PREFIX,
        )
        self.is_log_lipschitz = premise(
            "Definition 31: points that differ in one bit have masses within a factor alpha",
            lambda s, t: implies(
                twins(s, t),
                implies(left(s) >= 1, twins(hit(s), hit(t)) & twins(miss(s), miss(t)))
                & implies(left(s) == 0, self.eta * mass(s) <= (1 - self.eta) * mass(t)),
            ),
            s=PREFIX,
            t=PREFIX,
        )

    def models(self, value: Any, case: Case) -> Iterator[dict[str, object]]:
        D, first, event, numbers = self._instance(value)
        n, alpha, wanted = dimension(D), log_lipschitz_constant(D), dict(first)
        order = [*wanted, *(bit for bit in range(n) if bit not in wanted)]
        ones = D.ones if isinstance(D, ProductBits) else ()
        is_merged = bool(ones) and event is None

        def child(s: _Prefix, is_miss: bool) -> _Prefix:
            bit = order[n - s.left]
            value = wanted.get(bit, 1) ^ is_miss
            key = s.key * (ones[bit] if value else 1 - ones[bit]) if is_merged else (*s.key, value)
            return _Prefix(s.left - 1, s.misses + (is_miss and bit in wanted), key)

        def point(s: _Prefix) -> Point:
            spend(20 * n)
            return tuple(value for _, value in sorted(zip(order, s.key, strict=True)))

        def mass(s: _Prefix) -> Any:
            if is_merged or s.left:
                return s.key if is_merged else 0
            if isinstance(D, ProductBits):
                return math.prod(q if bit else 1 - q for q, bit in zip(ones, point(s), strict=True))
            return D[point(s)]

        def twins(s: _Prefix, t: _Prefix) -> bool:
            if s.left != t.left or is_merged:
                return s.left == t.left and bool(s.key <= fmpq(alpha.p, alpha.q) * t.key)
            return bool(sum(a != b for a, b in zip(s.key, t.key, strict=True)) == 1)

        self._root, self._child = _Prefix(n, 0, fmpq(1) if is_merged else ()), child
        yield {
            **numbers,
            "eta": 1 / (1 + alpha),
            "root": self._root,
            "d": len(first),
            "rest": n - len(first),
            "hit": lambda s: child(s, False),
            "miss": lambda s: child(s, True),
            "left": lambda s: s.left,
            "misses": lambda s: s.misses,
            "event": lambda s: s.misses <= numbers["rho"] if event is None else event(point(s)),
            "mass": mass,
            "differ in one bit": twins,
        }

    def samples(self, value: Any, case: Case) -> Mapping[str, Iterable[object]]:
        """The prefixes of all hits, and what branches off them, from the longest."""
        found = [self._root]
        while (last := found[-1]).left:
            found += [self._child(last, True), self._child(last, False)]
        return {PREFIX: found[::-1]}
