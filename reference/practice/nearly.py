"""The ideal oracle for a long sequence, from floats, with its law still exact."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from attrs import frozen
from flint import fmpq

from exact import read
from exact.arithmetic import Array, Ratios
from exact.chance import Dice, EnclosedWalk, Source, Walk
from exact.graph import Objective
from reference.tampering.biasing import Variation
from reference.tampering.loop import Judge
from reference.tampering.oracles import Oracle


@frozen
class Enclosed(Oracle):
    """A rejection probability r is known to lie from `low` to `high`. A die rejects with
    probability `low`, and accepts with probability 1 - `high`. Only in between, which all but never
    happens, is r worked out exactly, and a second toss makes up the rest.
    """

    grid: int = 2**40  # the denominator of `low` and `high`

    def judges(
        self, attack: Variation, f: Objective, size: int
    ) -> tuple[Walk, Callable[[], Judge]]:
        walk, p = EnclosedWalk(f, size), read("p", attack.p)

        def exactly(row: int, block: int) -> fmpq:
            prefix = [walk.outcomes[j] for j in [*walk.blocks[: walk.length, row], block]]
            low, high = f.builder.bounds
            a, b = (
                2 * (read("a", f.mean_after(z)) - low) / (high - low) - 1
                for z in (prefix[:-1], prefix)
            )
            r: fmpq = attack.rejection(p, a, b)
            return r

        def rejects(source: Source, rows: Array, blocks: Array, first: bool) -> Array:
            r = attack.rejection(p, *walk.averages(rows, blocks))
            middle, reach = (
                np.floor(r.array * self.grid).astype(np.int64),
                int(r.error * self.grid) + 1,
            )
            ends = np.array([middle - reach, middle + reach + 1]).clip(0, self.grid)
            faces = source.roll(Dice(Ratios.of(ends) / self.grid), np.arange(len(rows)))
            for j in np.flatnonzero(faces == 1):
                low, high = ends[:, j].tolist()
                rest = (exactly(rows[j], blocks[j]) * self.grid - low) / (high - low)
                faces[j] = 0 if source.toss(Dice.coin(rest), 1)[0] else 2
            return np.asarray(faces == 0)

        return walk, lambda: rejects
