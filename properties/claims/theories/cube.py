"""Any class of concepts on any cube, and any learner of it. A point is known by its number."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np

from exact import spend
from exact.arithmetic import Array
from exact.cube import Point
from properties import implies
from properties.claims.balls import at, ball, distance, points
from properties.claims.theories.sequences import LAW
from properties.framework.cases import Case
from properties.framework.kernel.rules import Function, premise
from properties.framework.kernel.terms import BOOL, INT, NAT, Term, every, if_else, numeric
from properties.framework.models import StandIn
from properties.framework.symbolic import mean
from reference import Distribution, learn_trivial

POINT = "point"
CONCEPT = "concept"  # in a model, a number whose bit j is the value at point j


@lru_cache(maxsize=512)
def numbered(n: int, number: int) -> Array:
    """The concept whose value at point j is bit j of the number."""
    return np.array([number >> j & 1 for j in range(2**n)], bool).reshape((2,) * n)


# n, the members, and guesses: on examples labelled y, the learner says a random one of guesses[y].
ClassAndLearner = tuple[int, tuple[int, ...], tuple[tuple[int, ...], ...]]


class AnyClass(StandIn):
    """A class is trivial if each member is its first, or the opposite of that. If it is not, some
    second member agrees with the first at one point, and differs from it at another.
    """

    def __init__(self, rho: Term) -> None:
        super().__init__()
        self.label = label = self.unknown("label", BOOL, CONCEPT, INT)
        self.distance = distance = self.unknown("distance", NAT, INT, INT)
        self.toward = toward = self.unknown("toward", INT, INT, INT)
        self.is_a_cube = premise(
            "two points are the same, or a neighbour of one is a step nearer to the other",
            lambda c, x, y: (
                implies(distance(x, y) == 0, label(c, x) == label(c, y))
                & implies(
                    distance(x, y) >= 1,
                    (distance(x, toward(x, y)) == 1)
                    & (distance(toward(x, y), y) == distance(x, y) - 1),
                )
            ),
            c=CONCEPT,
            x=INT,
            y=INT,
        )
        self.errs = errs = self.unknown("errs near", BOOL, CONCEPT, CONCEPT, INT)
        self.where = where = self.unknown("where", INT, CONCEPT, CONCEPT, INT)
        self.in_the_ball = premise(
            "h errs near x if it differs from c within rho of x, and only if it differs from c",
            lambda h, c, x, z: (
                implies((distance(x, z) <= rho) & (label(h, z) != label(c, z)), errs(h, c, x))
                & implies(errs(h, c, x), label(h, where(h, c, x)) != label(c, where(h, c, x)))
            ),
            h=CONCEPT,
            c=CONCEPT,
            x=INT,
            z=INT,
        )
        self.trivial = self.unknown("trivial", BOOL)()
        self.first, self.second, self.target, self.learned = (
            self.unknown(name, CONCEPT)() for name in ("first", "second", "target", "learned")
        )
        self.same, self.differs, self.seen = (
            self.unknown(name, INT)() for name in ("same", "differs", "seen")
        )
        self.is_trivial = premise(
            "in a trivial class, each member is the first or its opposite",
            lambda x, y: implies(
                self.trivial,
                every(*(self.agree(c, x) == self.agree(c, y) for c in (self.target, self.learned))),
            ),
            x=INT,
            y=INT,
        )
        self.fits = premise(
            "its learner gives a member that fits the one example",
            lambda: implies(
                self.trivial, label(self.learned, self.seen) == label(self.target, self.seen)
            ),
        )
        self.is_not_trivial = premise(
            "in any other class, two members agree at one point and differ at another",
            lambda: (
                self.trivial
                | (self.agree(self.second, self.same) & ~self.agree(self.second, self.differs))
            ),
        )
        self.D, self.learner = self.unknown("D", LAW)(), self.unknown("learner", LAW, INT, INT)
        self.walk = Function("last point of agreement", lambda x: x, self._walk, sort=INT, x=INT)
        self.point = self.walk(self.same, distance(self.same, self.differs))
        # With all mass at x, each sample is copies of one example (x, y), and RE is 0 or 1.
        self.failure = Function(
            "failure",
            lambda c, x, y: mean(self.learner(x, y), CONCEPT, lambda h: errs(h, c, x)),
            c=CONCEPT,
            x=INT,
            y=INT,
        )

    def agree(self, c: Term, x: Term) -> Term:
        return self.label(c, x) == self.label(self.first, x)

    def _walk(self, x: Term, m: Term, previous: Callable[..., Term]) -> Term:
        onward = self.toward(x, self.differs)
        return if_else(self.agree(self.second, onward), previous(onward), x)

    def learned_risks(self, rho: Term) -> list[Term]:
        return [mean(self.D, INT, lambda x: self.errs(self.learned, self.target, x))]

    def failures(self, rho: Term) -> list[Term]:
        return [
            self.failure(c, self.point, numeric(self.label(c, self.point)))
            for c in (self.first, self.second)
        ]

    def models(self, given: Any, case: Case) -> Iterator[dict[str, object]]:
        n, listed, guesses = given
        points, members = range(2**n), list(dict.fromkeys(listed))
        pairs = [(a, b) for a, b in combinations(members, 2) if a ^ b != 2 ** len(points) - 1]
        first, second = pairs[0] if pairs else (members[0], members[0])

        learned, tables = members[-1], [numbered(n, c) for c in members]
        if not pairs:
            found = learn_trivial(tables, ((0,) * n, members[-1] & 1))
            learned = next(c for c, table in zip(members, tables, strict=True) if table is found)

        def apart(h: int, c: int, x: int) -> list[int]:
            spend(len(points))
            return [z for z in points if (h ^ c) >> z & 1 and (x ^ z).bit_count() <= case["rho"]]

        yield {
            "label": lambda c, x: bool(c >> x & 1),
            "distance": lambda x, y: (x ^ y).bit_count(),
            "toward": lambda x, y: x ^ (1 << (x ^ y).bit_length() >> 1),
            "errs near": lambda h, c, x: bool(apart(h, c, x)),
            "where": lambda h, c, x: apart(h, c, x)[0],
            "trivial": not pairs,
            "first": first,
            "second": second,
            "target": members[-1],
            "learned": learned,
            "seen": 0,
            "same": next(x for x in points if not (first ^ second) >> x & 1),
            "differs": next((x for x in points if (first ^ second) >> x & 1), 0),
            "D": Distribution.uniform(points),
            "learner": lambda x, y: Distribution.uniform(set(guesses[y])),
        }

    def samples(self, given: Any, case: Case) -> Mapping[str, Iterable[object]]:
        return {CONCEPT: given[1], INT: range(2 ** given[0])}


class AnyConcepts(StandIn):
    """Some concepts, known by their places in the case, and a distribution."""

    def __init__(self) -> None:
        super().__init__()
        label, near = (
            self.unknown("label", BOOL, INT, POINT),
            self.unknown("near", BOOL, POINT, POINT),
        )
        self.errs = errs = self.unknown("errs near", BOOL, INT, INT, POINT)
        self.where = where = self.unknown("where", POINT, INT, INT, POINT)
        self.D = self.unknown("D", LAW)()

        def is_error(h: Term, c: Term, x: Term, z: Term) -> Term:
            return near(x, z) & (label(h, z) != label(c, z))

        self.in_the_ball = premise(
            "h errs near x exactly if it differs from c at some point near x",
            lambda h, c, x, z: (
                implies(is_error(h, c, x, z), errs(h, c, x))
                & implies(errs(h, c, x), is_error(h, c, x, where(h, c, x)))
            ),
            h=INT,
            c=INT,
            x=POINT,
            z=POINT,
        )

    def risk(self, h: int, c: int, rho: Term) -> Term:
        return mean(self.D, POINT, lambda x: self.errs(h, c, x))

    def models(self, given: Any, case: Case) -> Iterator[dict[str, object]]:
        *concepts, D = given

        def apart(h: int, c: int, x: Point) -> list[Point]:
            return [z for z in ball(x, case["rho"]) if at(concepts[h], z) != at(concepts[c], z)]

        yield {
            "label": lambda c, x: at(concepts[c], x),
            "near": lambda x, z: distance(x, z) <= case["rho"],
            "errs near": lambda h, c, x: bool(apart(h, c, x)),
            "where": lambda h, c, x: apart(h, c, x)[0],
            "D": points(D),
        }

    def samples(self, given: Any, case: Case) -> Mapping[str, Iterable[object]]:
        return {INT: range(len(given) - 1), POINT: points(given[-1])}
