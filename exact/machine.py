"""f as a state machine, whose state may also choose the distribution of the next block."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from exact.definitions import LAYER_BYTES, Definition
from exact.distribution import Distribution
from exact.errors import brief, wrong
from exact.graph import Blocks, Draft, Graph, merge
from exact.integers import Array
from exact.limits import check, track
from exact.ratios import Ratios

_STATE_BYTES = 200  # a state's place in a dict and in the arrays, beside the state itself
_INSTEAD = "keep less in the state, so that more prefixes share one, or use sample"


@dataclass(frozen=True)
class Machine(Definition):
    start: Any
    step: Callable[[Any, Any], Any]

    @property
    def runs(self) -> None:
        return None

    def distribution(self, state: Any) -> Distribution:
        found = self.source if isinstance(self.source, Distribution) else self.source(state)
        if not isinstance(found, Distribution):
            raise wrong(f"the source in state {brief(state)}", "a Distribution", found)
        return found

    def advance(self, state: Any, block: Any) -> Any:
        try:
            return self.step(state, block)
        except Exception as error:
            error.add_note(f"step raised this on block {brief(block)} in state {brief(state)}")
            raise

    def argument(self, sequence: Sequence[Any]) -> Any:
        state, step = self.start, self.step
        try:
            for block in sequence:
                state = step(state, block)
        except Exception as error:
            error.add_note(f"step raised this on {brief(tuple(sequence))}")
            raise
        return state

    def build(self) -> Graph:
        return Search(self).graph()


class Search:
    """A breadth-first search of a machine's states."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.outcomes: dict[Any, int] = {}
        self.levels: list[_Level] = []
        self.calls = 0

    def graph(self) -> Graph:
        machine, states = self.machine, {self.machine.start: 0}
        check("memory", LAYER_BYTES * machine.n, f"A graph of {machine.n:,} layers", "use sample")
        for _ in track(range(machine.n), machine.n, "finding states"):
            level, reached = self._expand(states)
            if reached.keys() == states.keys():  # every later layer is this one again
                level.children = np.array([states[s] for s in reached]).take(level.children)
                self.levels += [level] * (machine.n - len(self.levels))
                break
            self.levels.append(level)
            states = reached
        edges = sum(len(level.kinds) for level in self.levels) * len(self.outcomes)
        check("memory", 16 * edges, f"A graph of {edges:,} edges", _INSTEAD)
        leaves, values = machine.tabulate(
            states, lambda state: f"{brief(self._prefix(states[state]))}, in state {brief(state)}"
        )
        drafts = {level: level.draft(self.outcomes) for level in dict.fromkeys(self.levels)}
        graph = merge(
            tuple(self.outcomes), [drafts[level] for level in self.levels], leaves, values
        )
        return replace(graph, steps=self.calls)

    def _expand(self, states: dict[Any, int]) -> tuple[_Level, dict[Any, int]]:
        machine, step = self.machine, self.machine.step
        if isinstance(machine.source, Distribution):
            kinds, laws = [0] * len(states), [machine.source]
        else:
            found: dict[Distribution, int] = {}
            kinds = [found.setdefault(machine.distribution(s), len(found)) for s in states]
            laws = list(found)
        for law in laws:
            for outcome in law:
                self.outcomes.setdefault(outcome, len(self.outcomes))
        edges = len(states) * max(map(len, laws))
        self.calls += edges
        what = f"The machine, with {len(states):,} states after {len(self.levels):,} blocks,"
        check("calls", self.calls, what, _INSTEAD)
        room = 2 * (_STATE_BYTES + max(map(sys.getsizeof, islice(reversed(states), 8))))
        reached: dict[Any, int] = {}
        children, place = [], reached.setdefault
        for node, (state, kind) in enumerate(zip(states, kinds, strict=True)):
            if node % 1024 == 0:
                check("memory", room * (len(states) + len(reached)), what, _INSTEAD)
            for block in laws[kind].support:
                try:
                    after = step(state, block)
                except Exception as error:
                    error.add_note(f"step raised this on {brief((*self._prefix(node), block))}")
                    raise
                try:
                    children.append(place(after, len(reached)))
                except TypeError:
                    raise wrong("a state", "hashable, such as a tuple", after) from None
        return _Level(np.array(children, np.int32), np.array(kinds), laws), reached

    def _prefix(self, node: int) -> tuple[Any, ...]:
        """Blocks that lead to a node of the newest layer."""
        blocks = []
        for level in reversed(self.levels):
            edge, starts = int((level.children == node).argmax()), level.starts()
            node = int(starts.searchsorted(edge, side="right")) - 1
            blocks.append(level.laws[level.kinds[node]].support[edge - starts[node]])
        return tuple(reversed(blocks))


@dataclass(eq=False)
class _Level:
    """A layer as found: each node's children in turn, in the order of its own distribution."""

    children: Array
    kinds: Array
    laws: list[Distribution]

    def starts(self) -> Array:
        sizes = np.array([len(law) for law in self.laws]).take(self.kinds)
        starts: Array = sizes.cumsum() - sizes
        return starts

    def draft(self, outcomes: dict[Any, int]) -> Draft:
        if len(self.laws) == 1 and self.laws[0].support == tuple(outcomes):
            return Draft(self.children.reshape(-1, len(outcomes)).T, Blocks.of(self.laws[0]))
        offsets = []
        for law in self.laws:
            first = law.position[min(law, key=outcomes.__getitem__)]
            offsets.append([law.position.get(outcome, first) for outcome in outcomes])
        children = self.children.take(self.starts() + np.array(offsets).T[:, self.kinds])
        masses = Ratios.of([law.mass(outcome) for outcome in outcomes for law in self.laws])
        weights = masses.reshape(len(outcomes), -1)[:, self.kinds]
        return Draft(children, Blocks(weights), self.kinds)
