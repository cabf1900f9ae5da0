"""The ways to define f on a product distribution. Each can build its graph, or just be run."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, combinations_with_replacement, product
from typing import Any

import numpy as np
from flint import fmpq

from exact.arithmetic import Array, Ratios
from exact.caching import cached
from exact.distribution import Distribution
from exact.errors import blame, brief, listed, wrong
from exact.graph.layers import Blocks, Draft, Graph, merge, number_keys
from exact.limits import ENCLOSE, TooLarge, enforce, size_choose, size_power, track
from exact.meter import met, spend
from exact.numbers import is_masked, read
from exact.purity import not_repeatable, without_unseeded_draws

COMPACT = "define f with Objective.from_counts or Objective.from_machine, or use sample"
REPEATS = 32
_MANY_FLOATS = 1000
LAYER_BYTES = 1000  # the arrays and objects of a layer, however few its nodes


@dataclass(frozen=True)
class Builder:
    """f as a plain function of the sequence."""

    source: Any  # a Distribution; for a machine it may be a function of the state
    n: int
    bounds: tuple[fmpq, fmpq]
    function: Callable[[Any], Any]

    def argument(self, sequence: Sequence[Any]) -> Any:
        """What `function` is called with for a sequence."""
        return tuple(sequence)

    @property
    def runs(self) -> int | None:
        """How many runs of f the graph takes, if that is known before it is built."""
        count = size_power(len(self.source), self.n)
        return count + self.repeats(count)

    def repeats(self, count: int) -> int:
        """On how many of its `count` arguments f is run again, to see that it repeats itself."""
        return min(count, REPEATS)

    def graph(self) -> Graph:
        met(blocks=self.n)
        if isinstance(self.source, Distribution):
            digits = int(self.n * math.log10(self.source.total))
            enforce("digits", digits, f"A probability of {self.n:,} blocks", "use sample")
        return without_unseeded_draws(self.build, *filter(callable, vars(self).values()))

    def build(self) -> Graph:
        k, count = len(self.source), size_power(len(self.source), self.n)
        what = f"Running f on all {k}^{self.n} sequences"
        enforce("calls", count, what, COMPACT)
        enforce("memory", 32 * count + LAYER_BYTES * self.n, what, COMPACT)

        def sequence(place: int) -> tuple[Any, ...]:
            return tuple(self.source.support[place // k**j % k] for j in reversed(range(self.n)))

        sequences = product(self.source.support, repeat=self.n)
        return self._tree(*self.tabulate_all(sequences, count, sequence))

    def tabulate_all(
        self,
        arguments: Iterable[Any],
        count: int,
        argument_at: Callable[[int], Any],
        describe: Callable[[Any], str] = brief,
    ) -> tuple[Array, Ratios]:
        """`tabulate`, for an exact answer: f must give the same values when it is run again."""
        spend(150 + 20 * self.n + 2 * count)
        leaves, values = self.tabulate(track(arguments, count, "running f"), describe)
        repeats = self.repeats(count)
        places = [j * count // repeats for j in range(repeats)]
        again, found = self.tabulate(map(argument_at, places), describe)
        if (differs := (values[leaves[places]] - found[again]).top.array != 0).any():
            raise not_repeatable(
                f"two values of f on {describe(argument_at(places[differs.argmax()]))}"
            )
        return leaves, values

    def _tree(self, leaves: Array, values: Ratios) -> Graph:
        drafts = [Draft(None, Blocks.of(self.source))] * self.n
        return merge(self.source.support, drafts, leaves, values)

    def evaluate(self, rows: Array) -> Ratios:
        """f on sequences, each a row of places in the support."""
        spend(rows.size / 10)
        return self.run(self.outcomes.take(rows).tolist())

    def run(self, sequences: Iterable[Sequence[Any]]) -> Ratios:
        leaves, values = self.tabulate(map(self.argument, sequences))
        return values[leaves]

    @cached
    def outcomes(self) -> Array:
        return np.fromiter(self.source.support, object, len(self.source))

    def tabulate(
        self, arguments: Iterable[Any], describe: Callable[[Any], str] = brief
    ) -> tuple[Array, Ratios]:
        """Run the function. Give each result's place among the distinct values, and those."""
        function, leaves = self.function, []
        places: dict[
            Any, int
        ] = {}  # each result is read once. Equal floats of two types may differ
        values: dict[tuple[int, int], tuple[int, fmpq]] = {}  # an fmpq itself is slow to hash
        for argument in arguments:
            try:
                returned = function(argument)
            except Exception:  # entering `blame` for each call would take longer than most f do
                with blame("f", partial(_on, describe, argument)):
                    raise
            try:
                leaves.append(places[type(returned), returned])
            except (KeyError, TypeError):
                spend(10)
                value = self.checked(returned, partial(_on, describe, argument))
                key = int(value.p), int(value.q)
                leaves.append(values.setdefault(key, (len(values), value))[0])
                if not isinstance(returned, np.ndarray):
                    places[type(returned), returned] = leaves[-1]
        return np.array(leaves, np.int32), Ratios.of([value for _, value in values.values()])

    def checked(self, returned: Any, where: Callable[[], str]) -> fmpq:
        low, high = self.bounds
        try:
            value = read("f", returned)
        except TooLarge:
            raise
        except ValueError:
            raise wrong(f"f {where()}", "a finite rational number", returned) from None
        if not low <= value <= high:
            raise wrong(f"f {where()}", f"within its bounds [{low}, {high}]", returned)
        return value


