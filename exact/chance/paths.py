"""The exact law of randomised code, found by running it down every path of its dice."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from flint import fmpq

from exact.arithmetic import Array
from exact.chance.dice import AGAIN, Attempt, Dice, Source
from exact.limits import enforce
from exact.meter import spend

Options = Sequence[tuple[int, fmpq]]


@dataclass
class Paths:
    """Each result's probability lies between its mass and its mass plus `leftover`."""

    masses: dict[Any, fmpq] = field(default_factory=dict)
    leftover: fmpq = field(default_factory=fmpq)
    mean_runs: fmpq = field(default_factory=fmpq)
    count: int = 0


def every_path(program: Callable[[Source], Hashable], least: fmpq | None = None) -> Paths:
    """Run `program` once for each way in which its dice can fall.

    With `least`, unbounded loops are unrolled, and a path that gets less likely than that is
    left over. Without it, one round of each loop is enumerated and the geometric series of its
    rounds is summed, which leaves nothing over but trusts the rounds to keep no memory.
    """
    paths = Paths()
    scripts: list[tuple[int, ...]] = [()]
    known: dict[tuple[int, ...], tuple[Options, fmpq]] = {}
    while scripts:
        source = _Scripted(scripts.pop(), scripts, known, least)
        try:
            result = program(source)
            paths.masses[result] = paths.masses.get(result, 0) + source.mass
        except _Unlikely:
            paths.leftover += source.mass
        paths.mean_runs += source.mass * source.runs
        paths.count += 1
        spend(100)
        enforce("calls", paths.count * 100, "Running every path", "use fewer rows and blocks")
    return paths


class _Unlikely(BaseException):
    pass


@dataclass
class _Scripted(Source):
    """Follows a script, then takes the first option each time and queues the others."""

    script: tuple[int, ...]
    queue: list[tuple[int, ...]]
    known: dict[tuple[int, ...], tuple[Options, fmpq]]  # what follows each partial script
    least: fmpq | None
    taken: tuple[int, ...] = ()
    mass: fmpq = field(default_factory=lambda: fmpq(1))

    def _choose(self, find: Callable[[Any], tuple[Options, fmpq]], argument: Any) -> int:
        if self.taken not in self.known:
            self.known[self.taken] = find(argument)
        options, runs = self.known[self.taken]
        if len(self.taken) < len(self.script):
            pick = self.script[len(self.taken)]
        else:
            pick = 0
            self.queue += [(*self.taken, other) for other in range(1, len(options))]
        self.taken += (pick,)
        result, chance = options[pick]
        self.mass *= chance
        self.runs += runs
        return result

    def roll(self, dice: Dice, which: Array | int) -> Array:
        def faces(die: int) -> tuple[Options, fmpq]:
            edges = [fmpq(0), *dice.exact_edges(die), fmpq(1)]
            chances = [high - low for low, high in pairwise(edges)]
            if min(chances) < 0:
                raise ValueError(f"a die's weights must be at least 0; got {chances}")
            return [option for option in enumerate(chances) if option[1]], fmpq(0)

        dies = [0] * which if isinstance(which, int) else which.tolist()
        return np.array([self._choose(faces, die) for die in dies], np.intp)

    def until(self, attempt: Attempt, rows: Array) -> Array:
        def unrolled(source: Source, rows: Array) -> Array:
            if self.least is not None and self.mass < self.least:
                raise _Unlikely
            return attempt(source, rows)

        def summed(row: Array) -> tuple[Options, fmpq]:
            one = every_path(lambda source: int(attempt(source, row)[0]))
            done = 1 - one.masses.pop(AGAIN, fmpq(0))
            return [(result, m / done) for result, m in one.masses.items()], one.mean_runs / done

        if self.least is not None:
            return super().until(unrolled, rows)
        return np.array([self._choose(summed, row) for row in rows[:, None]], np.intp)
