"""Checks on enclosures, and on every p at once."""

import pytest
from sympy import Rational

from properties import at_most, claim, equal, every_p, exp, grid, verify
from reference import Distribution, Objective, PTam, Tampering, analyze, optimal

VOTE = Objective.from_counts(Distribution.uniform([0, 1]), 3, lambda c: c[1] > 1)
LONG = Objective.from_counts(Distribution.uniform([0, 1]), 1001, lambda c: c[1] > 500)


def for_every_p(body):
    return verify(claim("c", exhaustive=grid("every p", p=[every_p()]))(body))


def test_a_true_claim_holds_for_every_p():
    found = for_every_p(lambda p: equal(analyze(PTam(p), VOTE).mean, 1 / (2 - p)))
    assert found.verdict == "holds"
    assert for_every_p(lambda p: at_most(0, (p - Rational(1, 3)) ** 2)).verdict == "holds"


def test_a_claim_that_fails_on_a_sliver_is_refuted_there():
    found = for_every_p(lambda p: at_most("1e-40", (p - Rational(1, 3)) ** 2))
    assert found.verdict == "refuted"
    assert abs(Rational(found.witness.check["label"].split()[-1]) - Rational(1, 3)) < 1e-20
    assert "p=every_p()" in found.witness.snippet


@pytest.mark.parametrize(
    "body",
    [
        lambda p: at_most(0, -1 if p == Rational(1, 3) else p),
        lambda p: at_most(0, -1 if p in {Rational(1, 3)} else p),
        lambda p: equal(p, p + every_p() - every_p()),
        lambda p: at_most(0, -p if 0.6 < p < 0.7 else p),
        lambda p: at_most(0, 1 / (p - Rational(1, 3)) ** 2),
        lambda p: at_most(p, exp(p)),
        lambda p: at_most(int(float(p)), 1),
        lambda p: at_most(0, -1 if p in (0.25, 0.75) else p),
    ],
)
def test_what_depends_on_p_is_never_passed_over(body):
    assert for_every_p(body).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        (lambda mean: at_most(mean, optimal(Tampering(0.1), LONG, exact=False).mean), "holds"),
        (lambda mean: at_most(mean, exp(Rational(-1, 2))), "holds"),
        (lambda mean: at_most(mean, "0.526"), "refuted"),
        (lambda mean: equal(mean, "0.526"), "refuted"),
        (lambda mean: at_most(mean, "10/19"), "inconclusive"),
        (lambda mean: equal(mean, "10/19"), "inconclusive"),
    ],
)
def test_an_enclosure_is_checked_only_where_it_decides(check, verdict):
    body = claim("c", cases=[{"p": "1/10"}])(
        lambda p: check(analyze(PTam(p), LONG, exact=False).mean)
    )
    assert verify(body).verdict == verdict


def test_two_unknowns_are_not_taken_for_one():
    both = claim("c", exhaustive=grid("g", p=[every_p()], q=[every_p()]))(
        lambda p, q: at_most(p * q, 1)
    )
    assert "must stand once" in verify(both).reason


def test_a_body_that_tells_every_p_from_a_number_is_refuted():
    assert for_every_p(lambda p: at_most(isinstance(p, Rational), 0)).verdict == "refuted"
