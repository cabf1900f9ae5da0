"""Exact rolls from a pseudo-random generator.

A face is the number of edges at or below a uniform number, whose bits are drawn only as they are
needed: one or two bytes nearly always decide, then 32 bits, and then as many as it takes.
"""

from __future__ import annotations

import numpy as np
from flint import fmpq

from exact.arithmetic import Array
from exact.chance.dice import MANY, Dice, Source


class Random(Source):
    def __init__(self, seed: np.random.SeedSequence) -> None:
        self.words = np.random.SFC64(seed).random_raw

    def _uniform(self, count: int, size: int) -> Array:
        """Unsigned integers of `size` bytes."""
        return self.words(count * size // 8 + 1).view(f"u{size}")[:count]

    def roll(self, dice: Dice, which: Array | int) -> Array:
        count, own = (which, None) if isinstance(which, int) else (len(which), which)
        if own is None and dice.is_fair_coin:
            return np.unpackbits(self._uniform(count // 8 + 1, 1), count=count).view(np.int8)
        if count < MANY or (own is not None and dice.faces > 16):
            return self._from_32_bits(dice, own, self._uniform(count, 4))
        if own is None and dice.faces > 6:
            faces = dice.table.take(leading := self._uniform(count, 2))
            tied = faces < 0
        else:
            leading = self._uniform(count, 1)
            faces, tied = _count_below((dice.marks >> 24).astype(np.uint8), own, leading)
        rows, known = tied.nonzero()[0], 8 * leading.itemsize
        bits = leading[rows].astype(np.uint32) << 32 - known | self._uniform(len(rows), 4) >> known
        faces[rows] = self._from_32_bits(dice, None if own is None else own[rows], bits)
        return faces

    def _from_32_bits(self, dice: Dice, own: Array | None, bits: Array) -> Array:
        faces, tied = _count_below(dice.marks, own, bits)
        for j in tied.nonzero()[0].tolist():
            die = 0 if own is None else own[j]
            edges = dice.edges[dice.marks[:, die] == bits[j], die].tolist()
            width = fmpq(1, 2**32)
            low = int(bits[j]) * width
            while any(low < edge < low + width for edge in edges):
                width /= 2**64
                low += int(self.words()) * width
            faces[j] += sum(edge <= low for edge in edges)
        return faces


def _count_below(marks: Array, own: Array | None, bits: Array) -> tuple[Array, Array]:
    """For each draw, how many of its die's marks are below its bits, and whether one ties."""
    if own is None and len(marks) > 6:
        faces = marks[:, 0].searchsorted(bits)
        return faces, marks.take(faces, mode="clip") == bits
    faces, tied = (
        np.zeros(len(bits), np.int8 if len(marks) < 127 else np.intp),
        np.zeros(len(bits), bool),
    )
    for row in marks:
        mark = row[0] if own is None else row.take(own)
        faces += (bits > mark).view(np.int8)
        tied |= bits == mark
    return faces, tied
