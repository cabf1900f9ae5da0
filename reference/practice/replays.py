"""Searching a black box for a strong attack that replays a few outcomes. This is not in the paper.

The search first ranks the outcomes, by planting copies of ever fewer of them in random sets. Then
it races whole attacks that are made of the best ones, on sets that they all share.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from attrs import evolve, frozen

from exact import (
    Distribution,
    Outcome,
    brief,
    enforce,
    progress_bars,
    read,
    require_type,
    whole,
    wrong,
)
from exact.arithmetic import Array
from exact.graph import Objective
from reference.practice.attacks import Attack, Start
from reference.practice.measurement import scores
from reference.practice.sampling import Seed, generator
from reference.practice.workers import Crew
from reference.tampering.adversaries import Resetting, StrongBudget, Tampering, Threat, WeakBudget

LEAST_RUNS = 100
_RANKING_SHARE = 0.65
_FINALISTS = 6
_DAMPING = 5


@frozen(eq=False, repr=False)
class Replay:
    """A tampering function. It replaces the marked blocks by draws from `plays`, and at the end
    any blocks, so as to use up its budget. Its state is the number of blocks to come.
    """

    threat: Threat
    source: Distribution
    places: Array  # in the support, of what it plays
    plays: Distribution
    marked: Array  # for each place in the support
    is_idle: bool = False

    def acts(self, to_come: int, honest: Any, left: Any) -> Any:
        """For an honest block's place, or for an array of them."""
        if self.is_idle or isinstance(self.threat, Tampering | Resetting):
            return self.marked[honest]
        return (left > 0) & (self.marked[honest] | (left >= to_come))

    def __call__(self, to_come: int, *shown: Outcome) -> Distribution | None:
        is_blind = isinstance(self.threat, WeakBudget)  # then all are marked, or none
        honest = 0 if is_blind else self.source.position.get(shown[0])
        if honest is None:
            raise wrong("each honest block", "one that the attack was found for", shown[0])
        return self.plays if self.acts(to_come, honest, shown[-1]) else None

    def __repr__(self) -> str:
        return f"<Replay of {brief(self.plays)}, for {int(self.marked.sum()):,} marked outcomes>"


def _count_down(to_come: int, block: Outcome) -> int:
    return to_come - 1


