"""Playing a batch of sequences block by block: by a strategy, a policy or any other player."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from flint import fmpq

from exact.arithmetic import Array
from exact.chance.dice import Dice, Source
from exact.chance.walks import BlindWalk, GraphWalk, Walk, die
from exact.distribution import Distribution, Outcome
from exact.errors import blame, brief
from exact.graph import Kind, LeavesSupport, Strategy
from exact.meter import spend

# From the honest block of every row, the blocks played, and the rows in which there was a turn.
Player = Callable[[Source, Array], tuple[Array, Array]]
Tamper = Callable[[Source, Array, Array], Array]  # (source, some rows, their blocks) -> new blocks
Asked = dict[object, tuple[Any, Outcome, Distribution | None]]

_REPLIES_KEPT = 32


class Batch(NamedTuple):
    """Each array has a row for each position. `blocks` has a column for each sequence, and the
    two masks have a bit for each, eight to a byte.
    """

    outcomes: tuple[Outcome, ...]
    blocks: Array
    tampered: Array
    changed: Array
    offered: list[Array]  # at each position, the honest blocks of the sequences that had a turn
    runs: int | fmpq


def play_out(walk: Walk, player: Player, source: Source) -> Batch:
    spend(walk.f.n * (100 + walk.size / 20))
    tampered, changed = np.empty((2, walk.f.n, -(-walk.size // 8)), np.uint8)
    offered = []
    for i in range(walk.f.n):
        honest, had_turn = walk.draw(source), np.zeros(walk.size, bool)
        blocks, rows = player(source, honest)
        had_turn[rows] = True
        offered.append(honest.take(rows).astype(walk.blocks.dtype, copy=False))
        walk.advance(blocks)
        tampered[i], changed[i] = np.packbits(had_turn), np.packbits(blocks != honest)
    return Batch(tuple(walk.outcomes), walk.blocks, tampered, changed, offered, source.runs)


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
                    branches = source.roll(die_of(band.weights), len(here))
                if band.kind is Kind.TOSS:
                    had_turn[rows[here]] &= (branches == 0) & (band.odds[0] > 0)
                trees[here] = band.children[branches, trees[here] - band.first]
            blocks[rows], numbers[rows] = board.blocks[trees], board.states[trees]
        return blocks, np.flatnonzero(had_turn)

    die_of = cache(lambda weights: Dice.weighted(weights.reshape(-1, 1)))
    return player


class Replies(Protocol):
    """An attack that is a function of what it remembers."""

    def reply(self, memory: Any, honest: Outcome) -> Distribution | None: ...
    def catch_up(self, memory: Any, blocks: Iterable[Outcome], spent: bool) -> Hashable: ...
    def spends(self, honest: Outcome, block: Outcome) -> bool: ...
    def objection(
        self, memory: Any, honest: Outcome, reply: Distribution, source: Distribution
    ) -> str | None: ...


def by_function(attack: Replies, start: Hashable, walk: BlindWalk, asked: Asked) -> Tamper:
    """A row's memory catches up only when it has a turn. An illegal reply is refused.

    `asked` gets a few of the questions and their replies.
    """
    memories, known, spent = [start] * walk.size, [0] * walk.size, [False] * walk.size

    def prefix(row: int, since: int = 0) -> Iterator[Outcome]:
        return map(walk.outcomes.__getitem__, walk.blocks[since : walk.length, row].tolist())

    def played(source: Source, row: int, honest: Outcome) -> Outcome:
        memory = memories[row] = attack.catch_up(memories[row], prefix(row, known[row]), spent[row])
        known[row], spent[row] = walk.length, False
        reply = attack.reply(memory, honest)
        if len(asked) < _REPLIES_KEPT:
            asked.setdefault((walk.length, reply is None), (memory, honest, reply))
        if reply is None:
            return honest
        possible = walk.distribution(row)
        for block in () if reply is possible else reply:
            if block not in possible.position:
                raise LeavesSupport(tuple(prefix(row)), block)
        if reason := attack.objection(memory, honest, reply, possible):
            where = f"after {brief(tuple(prefix(row)))}"
            raise ValueError(f"the attack must keep to its class; {where}, {reason}")
        block = reply.support[source.roll(die(reply), 1)[0] if len(reply) > 1 else 0]
        spent[row] = attack.spends(honest, block)
        return block

    def tamper(source: Source, rows: Array, honest: Array) -> Array:
        blocks = honest.astype(np.intp)
        with blame("the attack", lambda: f"after {brief(tuple(prefix(row)))}"):
            for j, row in enumerate(rows.tolist()):
                block = played(source, row, offered := walk.outcomes[blocks[j]])
                if block is not offered:
                    blocks[j] = walk.place(block)
        return blocks

    return tamper
