"""Holding a process to the rules of a class, at every prefix that it can reach."""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

import numpy as np
from flint import fmpq

from exact.distribution import Prefix
from exact.graph.forward import Conduct, Move, Process
from exact.graph.guided import Guided
from exact.graph.layers import Graph
from exact.limits import enforce
from exact.meter import spend

_LEAST_BY_LAYERS = 16


class Rules(Protocol):
    """Blocks are given as their places among the graph's outcomes."""

    def objection(self, honest: dict[int, fmpq], changes: dict[int, dict[int, Any]]) -> str | None:
        """What is wrong with one step. `changes[d][e]` is Pr[e is played | d is honest], e != d."""

    def may_cost(self, move: Move, conduct: Conduct) -> bool: ...

    def charges(self, changed: bool) -> bool: ...

    def budget(self, n: int) -> int: ...


def first_breach(rules: Rules, process: Process) -> tuple[Prefix, str] | None:
    """The first prefix after which the process can break the rules, and how."""
    graph = process.graph
    budget, k = rules.budget(len(graph.layers)), len(graph.outcomes)
    what = f"The chance of each change among {k:,} outcomes"
    enforce("memory", 400 * k * k, what, "use fewer outcomes")
    if (
        isinstance(process, Guided)
        and not rules.charges(True)
        and _passes_by_layers(rules, process)
    ):
        return None
    worst = {0: _Path(0, None, 0)}  # for each state, the path into it that has spent most
    for i, layer in enumerate(graph.layers):
        states, later = np.array(list(worst)), dict[int, _Path]()
        weights = layer.blocks.at(process.nodes(i, states)).weights.columns()
        for j, (path, conduct) in enumerate(
            zip(worst.values(), process.conduct(i, states), strict=True)
        ):
            spend(20 + 12 * len(conduct) ** 2)
            honest = {d: weights[j % len(weights)][d] for d in conduct}
            if reason := rules.objection(honest, _changes(conduct)):
                return path.prefix(graph), reason
            possible = {move for moves in conduct.values() for move, q in moves.items() if q}
            for move in sorted(possible, key=lambda move: (move.spends, move.block)):
                spent = path.spent + rules.may_cost(move, conduct)
                if spent > budget:
                    return path.prefix(graph), f"it spends past its budget of {budget}"
                if move.child not in later or spent > later[move.child].spent:
                    later[move.child] = _Path(spent, path, move.block)
        worst = later
    return None


def _passes_by_layers(rules: Rules, process: Guided) -> bool:
    """The same test on whole layers at once, which is faster where they are wide."""
    graph = process.graph
    if any(layer.blocks.varies for layer in graph.layers) or len(graph.layers) < _LEAST_BY_LAYERS:
        return False
    for i, layer in enumerate(graph.layers):
        (weights,), changes = layer.blocks.weights.columns(), process.changes(i)
        if rules.objection({d: weights[d] for d in changes}, changes):
            return False
    return True


def _changes(conduct: Conduct) -> dict[int, dict[int, fmpq]]:
    changes = {d: {e: fmpq(0) for e in conduct if e != d} for d in conduct}
    for d, moves in conduct.items():
        for move, chance in moves.items():
            if move.block != d:
                changes[d][move.block] += chance
    return changes


class _Path(NamedTuple):
    spent: int
    before: _Path | None
    block: int

    def prefix(self, graph: Graph) -> Prefix:
        blocks, path = [], self
        while path.before is not None:
            blocks.append(graph.outcomes[path.block])
            path = path.before
        return tuple(reversed(blocks))
