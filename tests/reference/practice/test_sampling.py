import os
import signal
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational
from twins import COIN, majority

from exact.chance.dice import MANY
from properties import strategies
from properties.claims.agreement import fit, paths
from reference import (
    Attack,
    Distribution,
    Estimates,
    Exact,
    Objective,
    PRes,
    PTam,
    Rollouts,
    Tampering,
    analyze,
    efficient,
    play,
    sample,
)


@pytest.mark.parametrize("p", [0.2, 0.5])
@pytest.mark.parametrize("faces", [1, 2, 5, 40, 300])
def test_dice_fit_their_weights(faces, p):
    D = Distribution.from_weights({d: d % 7 + 1 for d in range(faces)})
    f = Objective(D, 1, lambda z: z[0] % 2)
    draws = sample(PTam(p), f, 100_000, rng=0)
    assert all(check.holds for check in fit(draws, analyze(PTam(p), f).law()))


def test_fair_bits_fit_their_law():
    draws = sample(PTam(0.1), majority(5), 100_003, rng=0)
    assert all(check.holds for check in fit(draws, analyze(PTam(0.1), majority(5)).law()))


def test_many_samples_do_not_make_a_long_p_too_long():
    assert not play(PTam("1e-9000"), majority(3), MANY, rng=0, oracle=Exact()).tampered.any()


@given(st.data())
def test_own_attacks_are_played_as_analysed(data):
    f = data.draw(strategies.objectives(max_blocks=2, max_outcomes=2, non_product=True))
    attack = data.draw(strategies.attacks(data.draw(strategies.threats()), f))
    found = {z: mass for (z,), mass in paths(attack, f, Exact()).masses.items()}
    assert Distribution(found) == analyze(attack, f).law()


@pytest.mark.parametrize("oracle", [None, Rollouts(), Estimates(1)])
def test_any_number_of_jobs_gives_the_same_draws(oracle):
    f = Objective(COIN, 12, lambda z: sum(z) > 6)
    one, two = (sample(PRes(0.3), f, 50, rng=1, oracle=oracle, n_jobs=n) for n in (1, 2))
    assert (one == two).all()
    assert (one != sample(PRes(0.3), f, 50, rng=2, oracle=oracle)).any()


def test_dask_gives_the_same_draws():
    import joblib
    from distributed import Client, LocalCluster

    f = Objective(COIN, 20, lambda z: sum(z) > 10)
    cluster = LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster), joblib.parallel_config(backend="dask"):
        spread = sample(PTam(0.3), f, 64, rng=0, n_jobs=-1)
    assert (spread == sample(PTam(0.3), f, 64, rng=0)).all()


def test_the_default_oracle_runs_f_least():
    calls = []
    f = Objective(COIN, 10, lambda z: calls.append(z) or sum(z) > 5)
    few = play(PTam(0.3), f, 20, rng=0)
    assert few.runs == len(calls) < 200
    assert not (few.changed & ~few.tampered).any()
    assert play(PTam(0.3), f, 10_000, rng=0).runs == len(calls) - few.runs == 1024 + 32
    assert (play(PTam(0.3), f, 20, rng=0).sequences == few.sequences).all()


def test_sizes_at_the_edges():
    assert sample(PTam(0.5), majority(3), 0).shape == (0, 3)
    assert sample(PTam(0.5), Objective(COIN, 0, len), 2).shape == (2, 0)
    endless = Objective.from_machine(lambda s: COIN, 60, (), lambda s, d: (*s, d), max)
    assert sample(PTam(0.2), endless, 5, rng=0).shape == (5, 60)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("progress", [True, False])
def test_a_terminal_gets_a_bar_and_ctrl_c_stops_the_workers(tmp_path, progress):
    import pty
    import termios

    program = f"""
import os, signal, time
from reference import *
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
def f(z):
    with open({str(tmp_path)!r} + f"/{{os.getpid()}}", "a") as log: log.write("x")
    time.sleep(0.001)
    return 0
slow = Objective(Distribution.uniform([0, 1]), 40, f)
sample(PTam(0.3), slow, 600, n_jobs=2, progress={progress})"""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    process = subprocess.Popen([sys.executable, "-c", program], stderr=terminal)
    while process.poll() is None and sum(log.stat().st_size for log in tmp_path.iterdir()) < 4000:
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert process.wait() != 0
    shown = os.read(screen, 2**16)
    assert (b"sampling: " in shown) == progress
    assert not any(os.path.exists(f"/proc/{log.name}") for log in tmp_path.iterdir())


def test_cost_bounds_and_the_choice_of_cut_and_accuracy():
    costs = [Rollouts.cost(attack, 12) for attack in (PTam(0.25), PTam(0.25, 3), PRes(0.25))]
    assert costs == [4, 10, Rational(15, 4)]
    assert Estimates(0.1).runs == 2996
    assert efficient(PRes(0.5), 4, 0.19) == (PRes(0.5), Estimates(0.01))
    assert efficient(PTam(0.5), 4, 3) == (PTam(0.5, cut=3), Estimates("3/82"))


@pytest.mark.parametrize("largest", [2**15 - 1, 2**15, 2**31 - 1, 2**31])
def test_products_of_sampled_integers_do_not_overflow(largest):
    draws = sample(PTam(0), Objective(Distribution({largest: 1}), 1, len))
    assert (draws * draws).tolist() == [[largest**2]]


@pytest.mark.parametrize("oracle", [Exact(), Rollouts()])
def test_the_masks_line_up_with_the_sequences(oracle):
    rare = Distribution({0: 0.001, 1: 0.999})
    draws = play(PTam(0.5), Objective(rare, 3, max), 1003, rng=0, oracle=oracle)
    assert draws.tampered.shape == draws.changed.shape == (1003, 3)
    assert 0.45 < draws.tampered.mean() < 0.55
    zeros = Attack(Tampering(0.5), lambda prefix, block: Distribution({0: 1}))
    draws = play(zeros, Objective(rare, 3, max), 1003, rng=0)
    assert (draws.sequences[draws.tampered] == 0).all()
    assert draws.tampered.sum() - 20 < draws.changed.sum() <= draws.tampered.sum()
