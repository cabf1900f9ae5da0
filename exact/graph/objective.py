"""A bounded function of n random blocks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import frozen
from flint import fmpq

from exact.arithmetic import Array, Ratios, Rounded
from exact.caching import cached
from exact.distribution import Distribution, Outcome, as_outcome
from exact.errors import brief, listed, require_function, require_type, wrong
from exact.graph.backward import averages, enclosed_averages, expectation
from exact.graph.builders import Builder, Counted, Tabulated
from exact.graph.ladder import Ladder
from exact.graph.layers import Blocks, Graph, Layer
from exact.graph.machine import Machine, as_start
from exact.limits import enforce
from exact.meter import spend
from exact.numbers import Number, rational, read, whole
from exact.portable import Portable

if TYPE_CHECKING:
    from sympy import Rational

Bounds = tuple[Number, Number]

_LEAST_LADDER = 200  # blocks


def read_bounds(bounds: Bounds) -> tuple[fmpq, fmpq]:
    ends = [read("each of the bounds", end) for end in listed("bounds", bounds, ordered=True)]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise wrong("bounds", "a pair (low, high) with low < high", bounds)
    return ends[0], ends[1]


def _checked(source: Any, n: int, bounds: Bounds, f: Any) -> tuple[Any, int, Any, Any]:
    require_type("distribution", source, Distribution, "a Distribution")
    require_function("f", f)
    return source, whole("n", n), read_bounds(bounds), f


@frozen(init=False, eq=False, repr=False, slots=False)
class Objective:
    """f of n blocks drawn from a distribution. Nothing is computed before the first exact
    question, so an objective that is too large to enumerate can still be sampled.

    >>> f = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> f.mean, f.variance, f((1, 0, 1))
    (1/2, 1/4, 1)
    """

    builder: Builder

    def __init__(
        self,
        distribution: Distribution,
        n: int,
        f: Callable[[tuple[Any, ...]], Number],
        bounds: Bounds = (0, 1),
    ) -> None:
        self.__attrs_init__(Builder(*_checked(distribution, n, bounds, f)))

    @staticmethod
    def of(builder: Builder) -> Objective:
        made = object.__new__(Objective)
        made.__attrs_init__(builder)
        return made

    @staticmethod
    def from_table(distribution: Distribution, table: Any, bounds: Bounds = (0, 1)) -> Objective:
        """f as an array of shape (k,)*n, each axis running over the support in its order."""
        require_type("distribution", distribution, Distribution, "a Distribution")
        return Objective.of(Tabulated.of(distribution, table, read_bounds(bounds)))

    @staticmethod
    def from_counts(
        distribution: Distribution,
        n: int,
        f: Callable[[Counter[Any]], Number],
        bounds: Bounds = (0, 1),
    ) -> Objective:
        """f as a function of a Counter of the outcomes."""
        return Objective.of(Counted(*_checked(distribution, n, bounds, f)))

    @staticmethod
    def from_machine(
        distribution: Distribution | Callable[[Any], Distribution],
        n: int,
        start: Any,
        step: Callable[[Any, Any], Any],
        value: Callable[[Any], Number],
        bounds: Bounds = (0, 1),
    ) -> Objective:
        """f as `value(state)` after `state = step(state, outcome)` for each block.

        A function from the state to a Distribution gives a source that is not a product.
        """
        if not isinstance(distribution, Distribution) and not callable(distribution):
            raise wrong("distribution", "a Distribution, or a function giving one", distribution)
        require_function("step", step)
        require_function("value", value)
        size, ends = whole("n", n), read_bounds(bounds)
        return Objective.of(Machine(distribution, size, ends, value, as_start(start), step))

    @property
    def n(self) -> int:
        return self.builder.n

    @property
    def bounds(self) -> tuple[Rational, Rational]:
        low, high = self.builder.bounds
        return rational(low), rational(high)

    @property
    def is_product(self) -> bool:
        return isinstance(self.builder.source, Distribution)

    @cached
    def graph(self) -> Graph:
        return self.builder.graph()

    @cached
    def blank(self) -> Graph:
        """The graph of a constant on the same product distribution, with one node in each layer."""
        source = self.builder.source
        enforce("memory", 100 * self.n, f"A graph of {self.n:,} layers", "use fewer blocks")
        layer = Layer(np.zeros((len(source), 1), np.intp), Blocks.of(source))
        return Graph(source.support, (layer,) * self.n, Ratios.of([fmpq(0)]))

    @cached
    def mean(self) -> Rational:
        return rational(expectation(self.graph, self.graph.values))

    @cached
    def variance(self) -> Rational:
        square = expectation(self.graph, self.graph.values * self.graph.values)
        return rational(square - read("mean", self.mean) ** 2)

    @cached
    def centred_averages(self) -> list[Ratios]:
        """The mean of f at every node of every layer, with the bounds moved to [-1, 1]."""
        return averages(self.graph, self.centred(self.graph.values))

    @cached
    def enclosed_averages(self) -> tuple[Graph | Ladder, list[tuple[Rounded, Rounded]]]:
        """The same in floats, with the course that they lie on."""
        course, leaves = self.in_floats()
        return course, enclosed_averages(course, 2 * leaves - 1)

    def in_floats(self, *, needs_the_graph: bool = False) -> tuple[Graph | Ladder, Rounded]:
        """A course for one backward pass, and f at its leaves, moved to [0, 1]."""
        made = self.builder
        is_long = self.n >= _LEAST_LADDER and not needs_the_graph
        if is_long and isinstance(made, Counted) and len(made.source) == 2:
            leaves, values = made.by_counts
            return Ladder(self.blank), Rounded.of(self.on_unit_scale(values)).take(leaves)
        return self.graph, Rounded.of(self.on_unit_scale(self.graph.values))

    def recorded(self, outcomes: Sequence[Outcome], blocks: Array) -> Ratios | None:
        """The values that are kept for some sequences, if any are. Each is a column of places."""
        if "graph" in vars(self):
            places = np.array([self.graph.position.get(x, 0) for x in outcomes])
            return self.graph.values[self.graph.leaves_of(places[blocks])]
        if isinstance(self.builder, Counted) and "enclosed_averages" in vars(self):
            leaves, values = self.builder.by_counts
            return values[leaves[blocks.sum(axis=0)]]
        return None

    def on_unit_scale(self, values: Ratios) -> Ratios:
        low, high = self.builder.bounds
        return (values - low) / (high - low)

    def mean_after(self, prefix: Iterable[Outcome]) -> Rational:
        """The mean of f over honest continuations of a prefix."""
        places, node = self.places(prefix), 0
        for layer, place in zip(self.graph.layers, places, strict=False):
            node = layer.children[place, node]
        low, high = self.builder.bounds
        return rational(
            low + (high - low) * (self.centred_averages[len(places)].item(node) + 1) / 2
        )

    def centred(self, values: Ratios) -> Ratios:
        return 2 * self.on_unit_scale(values) - 1

    def distribution(self, prefix: Iterable[Any] = ()) -> Distribution:
        """The honest distribution of the block that follows a prefix."""
        return self._follow("prefix", prefix)[1]()

    def levels(self) -> Iterator[list[tuple[Any, ...]]]:
        """The prefixes that the source can give, for each length from 0 to n, without running f."""
        level: list[tuple[Any, ...]] = [()]
        yield level
        for _ in range(self.n):
            spend(len(level))
            yield (level := [(*z, d) for z in level for d in self.distribution(z)])

    def _follow(self, name: str, blocks: Any) -> tuple[tuple[Any, ...], Callable[[], Distribution]]:
        """The blocks as the support spells them, and the source of the next one."""
        spend(15 + 3 * self.n)
        spelled: list[Any] = []
        machine = self.builder if isinstance(self.builder, Machine) else None
        state = machine.start if machine else None

        def source() -> Distribution:
            return machine.distribution(state) if machine else self.builder.source

        for block in map(as_outcome, listed(name, blocks, ordered=True)):
            law = source()
            if block not in law.position:
                raise wrong(f"block {len(spelled) + 1} of {name}", "in the support", block)
            spelled.append(law.support[law.position[block]])
            state = machine and machine.advance(state, spelled[-1])
        return tuple(spelled), source

    def places(self, prefix: Iterable[Any]) -> list[int]:
        """A prefix as places among the graph's outcomes."""
        blocks = self._follow("prefix", self.sized("prefix", prefix, exactly=False))[0]
        return [self.graph.position[block] for block in blocks]

    def sized(self, name: str, blocks: Iterable[Any], *, exactly: bool) -> tuple[Any, ...]:
        found = tuple(map(as_outcome, listed(name, blocks, ordered=True)))
        if len(found) > self.n or (exactly and len(found) < self.n):
            raise wrong(name, f"{'' if exactly else 'at most '}{self.n} blocks long", found)
        return found

    def __call__(self, sequence: Iterable[Any]) -> Rational:
        blocks = self._follow("sequence", self.sized("sequence", sequence, exactly=True))[0]
        return rational(self.builder.run([blocks]).item())

    def __eq__(self, other: object) -> bool:
        """Equal tables, or the same functions on equal arguments."""
        if not isinstance(other, Objective):
            return NotImplemented
        return self is other or self.builder == other.builder

    def __hash__(self) -> int:
        return hash((self.n, self.builder.bounds, self.builder.source))

    def __reduce__(self) -> tuple[Any, ...]:
        return Objective.of, (Portable(self.builder),)

    def __repr__(self) -> str:
        source, (low, high) = self.builder.source, self.builder.bounds
        shown = brief(source) if isinstance(source, Distribution) else "a non-product source"
        return f"<Objective in [{low}, {high}] of {self.n} blocks from {shown}>"
