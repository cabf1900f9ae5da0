"""`proved` is said only of the claim's own statement."""

import dataclasses
import math

import pytest
import sympy
from hypothesis import strategies as st

from properties import (
    at_most,
    claim,
    equal,
    exp,
    for_all,
    grid,
    induction,
    log,
    prove,
    require,
    strategies,
    true,
    verify,
)
from properties.claims.common import step_ratios
from properties.claims.theories.sequences import AnyObjective
from properties.framework import loading
from properties.framework.kernel.rules import assumption, premise
from properties.framework.proving import about, prove_claim
from reference import PRes, PTam, variation

P, K = strategies.probabilities(), strategies.sizes()
RARE = sympy.Rational(1009, 9973)


def run(body, **options):
    return verify(claim("c", tries=20, **options)(body))


@pytest.mark.parametrize(
    "body",
    [
        lambda p, k: at_most(p**2, p),
        lambda p, k: at_most(max(p, 1 - p), 1),
        lambda p, k: at_most(1 - k * p, (1 - p) ** k),
        lambda p, k: at_most(math.floor(p * k), k - 1),
        lambda p, k: at_most(PTam.rejection(p, p, 0), 1),
        lambda p, k: equal(variation(p, 1, 0, 2), 1),
        lambda p, k: require(2 * p < 1) or at_most(p, 1 - p),
    ],
)
def test_a_claim_on_numbers_is_proved_from_its_body(body):
    assert run(body, p=P, k=K).evidence == ["proved", "searched"]


def test_the_solvers_counterexample_refutes():
    result = run(lambda p: true(p != RARE), p=P)
    assert (result.verdict, result.witness.arguments) == ("refuted", {"p": "1009/9973"})


def test_a_case_outside_a_filter_does_not_refute():
    result = run(lambda p: at_most(2 * p, 1), p=P.filter(lambda p: 2 * p < 1))
    assert (result.verdict, result.evidence) == ("holds", ["searched"])


def swallowing_far_out(p, k):
    try:
        return at_most(math.isqrt(k) if k > 10**6 else 0, p)
    except TypeError:
        return at_most(0, p)


def late_premise(p, k):
    yield at_most(k, 10**6)
    require(k <= 1000)


def swallowing(p, k):
    try:
        return at_most(sum(range(k)), 10**9)
    except TypeError:
        return at_most(p, 1)


@pytest.mark.parametrize(
    "body",
    [
        lambda p, k: at_most(k, 10**9),
        lambda p, k: at_most(k if isinstance(k, int) else p, 10**9),
        lambda p, k: at_most(0, 1 / (k - 10**6) ** 2),
        lambda p, k: at_most(0 * log(10**6 - k), p),
        lambda p, k: at_most(p / (k - 10**6) - p / (k - 10**6), p),
        swallowing,
        swallowing_far_out,
        late_premise,
        lambda p, k: at_most(2 * k if isinstance(k, int) and k > 10**6 else k, k + p),
        lambda p, k: at_most(k if str(k).endswith("77777") else 0, p),
        lambda p, k: at_most(k if (k == 10**6) is True else 0, p),
        lambda p, k: require(~(k > 10**6)) or at_most(k, 10**6),
    ],
)
def test_what_is_false_past_the_search_is_not_proved(body):
    assert "proved" not in run(body, p=P, k=K).evidence


def test_an_unrelated_lemma_is_only_a_lemma():
    x = sympy.Symbol("x")
    result = run(
        lambda f: at_most(f.mean, 1),
        f=strategies.objectives(max_blocks=2),
        proof=lambda: for_all("s", at_most(0, x**2)),
    )
    assert result.evidence == ["partly-proved", "searched"]


def test_a_case_outside_a_lemmas_premises_unties_it():
    x = sympy.Symbol("x")
    result = run(
        lambda x: at_most(x, x**2),
        exhaustive=grid("g", x=[-1, 2]),
        proof=lambda: for_all("s", at_most(x, x**2), [x >= 1]),
    )
    assert result.evidence == ["partly-proved", "exhaustive"]


def test_unrelated_steps_do_not_prove_the_claim():
    result = run(lambda p: at_most(1, exp(p)), p=P, proof=lambda p: prove("true", p < 1))
    assert (result.verdict, "exp(p) =" in result.reason) == ("inconclusive", True)


def test_a_leaked_hypothesis_proves_nothing():
    def proof(p):
        leaked = []
        induction("idle", lambda m: m >= 0, step=lambda m, before: leaked.append(before()) or [])
        return leaked

    assert "open induction" in run(lambda p: at_most(p, 1), p=P, proof=proof).reason