def _on(describe: Callable[[Any], str], argument: object) -> str:
    return f"on {describe(argument)}"


def _nested(table: Any) -> Any:
    """The table as lists in lists, with each number as its own array would print it."""
    if isinstance(table, list | tuple) and table and not np.isscalar(table[0]):
        return [_nested(row) for row in table]
    if getattr(table, "ndim", 0):
        return _nested(listed("the table", np.asanyarray(table)))
    return table


def _read_at_once(flat: Array, bounds: tuple[fmpq, fmpq]) -> tuple[Array, Ratios] | None:
    """None if some entry is at fault, or two are read as one number: that takes the slow way."""
    distinct, places = np.unique(flat, return_inverse=True)
    if not np.isfinite(distinct).all():
        return None
    values = Ratios.of_floats(distinct)
    is_rising = (values.top.array[1:] > values.top.array[:-1]).all()
    return (
        (places, values)
        if is_rising and bounds[0] <= values.item() and values.item(len(distinct) - 1) <= bounds[1]
        else None
    )


@dataclass(frozen=True, eq=False)
class Tabulated(Builder):
    leaves: Array
    values: Ratios

    @staticmethod
    def of(source: Distribution, table: Any, bounds: tuple[fmpq, fmpq]) -> Tabulated:
        # Through `object`, a list that mixes floats, text and long integers keeps each as typed.
        entries = table if isinstance(table, np.ndarray) else np.array(_nested(table), object)
        for labels in map(list, getattr(table, "axes", ())):
            if labels != list(source) and set(labels) == set(source):
                raise wrong(
                    "the table's labels", f"in the support's order, {brief(source.support)}", labels
                )
        if is_masked(entries):
            raise wrong("the table", "whole, with no entry masked", table)
        k, n = len(source), entries.ndim
        if entries.shape != (k,) * n:
            shape = f"({k},)*n, with an entry on each axis for each outcome in the support"
            raise wrong("the table's shape", shape, entries.shape)
        enforce("memory", 32 * entries.size, f"A table of {k}^{n} entries", COMPACT)
        flat = np.asarray(entries).ravel()

        def sequence(place: int) -> str:
            return brief(tuple(source.support[d] for d in np.unravel_index(place, entries.shape)))

        places: Array
        if flat.dtype.kind == "O":
            reader = Builder(source, n, bounds, flat.__getitem__)
            leaves, values = reader.tabulate(range(flat.size), sequence)
        elif (
            flat.dtype == float
            and flat.size > _MANY_FLOATS
            and (found := _read_at_once(flat, bounds))
        ):
            leaves, values = found
        else:
            if flat.dtype.kind == "b":
                distinct, places = np.array([False, True]), flat.view(np.uint8)
                distinct = distinct[int(flat.all()) : 1 + int(flat.any())]
                places = places - np.uint8(flat.all())
            elif flat.dtype.kind in "iu" and flat.min() >= 0 and flat.max() < 2**16:
                places, kept = number_keys(flat, int(flat.max()) + 1)
                distinct = flat.take(kept)
            else:
                distinct, places = np.unique(flat, return_inverse=True)
            reader = Builder(source, n, bounds, distinct.__getitem__)
            ids, values = reader.tabulate(
                range(len(distinct)), lambda j: sequence(int((places == j).argmax()))
            )
            leaves = places if len(ids) == values.shape[0] else ids.take(places)
        return Tabulated(source, n, bounds, tuple, leaves, values)

    @property
    def runs(self) -> int:
        return 0

    def graph(self) -> Graph:
        return self._tree(self.leaves, self.values)

    def evaluate(self, rows: Array) -> Ratios:
        place_values = len(self.source) ** np.arange(self.n - 1, -1, -1)
        return self.values[self.leaves.take(rows @ place_values)]

    def run(self, sequences: Iterable[Sequence[Any]]) -> Ratios:
        rows = [[self.source.position[block] for block in sequence] for sequence in sequences]
        return self.evaluate(np.array(rows, np.intp))

    @cached
    def _content(self) -> tuple[Any, ...]:
        values = self.values.tolist()
        entries = tuple(values[leaf] for leaf in self.leaves.tolist())
        return self.source.support, self.source.weights, self.n, self.bounds, entries

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tabulated) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)


