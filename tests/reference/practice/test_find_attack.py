import pickle
import subprocess
import sys

import cloudpickle
import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier
from sympy import Rational

import reference as r
from properties import plots
from reference import (
    Attack,
    Distribution,
    Objective,
    Resetting,
    StrongBudget,
    Tampering,
    WeakBudget,
)
from reference.practice import replays, workers

COIN = Distribution.uniform([0, 1])
VOTE = Objective.from_counts(COIN, 9, lambda c: c[1] > 4)
THREATS = [
    Tampering("1/4"),
    Resetting("1/4"),
    WeakBudget("1/4"),
    WeakBudget(count=2, charge="changes"),
    StrongBudget("1/4"),
]


@pytest.mark.parametrize("direction", ["up", "down"])
@pytest.mark.parametrize("threat", THREATS, ids=repr)
def test_a_found_attack_is_legal_and_near_the_best(threat, direction):
    attack = r.find_attack(threat, VOTE, direction=direction, rng=0)
    assert r.legality(threat, attack, VOTE)
    share = r.analyze(attack, VOTE).bias / r.optimal(threat, VOTE, direction=direction).bias
    assert share == 1 or (
        share > 0.6 and threat.charges(changed=True) and not threat.charges(changed=False)
    )


@pytest.mark.parametrize("threat", THREATS, ids=repr)
def test_the_race_plays_each_attack_as_the_engine_does(threat):
    f = Objective(Distribution.from_weights({0: 1, 1: 2, 2: 4}), 4, lambda z: sum(z[1:]) % 4 / 4)
    search = replays._Search(threat, f, workers.Crew(1, f), 1, random := np.random.default_rng(0))
    for replay in search.replays(np.array([1, 0, 2]), np.array([0, 1, -1])):
        turns, picks = random.random((2, 20_000, 4))
        sets = search._played(replay, search._honest(20_000), turns < search.chance, picks)
        exact = r.analyze(Attack(threat, replay, f.n, replays._count_down), f).mean
        assert abs((sets[:, 1:].sum(axis=1) % 4 / 4).mean() - exact) < 0.008


@pytest.mark.parametrize(
    ("runs", "outcomes", "n"), [(100, 1, 3), (100, 9, 0), (101, 5000, 1), (999, 300, 40)]
)
@pytest.mark.parametrize("threat", [Tampering(0), *THREATS], ids=repr)
def test_it_keeps_within_its_runs(threat, runs, outcomes, n):
    calls = []
    f = Objective(Distribution.uniform(range(outcomes)), n, lambda z: calls.append(z) or 0 in z)
    attack = r.find_attack(threat, f, runs, rng=0)
    assert runs // 2 < len(calls) <= runs
    assert r.sample(attack, f, 3, rng=0).shape == (3, n)


def test_one_row_among_thousands_and_a_mixture_are_found():
    rows = Distribution.uniform(range(3000))
    one = Objective(rows, 50, lambda z: z.count(1234) >= 3)
    assert r.find_attack(Tampering(0.1), one, rng=0).tamper.plays == Distribution({1234: 1})
    both = Objective(rows, 50, lambda z: Rational(min(z.count(7), 1) + min(z.count(99), 1), 2))
    assert set(r.find_attack(Tampering(0.1), both, rng=0).tamper.plays) == {7, 99}


def test_an_attack_is_not_scored_on_the_sets_that_chose_it():
    seen = []
    f = Objective(Distribution.uniform(range(50)), 20, lambda z: seen.append(z) or hash(z) % 2)
    attack = r.find_attack(Tampering(0.1), f, 500, rng=0)
    chose, seen[:] = set(seen), []
    found = r.measure(attack, f, 500, rng=0)
    assert chose.isdisjoint(seen)
    assert "the gain cannot be told from 0" in repr(found)
    assert "lower bound" in repr(found)
    assert "Theorem 6" not in repr(found)


