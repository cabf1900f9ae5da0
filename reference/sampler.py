"""The attacks' real loop: draw a block, toss for tampering, reject, draw again.

It runs on a batch of rows at once, and takes all its randomness from one `Source`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from exact import Objective
from exact.chance import AGAIN, Source, admit_rounds
from exact.integers import Array
from exact.numbers import read
from exact.walks import BlindWalk, GraphWalk, Walk, die
from reference.attacks import Attack, BestAttack
from reference.biasing import Variation
from reference.oracles import Exact, Oracle
from reference.processes import AnyAttack
from reference.threats import LEAVE, RESET

Tamper = Callable[[Source, Array, Array], Array]  # (source, rows, honest blocks) -> blocks


class Batch(NamedTuple):
    """A row for each position, and a column for each sequence, or a packed bit."""

    outcomes: tuple[Any, ...]
    blocks: Array
    tampered: Array
    changed: Array
    runs: Any


def run(attack: AnyAttack, f: Objective, oracle: Oracle, size: int, source: Source) -> Batch:
    walk, tamper = _player(attack, f, oracle, size)
    chance = read("p", attack.p) if isinstance(attack, Variation) else attack.threat.chance
    tampered, changed = np.empty((2, f.n, -(-size // 8)), np.uint8)
    for i in range(f.n):
        honest, rows = walk.draw(source), source.heads(chance, size)
        blocks, turns = honest.copy(), np.zeros(size, bool)
        if len(rows):
            blocks[rows], turns[rows] = tamper(source, rows, honest.take(rows)), True
        walk.advance(blocks)
        tampered[i], changed[i] = np.packbits(turns), np.packbits(blocks != honest)
    return Batch(tuple(walk.outcomes), walk.blocks, tampered, changed, source.runs)


def _player(attack: AnyAttack, f: Objective, oracle: Oracle, size: int) -> tuple[Walk, Tamper]:
    if isinstance(attack, Attack):
        blind = BlindWalk.of(f, size)
        return blind, _own(attack, blind)
    if isinstance(attack, BestAttack):
        known = GraphWalk(f, size)
        return known, _best(attack, known)
    walk = GraphWalk(f, size) if isinstance(oracle, Exact) else BlindWalk.of(f, size)
    return walk, _rejecting(attack, oracle, walk)


def _rejecting(attack: Variation, oracle: Oracle, walk: Any) -> Tamper:
    """Definition 26's loop, with the honest block as the first candidate."""

    def tamper(source: Source, rows: Array, honest: Array) -> Array:
        rejects = oracle.judge(attack, walk)

        def attempt(source: Source, rows: Array) -> Array:
            fresh = walk.draw(source, rows)
            return np.where(rejects(source, rows, fresh, False), AGAIN, fresh)

        blocks, pending = honest.copy(), np.flatnonzero(rejects(source, rows, honest, True))
        if attack.rounds is None:
            blocks[pending] = source.until(attempt, rows[pending])
            return blocks
        for done in range(attack.rounds - 1):
            if not len(pending):
                break
            admit_rounds(done)
            blocks[pending] = found = attempt(source, rows[pending])
            pending = pending[found == AGAIN]
        blocks[pending] = walk.draw(source, rows[pending])
        return blocks

    return tamper


def _best(attack: BestAttack, walk: GraphWalk) -> Tamper:
    budget = attack.threat.budget(walk.f.n)
    left = np.full(walk.size, budget)

    def tamper(source: Source, rows: Array, honest: Array) -> Array:
        move = attack.moves[walk.length][honest, walk.nodes(rows) * (budget + 1) + left[rows]]
        left[rows] -= (move >= 0) & attack.threat.charges(honest, move)
        blocks = np.where(move == LEAVE, honest, move)
        blocks[move == RESET] = walk.draw(source, rows[move == RESET])
        return blocks

    return tamper


def _own(attack: Attack, walk: BlindWalk) -> Tamper:
    left = [attack.threat.budget(walk.f.n)] * walk.size
    seen: list[tuple[tuple[Any, ...], Any]] = [((), attack.start)] * walk.size

    def tamper(source: Source, rows: Array, honest: Array) -> Array:
        blocks = honest.astype(np.intp)
        for j, row in enumerate(rows.tolist()):
            (prefix, memory), block = seen[row], walk.outcomes[honest[j]]
            news = [walk.outcomes[d] for d in walk.blocks[len(prefix) : walk.length, row].tolist()]
            for earlier in news:
                memory = attack.advance(memory, earlier)
            seen[row] = prefix, memory = (*prefix, *news), memory
            reply = attack.reply(prefix, memory, block, left[row], walk.distribution(row))
            if reply is not None:
                played = reply.support[source.roll(die(reply, reply.support), 1)[0]]
                blocks[j] = walk.place(played)
                left[row] -= attack.threat.charges(block, played)
        return blocks

    return tamper
