"""Running the sampler: the choice of oracle, seeds, and parallel batches."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from exact import (
    NotRepeatable,
    TooLarge,
    cached,
    current_limits,
    enforce,
    limits,
    progress_bars,
    read,
    require_type,
    whole,
    wrong,
)
from exact.arithmetic import Array
from exact.chance import Batch, Random, Source, play_out
from exact.graph import Objective
from reference.practice.analysis import AnyAttack, has_honest_block, require_attack
from reference.practice.attacks import BestAttack
from reference.practice.nearly import Enclosed
from reference.practice.rollouts import Rollouts
from reference.practice.workers import Crew
from reference.tampering.biasing import Variation
from reference.tampering.oracles import Exact, Oracle

Seed = int | np.integer[Any] | np.random.Generator | np.random.SeedSequence | None

_LEAST_ENCLOSED = 2000  # blocks. Exact averages have as many digits


@dataclass(frozen=True, eq=False, repr=False)
class Draws:
    """Arrays of shape (size, n), and the runs of f that the attack made.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> draws = play(PRes("1/4"), vote, size=10, rng=0)
    >>> draws.sequences.shape, draws.tampered.shape
    ((10, 3), (10, 3))
    """

    sequences: Array
    runs: int
    _batches: list[Batch]
    _has_honest_blocks: bool

    @cached
    def tampered(self) -> Array:
        """Where the adversary had a turn."""
        return self._unpacked([batch.tampered for batch in self._batches])

    @cached
    def changed(self) -> Array:
        """Where the block is not the honest one."""
        return self._unpacked([batch.changed for batch in self._batches])

    @cached
    def honest(self) -> Array:
        """The block that the source gave at each place, before the adversary's turn."""
        self.tampered  # noqa: B018  (a Game has no such block)
        return (
            _sequences(list(map(untampered, self._batches)), *self.sequences.shape[::-1])
            if self._batches
            else self.sequences
        )

    def _unpacked(self, masks: list[Array]) -> Array:
        if not self._has_honest_blocks:
            raise ValueError("the attack must have an honest block, which a Game need not have")
        sizes = [batch.blocks.shape[1] for batch in self._batches]
        parts = [
            np.unpackbits(mask, axis=1, count=size) for mask, size in zip(masks, sizes, strict=True)
        ]
        return np.concatenate(parts, axis=1).view(bool).T if parts else self.sequences != 0

    def __repr__(self) -> str:
        size, n = self.sequences.shape
        return f"<Draws: {size:,} sequences of {n:,} blocks, {self.runs:,} runs of f>"


def untampered(batch: Batch) -> Batch:
    """The batch with each honest block back in its place."""
    blocks = batch.blocks.copy()
    had_turn = np.unpackbits(batch.tampered, axis=1, count=blocks.shape[1]).view(bool)
    blocks[had_turn] = np.concatenate([blocks[:0].ravel(), *batch.offered])
    return batch._replace(blocks=blocks)


def generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise wrong("rng", "a seed of at least 0, or a numpy Generator", rng) from None


