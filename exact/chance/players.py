"""Playing a batch of sequences block by block: by a strategy, a policy or any other player."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from exact.arithmetic import Array
from exact.chance.dice import Dice, Source
from exact.chance.walks import BlindWalk, GraphWalk, Walk
from exact.distribution import Outcome, Prefix
from exact.errors import blame, brief
from exact.graph import Kind, LeavesSupport, Play, Strategy
from exact.meter import spend

# From the honest block of every row, the blocks played, and the rows in which there was a turn.
Player = Callable[[Source, Array], tuple[Array, Array]]
Tamper = Callable[[Source, Array, Array], Array]  # (source, some rows, their blocks) -> new blocks


class Batch(NamedTuple):
    """Each array has a row for each position. `blocks` has a column for each sequence, and the
    two masks have a bit for each, eight to a byte.
    """

    outcomes: tuple[Outcome, ...]
    blocks: Array
    tampered: Array
    changed: Array
    runs: int | fmpq


def play_out(walk: Walk, player: Player, source: Source) -> Batch:
    spend(walk.f.n * (100 + walk.size / 20))
    tampered, changed = np.empty((2, walk.f.n, -(-walk.size // 8)), np.uint8)
    for i in range(walk.f.n):
        honest, had_turn = walk.draw(source), np.zeros(walk.size, bool)
        blocks, rows = player(source, honest)
        had_turn[rows] = True
        walk.advance(blocks)
        tampered[i], changed[i] = np.packbits(had_turn), np.packbits(blocks != honest)
    return Batch(tuple(walk.outcomes), walk.blocks, tampered, changed, source.runs)


def by_strategy(strategy: Strategy, walk: GraphWalk) -> Player:
    """Each row goes down its turn's tree. The first honest draw is the honest block, and a toss
    that comes up tails means that there was no turn.
    """
    numbers = np.zeros(walk.size, np.intp)  # of each row's state in the game

    def player(source: Source, honest: Array) -> tuple[Array, Array]:
        i, graph = walk.length, strategy.graph
        blocks, had_turn = np.empty(walk.size, np.intp), np.ones(walk.size, bool)
        for seats in list(strategy.seats(i, numbers * graph.width(i) + walk.nodes())):
            board, trees, rows = seats.board, seats.trees, seats.origins
            has_drawn = np.zeros(len(rows), bool)
            branch_of = np.zeros(len(graph.outcomes), np.intp)
            branch_of[list(seats.stage.support)] = np.arange(len(seats.stage.support))
            for number, band in reversed(list(enumerate(board.bands))[1:]):
                here = np.flatnonzero(trees >= band.first)
                if band.kind is Kind.CHOICE:
                    branches = seats.chosen(number, trees[here], here)
                elif band.kind is Kind.HONEST:
                    drawn, again = honest[rows[here]], has_drawn[here]
                    drawn[again] = walk.draw(source, rows[here[again]])
                    branches, has_drawn[here] = branch_of[drawn], True
                else:
                    branches = source.roll(die(band.weights), len(here))
                if band.kind is Kind.TOSS:
                    had_turn[rows[here]] &= (branches == 0) & (band.odds[0] > 0)
                trees[here] = band.children[branches, trees[here] - band.first]
            blocks[rows], numbers[rows] = board.blocks[trees], board.states[trees]
        return blocks, np.flatnonzero(had_turn)

    die = cache(lambda weights: Dice.weighted(weights.reshape(-1, 1)))
    return player


def by_function(
    reply: Callable[[Any, Outcome], Mapping[Play, fmpq]],
    after: Callable[[Any, Play], Hashable],
    start: Hashable,
    walk: BlindWalk,
) -> Tamper:
    """`reply(memory, block)` plays a row's turn. Its memory catches up only when it has one."""
    memories, known = [start] * walk.size, [0] * walk.size

    def prefix(row: int, since: int = 0) -> Prefix:
        return tuple(walk.outcomes[d] for d in walk.blocks[since : walk.length, row].tolist())

    def tamper(source: Source, rows: Array, honest: Array) -> Array:
        blocks = np.empty(len(rows), np.intp)
        with blame("the attack", lambda: f"after {brief(prefix(row))}"):
            for j, row in enumerate(rows.tolist()):
                for earlier in prefix(row, known[row]):
                    memories[row] = after(memories[row], Play(earlier, False))
                plays, possible = (
                    reply(memories[row], walk.outcomes[honest[j]]),
                    walk.distribution(row),
                )
                for play in plays:
                    if play.block not in possible.position:
                        raise LeavesSupport(prefix(row), play.block)
                face = source.roll(Dice.of(tuple(plays.values())), 1)[0] if len(plays) > 1 else 0
                block, spends = list(plays)[face]
                blocks[j] = walk.place(block)
                memories[row] = after(memories[row], Play(walk.outcomes[blocks[j]], spends))
                known[row] = walk.length + 1
        return blocks

    return tamper
