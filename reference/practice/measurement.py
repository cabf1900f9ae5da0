"""What an attack does to an objective too large to analyse, measured on random sets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from exact import NotRepeatable, Number, progress_bars, whole
from exact.arithmetic import Array, Ratios
from exact.chance import Batch
from exact.graph import Objective
from reference.practice.analysis import AnyAttack, require_attack
from reference.practice.confidence import Interval, chance_of_missing, for_mean, for_weighted_mean
from reference.practice.sampling import Seed, generator, play_batches, untampered
from reference.practice.workers import Crew
from reference.tampering.biasing import PTam, Variation
from reference.tampering.predictions import theorem_6_weight


@dataclass(frozen=True, repr=False)
class Measurement:
    """The mean of f without the attack and with it, and the difference. It prints as a summary.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> found = measure(PTam("1/2"), vote, size=2000, rng=0)
    >>> found.gain.low < 1 / 6 < found.gain.high
    True
    """

    clean: Interval
    attacked: Interval
    gain: Interval
    predicted: Interval | None  # Theorem 6 on the clean runs, if it covers the attack
    attack_fits: int
    scoring_fits: int
    size: int

    def __repr__(self) -> str:
        lines = [
            f"clean error     {self.clean}",
            f"attacked error  {self.attacked}",
            f"gain            {self.gain}",
        ]
        if self.predicted:
            promised = self.gain.rounded(self.predicted.value - self.clean.value)
            lines.append(f"Theorem 6       {self.predicted}, a gain of {promised}")
        lines.append(
            f"fits            {self.attack_fits:,} to attack "
            f"({self.attack_fits / self.size:.1f} a set), {self.scoring_fits:,} to score"
        )
        if self.gain.low <= 0 <= self.gain.high:
            lines.append(f"With {self.size:,} sets, the gain cannot be told from 0.")
        lines.append("One attack is only a lower bound on what the best adversary can do.")
        return "\n".join(lines)


def measure(
    attack: AnyAttack,
    f: Objective,
    size: int = 200,
    *,
    rng: Seed = None,
    confidence: Number = 0.95,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Measurement:
    """Score `size` poisoned sets, and as many clean ones. These are estimates, in floats.

    Each interval holds its true value with at least this confidence, for any f and size.

    >>> vote = Objective(Distribution.uniform([0, 1]), 101, lambda z: sum(z) > 50)
    >>> ones = Attack(Tampering(0.1), lambda prefix, block: Distribution({1: 1}))
    >>> measure(ones, vote, rng=0).gain.low > 0.2
    True
    """
    require_attack(attack, f)
    size, random, miss = whole("size", size, 2), generator(rng), chance_of_missing(confidence)
    crew, (low, high) = Crew(n_jobs, attack, f), map(float, f.bounds)
    weight = theorem_6_weight(attack) if isinstance(attack, Variation) else None
    with progress_bars(progress):
        poisoned, runs = play_batches(crew, attack, f, size, random)
        # A product's honest blocks do not depend on the attack, so they make the clean sets. Most
        # of the noise is then common to both sides of the gain.
        if f.is_product:
            honest = list(map(untampered, poisoned))
        else:
            honest, _ = play_batches(Crew(1, PTam(0), f), PTam(0), f, size, random)
        clean, attacked = _scored(crew, f, honest), _scored(crew, f, poisoned)
        if isinstance(attack, Variation):
            _require_unchanged(f, poisoned[0], attacked)
        # The weights come from a second run, so that a learner's own coins give the attack nothing.
        weights = weight(_scored(crew, f, honest)) if weight else None

    def scaled(value: float, ends: tuple[float, float]) -> Interval:
        return Interval(*(float(low + (high - low) * x) for x in (value, *ends)))

    predicted, halves = None, (attacked - clean + 1) / 2
    if weights is not None:
        predicted = scaled(
            np.average(clean, weights=weights), for_weighted_mean(clean, weights, miss)
        )
    gains = (
        (attacked - clean).mean(),
        *(2 * x - 1 for x in for_weighted_mean(halves, np.ones(size), miss)),
    )
    return Measurement(
        scaled(clean.mean(), for_mean(clean, miss)),
        scaled(attacked.mean(), for_mean(attacked, miss)),
        Interval(*(float((high - low) * gain) for gain in gains)),
        predicted,
        runs,
        size * (3 if predicted else 2),
        size,
    )


def _require_unchanged(f: Objective, batch: Batch, found: Array) -> None:
    """The attack may have gone by the values that f had at its first exact question."""
    recorded = f.recorded(batch.outcomes, batch.blocks[:, :256])
    if recorded is not None and (_in_floats(f, recorded) != found[: recorded.shape[0]]).any():
        raise NotRepeatable(
            "f must stay as it was at its first exact question; it now has other values. If a "
            "variable that it reads has changed, make a new Objective."
        )


def _scored(crew: Crew, f: Objective, batches: list[Batch]) -> Array:
    if not f.is_product:
        spelled = (
            np.fromiter(batch.outcomes, object, len(batch.outcomes))[batch.blocks.T]
            for batch in batches
        )
        return scores(crew, f, np.concatenate(list(spelled)))
    places = np.array([f.builder.source.position[x] for x in batches[0].outcomes])
    return scores(crew, f, np.concatenate([places[batch.blocks.T] for batch in batches]))


def scores(crew: Crew, f: Objective, sets: Array) -> Array:
    """f on each set, with its bounds moved to [0, 1]. The crew's last shared argument is f.

    A product's sets hold places in its support, and any other's the outcomes themselves.
    """
    if crew.jobs > 1:
        crew.require_portable(
            [
                *(f.distribution() if f.is_product else set(sets.flat)),
                getattr(f.builder, "start", ()),
            ]
        )
    parts = np.array_split(sets, min(len(sets), max(8, 4 * crew.jobs)))
    return np.concatenate(crew.map(_scores, [(part,) for part in parts], "scoring"))


def _scores(*arguments: Any) -> Array:
    *_, f, sets = arguments
    return _in_floats(f, f.builder.evaluate(sets) if f.is_product else f.builder.run(sets.tolist()))


def _in_floats(f: Objective, values: Ratios) -> Array:
    return np.array(list(map(float, f.on_unit_scale(values).tolist())))
