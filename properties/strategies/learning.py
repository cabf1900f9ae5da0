"""Classes of adversary, attacks, learning problems and learners."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice, product
from typing import Any

from hypothesis import strategies as st

from exact import enforce, size_power, spend
from properties.framework.growth import room
from properties.strategies.numbers import (
    distributions,
    limits_of,
    over,
    probabilities,
    several,
    up_to,
)
from reference import (
    Attack,
    Distribution,
    Objective,
    Problem,
    Resetting,
    StrongBudget,
    Table,
    Tampering,
    Threat,
    WeakBudget,
)

_MOST_PREFIXES = 64


def threats() -> st.SearchStrategy[Threat]:
    """Each of the paper's classes. A budget's p is mostly large enough for it not to be 0.

    >>> from hypothesis import find
    >>> find(threats(), lambda threat: isinstance(threat, StrongBudget))
    StrongBudget('1/2')
    """
    shares = st.sampled_from(["1/2", "1/3", "1/4", "2/3", "1/5", "1/10"]) | probabilities()
    return st.one_of(
        st.builds(Tampering, probabilities()),
        st.builds(Resetting, probabilities()),
        st.builds(WeakBudget, shares),
        st.builds(StrongBudget, shares),
        st.builds(WeakBudget, shares, st.just("changes")),
    )


@st.composite
def attacks(draw: st.DrawFn, threat: Threat, f: Objective) -> Attack:
    """Legal attacks of a class on f's blocks. On long sequences they see little of the prefix.

    >>> from hypothesis import find
    >>> toss = Objective(Distribution.uniform([0, 1]), 1, sum)
    >>> best = find(attacks(Tampering("1/2"), toss), lambda a: analyze(a, toss).mean >= 0.75)
    >>> analyze(best, toss).mean
    3/4
    """
    if f.is_product and size_power(len(f.distribution()), f.n) > _MOST_PREFIXES:
        law = f.distribution()
        step = Table({(s, d): draw(st.integers(0, 1)) for s in (0, 1) for d in law})
        return Attack(threat, _replies(draw, threat, f.n, {0: law, 1: law}), 0, step)
    honest = {z: f.distribution(z) for level in islice(f.levels(), f.n) for z in level}
    return Attack(threat, _replies(draw, threat, f.n, honest))


def _replies(draw: st.DrawFn, threat: Threat, n: int, laws: Mapping[Any, Distribution]) -> Table:
    replies: dict[tuple[object, ...], Distribution | None] = {}
    for law in dict.fromkeys(laws.values()):
        spend(len(laws) * len(law) * (threat.budget(n) + 1))
        states = [state for state, own in laws.items() if own == law]
        cases = product(states, law, range(threat.budget(n) + 1))
        lefts = {(state, *threat.shows(block, left)): left for state, block, left in cases}
        plays = st.just(law) if isinstance(threat, Resetting) else over(law.support, holes=True)
        for (key, left), reply in zip(
            lefts.items(), draw(several(st.none() | plays, len(lefts))), strict=True
        ):
            replies[key] = None if left == 0 and threat.charges(changed=True) else reply
    return Table(replies)


@st.composite
def problems(
    draw: st.DrawFn, *, max_points: int | None = None, max_hypotheses: int | None = None
) -> Problem:
    """Realizable problems with labels 0 and 1, on up to 8 points unless you ask for more.

    >>> from hypothesis import find
    >>> len(find(problems(), lambda problem: len(problem.hypotheses) > 2).data)
    2
    """
    points = draw(distributions(max_outcomes=max_points))
    _, most = limits_of("hypotheses", 2, max_hypotheses)
    count = up_to(draw, 2, room(2, most, lambda size: min(size + 2, 12)))
    rows = list(dict.fromkeys(draw(several(several(st.integers(0, 1), len(points)), count))))
    if len(rows) == 1:
        rows.append((1 - rows[0][0], *rows[0][1:]))
    target = draw(st.sampled_from(rows))
    return Problem(points.map(lambda x: (x, target[x])), rows)


@st.composite
def learners(draw: st.DrawFn, problem: Problem, n: int, *, randomised: bool = False) -> Table:
    """Any map from training sets of n examples to the problem's hypotheses.

    >>> from hypothesis import find
    >>> problem = thresholds(2, target=1)
    >>> learner = find(learners(problem, n=1), lambda L: learned_risk(L, problem.data, 1).mean == 0)
    >>> problem.risk(learner((problem.data.support[0],)))
    0
    """
    hypotheses, count = problem.hypotheses, size_power(len(problem.data), n)
    enforce("memory", 200 * count, f"A learner's table for {n} examples", "use fewer")
    answers = over(hypotheses, holes=True) if randomised else st.sampled_from(hypotheses)
    drawn = draw(several(answers, count))
    return Table(dict(zip(product(problem.data, repeat=n), drawn, strict=True)))
