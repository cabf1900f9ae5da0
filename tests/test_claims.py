"""The runner and the command: each verdict is reached when it should be, and only then."""

import json
import subprocess
import sys

import pytest
import sympy
from hypothesis import assume, find
from hypothesis import strategies as st

from properties import (
    Erratum,
    at_most,
    claim,
    equal,
    for_all,
    grid,
    loading,
    require,
    snippets,
    strategies,
    true,
    verify,
)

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


x = sympy.Symbol("x")


@pytest.mark.parametrize(
    ("goal", "given", "status"),
    [
        (equal((x + 1) ** 2, x**2 + 2 * x + 1), [], "proved"),
        (at_most(1 / x, 1), [x >= 1], "proved"),
        (at_most(1 / x, -1), [x < 0], "refuted"),
        (equal(x**2, x), [x >= 0], "refuted"),
        (equal((x**2 - 1) / (x - 1), x + 1), [], "unknown"),
        (at_most(x, x - 1), [x > 1, x < 0], "unknown"),
    ],
)
def test_proofs(goal, given, status):
    result = verify(claim("c", proof=lambda: for_all("s", goal, given))(lambda: equal(1, 1)))
    assert result.proofs[0].status == status
    assert ("proved" in result.evidence) == (result.verdict == "holds") == (status == "proved")


def test_a_solver_that_gives_up_proves_nothing(monkeypatch):
    answers = iter([("sat", ""), ("unknown", "")])
    monkeypatch.setattr("properties.proofs._solve", lambda _: next(answers))
    assert for_all("s", at_most(0, x**2)).attempt()[0] == "unknown"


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


def test_snippets_rebuild_every_built_in_kind_of_case():
    names = {}
    exec("import numpy as np\nfrom sympy import Rational\nfrom reference import *", names)
    for declared in loading.built_in().values():

        def rebuilt(**case):
            text = snippets.source(case)
            return true(snippets.source(eval(text, names)) == text)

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
    assert "8 passed" in run("-m", "pytest", "--pyargs", "properties.claims.errata").stdout


def test_the_larger_instance_against_theorem_15():
    erratum = loading.find("theorem-15-as-printed")
    check = erratum.body(**erratum.cases[1])
    assert (str(check.left), str(check.right)) == ("513945/524288", "243/1024")