def _cheaper_oracle(attack: Variation, f: Objective, size: int) -> Oracle:
    """The engine or rollouts, whichever runs f less. Whether f's graph is built plays no part."""
    read("p", attack.p)  # a symbol cannot be sampled
    if not (attack.is_p_tam or attack.is_p_res):
        try:
            f.centred_averages  # noqa: B018
        except (TooLarge, NotRepeatable) as error:
            raise type(error)(
                f"To sample {attack!r}, f's graph is needed, since Rollouts knows only the paper's "
                f"two rejection rules. oracle=Estimates(epsilon) would come near. {error}"
            ) from None
        return Exact()
    rollouts, runs = int(Rollouts.cost(attack, f.n) * size), f.builder.runs
    try:
        if runs is None:  # a machine: its steps are the cost, and a rollout takes n of them
            with limits(calls=min(current_limits().calls, rollouts * f.n)):
                if f.graph.steps > rollouts * f.n:
                    return Rollouts()
        elif runs > rollouts:
            return Rollouts()
        if f.n >= _LEAST_ENCLOSED:
            f.enclosed_averages  # noqa: B018
            return Enclosed()
        f.centred_averages  # noqa: B018
    except (TooLarge, NotRepeatable):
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
    """`sample`, with the honest blocks, the places that were tampered with, and the runs of f.

    >>> f = Objective(Distribution.uniform([0, 1]), 9, lambda z: sum(z) > 4)
    >>> draws = play(PTam("1/2"), f, size=5, rng=0)
    >>> bool((draws.changed == (draws.sequences != draws.honest)).all())
    True
    """
    require_attack(attack, f)
    size, crew = whole("size", size), Crew(n_jobs, attack, f)
    if oracle is not None:
        require_type("oracle", oracle, Oracle, "Rollouts(), Exact() or Estimates(e)")
        require_type("attack", attack, Variation, "PTam or PRes, to use an oracle")
    with progress_bars(progress):
        batches, runs = play_batches(crew, attack, f, size, generator(rng), oracle)
    sequences = (
        _sequences(batches, f.n, size)
        if size
        else np.empty((0, f.n), _dtype(list(f.distribution())))
    )
    return Draws(sequences, runs, batches, has_honest_block(attack))


def play_batches(
    crew: Crew,
    attack: AnyAttack,
    f: Objective,
    size: int,
    random: np.random.Generator,
    oracle: Oracle | None = None,
) -> tuple[list[Batch], int]:
    """The batches, and the runs of f that they took. The crew shares this attack and f."""
    enforce("memory", 11 * size * f.n, f"{size:,} sequences of {f.n:,} blocks", "sample in parts")
    seeds = np.random.SeedSequence(random.integers(2**63, size=4).tolist())
    if not size:
        return [], 0
    enforce("work", 100_000 * f.n, f"Sampling {f.n:,} blocks in turn", "use fewer blocks")
    if isinstance(attack, Variation):
        oracle = oracle or _cheaper_oracle(attack, f, size)
    on_graph = isinstance(attack, BestAttack) or isinstance(oracle, Exact | Enclosed)
    # The batches depend on the size alone, so that any number of jobs gives the same draws.
    rows = 2**20 if on_graph else min(max(-(-size // 16), 25), 8192)
    sizes = [min(rows, size - done) for done in range(0, size, rows)]
    sources = map(Random, seeds.spawn(len(sizes)))
    tasks = [(oracle, count, source) for count, source in zip(sizes, sources, strict=True)]
    if on_graph or crew.jobs == 1:
        batches = crew.alone(play_batch, tasks, "sampling")
    else:
        batches = _from_workers(crew, attack, f, tasks)
    return batches, f.builder.runs or 0 if isinstance(oracle, Exact | Enclosed) else sum(
        int(batch.runs) for batch in batches
    )


def _from_workers(crew: Crew, attack: AnyAttack, f: Objective, tasks: list[Any]) -> list[Batch]:
    crew.require_portable(
        [*f.distribution(), *(getattr(x, "start", ()) for x in (attack, f.builder))]
    )
    batches = crew.map(_light_batch, tasks, "sampling")
    if f.is_product:
        return [batch._replace(outcomes=f.distribution().support) for batch in batches]
    crew.require_portable(outcome for batch in batches for outcome in batch.outcomes)
    return batches


def _light_batch(attack: AnyAttack, f: Objective, *task: Any) -> Batch:
    """A product's outcomes are its whole data set, which need not travel back."""
    batch = play_batch(attack, f, *task)
    return batch._replace(outcomes=()) if f.is_product else batch


def play_batch(
    attack: AnyAttack, f: Objective, oracle: Oracle | None, size: int, source: Source
) -> Batch:
    if isinstance(attack, Variation):
        return play_out(*(oracle or Exact()).player(attack, f, size), source)
    return play_out(*attack.player(f, size), source)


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

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> sample(PTam("1/4"), vote, size=100, rng=0).shape
    (100, 3)
    """
    return play(attack, f, size, rng=rng, oracle=oracle, n_jobs=n_jobs, progress=progress).sequences