def test_contradictory_premises_prove_nothing():
    @about(f=lambda numbers: AnyObjective())
    def proof(f):
        return premise("absurd", lambda: f.n < 0)()

    result = run(lambda f: at_most(f.mean, 1), f=strategies.objectives(max_blocks=2), proof=proof)
    assert (result.verdict, "absurd" in result.reason) == ("inconclusive", True)
    never = run(lambda k: require(k < 0) or at_most(k, -1), k=st.integers(0, 9))
    assert (never.verdict, never.evidence) == ("inconclusive", [])


def test_a_wrong_definition_is_not_tied(monkeypatch):
    monkeypatch.setattr(
        AnyObjective,
        "models",
        lambda self, f, case, real=AnyObjective.models: (
            {**m, "n": f.n - 1} for m in real(self, f, case)
        ),
    )
    quick = dataclasses.replace(loading.find("corollary-19"), exhaustive=None, tries=10)
    assert "its definitions do not give" in verify(quick).reason


WITH_PROOFS = [name for name, found in loading.built_in().items() if found.proof]


@pytest.mark.parametrize("name", WITH_PROOFS)
def test_each_built_in_proof_goes_through_with_the_search_off(name):
    (proof,) = prove_claim(loading.find(name), None).results
    assert (proof.status, proof.tied) == ("proved", 0)


@pytest.mark.parametrize("name", WITH_PROOFS)
def test_no_built_in_proof_gives_a_false_variant(name, monkeypatch):
    """No check can be off by 3, so the facts that give each claim are consistent."""
    monkeypatch.setattr("properties.framework.proving._EFFORT", 2_000_000)
    found = loading.find(name)

    def body(**case):
        for check in found.checks(case):
            yield at_most(check.use().right + 3, check.left)

    (proof,) = prove_claim(dataclasses.replace(found, body=body), None).results
    assert "'the claim from its facts'" in proof.detail


def test_a_lemma_cannot_narrow_a_strategy():
    k = sympy.Symbol("k")
    result = run(
        lambda k: at_most(k, 10**6),
        k=K.map(lambda n: 2 * n),
        proof=lambda: for_all("s", at_most(0, k * k), [k <= 10**6]),
    )
    assert (result.evidence, "known range" in result.not_proved) == (
        ["partly-proved", "searched"],
        True,
    )


def test_an_induction_from_4():
    def proof(k):
        return induction("from 4", lambda m: (m + 4) ** 2 <= 2 ** (m + 4))(k - 4)

    assert (
        "proved" in run(lambda k: at_most(k * k, 2**k), k=strategies.sizes(4), proof=proof).evidence
    )


@pytest.mark.parametrize(
    "name", [n for n in WITH_PROOFS if "sharp" in n or not n.startswith("lemma")]
)
def test_no_built_in_proof_gives_a_tighter_bound(name, monkeypatch):
    """Each check, with a thousandth of its right side taken away."""
    monkeypatch.setattr("properties.framework.proving._EFFORT", 2_000_000)
    found = loading.find(name)

    def body(**case):
        for check in found.checks(case):
            yield at_most(check.use().left + abs(check.right) / 1000, check.right)

    (proof,) = prove_claim(dataclasses.replace(found, body=body), None).results
    assert proof.status == "unknown"


def test_terms_that_double_at_each_line_are_given_up():
    def body(p):
        x = p
        for _ in range(60):
            x = abs(x - p / 2)
        return at_most(x, 1)

    result = run(body, p=P)
    assert (result.verdict, result.not_proved) == ("holds", "its terms grow too large")


@pytest.mark.parametrize(
    "rule", [lambda k: premise("mine", lambda: k < 0)(), lambda k: assumption("mine", k < 0)]
)
def test_a_claim_cannot_assume_what_it_likes(rule):
    result = run(lambda k: at_most(k, 10**9), k=K, proof=rule)
    assert (result.verdict, result.evidence) == ("inconclusive", ["searched"])


def test_a_rule_that_branches_is_defined_on_both_branches():
    class Nearly(PRes):
        @staticmethod
        def rejection(p, a, b):
            return PRes.rejection(p, a, b) if (1 - p) * 10**9 >= 1 else 0 * b

    @about(f=lambda numbers: AnyObjective())
    def proof(f, p):
        return [f.under(kind(p)).weight.unfold(*f.step) for kind in (PRes, Nearly)]

    def body(f, p):
        return map(equal, step_ratios(f, PRes(p)), step_ratios(f, Nearly(p)))

    f = strategies.objectives(max_blocks=2, bounds=(-1, 1))
    assert "does not follow" in run(body, f=f, p=P, proof=proof).reason
