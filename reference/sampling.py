"""Running the sampler: the choice of oracle, seeds, and parallel batches."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from exact import Objective, TooLarge, limits, progress_bars
from exact.errors import require_type, wrong
from exact.generator import Random
from exact.integers import Array
from exact.limits import check, current, track
from exact.numbers import whole
from reference.attacks import BestAttack
from reference.biasing import Variation
from reference.oracles import Estimates, Exact, Oracle, Rollouts
from reference.processes import AnyAttack, prepared
from reference.sampler import Batch, run

Seed = int | np.integer[Any] | np.random.Generator | np.random.SeedSequence | None


@dataclass(frozen=True, eq=False, repr=False)
class Draws:
    """Arrays of shape (size, n), and the runs of f that the attack made."""

    sequences: Array
    runs: int
    _batches: list[Batch]

    @cached_property
    def tampered(self) -> Array:
        """Where the adversary had a turn."""
        return self._unpacked([batch.tampered for batch in self._batches])

    @cached_property
    def changed(self) -> Array:
        """Where the block is not the honest one."""
        return self._unpacked([batch.changed for batch in self._batches])

    def _unpacked(self, masks: list[Array]) -> Array:
        sizes = [batch.blocks.shape[1] for batch in self._batches]
        parts = [
            np.unpackbits(mask, axis=1, count=size) for mask, size in zip(masks, sizes, strict=True)
        ]
        return np.concatenate(parts, axis=1).view(bool).T

    def __repr__(self) -> str:
        size, n = self.sequences.shape
        return f"<Draws: {size:,} sequences of {n:,} blocks, {self.runs:,} runs of f>"


def generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise wrong("rng", "a seed of at least 0, or a numpy Generator", rng) from None


def in_parallel(function: Any, tasks: list[Any], n_jobs: int | None, label: str) -> list[Any]:
    """`function(*task)` for each task, in order. `n_jobs` is joblib's."""
    if n_jobs is not None and (not isinstance(n_jobs, int | np.integer) or n_jobs == 0):
        raise wrong("n_jobs", "a number of workers, or -1 for all", n_jobs)
    if n_jobs in (None, 1):
        return [function(*task) for task in track(tasks, len(tasks), label)]
    from joblib import Parallel, delayed

    allowed = asdict(current())

    def numbered(j: int, task: Any) -> tuple[int, Any]:
        with limits(**allowed):
            return j, function(*task)

    pool = Parallel(n_jobs, return_as="generator_unordered")
    done = dict(track(pool(delayed(numbered)(*job) for job in enumerate(tasks)), len(tasks), label))
    return [done[j] for j in range(len(tasks))]


def _cheaper_oracle(attack: Variation, f: Objective, size: int) -> Oracle:
    """The engine or rollouts, whichever runs f less. Whether f's graph is built plays no part."""
    rollouts, runs = int(Rollouts.cost(attack, f.n) * size), f.definition.runs
    try:
        if runs is None:  # a machine: its steps are the cost, and a rollout takes n of them
            with limits(calls=min(current().calls, rollouts * f.n)):
                if f.graph.steps > rollouts * f.n:
                    return Rollouts()
        elif runs > rollouts or not f.definition.is_repeatable():
            return Rollouts()
        f.centred_averages  # noqa: B018
    except TooLarge:
        return Rollouts()
    return Exact()


def _dtype(outcomes: list[Any]) -> type:
    """Integers get a type in which the product of any two is safe. Mixed kinds stay objects."""
    kinds = set(map(type, outcomes))
    if kinds == {int}:
        largest = max(map(abs, outcomes))
        return np.int32 if largest < 2**15 else np.int64 if largest < 2**31 else object
    return kinds.pop() if kinds in ({bool}, {float}) else object


def _sequences(batches: list[Batch], n: int, size: int) -> Array:
    dtype, done = _dtype([x for batch in batches for x in batch.outcomes]), 0
    sequences: Array = np.empty((n, size), dtype)
    for batch in batches:
        outcomes: Array = np.fromiter(batch.outcomes, dtype, len(batch.outcomes))
        counting = dtype is np.int32 and batch.outcomes == tuple(range(len(outcomes)))
        count = batch.blocks.shape[1]
        sequences[:, done : done + count] = batch.blocks if counting else outcomes[batch.blocks]
        done += count
    return sequences.T


def play(
    attack: AnyAttack,
    f: Objective,
    size: int = 1,
    *,
    rng: Seed = None,
    oracle: Oracle | None = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Draws:
    """`sample`, with the positions that were tampered with and the number of runs of f."""
    prepared(attack, f)
    size = whole("size", size)
    if isinstance(attack, BestAttack):  # f has the same blocks as its own, so the draws are alike
        f = attack.f
    if oracle is not None:
        require_type(
            "oracle", oracle, (Exact, Rollouts, Estimates), "Rollouts(), Exact() or Estimates(e)"
        )
        require_type("attack", attack, Variation, "PTam or PRes, to use an oracle")
    check("memory", 11 * size * f.n, f"{size:,} sequences of {f.n:,} blocks", "sample in parts")
    seeds = np.random.SeedSequence(generator(rng).integers(2**63, size=4).tolist())
    with progress_bars(progress):
        oracle = oracle or (
            _cheaper_oracle(attack, f, size) if isinstance(attack, Variation) else Exact()
        )
        on_graph = isinstance(attack, BestAttack | Variation) and isinstance(oracle, Exact)
        # The batches depend on the size alone, so that any number of jobs gives the same draws.
        rows = 2**20 if on_graph else min(max(-(-size // 16), 25), 8192)
        sizes = [min(rows, size - done) for done in range(0, size, rows)] or [0]
        sources = zip(sizes, map(Random, seeds.spawn(len(sizes))), strict=True)
        tasks = [(attack, f, oracle, *source) for source in sources]
        batches: list[Batch] = in_parallel(run, tasks, 1 if on_graph else n_jobs, "sampling")
    runs = sum(batch.runs for batch in batches)
    if on_graph and isinstance(attack, Variation):
        runs = f.definition.runs or 0
    return Draws(_sequences(batches, f.n, size), runs, batches)


def sample(
    attack: AnyAttack,
    f: Objective,
    size: int = 1,
    *,
    rng: Seed = None,
    oracle: Oracle | None = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Array:
    """Attacked sequences, as an array of outcomes of shape (size, n).

    By default PTam and PRes use the engine or rollouts, whichever runs f less. Both give exactly
    the ideal law.
    """
    return play(attack, f, size, rng=rng, oracle=oracle, n_jobs=n_jobs, progress=progress).sequences
