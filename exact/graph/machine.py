"""f as a state machine, whose state may also choose the distribution of the next block."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from exact.arithmetic import Array, Ratios
from exact.distribution import Distribution, Prefix
from exact.errors import blame, brief, wrong
from exact.graph.builders import LAYER_BYTES, REPEATS, Builder
from exact.graph.layers import Blocks, Draft, Graph, Support, merge, number_keys
from exact.limits import enforce, track
from exact.meter import spend
from exact.purity import call_on_state, is_plain, not_repeatable, size_of

_STATE_BYTES = 200  # a state's place in a dict and in the arrays, beside the state itself
_INSTEAD = "keep less in the state, so that more prefixes share one, or use sample"


def as_state(name: str, state: Any) -> Any:
    try:
        hash(state)
    except TypeError:
        raise wrong(name, "hashable, such as a tuple", state) from None
    return state.item() if isinstance(state, np.integer) else state  # numpy's would overflow


def as_start(start: Hashable) -> Hashable:
    state: Hashable = as_state("start", start)
    return state


@dataclass(frozen=True)
class Machine(Builder):
    start: Any
    step: Callable[[Any, Any], Any]

    @property
    def runs(self) -> None:
        return None

    def distribution(self, state: Any) -> Distribution:
        if isinstance(self.source, Distribution):
            return self.source
        found = call_on_state("the source", self.source, state)
        if not isinstance(found, Distribution):
            raise wrong(f"the source in state {brief(state)}", "a Distribution", found)
        return found

    def advance(self, state: Any, block: Any) -> Any:
        with blame("step", lambda: f"on block {brief(block)} in state {brief(state)}"):
            return call_on_state("step", self.step, state, block)

    def step_for(self, states: list[Any]) -> Callable[[Any, Any], Any]:
        """`step`, guarded if it could change one of these states in place."""
        return self.step if is_plain(states) else partial(call_on_state, "step", self.step)

    def argument(self, sequence: Sequence[Any]) -> Any:
        state, step = self.start, self.step_for([self.start])  # later states are this run's own
        with blame("step", lambda: f"on {brief(tuple(sequence))}"):
            for block in sequence:
                state = step(state, block)
        return state

    def build(self) -> Graph:
        return Search(self).graph()


class Search:
    """A breadth-first search of a machine's states.

    States are numbered as they turn up, and stepped from once, however many layers they recur in.
    """

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.outcomes: dict[Any, int] = {}
        self.levels: list[_Level] = []
        self.nodes = self.edges = self.repeated = 0
        self._keep_only([machine.start])
        self.numbers = {object(): 0}  # a start of 1 must not stand in for a later Fraction(1)

    def _keep_only(self, states: list[Any]) -> None:
        """Forget all other states, and make these the newest layer."""
        self.states, self.layer = states, np.arange(len(states))
        self.numbers = {state: number for number, state in enumerate(states)}
        self.laws: dict[tuple[Distribution, Prefix], int] = {}  # a game sees the order too
        # For each state stepped from: its law's number, and its children's as in a `_Level`.
        self.kinds: Array = np.empty(0, np.intp)
        self.children: Array = np.empty((0, 1), np.int32)

    def _newest(self) -> list[Any]:
        return [self.states[number] for number in self.layer.tolist()]

    def graph(self) -> Graph:
        machine = self.machine
        enforce("memory", LAYER_BYTES * machine.n, f"A graph of {machine.n:,} layers", "use sample")
        for _ in track(range(machine.n), machine.n, "finding states"):
            if len(self.states) > 2 * len(self.layer) + 1024:  # most of them do not recur
                self._keep_only(self._newest())
            before = self.layer
            self._add_level()
            if np.array_equal(before, self.layer):
                self.levels += self.levels[-1:] * (machine.n - len(self.levels))
                break
        self._check_size(sum(len(level.kinds) for level in self.levels))
        last = self._newest()

        def describe(state: Any) -> str:
            return f"{brief(self._prefix(last.index(state)))}, in state {brief(state)}"

        leaves, values = machine.tabulate_all(last, len(last), last.__getitem__, describe)
        drafts = {level: level.draft(self.outcomes) for level in dict.fromkeys(self.levels)}
        graph = merge(
            tuple(self.outcomes), [drafts[level] for level in self.levels], leaves, values
        )
        return replace(graph, steps=self.edges)

    def _check_size(self, nodes: int) -> None:
        edges = nodes * len(self.outcomes)
        enforce("memory", 16 * edges, f"A graph of {edges:,} edges", _INSTEAD)

    def _add_level(self) -> None:
        fresh = self.states[len(self.kinds) :]  # these end the newest layer
        supports = self._classify(fresh)
        kinds, laws = self.kinds.take(self.layer), [law for law, _ in self.laws]
        if len(laws) > 1:
            used, kinds = np.unique(kinds, return_inverse=True)
            laws = [laws[kind] for kind in used.tolist()]
        widest = max(map(len, laws))
        self.nodes += len(self.layer)
        self.edges += len(self.layer) * widest
        what = f"The machine, with {len(self.layer):,} states after {len(self.levels):,} blocks,"
        enforce("calls", self.edges, what, _INSTEAD)
        self._check_size(self.nodes)
        spend(40 + len(fresh) * widest + len(self.layer) * widest / 10)
        if fresh:
            self._step_from(fresh, supports, max(self.children.shape[1], widest), what)
        found = self.children.take(self.layer, axis=0)
        places, kept = number_keys(found.ravel(), len(self.states))
        self.layer = found.take(kept)
        self.levels.append(_Level(places.reshape(found.shape), kinds, laws))

    def _classify(self, fresh: list[Any]) -> list[Prefix]:
        """Record these states' laws, and give their supports."""
        source, known = self.machine.source, self.laws
        if isinstance(source, Distribution):
            kinds = [known.setdefault((source, source.support), 0)] * len(fresh)
        else:
            found = map(self.machine.distribution, fresh)
            kinds = [known.setdefault((law, law.support), len(known)) for law in found]
        self.kinds = np.concatenate([self.kinds, np.array(kinds, np.intp)])
        laws = [law for law, _ in known]
        for kind in dict.fromkeys(kinds):
            for outcome in laws[kind]:
                self.outcomes.setdefault(outcome, len(self.outcomes))
        return [laws[kind].support for kind in kinds]

    def _step_from(self, fresh: list[Any], supports: list[Prefix], width: int, what: str) -> None:
        step, numbers = self.machine.step_for(fresh), self.numbers
        place, next_check = numbers.setdefault, 0
        children: list[int] = []

        def blocks_so_far() -> str:
            return f"on {brief((*self._prefix(len(self.layer) - len(fresh) + j), block))}"

        with blame("step", blocks_so_far):
            for j, (state, support) in enumerate(zip(fresh, supports, strict=True)):
                if j == next_check:
                    next_check += self._admit(state, width, what)
                for block in support:
                    after = step(state, block)
                    try:
                        children.append(place(after, len(numbers)))
                    except TypeError:
                        raise wrong("a state", "hashable, such as a tuple", after) from None
                    if self.repeated < REPEATS:
                        self.repeated += 1
                        if is_plain(after) and step(state, block) != after:
                            raise not_repeatable(
                                f"two states after {brief(block)} in {brief(state)}"
                            )
                if len(support) < width:
                    children += children[-1:] * (width - len(support))
        self.states += islice(numbers, len(self.states), None)
        earlier = self.children.take(np.arange(width), axis=1, mode="clip")
        self.children = np.concatenate([earlier, np.array(children, np.int32).reshape(-1, width)])

    def _admit(self, state: Any, width: int, what: str) -> int:
        """Refuse too many states like this one, or say how many more to step from before asking."""
        room = 2 * (_STATE_BYTES + max(map(size_of, (state, next(reversed(self.numbers))))))
        enforce("memory", room * len(self.numbers), what, _INSTEAD)
        return 1 + min(1024, 2**24 // (room * width))

    def _prefix(self, node: int) -> tuple[Any, ...]:
        """Blocks that lead to a node of the newest layer."""
        blocks = []
        for level in reversed(self.levels):
            node, place = divmod(int((level.children == node).argmax()), level.children.shape[1])
            blocks.append(level.laws[level.kinds[node]].support[place])
        return tuple(reversed(blocks))


@dataclass(eq=False)
class _Level:
    """A layer as found. A node's row has its children in the order of its own distribution.

    A short row is filled up with its last child.
    """

    children: Array
    kinds: Array
    laws: list[Distribution]

    def draft(self, outcomes: dict[Any, int]) -> Draft:
        if len(self.laws) == 1 and self.laws[0].support == tuple(outcomes):
            return Draft(self.children.T, Blocks.of(self.laws[0]))
        offsets = []
        for law in self.laws:
            first = law.position[min(law, key=outcomes.__getitem__)]
            offsets.append([law.position.get(outcome, first) for outcome in outcomes])
        children = np.take_along_axis(self.children, np.array(offsets)[self.kinds], axis=1).T
        masses = Ratios.of([law.mass(outcome) for outcome in outcomes for law in self.laws])
        weights = masses.reshape(len(outcomes), -1)[:, self.kinds]
        supports: dict[Support, int] = {}
        which = [
            supports.setdefault(tuple(map(outcomes.__getitem__, law)), len(supports))
            for law in self.laws
        ]
        by_node = np.array(which)[self.kinds] if len(supports) > 1 else None
        return Draft(children, Blocks(weights, tuple(supports), by_node), self.kinds)