@dataclass(frozen=True)
class Counted(Builder):
    """f depends only on how often each outcome occurs."""

    def argument(self, sequence: Sequence[Any]) -> Counter[Any]:
        """Outcomes come in the support's order, so that `most_common` breaks ties one way."""
        counts = Counter(sequence)
        return Counter({d: counts[d] for d in sorted(counts, key=self.source.position.__getitem__)})

    def _counters(self, counts: Array) -> Iterator[Counter[Any]]:
        for row in counts.tolist():
            counter: Counter[Any] = Counter.__new__(Counter)  # Counter() itself is slow
            dict.update(counter, [p for p in zip(self.source.support, row, strict=True) if p[1]])
            yield counter

    def evaluate(self, rows: Array) -> Ratios:
        size, k = len(rows), len(self.source)
        if k > self.n:
            return super().evaluate(rows)
        counts = np.bincount((rows + k * np.arange(size)[:, None]).ravel(), minlength=size * k)
        leaves, values = self.tabulate(self._counters(counts.reshape(size, k)))
        return values[leaves]

    @property
    def multisets(self) -> int:
        return _multisets(len(self.source), self.n)

    @property
    def runs(self) -> int:
        return self.multisets + self.repeats(self.multisets)

    @cached
    def _tails(self) -> Array:
        """A node is its tail sums: how many blocks lie past each outcome. In lexicographic order
        every layer is a head of the next.
        """
        k, n, count = len(self.source), self.n, self.multisets
        spend(min(count, 10**15) * (1 + k / 2))
        enforce("calls", count, self._what, "use a machine, or sample")
        enforce("memory", 48 * k * count + LAYER_BYTES * n, self._what, "use a machine, or sample")
        falling = chain.from_iterable(combinations_with_replacement(range(n, -1, -1), k - 1))
        return np.fromiter(falling, np.int32, count * (k - 1)).reshape(count, k - 1)[::-1]

    @property
    def _what(self) -> str:
        return f"Counting {len(self.source)} outcomes over {self.n:,} blocks"

    @cached
    def by_counts(self) -> tuple[Array, Ratios]:
        """f at each node of the last layer, as `tabulate` gives it."""
        counts = -np.diff(self._tails, axis=1, prepend=self.n, append=0)
        return without_unseeded_draws(
            lambda: self.tabulate_all(
                self._counters(counts),
                len(counts),
                lambda j: next(self._counters(counts[j : j + 1])),
            ),
            self.function,
        )

    def build(self) -> Graph:
        k, n, count = len(self.source), self.n, self.multisets
        spend(min(count, 10**15) * n / 20)
        instead = f"{ENCLOSE}, or sample" if k == 2 else "use a machine, or sample"
        enforce("calls", count, self._what, instead)
        enforce("memory", 4 * k * _multisets(k + 1, n) + 48 * k * count, self._what, instead)
        children = np.empty((k, count), np.intp)  # one table serves every layer
        children[0], jumps = np.arange(count), np.ones(n + 1, np.intp)
        for d in range(k - 1, 0, -1):
            children[d], jumps = jumps.take(self._tails[:, d - 1]), jumps.cumsum()
        children = children.cumsum(axis=0)
        blocks = Blocks.of(self.source)
        drafts = [Draft(children[:, : _multisets(k, i)], blocks) for i in range(n)]
        return merge(self.source.support, drafts, *self.by_counts)


def _multisets(kinds: int, size: int) -> int:
    return size_choose(size + kinds - 1, size)
