"""The search grows as far as a claim can afford, says how far that was, and repeats itself."""

import math
from collections import namedtuple
from contextlib import suppress
from dataclasses import asdict
from itertools import product

import pytest
from hypothesis import Phase, find, note, settings
from hypothesis import strategies as st

from exact.limits import setting
from properties import at_most, claim, equal, every_p, log, require, strategies, true, verify
from properties.framework import snippets
from properties.framework.cases import is_reusable
from properties.framework.growth import Growth, growth
from properties.framework.results import TOO_LARGE, UNCOUNTED
from properties.report.page import Entry, as_html
from properties.report.table import standing
from reference import Distribution, Objective, PTam, Resetting, StrongBudget, analyze, optimal

F, P = strategies.objectives(), strategies.probabilities()


def test_a_counterexample_past_the_small_sizes_is_found_and_shrunk():
    idle = claim("c", f=F)(lambda f: equal(optimal(StrongBudget("1/4"), f).bias, 0))
    assert "4 blocks from Distribution({0: '1/2', 1: '1/2'})" in verify(idle).witness.arguments["f"]
    collide = claim("c", D=strategies.distributions())(lambda D: at_most("1/3", D.expect(D.get)))
    assert verify(collide).witness.arguments["D"].count("'1/4'") == 4


def test_a_large_counterexample_is_printed_through_public_names():
    def body(f, p):
        return at_most(optimal(Resetting(p), f).bias, p)

    snippet = verify(claim("c", f=F, p=P)(body)).witness.snippet
    assert "pickle" not in snippet
    held, code = [], snippet.replace("from properties import replay", "")
    exec(code, {"replay": lambda *_, **case: held.append(body(**case).holds)})
    assert held == [False]


def through_the_law(f):
    return equal(analyze(PTam("1/3"), f).law().expect(f), analyze(PTam("1/3"), f).mean)


def through_a_loop(f):
    D, total = dict(f.distribution()), 0
    for z in product(D, repeat=f.n):
        total += math.prod(D[d] for d in z)
    return equal(total, 1)


def through_a_list(f):
    sequences = list(product(f.distribution(), repeat=f.n))
    return equal(len(sequences), len(f.distribution()) ** f.n)


@pytest.mark.parametrize("body", [through_the_law, through_a_loop, through_a_list])
def test_a_true_claim_over_every_sequence_holds_as_far_as_it_can_afford(body):
    result = verify(claim("c", f=F, tries=40)(body))
    assert (result.verdict, result.skipped[TOO_LARGE] > 0) == ("holds", True)
    assert 5 <= result.reach["blocks"]["max"] <= 26
    assert standing(result).endswith(f"to {result.reach['blocks']['max']} blocks*")


def test_a_cheap_claim_reaches_hundreds_of_blocks_and_repeats_itself():
    def body(f, p):
        return at_most(f.mean, analyze(PTam(p), f).mean)

    first, second = (verify(claim("c", f=F, p=P, tries=40)(body), seed=3) for _ in range(2))
    assert asdict(first) == asdict(second)
    assert first.reach["blocks"]["max"] > 100
    assert f"to {first.reach['blocks']['max']} blocks" in as_html([Entry(first, "c")])


def test_a_stated_size_is_not_passed():
    small = strategies.objectives(max_blocks=5, max_outcomes=2)
    reach = verify(claim("c", f=small)(lambda f: at_most(f.mean, 1))).reach
    assert (reach["blocks"], reach["outcomes"]["max"]) == ({"min": 1, "max": 5}, 2)


def test_a_case_in_which_the_adversary_is_powerless_is_trivial():
    small = strategies.objectives(max_blocks=3)
    result = verify(claim("c", f=small)(lambda f: equal(optimal(StrongBudget("1/4"), f).bias, 0)))
    assert (result.nontrivial, result.reach, standing(result)) == (0, {}, "every case was trivial")


def test_the_reach_leaves_out_cases_that_meet_no_premise():
    def body(n):
        require(n < 50)
        return true(True)

    assert 20 < verify(claim("c", n=strategies.sizes())(body)).reach["n"]["max"] < 50


def test_a_size_that_the_user_chose_is_never_passed_over():
    coin = strategies.distributions(min_outcomes=2, max_outcomes=2)
    huge = claim("c", D=coin, n=st.sampled_from([1, 64]))
    assert (
        verify(huge(lambda D, n: at_most(Objective(D, n, max).mean, 1))).verdict == "inconclusive"
    )


@pytest.mark.parametrize(
    "word",
    [
        "from_counts",
        "from_table",
        "% 2 == 1",
        ">= 1 ",
        "s + d",
        "1 << d",
        "s // 2",
        "[s][d]",
        "laws[",
    ],
)
def test_each_family_is_drawn_and_rebuilt_from_its_source(word):
    with setting(growth, Growth(10)):
        drawn = strategies.objectives(min_blocks=9, bounds=(-1, 2), non_product=True)
        f = find(
            drawn,
            lambda f: word in snippets.source(f),
            settings=settings(max_examples=2000, phases=[Phase.generate]),
        )
    names = {}
    exec("from sympy import Rational\nfrom reference import *", names)
    assert eval(snippets.source(f), names).mean == f.mean


