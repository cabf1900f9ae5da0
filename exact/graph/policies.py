"""A process that a user's function steers, one state at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np
from flint import fmpq

from exact.arithmetic import Array, Boxed, Ratios
from exact.distribution import Outcome, Prefix
from exact.errors import blame, brief
from exact.graph.builders import REPEATS
from exact.graph.forward import Conduct, Move, Process, Step
from exact.graph.layers import Graph, Support
from exact.limits import enforce
from exact.meter import spend
from exact.purity import not_repeatable, size_of


class Play(NamedTuple):
    block: Outcome
    spends: bool


class Policy(Protocol):
    def plays(self, memory: Any, honest: Outcome) -> Mapping[Play, fmpq]:
        """The chance of each play, given the honest block."""

    def after(self, memory: Any, play: Play) -> Hashable: ...


class LeavesSupport(ValueError):
    def __init__(self, prefix: Prefix, outcome: Outcome) -> None:
        super().__init__(prefix, outcome)
        self.prefix, self.outcome = prefix, outcome

    def __str__(self) -> str:
        where = f"{brief(self.outcome)} after {brief(self.prefix)}"
        return f"the attack's block must be in the support; got {where}"


class _State(NamedTuple):
    node: int
    memory: Hashable
    parent: _State | None  # with `block`, one way to get here
    block: Outcome

    def prefix(self) -> Prefix:
        blocks, state = [], self
        while state.parent is not None:
            blocks.append(state.block)
            state = state.parent
        return tuple(reversed(blocks))


class Steered(Process):
    """A state numbers a node and a memory, among those found in its layer."""

    def __init__(self, policy: Policy, start: Hashable, graph: Graph) -> None:
        self.policy, self.graph, self._bytes, self._asked = policy, graph, 0, 0
        self._found = defaultdict[int, list[_State]](list, {0: [_State(0, start, None, None)]})

    def nodes(self, i: int, states: Array) -> Array:
        return np.array([self._found[i][state].node for state in states.tolist()])

    def conduct(self, i: int, states: Array) -> Iterator[Conduct]:
        layer, later, numbers = self.graph.layers[i], self._found[i + 1], dict[object, int]()
        self._found.pop(i - 1, None)

        def move(state: _State, play: Play, support: Support) -> Move:
            if (place := self.graph.position.get(play.block)) not in support or place is None:
                raise LeavesSupport(state.prefix(), play.block)
            node, block = int(layer.children[place, state.node]), self.graph.outcomes[place]
            memory = self.policy.after(state.memory, Play(block, play.spends))
            if (child := numbers.setdefault((node, memory), len(later))) == len(later):
                if child % 64 == 0:
                    self._size = 300 + size_of(memory)
                self._bytes += self._size
                enforce(
                    "memory",
                    self._bytes,
                    "Following the attack",
                    "keep less in its state, or sample",
                )
                later.append(_State(node, memory, state, block))
            return Move(place, play.spends, child)

        for number in states.tolist():
            state = self._found[i][number]
            support = layer.blocks.support(state.node)
            with blame("the attack", lambda s=state: f"after {brief(s.prefix())}"):  # type: ignore[misc]
                plays = {d: self._ask(state, self.graph.outcomes[d]) for d in support}
                distinct = dict.fromkeys(chain.from_iterable(plays.values()))
                moves = {play: move(state, play, support) for play in distinct}
            yield {d: {moves[play]: q for play, q in plays[d].items()} for d in support}

    def _ask(self, state: _State, honest: Outcome) -> Mapping[Play, fmpq]:
        plays = self.policy.plays(state.memory, honest)
        self._asked += 1
        spend(25)
        enforce("calls", self._asked, "Following the attack", "keep less in its state, or sample")
        if self._asked <= REPEATS and plays != self.policy.plays(state.memory, honest):
            raise not_repeatable("two answers of the attack")
        return plays

    def step(self, i: int, states: Array) -> Step:
        distinct, origin_of = np.unique(states, return_inverse=True)
        honest = self.graph.layers[i].blocks.at(self.nodes(i, distinct)).weights.columns()
        laws = []
        for j, conduct in enumerate(self.conduct(i, distinct)):
            laws.append(law := defaultdict[Move, fmpq](fmpq))
            for d, moves in conduct.items():
                for move, chance in moves.items():
                    law[move] += honest[j % len(honest)][d] * chance
        every_move = [move for law in laws for move in law]
        chances = [chance for law in laws for chance in law.values()]
        # Each state gets the run of moves that belongs to its distinct state.
        counts = np.array(list(map(len, laws)))
        origins = np.arange(len(states)).repeat(own := counts[origin_of])
        made = np.arange(len(origins)) + (counts.cumsum()[origin_of] - own.cumsum()).repeat(own)
        blocks, _, children = np.array(every_move).T.take(made, axis=1)
        is_plain = all(type(chance) is fmpq for chance in chances)
        layer = Ratios.of(chances) if is_plain else Boxed(np.array(chances, object))
        return Step(blocks, children, layer.take(made), origins)
