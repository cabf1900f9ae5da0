import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational
from twins import COIN, majority

from exact.chance import MANY, Dice
from exact.generator import Random
from exact.graph import Blocks, Graph, Layer
from exact.paths import every_path
from exact.ratios import Ratios
from exact.walks import GraphWalk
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


@pytest.mark.parametrize(("word", "face"), [(2**64 // 3 - 1, 0), (2**64 // 3 + 1, 1)])
def test_a_tie_in_the_leading_bits_is_decided_by_more(word, face):
    source = Random(np.random.SeedSequence(0))
    source.words = lambda size=None: word if size is None else np.full(size, 2**64 // 3, np.uint64)
    assert source.roll(Dice.coin(fmpq(1, 3)), 3).tolist() == [face] * 3


class Scripted(Random):
    """Gives these leading bits, and after them the bits of `rest` again and again."""

    def __init__(self, leading, rest):
        self.leading, self.words = [leading], lambda: rest

    def _uniform(self, count, size):
        return self.leading.pop() if self.leading else np.full(count, self.words() >> 32, "u4")


@pytest.mark.parametrize("own", [False, True])
@pytest.mark.parametrize("faces", [1, 2, 3, 6, 7, 8, 16, 17, 127, 128, 129])
@pytest.mark.parametrize("rest", [0, 2**64 // 3 - 1, 2**64 // 3 + 1, 2**64 - 1])
def test_each_way_to_roll_counts_the_edges_below_a_uniform_number(own, faces, rest):
    rng = np.random.default_rng(faces)
    weights = rng.integers(0, 3, (faces, 1 + own)) * rng.choice([1, 2**20], (faces, 1))
    weights[-1] += 3 * 2**28 - weights.sum(0)
    weights = rng.permuted(weights, axis=0)
    dice = Dice.weighted(Ratios.of(weights.ravel()).reshape(faces, -1) / (3 * 2**28))
    many = 4 if own and faces > 16 else 2 if not own and faces > 6 else 1
    for count, size in (MANY - 1, 4), (MANY, many):
        which, shift = rng.integers(0, 1 + own, count), 32 - 8 * size
        edges = weights.cumsum(0)[:, which].astype(object)
        near = edges[rng.integers(0, faces, count), range(count)] * 16 // 3 >> shift
        leading = (near + rng.choice([-1, 0, 1], count, p=[0.45, 0.1, 0.45])).clip(0, 256**size - 1)
        # The uniform number to 96 bits, and a half of the last one.
        number = 2 * ((leading << shift | rest >> 64 - shift) << 64 | rest) + 1
        expected = (edges[:-1] * 2**97 < number * 3 * 2**28).sum(0)
        source = Scripted(leading.astype(f"u{size}"), rest)
        assert source.roll(dice, which if own else count).tolist() == expected.tolist()


@pytest.mark.parametrize("chance", [fmpq(0), fmpq(1, 10), fmpq(2, 3), fmpq(1)])
@pytest.mark.parametrize(("size", "longest"), [(1, 3), (4, 1), (5, 2), (6, 4)])
def test_heads_found_by_their_gaps_have_the_law_of_tosses(chance, size, longest):
    by_gaps = every_path(lambda source: tuple(source.heads_by_gaps(chance, size, longest)))
    assert by_gaps.masses == every_path(lambda source: tuple(source.heads(chance, size))).masses


@pytest.mark.parametrize("size", [1, 50, 5000, 2**20])
@pytest.mark.parametrize("states", [7, 2**15 - 1, 2**15])
def test_a_walk_finds_the_nodes_that_single_steps_do(size, states):
    rng = np.random.default_rng(0)
    layers = [Layer(rng.integers(0, states, (2, states)), Blocks.of(COIN)) for _ in range(19)]
    walk = GraphWalk(SimpleNamespace(n=19, graph=Graph((0, 1), layers, None)), size)
    nodes = np.zeros(size, int)
    for layer in layers:
        walk.advance(blocks := rng.integers(0, 2, size, np.int8))
        nodes = layer.children[blocks, nodes]
        assert (walk.nodes() == nodes).all()
        assert (walk.nodes(np.arange(0, size, 7)) == nodes[::7]).all()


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


def test_sure_coins_are_sure():
    coins = Dice.coins(Ratios.of([fmpq(0), fmpq(1)]))
    which = np.arange(10**6) % 2
    assert (Random(np.random.SeedSequence(0)).toss(coins, which) == which).all()


@pytest.mark.parametrize("least", [None, fmpq(1, 10**6)])
def test_paths_of_a_loop(least):
    die = Dice.weighted(Ratios.of([fmpq(1, 2), fmpq(1, 3), fmpq(1, 6)]).reshape(3, 1))
    found = every_path(
        lambda s: s.until(lambda s, rows: s.roll(die, 1) - 1, np.zeros(1, int))[0], least
    )
    assert found.masses[0] <= fmpq(2, 3) <= found.masses[0] + found.leftover
    assert found.leftover == (0 if least is None else fmpq(1, 2**20))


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
