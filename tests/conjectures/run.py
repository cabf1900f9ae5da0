"""How many false conjectures the default search refutes, beside plain Hypothesis on small tables.

Usage: run.py [--tuned] [SEED ...]. It fails if fewer than 14 in 15 of either set are refuted.
"""

import inspect
import sys
import time
from itertools import product
from statistics import median

import hypothesis
import numpy as np
from conjectures import HELD_OUT, TUNED
from hypothesis import strategies as st
from sympy import Rational

import reference as r
from properties import claim, strategies, verify
from properties.framework.checks import PremiseNotMet


def cubes(bits, concepts, distributions):
    return bits.flatmap(lambda n: st.tuples(concepts(n), concepts(n), distributions(n)))


OURS = {
    "f": strategies.objectives(),
    "p": strategies.probabilities(),
    "D": strategies.distributions(),
    "n": strategies.sizes(),
    "threat": strategies.threats(),
    "problem": strategies.problems(),
    "cube": cubes(strategies.dimensions(), strategies.concepts, strategies.bit_distributions),
}

FRACTION = st.fractions(0, 1, max_denominator=1000).map(Rational)
P = FRACTION.filter(lambda p: 0 < p < 1)
SMALL = st.lists(st.integers(1, 1000), min_size=1, max_size=3)
D = SMALL.map(lambda weights: r.Distribution.from_weights(dict(enumerate(weights))))


@st.composite
def small_tables(draw):
    law, n = draw(D), draw(st.integers(1, 3))
    return r.Objective(law, n, r.Table({z: draw(FRACTION) for z in product(law, repeat=n)}))


@st.composite
def small_problems(draw):
    law = draw(D)
    rows = draw(st.lists(st.tuples(*[st.integers(0, 1)] * len(law)), min_size=1, max_size=5))
    return r.Problem(law.map(lambda x: (x, rows[0][x])), rows)


def small_concepts(n):
    tables = st.tuples(*[st.booleans()] * 2**n).map(lambda row: np.reshape(row, (2,) * n))
    return tables | st.sets(st.integers(0, n - 1)).map(r.MonotoneConjunction)


CLASSES = st.sampled_from([r.Tampering, r.Resetting, r.WeakBudget, r.StrongBudget])
PLAIN = {
    "f": small_tables(),
    "p": P,
    "D": D,
    "n": st.integers(1, 3),
    "threat": st.builds(lambda kind, p: kind(p), CLASSES, P),
    "problem": small_problems(),
    "cube": cubes(
        st.integers(1, 3), small_concepts, lambda n: st.tuples(*[P] * n).map(r.ProductBits)
    ),
}


def by_the_search(name, body, arguments, seed):
    result = verify(claim(name, **{a: OURS[a] for a in arguments})(body), seed=seed)
    assert result.verdict != "inconclusive", (name, result.reason)
    return result.verdict == "refuted"


def by_plain_hypothesis(name, body, arguments, seed):
    @hypothesis.seed(seed)
    @hypothesis.settings(
        database=None, deadline=None, suppress_health_check=list(hypothesis.HealthCheck)
    )
    @hypothesis.given(st.tuples(*(PLAIN[a] for a in arguments)))
    def test(case):
        try:
            assert body(*case).holds
        except PremiseNotMet:
            hypothesis.reject()

    try:
        test()
    except hypothesis.errors.Unsatisfiable:
        return False
    except AssertionError:
        return True
    return False


def main():
    seeds = [int(word) for word in sys.argv[1:] if word.isdigit()] or [0]
    sets = {"tuned": TUNED} if "--tuned" in sys.argv else {"tuned": TUNED, "held out": HELD_OUT}
    enough = True
    for title, conjectures in sets.items():
        wrong = [name for name, (body, case) in conjectures.items() if body(*case).holds]
        assert not wrong, f"these witnesses refute nothing: {wrong}"
        for search in by_the_search, by_plain_hypothesis:
            missed, times = [], []
            for (name, (body, _)), seed in product(conjectures.items(), seeds):
                start = time.process_time()
                if not search(name, body, list(inspect.signature(body).parameters), seed):
                    missed.append(name)
                times.append(time.process_time() - start)
            print(
                f"{title}, {search.__name__.replace('_', ' ')}: {len(times) - len(missed)} of "
                f"{len(times)} refuted, median {median(times):.2f} s, most {max(times):.1f} s",
                flush=True,
            )
            if search is by_the_search:
                print(f"  missed: {', '.join(missed) or 'none'}")
                enough &= 15 * len(missed) <= len(times)
    sys.exit(not enough)


if __name__ == "__main__":
    main()
