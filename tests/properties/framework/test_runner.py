"""The runner: each verdict is reached when it should be, and only then."""

import itertools
import json
import random
import subprocess
import sys

import hypothesis
import numpy as np
import pytest
import sympy
from hypothesis import assume, find
from hypothesis import strategies as st

from properties import (
    Erratum,
    Scope,
    at_most,
    claim,
    equal,
    grid,
    require,
    strategies,
    true,
    verify,
)
from properties.framework import loading, snippets
from reference import Objective

FALSE = '''
from properties import claim, at_most, strategies
from reference import PTam, Tampering, analyze, optimal
print("noise")

@claim("p-tam-is-optimal", f=strategies.objectives(), p=strategies.probabilities())
def p_tam_is_optimal(f, p):
    """No adversary <script>beats</script> the paper's \\x1b[31mattack."""
    return at_most(optimal(Tampering(p), f).mean, analyze(PTam(p), f).mean)

@claim("empty", p=strategies.probabilities())
def empty(p):
    print("noise")

@claim("fine", p=strategies.probabilities())
def fine(p):
    return at_most(p, 1)
'''
SMALL = st.integers(0, 9)
TINY = sympy.Rational(1, 10**18)


USED_UP = iter([9, 0])


def requires_too_late(x):
    yield at_most(x, 3)
    require(x < 3)


def forgets_yield_from(x):
    yields_then_returns(x)
    yield at_most(x, 9)


def yields_then_returns(x):
    yield at_most(0, 1)
    return at_most(1, 0)


def run(*arguments, cwd=None):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)


def ptamper(*arguments, cwd=None):
    return run("-m", "properties", *arguments, cwd=cwd)


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        (lambda x: at_most(x, 9), "holds"),
        (lambda x: at_most(x, 8), "refuted"),
        (lambda x: [equal(x, x), true(x != 5)], "refuted"),
        (lambda x: at_most(sympy.exp(sympy.Rational(1, 10**50)), 1), "refuted"),
        (lambda x: None, "inconclusive"),
        (lambda x: [], "inconclusive"),
        (lambda x: True, "inconclusive"),
        (lambda x: true([False]), "inconclusive"),
        (lambda x: require(False), "inconclusive"),
        (lambda x: assume(False), "inconclusive"),
        (lambda x: equal(1, 1 // (x != 3)), "inconclusive"),
        (lambda x: sys.exit(0), "inconclusive"),
        (lambda x: equal(1, 2) and equal(1, 1), "inconclusive"),
        (lambda x: at_most(2**0.5, 2), "inconclusive"),
        (lambda x: equal(np.array(0.1 + 0.2), "3/10"), "inconclusive"),
        (lambda x: equal(np.float32(0.1) + np.float32(0.2), "3/10"), "inconclusive"),
        (lambda x: equal(float(2**53 + 1), 2**53), "inconclusive"),
        (lambda x: at_most(0, x, 5), "inconclusive"),
        (lambda x: (at_most(x, 5), at_most(x, 9))[1], "inconclusive"),
        (lambda x: [true(True), require(y > 0 for y in [x])], "inconclusive"),
        (lambda x: true(not at_most(1, 0).holds), "holds"),
        (yields_then_returns, "refuted"),
        (requires_too_late, "inconclusive"),
        (forgets_yield_from, "inconclusive"),
        (lambda x: [at_most(x, k) for k in USED_UP], "inconclusive"),
        (lambda x: true(np.random.random() < 0.6), "refuted"),
        (lambda x: true(random.random() < 0.9 or x < 0), "refuted"),
        (lambda x: at_most(0, abs(sympy.log(1 + TINY) - TINY / 2)), "holds"),
        (lambda x: true(sympy.log(1 + TINY) > TINY / 2), "holds"),
        (lambda x: true(sympy.log(1 + TINY) <= TINY / 2), "refuted"),
        (lambda x: equal(sympy.floor(sympy.log(1 + TINY) / TINY * 2), 1), "holds"),
        (lambda x: true(sympy.log(6) > sympy.log(2) + sympy.log(3)), "inconclusive"),
    ],
)
def test_verdicts(body, verdict):
    assert verify(claim("c", x=SMALL)(body)).verdict == verdict
    as_erratum = verify(claim("c", x=SMALL, erratum=Erratum("mend it"))(body))
    assert as_erratum.verdict == ("erratum" if verdict == "refuted" else "inconclusive")