def test_a_stop_that_the_claim_catches_is_still_a_stop():
    def body(n):
        total = 0
        with suppress(BaseException):
            for _ in product((0, 1), repeat=n):
                total += 1
        return equal(total, 2**n)

    result = verify(claim("c", n=strategies.sizes(), tries=20)(body))
    assert (result.verdict, TOO_LARGE in result.skipped) == ("holds", True)


def test_work_inside_a_library_ends_growth():
    result = verify(
        claim("c", n=strategies.sizes(1, 27))(
            lambda n: equal(
                sum(map(sum, product((0, 1), repeat=min(n, 21)))),
                min(n, 21) * 2 ** (min(n, 21) - 1),
            )
        )
    )
    assert (result.verdict, UNCOUNTED in result.skipped) == ("holds", True)


def test_a_deep_recursion_is_too_large():
    def depth(n):
        return n and 1 + depth(n - 1)

    result = verify(claim("c", n=strategies.sizes())(lambda n: equal(depth(n * n), n * n)))
    assert (result.verdict, TOO_LARGE in result.skipped) == ("holds", True)


@pytest.mark.parametrize("seed", range(3))
def test_a_bound_that_fails_only_on_a_narrow_ridge_is_refuted(seed):
    """It needs k above 200, and p within a few percent of 1/k."""
    ridge = claim("c", k=strategies.sizes(), p=P)(lambda k, p: at_most(k * p * (1 - p) ** k, 0.367))
    assert verify(ridge, seed=seed).verdict == "refuted"


def test_tuning_stays_within_the_strategies():
    met = []

    def body(k, odd, x):
        note(k)  # it works only inside Hypothesis
        met.append((k, odd, x))
        return at_most(k + odd + x, 99)

    odds = strategies.sizes(1, 9).filter(lambda n: n % 2)
    tuned = claim("c", k=st.integers(-4, 7), odd=odds, x=strategies.rationals("1/3", 2))(body)
    assert verify(tuned).verdict == "holds"
    met = [case for case in met if isinstance(case[0], int)]  # a proof tries symbols
    assert all(-4 <= k <= 7 and odd in (1, 3, 5, 7, 9) and 1 <= 3 * x <= 6 for k, odd, x in met)


class Tally:
    count = 0


def counted(tally):
    tally.count += 1
    return 1 / tally.count


@pytest.mark.parametrize(
    ("strategy", "at_least_1"),
    [
        (st.iterables(st.integers(1, 5), min_size=1), sum),
        (
            st.lists(st.integers(1, 5), min_size=1).map(lambda xs: [(x for x in xs)]),
            lambda xs: sum(*xs),
        ),
        (st.builds(Tally), counted),
        (st.builds(lambda: Distribution.uniform([Tally()])), lambda law: counted(*law)),
        (st.randoms(), lambda random: random.randint(1, 2)),
        (st.functions(returns=st.integers(1, 2)), lambda function: function()),
    ],
)
def test_what_a_claim_can_use_up_is_never_given_to_it_twice(strategy, at_least_1):
    def body(n, x, other):
        return at_most(4 * x * (1 - x) * n / (n + 1), at_least_1(other))

    used = claim("c", n=strategies.sizes(), x=strategies.rationals(), other=strategy)(body)
    assert verify(used).verdict == "holds"


@pytest.mark.parametrize(("make", "use"), [(Tally, counted), (lambda: (x for x in [1]), sum)])
def test_a_case_for_every_p_is_refused_if_it_cannot_be_run_again(make, use):
    cases = [{"p": every_p(), "other": make()}]
    result = verify(claim("c", cases=cases)(lambda p, other: at_most(p, use(other))))
    assert result.verdict == "inconclusive"
    assert "must not change or use up other" in result.reason


def test_a_witness_is_shown_as_it_was_drawn():
    def body(held):
        return at_most(held.items.pop(), 2)

    held = st.builds(namedtuple("Held", "items"), st.lists(st.integers(0, 5), min_size=1))
    result = verify(claim("c", held=held)(body))
    assert (result.witness.arguments, result.reason) == ({"held": "Held(items=[3])"}, "")


@pytest.mark.parametrize("strategy", [F, strategies.problems(), strategies.formulas(3)])
def test_our_own_values_are_kept_for_the_climb(strategy):
    kept = []

    def body(x):
        if isinstance(x, Objective):
            optimal(Resetting("1/2"), x)
        kept.append(is_reusable(x))
        return true(True)

    verify(claim("c", x=strategy, tries=30)(body))
    assert set(kept) == {True}


def test_entropy_attains_its_bound():
    entropy = claim("c", p=P)(lambda p: at_most(-p * log(p) - (1 - p) * log(1 - p), log(2)))
    assert verify(entropy).verdict == "holds"
