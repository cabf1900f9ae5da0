"""Exact dice, and walks."""

from types import SimpleNamespace

import numpy as np
import pytest
from flint import fmpq
from twins import COIN

from exact.arithmetic.ratios import Ratios
from exact.chance.dice import MANY, Dice
from exact.chance.generator import Random
from exact.chance.paths import every_path
from exact.chance.walks import GraphWalk
from exact.graph.layers import Blocks, Graph, Layer


@pytest.mark.parametrize(("word", "face"), [(2**64 // 3 - 1, 0), (2**64 // 3 + 1, 1)])
def test_a_tie_in_the_leading_bits_is_decided_by_more(word, face):
    source = Random(np.random.SeedSequence(0))
    source.words = lambda size=None: word if size is None else np.full(size, 2**64 // 3, np.uint64)
    assert source.roll(Dice.coin(fmpq(1, 3)), 3).tolist() == [face] * 3


class Scripted(Random):
    """Gives these leading bits, and after them the bits of `rest` again and again."""

    def __init__(self, leading, rest):
        self.leading, self.words = [leading], lambda: rest

    def _uniform(self, count, size):
        return self.leading.pop() if self.leading else np.full(count, self.words() >> 32, "u4")


@pytest.mark.parametrize("own", [False, True])
@pytest.mark.parametrize("faces", [1, 2, 3, 6, 7, 8, 16, 17, 127, 128, 129])
@pytest.mark.parametrize("rest", [0, 2**64 // 3 - 1, 2**64 // 3 + 1, 2**64 - 1])
def test_each_way_to_roll_counts_the_edges_below_a_uniform_number(own, faces, rest):
    rng = np.random.default_rng(faces)
    weights = rng.integers(0, 3, (faces, 1 + own)) * rng.choice([1, 2**20], (faces, 1))
    weights[-1] += 3 * 2**28 - weights.sum(0)
    weights = rng.permuted(weights, axis=0)
    dice = Dice.weighted(Ratios.of(weights.ravel()).reshape(faces, -1) / (3 * 2**28))
    many = 4 if own and faces > 16 else 2 if not own and faces > 6 else 1
    for count, size in (MANY - 1, 4), (MANY, many):
        which, shift = rng.integers(0, 1 + own, count), 32 - 8 * size
        edges = weights.cumsum(0)[:, which].astype(object)
        near = edges[rng.integers(0, faces, count), range(count)] * 16 // 3 >> shift
        leading = (near + rng.choice([-1, 0, 1], count, p=[0.45, 0.1, 0.45])).clip(0, 256**size - 1)
        # The uniform number to 96 bits, and a half of the last one.
        number = 2 * ((leading << shift | rest >> 64 - shift) << 64 | rest) + 1
        expected = (edges[:-1] * 2**97 < number * 3 * 2**28).sum(0)
        source = Scripted(leading.astype(f"u{size}"), rest)
        assert source.roll(dice, which if own else count).tolist() == expected.tolist()


@pytest.mark.parametrize("chance", [fmpq(0), fmpq(1, 10), fmpq(2, 3), fmpq(1)])
@pytest.mark.parametrize(("size", "longest"), [(1, 3), (4, 1), (5, 2), (6, 4)])
def test_heads_found_by_their_gaps_have_the_law_of_tosses(chance, size, longest):
    by_gaps = every_path(lambda source: tuple(source.heads_by_gaps(chance, size, longest)))
    assert by_gaps.masses == every_path(lambda source: tuple(source.heads(chance, size))).masses


@pytest.mark.parametrize("size", [1, 50, 5000, 2**20])
@pytest.mark.parametrize("states", [7, 2**15 - 1, 2**15])
def test_a_walk_finds_the_nodes_that_single_steps_do(size, states):
    rng = np.random.default_rng(0)
    layers = [Layer(rng.integers(0, states, (2, states)), Blocks.of(COIN)) for _ in range(19)]
    walk = GraphWalk(SimpleNamespace(n=19, graph=Graph((0, 1), layers, None)), size)
    nodes = np.zeros(size, int)
    for layer in layers:
        walk.advance(blocks := rng.integers(0, 2, size, np.int8))
        nodes = layer.children[blocks, nodes]
        assert (walk.nodes() == nodes).all()
        assert (walk.nodes(np.arange(0, size, 7)) == nodes[::7]).all()


def test_sure_coins_are_sure():
    coins = Dice.coins(Ratios.of([fmpq(0), fmpq(1)]))
    which = np.arange(10**6) % 2
    assert (Random(np.random.SeedSequence(0)).toss(coins, which) == which).all()


@pytest.mark.parametrize("least", [None, fmpq(1, 10**6)])
def test_paths_of_a_loop(least):
    die = Dice.weighted(Ratios.of([fmpq(1, 2), fmpq(1, 3), fmpq(1, 6)]).reshape(3, 1))
    found = every_path(
        lambda s: s.until(lambda s, rows: s.roll(die, 1) - 1, np.zeros(1, int))[0], least
    )
    assert found.masses[0] <= fmpq(2, 3) <= found.masses[0] + found.leftover
    assert found.leftover == (0 if least is None else fmpq(1, 2**20))
