"""The triangle inequality, and that only trivial classes are always robustly learned."""

from __future__ import annotations

from properties import implies, induction, prove
from properties.claims.theories.cube import CONCEPT, POINT, AnyClass, AnyConcepts
from properties.framework.kernel.rules import Facts, Theorem, averaged
from properties.framework.kernel.terms import INT, Term, every, numeric
from properties.framework.proving import about


@about(case=lambda numbers: AnyClass(numbers["rho"]))
def triviality(case: AnyClass) -> list[Facts]:
    return [_one_example_is_enough(case), _some_point_defeats_all(case)]


def _one_example_is_enough(case: AnyClass) -> Theorem:
    h, c = case.learned, case.target

    def each(x: Term) -> Theorem:
        facts = (
            case.fits(),
            case.is_trivial(case.seen, case.where(h, c, x)),
            case.in_the_ball(h, c, x, x),
        )
        return prove(
            "one example names the target",
            implies(case.trivial, numeric(case.errs(h, c, x)) == 0),
            facts,
        )

    return averaged(case.D, INT, each)


def _some_point_defeats_all(case: AnyClass) -> list[Theorem]:
    pair, far = (case.first, case.second), case.differs

    def is_an_edge(x: Term) -> Term:
        z = case.toward(x, far)
        return every(
            case.agree(case.second, x), ~case.agree(case.second, z), case.distance(x, z) == 1
        )

    def near(x: Term) -> list[Theorem]:
        return [case.is_not_trivial(), *(case.is_a_cube(c, x, far) for c in pair)]

    edge = induction(
        "concepts that agree and differ do so at neighbours",
        lambda m, x: implies(
            every(~case.trivial, case.agree(case.second, x), case.distance(x, far) == m),
            is_an_edge(case.walk(x, m)),
        ),
        base=near,
        step=lambda m, x, nearer: [near(x), nearer(case.toward(x, far))],
        x=INT,
    )
    x, y = case.point, numeric(case.label(case.first, case.point))
    found = [edge(case.distance(case.same, far), case.same), case.is_not_trivial()]

    def each(h: Term) -> Theorem:
        errors = sum(numeric(case.errs(h, c, x)) for c in pair)
        facts = (case.in_the_ball(h, c, x, case.toward(x, far)) for c in pair)
        return prove("no h is robust for both", implies(~case.trivial, errors >= 1), found, facts)

    return [
        *found,
        averaged(case.learner(x, y), CONCEPT, each),
        *(case.failure.unfold(c, x, y) for c in pair),
    ]


@about(case=lambda numbers: AnyConcepts())
def triangle(case: AnyConcepts) -> Theorem:
    def each(x: Term) -> Theorem:
        pairs, z = [(1, 2), (0, 1), (0, 2)], case.where(1, 2, x)
        between, *from_h = (numeric(case.errs(*pair, x)) for pair in pairs)
        facts = (case.in_the_ball(*pair, x, z) for pair in pairs)
        return prove("where two differ, h differs from one", between <= sum(from_h), facts)

    return averaged(case.D, POINT, each)