def test_counts_closeness_and_scopes():
    declare = claim("c", x=SMALL, exhaustive=grid("0 to 19", x=range(20)), trivial=lambda x: x < 5)
    result = verify(declare(lambda x: at_most(x, 38)))
    assert (result.cases, result.nontrivial, result.closest) == (20, 15, {"": 0.5})
    assert result.evidence == ["exhaustive", "searched"]
    assert verify(declare(lambda x: at_most(x, 18))).witness.arguments == {"x": "19"}


@pytest.mark.parametrize(
    "edge",
    [
        lambda f: len(f.distribution()) == 1,
        lambda f: len(f.distribution()) > 1 and f.variance == 0,
        lambda f: min(f.distribution().values()) < 0.002,
        lambda f: 0 < f.variance < f.mean * (1 - f.mean),
        lambda f: not f.is_product,
    ],
)
def test_strategies_reach_the_edges(edge):
    assert edge(find(strategies.objectives(non_product=True), edge))


def contents(value):
    if isinstance(value, Objective):
        return value.n, value.bounds, value.mean, value.variance, value.graph.outcomes
    if isinstance(value, dict | tuple):
        return [contents(item) for item in (value.values() if isinstance(value, dict) else value)]
    return snippets.source(value)


def test_snippets_rebuild_every_built_in_kind_of_case():
    names = {}
    exec("import numpy as np\nfrom sympy import Rational\nfrom reference import *", names)
    for declared in loading.built_in().values():

        def rebuilt(**case):
            return true(contents(eval(snippets.source(case), names)) == contents(case))

        if declared.strategies:
            assert verify(claim("c", tries=8, **declared.strategies)(rebuilt)).verdict == "holds"


def test_a_users_file_end_to_end(tmp_path):
    (tmp_path / "my_claims.py").write_text(FALSE)
    runs = [
        ptamper("verify", "my_claims.py", "--json", "--html", "r.html", "--jobs", n, cwd=tmp_path)
        for n in "12"
    ]
    assert [ran.returncode for ran in runs] == [1, 1]
    assert runs[0].stdout == runs[1].stdout
    claims = json.loads(runs[0].stdout)["claims"]
    assert [c["verdict"] for c in claims] == ["refuted", "inconclusive", "holds"]
    assert {p.name for p in tmp_path.iterdir()} <= {"my_claims.py", "r.html", "__pycache__"}
    assert "<script>" not in (tmp_path / "r.html").read_text()
    assert (
        "AssertionError: p-tam-is-optimal is false"
        in run("-c", claims[0]["witness"]["snippet"]).stderr
    )
    assert "\x1b" not in ptamper("show", "my_claims.py::p-tam-is-optimal", cwd=tmp_path).stdout
    assert "2 failed, 1 passed" in run("-m", "pytest", "my_claims.py", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        ("", "lemma27", "lemma-27"),
        ("x = 1", "a.py", "no claims"),
        ("import nothing_here", "a.py", "nothing_here"),
        ("", "missing.py", "not a Python file"),
    ],
)
def test_wrong_usage_exits_2(tmp_path, text, target, message):
    (tmp_path / "a.py").write_text(text)
    ran = ptamper("verify", target, cwd=tmp_path)
    assert (ran.returncode, ran.stdout) == (2, "")
    assert message in ran.stderr


def test_output_fits_80_columns():
    listed, ran = ptamper("list"), ptamper("verify", "claim-1", "definition-23-as-printed")
    assert ran.returncode == 0
    assert len(listed.stdout.splitlines()) == len(loading.built_in())
    assert max(map(len, (listed.stdout + ran.stdout).splitlines())) <= 80


def test_built_in_claims_run_under_pytest():
    ran = run("-m", "pytest", "--pyargs", "properties.claims.errata")
    assert f"{len(loading.area('errata'))} passed" in ran.stdout


def test_the_larger_instance_against_theorem_15():
    erratum = loading.find("theorem-15-as-printed")
    check = erratum.body(**erratum.cases[1])
    assert (str(check.left), str(check.right)) == ("513945/524288", "243/1024")


def test_the_digits_shown_are_right():
    check = at_most(sympy.exp(sympy.Rational(1, 10**15)) - 1, sympy.exp(TINY**3) - 1)
    assert (check.sides()["left_decimal"], check.sides()["right_decimal"]) == ("1e-15", "1e-54")
    assert at_most(sympy.exp(TINY) - 1, 2 * TINY).closeness == pytest.approx(0.5)


