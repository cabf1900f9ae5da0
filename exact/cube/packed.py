"""Sets in the Boolean cube as packed bits, and Hamming balls. Bit 0 is the most significant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, combinations, islice

import numpy as np
from flint import fmpq

from exact.arithmetic import Array, Ratios
from exact.limits import size_choose
from exact.meter import spend

WORD_BITS = 6  # a 64-bit word holds the last six variables
_HALVES = [
    (np.uint64(1 << j), np.uint64(sum(1 << b for b in range(64) if not b >> j & 1)))
    for j in range(WORD_BITS)
]


def pack(table: Array) -> Array:
    """A cube of fewer than six variables gets leading ones that nothing depends on."""
    flat = table.reshape(-1)
    return np.packbits(np.resize(flat, 64) if flat.size < 64 else flat, bitorder="little").view(
        "<u8"
    )


def _grow_within_words(words: Array) -> Array:
    grown = words.copy()
    for shift, lower in _HALVES:
        grown |= (words & lower) << shift | (words >> shift) & lower
    return grown


def _grow_across_rows(rows: Array) -> Array:
    grown = rows.copy()
    for j in range(len(rows).bit_length() - 1):
        grown.reshape(1 << j, 2, -1)[...] |= rows.reshape(1 << j, 2, -1)[:, ::-1]
    return grown


def dilate(words: Array, radius: int) -> Array:
    """The points within `radius` of a set.

    Flips inside a word come first, while few words hold anything. The other flips run on whole
    rows of the words as a square and of its transpose, since long runs are what numpy is fast on.
    """
    spend((1 + min(radius, 64)) * (100 + len(words) / 10))
    occupied = np.flatnonzero(words != 0)
    inner, variables = words.take(occupied), len(words).bit_length() - 1
    square = words.reshape(1 << variables // 2, -1)
    for _ in range(min(radius, variables + WORD_BITS)):
        across = _grow_across_rows(np.ascontiguousarray(square.T))
        square = _grow_across_rows(square)
        square |= across.T
        inner = _grow_within_words(inner)
        square.reshape(-1)[occupied] |= inner
    return square.reshape(-1)


@cache
def _byte_bits() -> Array:
    return np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0, bitorder="little")


def mass(words: Array, ones: Sequence[fmpq]) -> fmpq:
    """The probability of a set, when bit j is 1 with probability `ones[j]`."""
    half = fmpq(1, 2)
    ones = [half] * (WORD_BITS - len(ones)) + list(ones)
    if all(q == half for q in ones):
        return fmpq(int(np.bitwise_count(words).sum()), 64 * len(words))
    by_byte = _fold(Ratios.of(_byte_bits()), ones[-3:]).reshape(-1)
    pairs = np.arange(2**16 if len(words) > 2**14 else 0)
    if len(pairs):  # on a large cube, a table for two bytes halves the work
        table = (1 - ones[-4]) * by_byte[pairs & 255] + ones[-4] * by_byte[pairs >> 8]
        return _fold(table[words.view("<u2")], ones[:-4]).item()
    return _fold(by_byte[words.view(np.uint8)], ones[:-3]).item()


def _fold(values: Ratios, ones: Sequence[fmpq]) -> Ratios:
    for q in ones:
        middle = values.shape[0] // 2
        values = (1 - q) * values[:middle] + q * values[middle:]
    return values


def points(n: int, start: int, stop: int) -> Array:
    """The cube's points with these numbers, as rows of bits."""
    numbers = np.arange(start, stop, dtype=">u8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(numbers, axis=1)[:, 64 - n :]


def numbers(rows: Array) -> Array:
    """The inverse of `points`."""
    return np.asarray(rows @ (1 << np.arange(rows.shape[1])[::-1]))


def ball_size(n: int, radius: int) -> int:
    """The number of points in a ball, or a huge number below that."""
    return sum(size_choose(n, r) for r in range(min(radius, n, 256) + 1))


def flips(n: int, distance: int, batch: int) -> Iterator[Array]:
    """All rows of n bits with `distance` ones, a batch at a time."""
    chosen = combinations(range(n), distance)
    while part := list(islice(chosen, batch)):
        places = np.fromiter(chain.from_iterable(part), np.intp).reshape(len(part), distance)
        rows = np.zeros((len(part), n), np.uint8)
        np.put_along_axis(rows, places, 1, axis=1)
        yield rows
