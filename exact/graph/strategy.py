"""The best strategy in a game, as a process."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from exact.arithmetic import Array, Ratios
from exact.graph.boards import Board
from exact.graph.forward import Conduct, Move, Process, Step, gather
from exact.graph.games import Arena, Picks, Stage
from exact.graph.turns import Kind
from exact.limits import enforce


@dataclass(frozen=True)
class Seats:
    """Some of a process's states that are at one stage, each at the root of its turn."""

    origins: Array  # their places in the list of states
    nodes: Array
    columns: Array  # the nodes' places among the stage's
    trees: Array
    stage: Stage
    board: Board
    picks: Picks

    def chosen(self, band: int, trees: Array, seats: Array) -> Array:
        """The option that each of these seats takes, at these trees of a band of choices."""
        return np.asarray(
            self.picks[band][trees - self.board.bands[band].first, self.columns[seats]]
        )


class Strategy(Process):
    """State `number * width + node` is a node, with the game's state of that number."""

    def __init__(self, arena: Arena, leaves: Ratios) -> None:
        self.arena, self.graph = arena, arena.graph
        self._picks: list[list[Picks]] = []
        arena.values(leaves, self._picks)
        self._picks.reverse()

    def seats(self, i: int, states: Array) -> Iterator[Seats]:
        numbers, nodes = np.divmod(states, self.graph.width(i))
        for stage, picks in zip(self.arena.stages[i], self._picks[i], strict=True):
            origins, columns = np.arange(len(states)), nodes
            if stage.nodes is not None:
                origins = np.flatnonzero(np.isin(nodes, stage.nodes))
                columns = stage.nodes.searchsorted(nodes[origins])
            board = self.arena.board(stage)
            trees = board.roots[stage.states.searchsorted(numbers[origins])]
            if len(origins):
                yield Seats(origins, nodes[origins], columns, trees, stage, board, picks)

    def child(self, i: int, seats: Seats, which: Array, ends: Array) -> Array:
        """The state that each of these seats goes to, from these ends of its turn."""
        nodes = self.graph.layers[i].children[seats.board.blocks[ends], seats.nodes[which]]
        return np.asarray(seats.board.states[ends] * self.graph.width(i + 1) + nodes)

    def step(self, i: int, states: Array) -> Step:
        parts = []
        for seats in self.seats(i, states):
            which, _, ends, mass = self._flow(i, seats, labels=1)
            moves = (
                seats.board.blocks[ends],
                self.child(i, seats, which, ends),
                seats.origins[which],
            )
            parts.append((*moves, mass))
        *arrays, masses = zip(*parts, strict=True)
        blocks, children, origins = map(np.concatenate, arrays)
        return Step(blocks, children, Ratios.joined(masses), origins)

    def conduct(self, i: int, states: Array) -> list[Conduct]:
        """The honest block is the turn's first honest draw. A change of state spends."""
        found: dict[int, Conduct] = {}
        width, blocks = self.graph.width(i + 1), self.graph.layers[i].blocks
        numbers = (states // self.graph.width(i)).tolist()
        for seats in self.seats(i, states):
            weights, support = blocks.at(seats.nodes).weights.columns(), seats.stage.support
            for origin in seats.origins.tolist():
                found[origin] = {d: defaultdict(fmpq) for d in support}
            which, labels, ends, mass = self._flow(i, seats, labels=1 + len(self.graph.outcomes))
            arrays = which, labels, seats.board.blocks[ends], self.child(i, seats, which, ends)
            for seat, label, block, child, chance in zip(
                *(a.tolist() for a in arrays), mass.tolist(), strict=True
            ):
                origin = int(seats.origins[seat])
                move = Move(block, child // width != numbers[origin], child)
                if label:
                    found[origin][label - 1][move] += (
                        chance / weights[seat % len(weights)][label - 1]
                    )
                else:
                    for moves in found[origin].values():
                        moves[move] += chance
        return [found[origin] for origin in range(len(states))]

    def _flow(self, i: int, seats: Seats, labels: int) -> tuple[Array, Array, Array, Ratios]:
        """Each seat, label and end that mass gets to, and that mass.

        With several `labels`, a path's is 0 until its first honest draw, and then 1 + that block.
        """
        board, honest = seats.board, self.graph.layers[i].blocks.at(seats.nodes)
        shape = len(seats.trees), labels, board.size
        waiting: list[list[tuple[Array, Ratios]]] = [[] for _ in board.bands]

        def send(which: Array, label: Array, trees: Array, mass: Ratios) -> None:
            keys, mass = (
                np.ravel_multi_index((which, label, trees), shape).ravel(),
                mass.reshape(-1),
            )
            bands = np.searchsorted(board.firsts, trees.ravel(), "right") - 1
            for band in set(bands.tolist()):
                waiting[band].append((keys[bands == band], mass[bands == band]))

        everyone = np.arange(shape[0])
        send(everyone, 0 * everyone, seats.trees, Ratios.of(np.ones(shape[0], int)))
        for number, band in reversed(list(enumerate(board.bands))):
            if not waiting[number]:
                continue
            arrived, masses = zip(*waiting[number], strict=True)
            keys, mass = gather(np.concatenate(arrived), Ratios.joined(masses))
            which, label, trees = np.unravel_index(keys, shape)
            enforce("memory", 100 * len(keys) * len(band.children), "The strategy's law", "sample")
            if band.kind is Kind.CHOICE:
                send(
                    which,
                    label,
                    band.children[seats.chosen(number, trees, which), trees - band.first],
                    mass,
                )
            elif band.kind is not Kind.END:
                if band.kind is Kind.HONEST and labels > 1:
                    label = np.where(label, label, 1 + np.array(band.odds)[:, None])
                chances = band.chances(honest)
                chances = chances[:, which] if chances.shape[1] > 1 else chances
                send(which, label, band.children[:, trees - band.first], chances * mass)
        return which, label, trees, mass
