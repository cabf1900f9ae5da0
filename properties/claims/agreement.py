"""The sampler against the engine. They share the rejection rules and nothing after them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, Any

from flint import fmpq
from hypothesis import strategies as st

from exact.chance import Paths, every_path
from properties import Check, at_most, claim, equal, log, strategies, true
from properties.claims.common import Q
from reference import (
    Distribution,
    Estimates,
    Exact,
    Objective,
    PRes,
    PTam,
    Rollouts,
    StrongBudget,
    Tampering,
    Threat,
    Variation,
    WeakBudget,
    analyze,
    optimal,
    partial_average,
    play,
    sample,
)
from reference.practice.sampling import play_batch

if TYPE_CHECKING:
    from sympy import Rational


FALSE_ALARMS = fmpq(1, 10**6)  # for all statistical tests of one run together
_TESTS = 20  # an upper bound on their number

P = strategies.probabilities()
BOUNDED = st.builds(PRes, P) | st.builds(PTam, P, st.integers(1, 2))
TINY = strategies.objectives(max_blocks=2, max_outcomes=2, non_product=True)


def paths(
    attack: Any, f: Objective, oracle: Any, rows: int = 1, least: fmpq | None = None
) -> Paths:
    def program(source: Any) -> tuple[Any, ...]:
        batch = play_batch(attack, f, oracle, rows, source)
        return tuple(tuple(batch.outcomes[d] for d in row) for row in batch.blocks.T)

    return every_path(program, least)


def _same_law(found: Paths, law: Distribution, rows: int = 1) -> Iterator[Check]:
    yield equal(sum(found.masses.values(), found.leftover), 1, "total mass")
    yield true(all(z in law for drawn in found.masses for z in drawn), "in the support")
    for drawn in product(law, repeat=rows):
        mass, expected = (
            found.masses.get(drawn, fmpq(0)),
            law[drawn[0]] * (law[drawn[-1]] if rows == 2 else 1),
        )
        if found.leftover:
            yield true(Q(mass) <= expected <= Q(mass + found.leftover), "enclosure")
        else:
            yield equal(mass, expected, f"law of {rows} row(s)")


@claim(
    "sampler-exact",
    where="Definitions 5, 14 and 26",
    f=TINY,
    attack=BOUNDED,
    threat=strategies.threats(),
    tries=30,
)
def sampler_exact(f: Objective, attack: Variation, threat: Threat) -> Iterator[Check]:
    """The sampler's own code, run down every random path, has the engine's law: for p-Res, cuts
    and best adversaries, and with two rows independent. The uncut loop, unrolled on one block,
    has it within an enclosure that leaves over less than 1/500.
    """
    for played in attack, optimal(threat, f).attack:
        yield from _same_law(paths(played, f, Exact()), analyze(played, f).law())
    first = f.distribution()
    block = Objective(first, 1, lambda z: Q(first.position[z[0]]) / 2)
    yield from _same_law(
        paths(attack, block, Exact(), rows=2), analyze(attack, block).law(), rows=2
    )
    uncut, block = PTam(attack.p / 2), Objective(first, 1, lambda z: first.position[z[0]])
    unrolled = paths(uncut, block, Exact(), least=fmpq(1, 2000))
    yield from _same_law(unrolled, analyze(uncut, block).law())
    yield at_most(unrolled.leftover, "1/500", "leftover mass")


@claim(
    "rollouts-exact",
    where="this project's method",
    f=TINY,
    attack=st.builds(PTam, P) | BOUNDED,
    tries=30,
)
def rollouts_exact(f: Objective, attack: Variation) -> Iterator[Check]:
    """The rollout code, run down every random path with each loop's geometric series summed, has
    the ideal law and meets its bound on the mean number of runs of f.
    """
    found = paths(attack, f, Rollouts())
    yield from _same_law(found, analyze(attack, f).law())
    yield at_most(found.mean_runs, Rollouts.cost(attack, f.n), "runs of f")


@claim(
    "sampler-budget",
    where="Definition 14",
    f=strategies.objectives(),
    count=strategies.sizes(0),
    tries=40,
)
def sampler_budget(f: Objective, count: int) -> Iterator[Check]:
    """The sampler changes no more blocks than the budget allows."""
    for threat in StrongBudget(count=count // 2), WeakBudget(count=count // 2):
        draws = play(optimal(threat, f).attack, f, 20, rng=0)
        yield at_most(draws.changed.sum(axis=1).max(), count // 2)


@claim("graph-agrees", where="Definition 9", f=strategies.objectives(non_product=True), tries=40)
def graph_agrees(f: Objective) -> Iterator[Check]:
    """After a whole sequence, the graph's partial average is f's own value on it."""
    for attack in PTam(0), optimal(Tampering("1/2"), f).attack:
        for z in sample(attack, f, 3, rng=0).tolist():
            yield equal(partial_average(f, z), f(z))


def fit(draws: Any, law: Distribution, slack: Rational = 0) -> Iterator[Check]:
    """Each sequence's frequency against its probability, give or take `slack`.

    By Chernoff's bound, N KL(frequency, probability) passes t with probability at most 2 e^-t.
    """
    size, counts = len(draws), Counter(zip(*draws.T.tolist(), strict=True))
    yield true(counts.keys() <= law.keys(), "in the support")
    for z, q in law.items():
        seen = Q(counts[z]) / size
        nearest = max(q - slack, min(q + slack, seen))
        divergence = sum(x * log(x / y) for x, y in ((seen, nearest), (1 - seen, 1 - nearest)) if x)
        yield at_most(size * divergence, log(2 * len(law) * _TESTS / Q(FALSE_ALARMS)), "fit")


SAMPLERS = [
    *product(("p-Tam", "p-Res", "2-cut"), ("exact", "rollouts")),
    ("p-Res", "estimates"),
    ("1-cut", "estimates"),
    ("best", "exact"),
]


@claim(
    "sampler-statistical",
    where="Constructions 1 to 5",
    statistical=True,
    cases=[{"attack": attack, "oracle": oracle} for attack, oracle in SAMPLERS],
)
def sampler_statistical(attack: str, oracle: str, seed: int) -> Iterator[Check]:
    """Draws from a real generator fit the engine's law under each oracle, with a false-alarm rate
    of at most 1e-6 in all. For the ideal oracles, the same test rejects a sampler whose p is a
    tenth too large.
    """
    source = Distribution({"a": "2/7", "b": "5/7"})
    f, p = Objective.from_table(source, [["1/10", 0], [0, 1]]), Q("4/5")
    attacks: dict[str, Any] = {
        "p-Tam": PTam, "p-Res": PRes, "1-cut": lambda p: PTam(p, 1), "2-cut": lambda p: PTam(p, 2),
        "best": lambda p: optimal(Tampering(p), f, direction="down").attack,
    }  # fmt: skip
    make, law = attacks[attack], analyze(attacks[attack](p), f).law()
    if oracle == "estimates":
        # One round's rule is linear in b's estimate, and its second derivative in a's is at most
        # 1/2. Both are unbiased, so a block's law moves by at most p / (4 runs).
        estimates = Estimates("1/2")
        draws = sample(make(p), f, 20_000, rng=seed, oracle=estimates)
        yield from fit(draws, law, slack=f.n * p / (4 * estimates.runs))
        return
    chosen = None if attack == "best" else Exact() if oracle == "exact" else Rollouts()
    right, wrong = (sample(make(q), f, 400_000, rng=seed, oracle=chosen) for q in (p, p * 11 / 10))
    yield from fit(right, law)
    yield true(not all(check.holds for check in fit(wrong, law)), "rejects p a tenth too large")
