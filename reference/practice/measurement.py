"""What an attack does to an objective too large to analyse, measured beside Theorem 6."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from exact import Number, progress_bars, require_type, whole
from exact.arithmetic import Array
from exact.graph import Objective
from reference.practice.confidence import Interval, chance_of_missing, for_mean, for_weighted_mean
from reference.practice.sampling import Seed, generator, play
from reference.practice.workers import in_parallel, require_portable, workers
from reference.tampering.biasing import PTam, Variation
from reference.tampering.predictions import theorem_6_weight


@dataclass(frozen=True, repr=False)
class Measurement:
    clean: Interval
    attacked: Interval
    predicted: Interval | None  # Theorem 6 on the clean runs, if it covers the attack
    attack_fits: int
    scoring_fits: int
    size: int

    def __repr__(self) -> str:
        theorem = f"Theorem 6       {self.predicted}\n" if self.predicted else ""
        return (
            f"clean error     {self.clean}\n"
            f"attacked error  {self.attacked}\n"
            f"{theorem}fits            {self.attack_fits:,} to attack "
            f"({self.attack_fits / self.size:.1f} a set), {self.scoring_fits:,} to score"
        )


def measure(
    attack: Variation,
    f: Objective,
    size: int = 200,
    *,
    rng: Seed = None,
    confidence: Number = 0.95,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Measurement:
    """Score `size` clean and `size` poisoned sets. These are estimates, in floats.

    Each interval holds its true value with at least this confidence, for any f and size.
    """
    require_type("attack", attack, Variation, "PTam or PRes")
    size, random = whole("size", size, 2), generator(rng)
    miss = chance_of_missing(confidence)
    poisoned = play(attack, f, size, rng=random, n_jobs=n_jobs, progress=progress)
    honest = play(PTam(0), f, size, rng=random, n_jobs=1, progress=progress).sequences
    low, high = map(float, f.bounds)

    def scores(sets: Array) -> Array:
        if (jobs := workers(n_jobs, f.builder)) > 1:
            require_portable({*sets.flat, getattr(f.builder, "start", ())})
        parts = [(f, part) for part in np.array_split(sets, min(size, 16))]
        with progress_bars(progress):
            return np.concatenate(in_parallel(_scores, parts, jobs, "scoring"))

    def scaled(value: float, ends: tuple[float, float]) -> Interval:
        return Interval(*(float(low + (high - low) * x) for x in (value, *ends)))

    clean, attacked, predicted = scores(honest), scores(poisoned.sequences), None
    if weight := theorem_6_weight(attack):
        # The weights come from a second run, so that a learner's own coins give the attack nothing.
        weights = weight(scores(honest))
        ends = for_weighted_mean(clean, weights, miss)
        predicted = scaled(float(np.average(clean, weights=weights)), ends)
    return Measurement(
        scaled(clean.mean(), for_mean(clean, miss)),
        scaled(attacked.mean(), for_mean(attacked, miss)),
        predicted,
        poisoned.runs,
        size * (3 if predicted else 2),
        size,
    )


def _scores(f: Objective, sets: Array) -> Array:
    """f on each set, with its bounds moved to [0, 1]."""
    low, high = f.builder.bounds
    values = (f.builder.run(sets.tolist()) - low) / (high - low)
    return np.array(list(map(float, values.tolist())))
