"""A strategy, written out for a reader."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from exact.distribution import Outcome, Prefix
from exact.errors import brief, wrong
from exact.graph.boards import every_subtree
from exact.graph.strategy import Strategy
from exact.graph.turns import Kind
from exact.limits import TooLarge
from exact.numbers import rational, show

if TYPE_CHECKING:
    from sympy import Rational


_MOST_ROWS = 10_000
_SHOWN = 16  # blocks of a prefix


@dataclass(frozen=True)
class Line:
    """One way in which a turn can go, when the strategy makes the choices."""

    prefix: Prefix
    state: Hashable
    draws: tuple[Outcome, ...]
    tosses: tuple[bool, ...]
    choices: tuple[object, ...]
    block: Outcome
    next_state: Hashable
    probability: Rational
    story: str  # the calls on `turn`, in their order


def _latest(prefix: Prefix) -> str:
    """A long prefix by its end, which is where a table's rows differ."""
    return brief(prefix) if len(prefix) <= _SHOWN else f"(..., {brief(prefix[-_SHOWN:])[1:]}"


class Lines(tuple[Line, ...]):
    """Prints as a table."""

    def __repr__(self) -> str:
        rows = [["prefix", "state", "turn", "plays", "chance"]]
        for line in self:
            state, block = brief(line.state), brief(line.block)
            rows.append([_latest(line.prefix), state, line.story, block, show(line.probability)])
        if all(not line.state and line.next_state == line.state for line in self):
            rows = [[prefix, *rest] for prefix, _, *rest in rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def lines_after(strategy: Strategy, places: Sequence[int]) -> Lines:
    """The turn after a prefix, in each state that the strategy can be in there. If it never plays
    the prefix, in each state that another play of the game gives.
    """
    graph, node, numbers, reached = strategy.graph, 0, {0}, np.zeros(1, np.intp)
    for i, place in enumerate(places):
        support = graph.layers[i].blocks.support(node)
        trees = every_subtree(strategy.arena.compiler.tree(state, support, i) for state in numbers)
        numbers = {end.state for end in trees if end.kind is Kind.END and end.block == place}
        node = int(graph.layers[i].children[place, node])
        if len(reached):
            step = strategy.step(i, reached)
            reached = np.unique(step.children[step.blocks == place])
    prefix = tuple(graph.outcomes[place] for place in places)
    if not numbers:
        raise wrong("prefix", "one that the game can play", prefix)
    states = reached.tolist() or [j * graph.width(len(places)) + node for j in sorted(numbers)]
    return _limited(line for state in states for line, _ in _lines(strategy, prefix, state))


def every_line(strategy: Strategy) -> Lines:
    """Every turn that the strategy can get to."""

    def lines() -> Iterator[Line]:
        reached: dict[tuple[Prefix, int], None] = {((), 0): None}
        for _ in strategy.graph.layers:
            current, reached = reached, {}
            for prefix, state in current:
                for line, child in _lines(strategy, prefix, state):
                    reached[(*prefix, line.block), child] = None
                    yield line

    return _limited(lines())


def _limited(lines: Iterable[Line]) -> Lines:
    if len(found := Lines(islice(lines, _MOST_ROWS + 1))) > _MOST_ROWS:
        raise TooLarge(f"A table has at most {_MOST_ROWS:,} rows: ask what follows one prefix.")
    return found


def _lines(strategy: Strategy, prefix: Prefix, state: int) -> Iterator[tuple[Line, int]]:
    """Each line of one turn, and the process's state after it."""
    i, graph, compiler = len(prefix), strategy.graph, strategy.arena.compiler
    (seats,), only = strategy.seats(i, np.array([state])), np.zeros(1, int)
    board, number = seats.board, state // graph.width(i)
    honest = graph.layers[i].blocks.at(seats.nodes)

    def paths(tree: int, script: tuple[int, ...], chance: fmpq) -> Iterator[tuple[Line, int]]:
        place = bisect(board.firsts, tree) - 1
        band = board.bands[place]
        if band.kind is Kind.END:
            calls = compiler.replay(number, seats.stage.support, i, script)
            events = [(call.kind, call.answers[j]) for call, j in zip(calls, script, strict=True)]
            line = Line(
                prefix,
                compiler.states[number],
                tuple(answer for kind, answer in events if kind in (Kind.HONEST, Kind.DRAW)),
                tuple(bool(answer) for kind, answer in events if kind is Kind.TOSS),
                tuple(answer for kind, answer in events if kind is Kind.CHOICE),
                graph.outcomes[board.blocks[tree]],
                compiler.states[board.states[tree]],
                rational(chance),
                ", ".join(_told(*event) for event in events),
            )
            yield line, int(strategy.child(i, seats, only, np.array([tree]))[0])
            return
        if band.kind is Kind.CHOICE:
            branches = {int(seats.chosen(place, np.array([tree]), only)[0]): fmpq(1)}
        else:
            branches = dict(enumerate(band.chances(honest).columns()[0]))
        for j, odds in branches.items():
            yield from paths(int(band.children[j, tree - band.first]), (*script, j), chance * odds)

    return paths(int(seats.trees[0]), (), fmpq(1))


def _told(kind: Kind, answer: object) -> str:
    if kind is Kind.TOSS:
        return "heads" if answer else "tails"
    return f"{'chooses' if kind is Kind.CHOICE else 'draws'} {brief(answer)}"
