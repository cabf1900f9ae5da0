"""Intervals, and workers."""

import os
import tracemalloc
from itertools import product

import joblib
import numpy as np
import pytest
import sklearn

import reference as r
from reference import PTam, analyze, sample
from reference.practice.confidence import for_mean


@pytest.mark.parametrize("score", [lambda z: sum(z) >= 4, lambda z: sum(z) / 6])
@pytest.mark.parametrize("attack", [PTam(0.5), r.PRes(0.5)])
def test_measured_intervals_hold_the_exact_values(score, attack):
    f = r.Objective(r.Distribution.uniform([0, 1]), 6, score)
    found, attacked = r.measure(attack, f, 2000, rng=0, confidence=0.999), analyze(attack, f).mean
    for interval, exact in (
        (found.clean, f.mean),
        (found.attacked, attacked),
        (found.predicted, attacked),
    ):
        assert interval.low < exact < interval.high < interval.low + 0.1


def test_measurements_follow_the_bounds():
    f = r.Objective(r.Distribution.uniform([0, 1]), 3, lambda z: 2 + 3 * max(z), bounds=(2, 5))
    found = r.measure(PTam(0.5), f, 3000, rng=0, confidence=0.999)
    assert 4.5 < found.clean.low < f.mean < found.clean.high < 4.75
    assert found.predicted.low < analyze(PTam(0.5), f).mean < found.predicted.high
    assert (found.attack_fits, found.scoring_fits) == (16, 9000)


def test_workers_get_scikit_learns_configuration():
    def sees_frames(z):
        return sklearn.get_config()["transform_output"] == "pandas"

    f = r.Objective(r.Distribution.uniform([0, 1]), 3, sees_frames)
    with sklearn.config_context(transform_output="pandas"):
        assert r.measure(PTam(0.1), f, 20, n_jobs=2).clean.value == 1


def test_n_jobs_means_what_it_does_to_joblib():
    here = os.getpid()
    f = r.Objective(r.Distribution.uniform([0, 1]), 3, lambda z: os.getpid() != here)
    for backend in "loky", "multiprocessing":
        with joblib.parallel_config(backend=backend, n_jobs=2):
            assert r.measure(PTam(0.1), f, 20).clean.value == 1


def test_outcomes_that_workers_could_not_tell_apart_are_refused():
    heads, tails = object(), object()
    f = r.Objective(r.Distribution.uniform([heads, tails]), 13, lambda z: z.count(heads) > 6)
    assert r.measure(PTam(0.1), f, 99, rng=0).clean.low > 0.2
    for call in sample, r.measure:
        with pytest.raises(ValueError, match="equal to its copy"):
            call(PTam(0.1), f, 50, n_jobs=2)


@pytest.mark.parametrize("size", [2, 20, 200])
def test_intervals_cover_a_rare_large_loss(size):
    f = r.Objective(r.Distribution({"1/50": 0.995, "1": 0.005}), 1, lambda z: z[0])
    attacked, covered = analyze(PTam(0.5), f).mean, np.zeros(3)
    for seed in range(100):
        found = r.measure(PTam(0.5), f, size, rng=seed)
        pairs = (found.clean, f.mean), (found.attacked, attacked), (found.predicted, attacked)
        covered += [bool(interval.low <= exact <= interval.high) for interval, exact in pairs]
    assert covered.min() >= 95


@pytest.mark.parametrize("values", [(0, 1), (0, 0.5, 1), (0.9, 1), (0.01, 0.02, 1)])
@pytest.mark.parametrize("miss", [0.05, 0.5])
def test_the_exact_chance_that_an_interval_misses(values, miss):
    samples = np.array(list(product(range(len(values)), repeat=6)))
    lows, highs = np.transpose([for_mean(np.take(values, row), miss) for row in samples])
    for masses in np.random.default_rng(0).dirichlet([0.5] * len(values), 200):
        mean = masses @ values
        assert masses[samples].prod(axis=1) @ ((mean < lows) | (mean > highs)) <= miss


def test_measuring_takes_no_more_memory_than_its_draws():
    f = r.Objective(r.Distribution.uniform([0, 1]), 3, lambda z: sum(z) / 3)
    r.measure(PTam(0.1), f, 2)
    tracemalloc.start()
    r.measure(PTam(0.1), f, 10_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 10**6


def test_a_functions_own_generator_is_not_copied_to_workers():
    noise = np.random.default_rng(0)
    f = r.Objective(r.Distribution.uniform([0, 1]), 2, lambda z: noise.random() < 0.5)
    found = r.measure(PTam(0.5), f, 400, rng=0, n_jobs=2)
    assert found.predicted.low < 0.5 < found.predicted.high
