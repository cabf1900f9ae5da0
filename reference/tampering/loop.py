"""The attacks' real loop: toss for a turn, reject, draw again.

It plays one block of many sequences at once. Each sequence is a row, and all randomness comes from
one `Source`.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from flint import fmpq

from exact.arithmetic import Array
from exact.chance import AGAIN, Player, Source, Tamper, Walk, admit_rounds

# (source, rows, their candidate blocks, whether this is the first round) -> which are rejected
Judge = Callable[[Source, Array, Array, bool], Array]


def with_probability(p: fmpq, tamper: Tamper) -> Player:
    """Definition 5: each honest block is kept, or with probability p is given to Tam."""

    def player(source: Source, honest: Array) -> tuple[Array, Array]:
        blocks, rows = honest.copy(), source.heads(p, len(honest))
        if len(rows):
            blocks[rows] = tamper(source, rows, honest.take(rows))
        return blocks, rows

    return player


def rejecting(rounds: int | None, judge: Callable[[], Judge], walk: Walk) -> Tamper:
    """Constructions 1, 2 and 4. The honest block is the first candidate, and a rejected one is
    drawn again. After `rounds` rejections, a fresh block is played unjudged.
    """

    def tamper(source: Source, rows: Array, honest: Array) -> Array:
        rejects = judge()

        def one_round(source: Source, rows: Array) -> Array:
            fresh = walk.draw(source, rows)
            return np.where(rejects(source, rows, fresh, False), AGAIN, fresh)

        blocks, pending = honest.copy(), np.flatnonzero(rejects(source, rows, honest, True))
        if rounds is None:
            blocks[pending] = source.until(one_round, rows[pending])
            return blocks
        for done in range(1, rounds):
            if not len(pending):
                break
            admit_rounds(done)
            blocks[pending] = found = one_round(source, rows[pending])
            pending = pending[found == AGAIN]
        blocks[pending] = walk.draw(source, rows[pending])
        return blocks

    return tamper
