"""A proof is of what it seems to say, or is refused."""

import signal
import sys
import threading

import pytest
import sympy

from properties import at_most, claim, equal, for_all, verify
from properties.framework import solver

x, positive = sympy.Symbol("x"), sympy.Symbol("p", positive=True)


@pytest.mark.parametrize(
    ("goal", "given", "status"),
    [
        (equal((x + 1) ** 2, x**2 + 2 * x + 1), [], "proved"),
        (at_most(1 / x, 1), [x >= 1], "proved"),
        (at_most(1 / x, -1), [x < 0], "refuted"),
        (equal(x**2, x), [x >= 0], "refuted"),
        (equal((x**2 - 1) / (x - 1), x + 1), [], "unknown"),
        (at_most(x, x - 1), [x > 1, x < 0], "unknown"),
        (equal(sympy.Dummy("x"), sympy.Dummy("x")), [], "refuted"),
        (equal(x, sympy.Symbol("x", real=True)), [], "refuted"),
        (at_most(5 * x + 1, 1 - x), [x >= 0, x <= 1, 1 / x < 1], "unknown"),
        (at_most("1/2", x), [1 / x <= 2, x >= 0], "proved"),
        (at_most("1/2", x), [(1 / x <= 2) | sympy.Eq(x, 0), x >= 0], "refuted"),
        (at_most(0, x**2 * 1 / x**4), [sympy.Ne(x, 0)], "proved"),
        (at_most(0, positive), [], "proved"),
        (equal(sympy.log(x), sympy.log(x)), [], "unknown"),
        (equal(sympy.log(x), sympy.log(x)), [x > 0], "proved"),
        (at_most(sympy.Max(x, 0), abs(x)), [], "proved"),
    ],
)
def test_proofs(goal, given, status):
    result = verify(claim("c", proof=lambda: for_all("s", goal, given))(lambda: equal(1, 1)))
    assert result.proofs[0].status == status
    assert (
        ("partly-proved" in result.evidence) == (result.verdict == "holds") == (status == "proved")
    )


def test_a_solver_that_gives_up_proves_nothing(monkeypatch):
    answers = iter([("sat", ""), ("unknown", "")])
    monkeypatch.setattr("properties.framework.solver.solve", lambda _: next(answers))
    assert for_all("s", at_most(0, x**2)).attempt()[0] == "unknown"


@pytest.mark.parametrize(
    ("proof", "message"),
    [
        (lambda: for_all("s", at_most(0, 1 / x**2), [x != 0]), "Ne"),
        (lambda: for_all("s", equal(abs(positive) / positive, 1)), "about symbols"),
        (lambda: for_all("s", at_most(0, sympy.Symbol("n", integer=True) ** 2)), "each symbol"),
        (lambda: for_all("s", equal(x * sympy.zoo, x * sympy.zoo)), "finite"),
        (lambda: [for_all("s", at_most(x, 0)), for_all("s", at_most(0, x**2))][1], "returned"),
        (lambda: for_all("s", at_most(x, 0)) and for_all("s", at_most(0, x**2)), "drop"),
        (lambda: [at_most(x, 0), for_all("s", at_most(0, x**2))][1], "given to for_all"),
        (lambda: None, "for_all"),
        (lambda: [], "for_all"),
    ],
)
def test_a_proof_that_says_less_than_it_seems_to_is_refused(proof, message):
    result = verify(claim("c", proof=proof)(lambda: equal(1, 1)))
    assert (result.verdict, message in result.reason) == ("inconclusive", True)


def test_an_assumption_is_shown_as_a_premise():
    assert for_all("s", equal(abs(positive), positive)).formulas() == ["if p > 0: p == p"]


def test_only_a_whole_proof_is_called_proved():
    step = claim("c", proof=lambda: for_all("s", at_most(0, x**2), partial=True))
    assert verify(step(lambda: equal(1, 1))).evidence == ["partly-proved", "searched"]


def shapiro():
    v = sympy.symbols("y:10")
    total = sum(v[j] / (v[j - 1] + v[j - 2]) for j in range(10))
    return for_all("Shapiro's inequality", at_most(5, total), [y > 0 for y in v])


def test_a_hard_proof_ends(monkeypatch):
    monkeypatch.setattr(solver, "_SECONDS", 1)
    assert shapiro().attempt()[0] in ("unknown", "proved")


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_stops_a_proof():
    def proof():
        here = threading.main_thread().ident
        threading.Timer(1.5, signal.pthread_kill, [here, signal.SIGINT]).start()
        return shapiro()

    program = claim("c", proof=proof)(lambda: equal(1, 1))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        verify(program)
    signal.signal(signal.SIGINT, before)
