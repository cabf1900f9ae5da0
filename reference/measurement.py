"""What an attack does to an objective too large to analyse, measured beside Theorem 6."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from exact import Objective, progress_bars
from exact.errors import optional, require_type, wrong
from exact.integers import Array
from exact.numbers import Number, read, whole
from reference.biasing import PRes, PTam, Variation
from reference.predictions import p_res_bias, p_tam_bias
from reference.sampling import Seed, generator, in_parallel, play


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} [{self.low:.3f}, {self.high:.3f}]"


@dataclass(frozen=True, repr=False)
class Measurement:
    clean: Interval
    attacked: Interval
    predicted: Interval  # Theorem 6 on the clean runs, so it has their uncertainty
    attack_fits: int
    scoring_fits: int
    size: int

    def __repr__(self) -> str:
        return (
            f"clean error     {self.clean}\n"
            f"attacked error  {self.attacked}\n"
            f"Theorem 6       {self.predicted}\n"
            f"fits            {self.attack_fits:,} to attack ({self.attack_fits / self.size:.1f} a "
            f"set), {self.scoring_fits:,} to score"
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

    Intervals are Clopper-Pearson where every value is one of f's bounds, and bootstrap percentiles
    otherwise. For a cut, the prediction is the uncut attack's.
    """
    stats = optional("scipy.stats", "sklearn")
    require_type("attack", attack, Variation, "PTam or PRes")
    size, level, random = (
        whole("size", size, 2),
        float(read("confidence", confidence)),
        generator(rng),
    )
    if not 0 < level < 1:
        raise wrong("confidence", "between 0 and 1", confidence)
    poisoned = play(attack, f, size, rng=random, n_jobs=n_jobs, progress=progress)
    honest = play(PTam(0), f, size, rng=random, progress=progress).sequences
    low, high = map(float, f.bounds)

    def scores(sets: Array) -> Array:
        parts = [(part.tolist(),) for part in np.array_split(sets, min(size, 16))]
        with progress_bars(progress):
            found = in_parallel(
                lambda part: list(map(float, f.definition.run(part).tolist())),
                parts,
                n_jobs,
                "scoring",
            )
        scaled: Array = (np.concatenate(found) - low) / (high - low)
        return scaled

    def interval(statistic: Any, *samples: Array) -> Interval:
        if np.array_equal(samples[0], samples[-1]) and np.isin(samples[0], (0, 1)).all():
            means = stats.binomtest(int(samples[0].sum()), size).proportion_ci(level)
            ends = [statistic(mean, mean) for mean in means]  # both statistics are monotone
        else:
            ends = stats.bootstrap(
                samples,
                lambda *x: statistic(x[0].mean(), (x[0] * x[-1]).mean()),
                n_resamples=2000,
                paired=True,
                confidence_level=level,
                method="percentile",
                random_state=random,
            ).confidence_interval
        value = statistic(samples[0].mean(), (samples[0] * samples[-1]).mean())
        return Interval(*(float(low + (high - low) * x) for x in (value, *ends)))

    def predicted(mean: float, square: float) -> Any:
        bias = p_res_bias if isinstance(attack, PRes) else p_tam_bias
        return mean + bias(float(attack.p), mean, max(square - mean**2, 0))

    # Theorem 6's variance leaves out the learner's own coins: fit each set twice to remove them.
    clean = [scores(honest) for _ in range(1 if f.definition.is_repeatable() else 2)]
    return Measurement(
        interval(lambda mean, _: mean, clean[0]),
        interval(lambda mean, _: mean, scores(poisoned.sequences)),
        interval(predicted, *clean),
        poisoned.runs,
        size * (len(clean) + 1),
        size,
    )