def find_attack(
    threat: Threat,
    f: Objective,
    runs: int = 2000,
    *,
    direction: Literal["up", "down"] = "up",
    rng: Seed = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Attack:
    """A strong legal attack of the class, from at most this many runs of f.

    It need not be the best. `attack.tamper.plays` is the distribution of what it plays.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> analyze(find_attack(Tampering("1/4"), vote, rng=0), vote).mean
    175/256
    """
    require_type(
        "threat",
        threat,
        Threat,
        "one that can be searched: Tampering(p), Resetting(p), WeakBudget(p) or StrongBudget(p)",
    )
    require_type("f", f, Objective, "an Objective")
    if not f.is_product:
        raise wrong("f", "on a product distribution, to be searched (or else use optimal)", f)
    if direction not in ("up", "down"):
        raise wrong("direction", "'up' or 'down'", direction)
    runs = whole("runs", runs, least=LEAST_RUNS)
    enforce("memory", 60 * runs * f.n, f"{runs:,} sets of {f.n:,} blocks", "use fewer runs")
    # A stream of its own, so that `measure` with the same seed never sees these sets.
    random = np.random.default_rng([*generator(rng).integers(2**63, size=4).tolist(), runs])
    search = _Search(threat, f, Crew(n_jobs, f), 1 if direction == "up" else -1, random)
    with progress_bars(progress):
        ranking, effects = search.rank(int(_RANKING_SHARE * runs))
        best = search.race(list(search.replays(ranking, effects)), runs - search.spent)
    return Attack(threat, best, start=Start.LENGTH, step=_count_down)


class _Search:
    def __init__(
        self, threat: Threat, f: Objective, crew: Crew, sign: int, random: np.random.Generator
    ) -> None:
        self.threat, self.f, self.crew, self.sign, self.random = threat, f, crew, sign, random
        self.source: Distribution = f.builder.source
        self.masses = np.array([weight / self.source.total for weight in self.source.weights])
        self.budget = threat.budget(f.n)
        self.chance = float(read("p", threat.chance))
        self.spent = 0

    def _honest(self, size: int) -> Array:
        return self.random.choice(len(self.masses), (size, self.f.n), p=self.masses)

    def _run(self, sets: Array) -> Array:
        self.spent += len(sets)
        return self.sign * scores(self.crew, self.f, sets)

    def rank(self, runs: int) -> tuple[Array, Array]:
        """The outcomes, with the best to replay first, and each one's effect on f."""
        n, k = self.f.n, len(self.masses)
        is_budget = isinstance(self.threat, WeakBudget | StrongBudget)
        copies = max(1, self.budget if is_budget else round(self.chance * n))
        rounds = max(1, min(runs // 30, int(np.ceil(np.log(k / _FINALISTS) / np.log(3)))))
        if isinstance(self.threat, Resetting):  # it can plant nothing, so only effects matter
            copies, rounds = 1, 1
        ranking, seen, values = self.random.permutation(k), [], []
        for kept in np.geomspace(k, min(k, _FINALISTS), rounds + 1)[:-1].round().astype(int):
            size = runs // rounds
            # Each set tries several outcomes at once if they are many, but stays half honest.
            group = max(1, min(n // (2 * copies), -(-3 * kept // size)))
            sets, tried = self._honest(size), self._in_turns(ranking[:kept], size * group)
            planted = tried.reshape(size, group).repeat(copies, axis=1)[:, :n]
            sets[:, : planted.shape[1]] = planted
            seen.append(self.random.permuted(sets, axis=1))
            values.append(self._run(seen[-1]))
            effects = _effects(seen, values, k)
            ranking = np.argsort(-effects, kind="stable")
        return ranking, effects

    def _in_turns(self, places: Array, count: int) -> Array:
        turns = np.tile(places, (-(-count // len(places)), 1))
        return self.random.permuted(turns, axis=1).ravel()[:count]

    def replays(self, ranking: Array, effects: Array) -> Iterator[Replay]:
        k, top = len(ranking), ranking[:_FINALISTS]
        below = np.empty(k)  # the honest mass of the outcomes that rank lower
        below[ranking[::-1]] = self.masses[ranking[::-1]].cumsum() - self.masses[ranking[::-1]]
        if isinstance(self.threat, Resetting):
            marks = [effects < effects @ self.masses, *(below < q for q in (0.9, 0.7, 0.3, 0))]
            yield from (self._replay(np.arange(k), marked) for marked in marks)
            return
        sizes = [size for size in (2, 3, 6, 20) if size <= k]
        for places in [*top[:, None], *(ranking[:size] for size in sizes)]:
            others = ~np.isin(np.arange(k), places)
            if isinstance(self.threat, Tampering):
                yield self._replay(places, others)
            elif isinstance(self.threat, WeakBudget):
                yield self._replay(places, np.zeros(k, bool))
            else:
                yield self._replay(places, others & (below < self.budget / max(1, self.f.n)))
        if not isinstance(self.threat, Tampering):
            yield self._replay(top[:1], np.ones(k, bool))  # which spends its budget at once
        yield evolve(self._replay(top[:1], np.zeros(k, bool)), is_idle=True)

    def _replay(self, places: Array, marked: Array) -> Replay:
        is_reset = isinstance(self.threat, Resetting)
        plays = (
            self.source
            if is_reset
            else Distribution.uniform(self.source.support[j] for j in places)
        )
        return Replay(self.threat, self.source, places, plays, marked)

    def race(self, replays: list[Replay], runs: int) -> Replay:
        """Successive halving: each round drops the worse half."""
        totals = dict.fromkeys(replays, 0.0)
        for rounds_left in range((len(replays) - 1).bit_length(), 0, -1):
            size = runs // rounds_left // len(totals)
            runs -= size * len(totals)
            if size:
                honest, (turns, picks) = self._honest(size), self.random.random((2, size, self.f.n))
                sets = [
                    self._played(replay, honest, turns < self.chance, picks) for replay in totals
                ]
                sums = self._run(np.concatenate(sets)).reshape(len(totals), size).sum(axis=1)
                totals = {
                    x: total + more for (x, total), more in zip(totals.items(), sums, strict=True)
                }
            ranked = sorted(totals, key=lambda x: (-totals[x], replays.index(x)))
            totals = {x: totals[x] for x in ranked[: (len(ranked) + 1) // 2]}
        return next(iter(totals))

    def _played(self, replay: Replay, honest: Array, has_turn: Array, picks: Array) -> Array:
        edges = np.cumsum([weight / replay.plays.total for weight in replay.plays.weights])[:-1]
        sets, left = replay.places[edges.searchsorted(picks)], np.full(len(honest), self.budget)
        for position, blocks in enumerate(honest.T):
            acts = has_turn[:, position] & replay.acts(self.f.n - position, blocks, left)
            sets[~acts, position] = blocks[~acts]
            left -= acts & ((sets[:, position] != blocks) | self.threat.charges(changed=False))
        return sets


def _effects(seen: list[Array], values: list[Array], k: int) -> Array:
    """What each outcome adds to f, by ridge regression on the square roots of their counts."""
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import lsqr

    sets = np.concatenate(seen)
    rows = np.arange(len(sets)).repeat(sets.shape[1])
    counts = csr_array((np.ones(sets.size), (rows, sets.ravel())), shape=(len(sets), k))
    centred = np.concatenate(values) - np.concatenate(values).mean()
    effects: Array = lsqr(counts.sqrt(), centred, damp=_DAMPING)[0]
    return effects
