"""A game on a graph: which turns can be played in each layer, and their best values."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from exact.arithmetic import Array, Ratios
from exact.graph.backward import admit_pass, backward
from exact.graph.boards import Board, Simplifier, every_subtree
from exact.graph.layers import Graph, Layer, Support
from exact.graph.turns import Compiler, Kind, Program, Tree
from exact.limits import enforce

Picks = dict[int, Array]  # for each band of choices, the option taken in each tree and node


@dataclass(eq=False)
class Stage:
    """The turns at those nodes of a layer that have one support."""

    support: Support
    nodes: Array | None  # None for all of the layer's
    states: Array  # the numbers of the states that can be met at them, rising
    roots: tuple[Tree, ...]  # the turn in each of those states


class Arena:
    def __init__(self, program: Program, start: Hashable, graph: Graph) -> None:
        self.graph, self.compiler = graph, Compiler(program, start, graph)
        self._simplified = Simplifier(self.compiler)
        self._boards: dict[tuple[Tree, ...], Board] = {}
        self._simple_boards: dict[tuple[Tree, ...], Board] = {}
        self.stages = self._settled() or list(self._layer_by_layer())

    def board(self, stage: Stage) -> Board:
        """The turns as the program plays them."""
        if stage.roots not in self._boards:
            self._boards[stage.roots] = Board(stage.roots)
        return self._boards[stage.roots]

    def _simple_board(self, stage: Stage) -> Board:
        if stage.roots not in self._simple_boards:
            self._simple_boards[stage.roots] = Board(list(map(self._simplified, stage.roots)))
        return self._simple_boards[stage.roots]

    def _stage(self, support: Support, nodes: Array | None, states: Array, position: int) -> Stage:
        roots = tuple(self.compiler.tree(state, support, position) for state in states.tolist())
        return Stage(support, nodes, states, roots)

    def _settled(self) -> list[list[Stage]] | None:
        """One stage for all layers, if the states come to a fixed set, as a budget's do."""
        compiler, n = self.compiler, len(self.graph.layers)
        supports = {support for layer in self.graph.layers for support in layer.blocks.supports}
        if len(supports) != 1:
            return None
        (support,), edges = supports, sum(layer.children.size for layer in self.graph.layers)
        first = every_subtree([compiler.tree(0, support, 0)])
        if not any(tree.kind is Kind.END and tree.state == 0 for tree in first):
            return None  # the states move on, so most are not needed in any one layer
        reached, newest = {0}, [0]
        for position in range(n):
            admit_pass(n, edges * len(reached))
            trees = every_subtree(compiler.tree(state, support, position) for state in newest)
            if compiler.reads_position:
                return None
            newest = sorted({tree.state for tree in trees if tree.kind is Kind.END} - reached)
            if not newest:
                return [[self._stage(support, None, np.array(sorted(reached)), 0)]] * n
            reached.update(newest)
        return None

    def _layer_by_layer(self) -> Iterator[list[Stage]]:
        """A program may fail in a state that it never meets at some support, so none is tried."""
        layers, edges = self.graph.layers, 0
        by_node = any(len(layer.blocks.supports) > 1 for layer in layers)
        states, met = np.zeros(1, int), np.ones((1, 1), bool)  # [state, node]
        for i, layer in enumerate(layers):
            admit_pass(len(layers), edges := edges + len(states) * layer.children.size)
            stages = [
                self._stage(
                    support, nodes, states if nodes is None else states[met[:, nodes].any(1)], i
                )
                for support, nodes in layer.blocks.by_support()
            ]
            yield (stages := [stage for stage in stages if stage.roots])
            later = np.unique(np.concatenate([self.board(t).states for t in stages]))
            if by_node:
                met = _met_next(layer, stages, states, met, later, self.graph.width(i + 1))
            states = later

    def values(self, leaves: Ratios, picks: list[list[Picks]] | None = None) -> fmpq:
        """The best mean of the leaves. `picks` gets the best choices, from the last layer back."""
        graph, board_of = self.graph, self._simple_board if picks is None else self.board
        boards = [[board_of(stage) for stage in stages] for stages in self.stages]
        sizes = [
            layer.children.shape[1] * max(board.cost for board in here)
            for layer, here in zip(graph.layers, boards, strict=True)
        ]
        enforce("memory", 32 * max(sizes, default=0), "One layer of the game", "use fewer blocks")
        if picks is not None:
            enforce("memory", sum(sizes), "The best strategy", "use fewer blocks")
        starts: Array | None = None  # where each state's values begin in the layer below

        def rule(i: int, below: Ratios) -> tuple[Ratios, bool]:
            nonlocal starts
            layer, width, found = graph.layers[i], graph.width(i), []
            if picks is not None:
                picks.append([])
            for stage, board in zip(self.stages[i], boards[i], strict=True):
                children, honest = layer.children, layer.blocks
                if stage.nodes is not None:
                    children, honest = children[:, stage.nodes], honest.at(stage.nodes)
                places = children.take(board.blocks, axis=0)
                if starts is not None:
                    places = places + starts.take(board.states)[:, None]
                chosen: Picks | None = None if picks is None else {}
                found.append(board.evaluate(below, places, honest, chosen))
                if picks is not None and chosen is not None:
                    picks[-1].append(chosen)
            alone = starts is None
            values, starts = _side_by_side(self.stages[i], boards[i], found, width)
            return values, alone and starts is None

        first = deque(backward(graph, leaves, rule, sizes), maxlen=1)
        return first[0].item(0 if starts is None else int(starts[0])) if first else leaves.item()


def _side_by_side(
    stages: list[Stage], boards: list[Board], found: list[Ratios], width: int
) -> tuple[Ratios, Array | None]:
    """A layer's values, and where each state's begin. That is None if all states' are alike."""
    if stages[0].nodes is None and boards[0].height == 1:
        return found[0], None
    starts = np.zeros(1 + max(stage.states[-1] for stage in stages), np.intp)
    if stages[0].nodes is None:
        starts[stages[0].states] = boards[0].root_rows * width
        return found[0], starts
    states = np.unique(np.concatenate([stage.states for stage in stages]))
    starts[states] = np.arange(len(states)) * width
    order, done = np.zeros(len(states) * width, np.intp), 0  # what is never met gets any value
    for stage, board in zip(stages, boards, strict=True):
        assert stage.nodes is not None
        count = len(stage.nodes)
        places = done + board.root_rows[:, None] * count + np.arange(count)
        order[starts[stage.states][:, None] + stage.nodes] = places
        done += board.height * count
    return Ratios.joined([Ratios.joined(found).take(order)]), starts


def _met_next(
    layer: Layer, stages: list[Stage], states: Array, met: Array, later: Array, width: int
) -> Array:
    """Which of the later states can be met at which nodes of the next layer."""
    found = np.zeros((len(later), width), bool)
    for stage in stages:
        nodes = np.arange(met.shape[1]) if stage.nodes is None else stage.nodes
        for row, root in zip(states.searchsorted(stage.states), stage.roots, strict=True):
            here = nodes[met[row, nodes]]
            for end in every_subtree([root]):
                if end.kind is Kind.END:
                    found[later.searchsorted(end.state), layer.children[end.block, here]] = True
    return found
