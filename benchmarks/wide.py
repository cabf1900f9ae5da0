"""Each feature through the call that users make, at a small size and at about ten times the work."""

import math
import operator
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from functools import reduce
from multiprocessing import get_context

import numpy as np
import sympy
from sklearn.datasets import load_digits, make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import reference as r

COIN, BENT = r.Distribution.uniform([0, 1]), r.Distribution({0: "2/5", 1: "3/5"})
ONE, p = r.Distribution({1: 1}), sympy.Symbol("p")
ONES = r.Attack(r.Tampering("1/10"), lambda state, block: ONE, 0, lambda state, block: 0)


def vote(n):
    return r.Objective.from_counts(COIN, n, lambda c: c[1] > n // 2)


def window(n):
    return r.Objective.from_counts(BENT, n, lambda c: abs(c[1] - 0.62 * n) < math.sqrt(n))


def parity(n):
    return r.Objective.from_machine(COIN, n, 0, operator.xor, int)


def run_of_ones(n):
    return r.Objective.from_machine(
        BENT, n, 0, lambda s, d: s if s == 20 else (s + 1) * d, lambda s: s == 20
    )


def replayed(n):
    return r.analyze(r.optimal(r.Tampering(0.1), vote(n)).attack, vote(n))


def float_table(bits):
    return r.optimal(
        r.Tampering(0.1), r.Objective.from_table(COIN, np.random.default_rng(0).random((2,) * bits))
    )


def elimination(bits, m):
    return r.elimination_failure(
        r.MonotoneConjunction(range(3)), r.ProductBits([0.5] * bits), m, 1, 0.3
    )


def terms(count):
    dnf = reduce(
        operator.or_, (r.MonotoneConjunction(range(j, 8 * count, count)) for j in range(count))
    )
    return r.distance_to_error(dnf, 0, r.ProductBits([0.3] * 8 * count))


def forest(rows):
    images, labels = load_digits(return_X_y=True)
    model = RandomForestClassifier(random_state=0).fit(images[::2] >= 8, labels[::2])
    return r.nearest_errors(model, images[1::2][:rows] >= 8, labels[1::2][:rows], 10)


def estimate(size):
    h, c = (r.Halfspace(np.random.default_rng(j).normal(size=300), 30) for j in (0, 1))
    return r.estimate_robust_risk(h, c, r.ProductBits([0.5] * 300), 3, size=size, rng=0)


def learner(rows, held_out):
    X, y = make_classification(rows + held_out, random_state=0)
    data, test = r.examples(X[:rows], y[:rows]), r.examples(X[rows:], y[rows:])
    return r.learned_risk(LogisticRegression(), data, 60, test=test)


CALLS = [
    ("`analyze` of an `Attack` with one state, majority of n", lambda n: r.analyze(ONES, vote(n)), 251, 801),
    ("The same, parity of n", lambda n: r.analyze(ONES, parity(n)), 2000, 20_000),
    ("`sample` of it, 100 rows, majority of n", lambda n: r.sample(ONES, vote(n), 100, rng=0), 1001, 10_001),
    ("`legality` of `PTam`, majority of n", lambda n: r.legality(r.Tampering(0.1), r.PTam(0.1), vote(n)), 251, 801),
    ("`analyze` of `PTam`, majority of n", lambda n: r.analyze(r.PTam(0.1), vote(n)), 251, 801),
    ("A best attack on a copy of its majority of n", replayed, 317, 1001),
    ("`elimination_failure`, 10 bits, n examples", lambda m: elimination(10, m), 1000, 10_000),
    ("The same, n bits, 100 examples", lambda n: elimination(n, 100), 100, 1000),
    ("`optimal`, a table of random floats on n bits", float_table, 17, 20),
    ("`sample` of `PTam`, 10 rows, majority of n", lambda n: r.sample(r.PTam(0.1), vote(n), 10, rng=0), 1001, 10_001),
    ("Enclosed `PTam`, a window on n bent coins", lambda n: r.analyze(r.PTam(0.01), window(n), exact=False), 10_000, 100_000),
    ("Enclosed strong budget of 10, the same", lambda n: r.optimal(r.StrongBudget(count=10), window(n), exact=False), 3000, 14_000),
    ("Enclosed `Resetting`, a machine of 21 states, n blocks", lambda n: r.optimal(r.Resetting(0.1), run_of_ones(n), exact=False), 10_000, 100_000),
    ("`Resetting(p)` for all p, a window on n", lambda n: r.optimal(r.Resetting(p), window(n)).mean, 15, 30),
    ("`distance_to_error`, n interleaved terms of 8 bits", terms, 30, 300),
    ("`nearest_errors`, 100 trees on n of all ten digits", forest, 89, 898),
    ("`estimate_robust_risk`, two halfspaces on 300 bits, n points", estimate, 1000, 10_000),
    ("`find_attack`, 1,000 fits, n rows", lambda n: r.find_attack(r.Tampering(0.1), learner(n, 100), 1000, rng=0), 2000, 20_000),
    ("`measure`, 100 sets, n test rows", lambda n: r.measure(r.PRes(0.1), learner(1000, n), 100, rng=0), 300, 3000),
]  # fmt: skip


def timed(row, size):
    start = time.process_time()
    CALLS[row][1](size)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    print("| Call | Small | Large | Peak MB |")
    for row, (name, _, *sizes) in enumerate(CALLS):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            found = [process.submit(timed, row, size).result() for size in sizes]
        cells = (
            f"n = {n:,}: {seconds:.2g} s" for n, (seconds, _) in zip(sizes, found, strict=True)
        )
        print(f"| {name} | {' | '.join(cells)} | {found[-1][1]:.0f} |", flush=True)


if __name__ == "__main__":
    main()