def test_workers_find_the_same_attack():
    f = Objective(Distribution.uniform(range(200)), 20, lambda z: Rational(max(z), 199))
    alone, shared = (r.find_attack(StrongBudget(0.1), f, 300, rng=0, n_jobs=j) for j in (1, 2))
    assert alone.tamper.plays == pickle.loads(pickle.dumps(shared)).tamper.plays
    assert r.measure(alone, f, rng=0) == r.measure(shared, f, rng=0, n_jobs=2)


class Counting:
    """Leaves a line in a file each time that it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __setstate__(self, state):
        vars(self).update(state)
        with open(self.path, "a") as file:
            file.write("loaded\n")

    def __call__(self, z):
        return sum(z) > 15


@pytest.mark.parametrize("backend", ["loky", "multiprocessing"])
def test_a_worker_loads_f_once(tmp_path, backend):
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    f = Objective(COIN, 31, Counting(tmp_path / "loads"))
    with joblib.parallel_config(backend=backend):
        assert r.measure(r.PTam(0.1), f, 400, rng=0, n_jobs=2) == r.measure(
            r.PTam(0.1), f, 400, rng=0, n_jobs=1
        )
    # Multiprocessing starts new workers for each of the four rounds.
    assert 1 <= len((tmp_path / "loads").read_text().split()) <= (2 if backend == "loky" else 8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: r.find_attack(Tampering(0.1), VOTE, runs=99), "runs must be .* at least 100"),
        (lambda: r.find_attack(r.Game(lambda turn: turn.draw()), VOTE), "can be searched"),
        (lambda: r.find_attack(r.PTam(0.1), VOTE), "can be searched"),
        (
            lambda: r.find_attack(
                Tampering(0.1), Objective.from_machine(lambda s: COIN, 2, 0, max, int)
            ),
            "product",
        ),
    ],
)
def test_what_cannot_be_searched(call, message):
    with pytest.raises(ValueError, match=message):
        call()


CHAIN = Objective.from_machine(
    lambda s: Distribution({s: 0.8, 1 - s: 0.2}), 6, 0, lambda s, d: d, int
)


@pytest.mark.parametrize("f", [VOTE, CHAIN], ids=["product", "chain"])
def test_any_attack_is_measured(f):
    def restart(turn):
        block = turn.draw()
        return turn.draw() if turn.toss(0.3) and turn.choose([0, 1]) else block

    ones = Attack(Tampering(0.3), lambda prefix, block: Distribution({1: 1}))
    bests = (r.optimal(threat, f).attack for threat in (r.Game(restart), WeakBudget(0.3)))
    for attack in ones, r.PTam(0.3, cut=1), *bests:
        found, exact = r.measure(attack, f, 3000, rng=0, confidence=0.999), r.analyze(attack, f)
        assert found.gain.low < exact.bias < found.gain.high < found.gain.low + 0.12
        assert found.clean.low < f.mean < found.clean.high
        assert found.predicted is None


def test_the_gains_interval_has_its_confidence():
    f = Objective(COIN, 3, lambda z: 2 + 3 * (sum(z) % 3 == 0), bounds=(2, 5))
    bias = r.analyze(r.PRes(0.5), f).bias
    gains = [r.measure(r.PRes(0.5), f, 30, rng=seed, confidence=0.8).gain for seed in range(100)]
    assert sum(gain.low <= bias <= gain.high for gain in gains) >= 80


@pytest.mark.parametrize(
    ("attack", "message"),
    [
        (
            Attack(Resetting(0.5), lambda prefix, block: Distribution({1: 1})),
            "more than draw the block again",
        ),
        (
            Attack(StrongBudget(count=2), lambda prefix, block, left: Distribution({1: 1})),
            "past its budget",
        ),
        (Attack(WeakBudget(count=2), lambda prefix, left: COIN), "past its budget"),
        (Attack(Tampering(0.5), lambda prefix, block: Distribution({2: 1})), "in the support"),
    ],
)
def test_an_attack_is_held_to_its_class_at_any_size(attack, message):
    f = Objective(COIN, 500, lambda z: sum(z) > 250)
    for call in r.sample, r.measure:
        with pytest.raises(ValueError, match=message):
            call(attack, f, 5, rng=0)


def test_legal_resets_and_free_replies_pass():
    f = Objective(COIN, 50, lambda z: sum(z) > 25)
    half = Attack(Resetting(0.5), lambda prefix, d: Distribution({d: 0.75, 1 - d: 0.25}))
    same = Attack(StrongBudget(count=0), lambda prefix, d, left: Distribution({d: 1}))
    assert r.play(half, f, 20, rng=0).changed.any()
    assert not r.play(same, f, 20, rng=0).changed.any()


FRAME = pd.DataFrame({"u": [0, 1, 2, 3, 0], "v": [5, 0, 5, 0, 5]}, index=[9, 8, 7, 6, 5])
LABELS = list("abbaa")


def test_rows_are_named_and_traced():
    data = r.examples(FRAME, LABELS)
    assert data.row(2) == ((2, 5), "b")
    assert data.row_numbers(data.row(4)) == 0
    assert data.map(lambda e: (e.x, e.y.upper())).row(3) == ((3, 0), "A")
    for missing in lambda: data.row(5), lambda: data.given(lambda e: e.y == "a").row(1):
        with pytest.raises(ValueError, match="one of the data's"):
            missing()
    f = r.learned_risk(KNeighborsClassifier(1), data, 6)
    draws = r.play(Attack(Tampering(0.5), lambda *_: Distribution({data.row(3): 1})), f, 400, rng=0)
    played, honest = data.row_numbers(draws.sequences), data.row_numbers(draws.honest)
    assert (played == np.where(draws.tampered, 3, honest)).all()
    assert (draws.changed == (played != honest)).all()
    assert np.allclose(
        np.bincount(honest[draws.tampered]) / draws.tampered.sum(), [0.4, 0.2, 0.2, 0.2], atol=0.05
    )


@pytest.mark.parametrize(
    "kind",
    [
        lambda X: X,
        pd.DataFrame.to_numpy,
        sparse.csr_matrix,
        lambda X: pl.DataFrame(X.to_dict("list")),
    ],
)
def test_a_test_set_in_any_form(kind):
    held_out, labels = pd.DataFrame({"u": [1, 1, 3], "v": [1, 1, 4]}), list("bba")
    model, data = KNeighborsClassifier(1), r.examples(kind(FRAME), LABELS)
    expected = Rational(int((np.array(LABELS)[:, None] != labels).sum()), 15)
    forms = [
        held_out,
        held_out.to_numpy(),
        sparse.csr_matrix(held_out),
        pl.DataFrame(held_out.to_dict("list")),
    ]
    if hasattr(data.X, "columns"):
        forms.append(held_out[["v", "u"]])
    training_set = [data.row(1), data.row(0)]
    for test in (r.examples(X, labels) for X in forms):
        assert r.learned_risk(model, data, 1, test=test).mean == expected
        assert r.learned_risk(model, data, 2, test=test)(training_set) == 0
        assert r.failure(model, data, 1, "1/2", test=test).mean == Rational(3, 5)
        same = r.learned_risk(
            lambda s: lambda x: "b" if x in (((0, 1), (1, 1)), (1, 1)) else "a", data, 1, test=test
        )
        assert same.mean == 0


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (lambda: r.examples(FRAME[["u"]], LABELS), "that of a row of X"),
        (lambda: r.examples(FRAME.rename(columns={"u": "w"}), LABELS), "X's columns"),
        (lambda: r.examples(FRAME, [0, 1, 1, 0, 0]), "labels must be the data's"),
        (lambda: (FRAME, LABELS), r"examples\(X_test, y_test\)"),
    ],
)
def test_a_test_set_of_another_kind_is_refused(test, message):
    with pytest.raises(ValueError, match=message):
        r.learned_risk(KNeighborsClassifier(1), r.examples(FRAME, LABELS), 2, test=test())


def test_named_rows_are_read_by_name():
    model, backwards = KNeighborsClassifier(1), FRAME[["v", "u"]]
    data = r.examples(FRAME, LABELS)
    everything = list(map(data.row, range(4)))
    for X in (
        [row for _, row in backwards.iterrows()],
        list(backwards.itertuples(index=False)),
        backwards,
    ):
        test = r.examples(X, LABELS)
        assert r.learned_risk(model, data, 4, test=test)(everything) == 0
        assert not any(r.targeted_loss(model, data, 4, example)(everything) for example in test)


def test_a_found_attack_spends_its_budget_at_any_length():
    last = Objective(COIN, 30, lambda z: z[-1])
    attack = r.find_attack(WeakBudget(0.2), last, rng=0)
    assert r.analyze(attack, Objective(COIN, 10, lambda z: z[-1] * z[-2])).mean == 1


def test_doing_nothing_can_win():
    f = Objective(Distribution({0: 0.5, 1: 0.5}), 10, lambda z: sum(z) == 5)
    assert r.analyze(r.find_attack(WeakBudget(0.6), f, rng=0), f).bias == 0


def test_an_attack_with_a_counter_of_its_own_is_refused():
    used, one = [], Distribution({1: 1})

    def counting(prefix, block, left):
        if not prefix:
            used.clear()
        return (used.append(1) or one) if block == 0 and len(used) < 3 else None

    with pytest.raises(ValueError, match="no memory of its own"):
        r.measure(Attack(StrongBudget(count=3), counting), VOTE, rng=0)
    for coin in np.random.random, lambda: np.random.default_rng().random():
        tossing = Attack(Tampering(0.5), lambda *_, coin=coin: one if coin() < 0.5 else None)
        assert r.measure(tossing, VOTE, 400).gain.value > 0


def test_an_objective_that_has_changed_is_refused():
    label = [1]
    f = Objective.from_counts(COIN, 21, lambda c: c[label[0]] > 10)
    assert r.measure(r.PTam(0.5), f, rng=0).gain.low > 0
    label[0] = 0
    with pytest.raises(ValueError, match="make a new Objective"):
        r.measure(r.PTam(0.5), f, rng=0)


def test_small_losses_are_not_printed_as_zero():
    f = Objective(COIN, 2, lambda z: Rational(sum(z), 10**6), bounds=(0, 2e-6))
    assert "0.000001" in repr(r.measure(r.PTam(0.5), f, rng=0))


def test_workers_follow_changes_to_the_users_modules(tmp_path):
    (tmp_path / "mine.py").write_text("K = 0\ndef f(z):\n    return K\n")
    script = """
import importlib, pathlib, mine
from reference import *
def mean():
    return measure(PTam(0), Objective(Distribution({0: 1}), 1, mine.f), 8, n_jobs=2).clean.value
found = [mean()]
mine.K = 1
found.append(mean())
pathlib.Path("mine.py").write_text("K = 0\\ndef f(z):\\n    return K + 0.5\\n")
importlib.reload(mine)
print([*found, mean()])
"""
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert ran.stdout == "[0.0, 1.0, 0.5]\n", ran.stderr


def test_the_plot_has_a_band_around_each_curve():
    ax = plots.measured_error(
        {"vote": VOTE},
        {"$a$": r.PTam, "b": Tampering},
        [0.5, 0],
        size=2000,
        runs=100,
        rng=0,
        ax=Figure().subplots(),
    )
    assert [line.get_label() for line in ax.lines] == [r"vote, \$a\$", "vote, b"]
    exact = r.analyze(r.PTam(0.5), VOTE).mean, r.optimal(Tampering(0.5), VOTE).mean
    for band, mean in zip(ax.collections, exact, strict=True):
        assert band.get_paths()[0].contains_point((0.499, float(mean)))
