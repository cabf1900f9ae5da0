"""A game on a graph: which turns can be played in each layer, and their best values."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from exact.arithmetic import Array, Ratios
from exact.graph.backward import admit_pass, backward, backward_in
from exact.graph.boards import Board, Simplifier, every_subtree
from exact.graph.ladder import Ladder
from exact.graph.layers import Blocks, Graph, Layer, Support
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
    def __init__(
        self, program: Program, start: Hashable, graph: Graph, *, is_exact: bool = True
    ) -> None:
        self._admit = partial(admit_pass, len(graph.layers) * is_exact)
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
            self._admit(edges * len(reached))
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
            self._admit(edges := edges + len(states) * layer.children.size)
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

    def values(
        self,
        leaves: Any,
        picks: list[list[Picks]] | None = None,
        course: Graph | Ladder | None = None,
    ) -> Any:
        """The best mean of the leaves. `picks` gets the best choices, from the last layer back.

        A `course` stands in for the graph, which is then a blank one.
        """
        graph, board_of = course or self.graph, self._simple_board if picks is None else self.board
        by_stage = {id(stages): stages for stages in self.stages}
        boards = {key: [board_of(stage) for stage in stages] for key, stages in by_stage.items()}
        costs = {key: max(board.cost for board in here) for key, here in boards.items()}
        sizes = [
            layer.children.shape[1] * costs[id(stages)]
            for layer, stages in zip(graph.layers, self.stages, strict=True)
        ]
        enforce("memory", 32 * max(sizes, default=0), "One layer of the game", "use fewer blocks")
        if picks is not None:
            enforce("memory", sum(sizes), "The best strategy", "use fewer blocks")
        rows: Array | None = None  # each state's row of values in the layer below, if they differ
        last: tuple[object, ...] = ()  # what `turns` was made for. Layers often repeat
        turns: list[tuple[Board, Array, Blocks]] = []

        def rule(i: int, below: Any) -> tuple[Any, bool]:
            nonlocal rows, last, turns
            layer, stages, width = graph.layers[i], self.stages[i], graph.width(i + 1)
            here, found = boards[id(stages)], list[Any]()
            now = layer, id(stages), width, None if rows is None else rows.tobytes()
            if now != last:
                pairs = zip(stages, here, strict=True)
                turns = [
                    (board, *_places(layer, stage, board, rows, width)) for stage, board in pairs
                ]
                last = now
            if picks is not None:
                picks.append([{} for _ in turns])
            for board, places, honest in turns:
                chosen = None if picks is None else picks[-1][len(found)]
                found.append(board.evaluate(below, places, honest, chosen))
            was_alike = rows is None
            values, rows = _side_by_side(stages, here, found, graph.width(i))
            return values, was_alike and rows is None

        if isinstance(leaves, Ratios):
            first = deque(chain([leaves], backward(self.graph, leaves, rule, sizes)), maxlen=1)[0]
        else:
            first = backward_in(graph, leaves, lambda i, below: rule(i, below)[0])
        return first.item(0 if rows is None else int(rows[0]) * graph.width(0))


def _places(
    layer: Layer, stage: Stage, board: Board, rows: Array | None, width: int
) -> tuple[Array, Blocks]:
    """For each node, where each end of a turn has its value in the layer below, and its law."""
    children, honest = layer.children, layer.blocks
    if stage.nodes is not None:
        children, honest = children[:, stage.nodes], honest.at(stage.nodes)
    places = children.take(board.blocks, axis=0)
    return places if rows is None else places + width * rows.take(board.states)[:, None], honest


def _side_by_side(
    stages: list[Stage], boards: list[Board], found: list[Any], width: int
) -> tuple[Any, Array | None]:
    """A layer's values, and each state's row of them. That is None if all states' are alike."""
    if stages[0].nodes is None and boards[0].height == 1:
        return found[0], None
    rows = np.zeros(1 + max(stage.states[-1] for stage in stages), np.intp)
    if stages[0].nodes is None:
        rows[stages[0].states] = boards[0].root_rows
        return found[0], rows
    states = np.unique(np.concatenate([stage.states for stage in stages]))
    rows[states] = np.arange(len(states))
    order, done = np.zeros(len(states) * width, np.intp), 0  # what is never met gets any value
    for stage, board in zip(stages, boards, strict=True):
        assert stage.nodes is not None
        count = len(stage.nodes)
        places = done + board.root_rows[:, None] * count + np.arange(count)
        order[width * rows[stage.states][:, None] + stage.nodes] = places
        done += board.height * count
    joined = type(found[0]).joined
    return joined([joined(found).take(order)]), rows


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