def test_an_example_is_a_fixed_case():
    def body(n):
        return true(n != 77)

    above = hypothesis.example(n=77)(claim("c", n=SMALL)(body))
    below = claim("c", n=SMALL)(hypothesis.example(77)(lambda n: body(n)))
    assert [verify(c).witness.arguments for c in (above, below)] == [{"n": "77"}] * 2


@pytest.mark.parametrize(
    "decorator",
    [
        pytest.mark.parametrize("n", [77]), pytest.mark.xfail, pytest.mark.skip,
        hypothesis.settings(max_examples=999), hypothesis.example(n=77).xfail(),
    ],
    ids=range(5),
)  # fmt: skip
def test_other_decorators_are_refused(decorator):
    def one(n):
        return true(n < 70)

    def other(n):
        return true(n < 70)

    for c in decorator(claim("c", n=SMALL)(one)), claim("c", n=SMALL)(decorator(other)):
        assert "must not" in verify(c).reason


def test_large_tables_are_drawn():
    large = strategies.objectives(min_blocks=6, max_blocks=6, max_outcomes=4)
    few = claim("c", f=large)(lambda f: true(len(f.distribution()) < 4))
    assert verify(few).verdict == "refuted"


def test_cases_too_large_to_draw_are_never_a_pass():
    huge = st.just(b"") | st.binary(min_size=7000, max_size=7000).flatmap(
        lambda first: st.tuples(*[st.binary(min_size=7000, max_size=7000)] * 30)
    )
    result = verify(claim("c", x=huge)(lambda x: true(not x)))
    assert (result.verdict, "too large" in result.reason) == ("inconclusive", True)


@pytest.mark.parametrize(
    "sources",
    [
        lambda once: {"cases": [{"a": 1, "b": 1}], "exhaustive": grid("g", a=once, b=once)},
        lambda once: {"cases": [{"a": 1, "b": 1}], "exhaustive": Scope("s", list)},
        lambda once: {"cases": [{"a": 1, "b": 1}], "exhaustive": []},
        lambda once: {"cases": [{"a": 1, "b": 1}], "a": st.just(0), "b": SMALL},
        lambda once: {"cases": [], "a": st.just(1), "b": SMALL},
    ],
)
def test_a_source_that_gives_no_case_is_inconclusive(sources):
    def body(a, b):
        require(a)
        return true(True)

    result = verify(claim("c", **sources(iter([1, 2])))(body))
    assert (result.verdict, result.reason[:10]) == ("inconclusive", "no case of")


class Box:
    def __init__(self, items):
        self.items = items

    def __repr__(self):
        return f"Box({self.items})"


def test_the_counterexample_is_the_case_as_it_was_drawn():
    lists = st.lists(SMALL, min_size=1)
    assert verify(claim("c", xs=lists)(lambda xs: at_most(xs.pop(), 4))).witness.arguments == {
        "xs": "[5]"
    }
    boxed = claim("c", box=lists.map(Box))(lambda box: at_most(box.items.pop(), 4))
    assert verify(boxed).witness.arguments == {"box": "Box([5])"}
    shared = claim("c", exhaustive=grid("g", xs=[[1, 9]], k=[9, 5]))
    assert verify(shared(lambda xs, k: at_most(xs.pop(), k))).verdict == "refuted"


def test_verify_leaves_no_trace(tmp_path):
    program = """
import random, numpy as np
from hypothesis import strategies as st
from properties import claim, true, verify
before = random.getstate(), np.random.get_state()[1].tolist()
verify(claim("c", x=st.integers(0, 10**6), s=st.text("ab") | st.text())(lambda x, s: true(True)))
print(before == (random.getstate(), np.random.get_state()[1].tolist()))"""
    assert run("-c", program, cwd=tmp_path).stdout == "True\n"
    assert not list(tmp_path.iterdir())


def test_a_counterexample_that_does_not_repeat_says_so():
    calls = itertools.count()
    result = verify(claim("c")(lambda: true(next(calls) > 0)))
    assert (result.verdict, "run again" in result.reason) == ("refuted", True)


def test_cases_that_share_one_dict_are_kept_apart():
    def cases(case={}):  # noqa: B006
        for case["n"] in 9, 1:
            yield case

    assert verify(claim("c", cases=cases())(lambda n: at_most(n, 5))).verdict == "refuted"
