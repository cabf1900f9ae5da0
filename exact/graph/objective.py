"""A bounded function of n random blocks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from attrs import frozen
from flint import fmpq

from exact.arithmetic import Ratios
from exact.caching import cached
from exact.distribution import Distribution, Outcome, as_outcome
from exact.errors import brief, listed, require_function, require_type, wrong
from exact.graph.backward import averages, expectation
from exact.graph.builders import Builder, Counted, Tabulated
from exact.graph.layers import Graph
from exact.graph.machine import Machine, as_start
from exact.meter import spend
from exact.numbers import Number, rational, read, whole
from exact.portable import Portable

if TYPE_CHECKING:
    from sympy import Rational

Bounds = tuple[Number, Number]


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
        low, high = self.builder.bounds
        return (2 * values - (low + high)) / (high - low)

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
