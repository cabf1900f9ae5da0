"""The paper's attacks from a few runs of f, with exactly their ideal law."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from attrs import frozen

from exact import enforce, read, whole
from exact.arithmetic import Array
from exact.chance import AGAIN, BlindWalk, Dice, Source, Walk
from exact.graph import Objective
from reference.tampering.biasing import Variation
from reference.tampering.loop import Judge
from reference.tampering.oracles import Oracle, require_papers_attack

if TYPE_CHECKING:
    from sympy import Rational


@frozen
class Rollouts(Oracle):
    """Exactly the ideal law, from a few runs of f. This method is not in the paper.

    With f scaled to [0, 1], a coin that shows heads with probability f on a random continuation
    has the partial average as its bias: A from the prefix, B with the candidate. Both rules are
    (1 - B) / (1 + sZ), with s = p and Z = A for p-Res, and s = 1 - p and Z = 1 - A for p-Tam.

    >>> Rollouts.cost(PTam("1/10"), n=90)
    10
    """

    def judges(
        self, attack: Variation, f: Objective, size: int
    ) -> tuple[Walk, Callable[[], Judge]]:
        draws = int(self.cost(attack, f.n)) * f.n
        enforce("work", 50 * draws, f"Rollouts of {f.n:,} blocks", "use fewer blocks")
        walk, p, resetting = BlindWalk.of(f, size), read("p", attack.p), attack.is_p_res
        s = p if resetting else 1 - p
        low, high = f.builder.bounds

        def tails(source: Source, rows: Array, blocks: Array | None = None) -> Array:
            if not len(rows):
                return np.zeros(0, bool)
            return ~source.toss_each((walk.rollouts(source, rows, blocks) - low) / (high - low))

        def one_over_one_plus_sz(source: Source, rows: Array) -> Array:
            answers = source.toss(Dice.coin(1 / (1 + s)), len(rows)).astype(np.intp)
            unsure = np.flatnonzero(answers == 0)
            answers[unsure] = np.where(tails(source, rows[unsure]) == resetting, AGAIN, 0)
            return answers

        def rejects(source: Source, rows: Array, blocks: Array, first: bool) -> Array:
            rejected = tails(source, rows, blocks)
            rejected[rejected] = source.until(one_over_one_plus_sz, rows[rejected]) == 1
            return rejected

        def uncut(source: Source, rows: Array, blocks: Array, first: bool) -> Array:
            """A cheaper loop with the same law: a fresh block is tried only with probability p."""
            tried = np.ones(len(rows), bool) if first else source.toss(Dice.coin(p), len(rows))
            tried[tried.copy()] = tails(source, rows[tried], blocks[tried])
            return tried

        return walk, lambda: uncut if attack.rounds is None else rejects

    @staticmethod
    def cost(attack: Variation, n: int) -> Rational:
        """A bound on the mean number of runs of f for one sequence."""
        require_papers_attack(attack, "Rollouts")
        p, n = attack.p, whole("n", n)
        if attack.is_p_res:
            return p * n * (1 + p)
        return p * n * (1 if attack.rounds is None else 3 - 2 * p) / (1 - p)
