"""Many turns' trees, laid out so that each kind of step is one operation on a whole layer.

Trees of one shape form a band. A band's values are an array with a row for each of its trees and
a column for each node of the layer.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np
from flint import fmpq

from exact.arithmetic import Array, Boxed, Curve, Ints, Numbers, Ratios, Rounded
from exact.caching import cached
from exact.graph.layers import Blocks
from exact.graph.turns import Compiler, Kind, Tree
from exact.meter import spend


@dataclass(eq=False)
class Part:
    """The children of a band's trees that lie in one earlier band."""

    band: int
    branches: Array  # their places among each tree's children
    rows: Array  # [branch, tree] is that child's row in its band. One column if all trees share it
    is_whole_band: bool  # the rows are all of that band's, in their order
    weight: Any  # for one branch of a toss or a draw, its probability
    last: tuple[Blocks | None, Any] = (None, None)  # a source, and the branches' chances under it

    def of(self, values: Numbers) -> Numbers:
        """The children's values. A lone branch has no axis of its own."""
        if self.is_whole_band and len(self.rows) == 1:
            return values
        if self.is_whole_band and isinstance(values, Rounded):
            return values[:, None]
        return values.take(self.rows if len(self.rows) > 1 else self.rows[0])


@dataclass(eq=False)
class Band:
    kind: Kind
    odds: tuple[Any, ...]
    first: int  # trees are numbered through the bands, and this is the number of its first
    children: Array  # [branch, tree] is the child's number
    parts: list[Part]

    @cached
    def weights(self) -> Any:
        """The probability of each branch of a toss or a draw."""
        if isinstance(self.odds[0], Curve):
            return Boxed(np.array(self.odds, object))
        return Ratios(Ints.of([odd for odd in self.odds if odd]), fmpq(1, sum(self.odds)))

    def chances(self, honest: Blocks) -> Any:
        """The same with a column for each node, or one for all. An honest draw has the source's."""
        if self.kind is Kind.HONEST:
            return honest.weights[list(self.odds)]
        return self.weights.reshape(-1, 1)

    def mean(self, part: Part, values: Numbers, honest: Blocks) -> Numbers:
        """A part's share of the mean."""
        is_lone = len(part.rows) == 1
        if self.kind is Kind.HONEST and honest.even:
            return (values if is_lone else values.sum()) * honest.weights.scale
        if self.kind is not Kind.HONEST and is_lone:
            share: Numbers = values * part.weight
            return share
        if part.last[0] is not honest:  # under a product it is the same in every layer
            part.last = (
                honest,
                self.chances(honest)[part.branches if is_lone else part.branches[:, None]],
            )
        weighed: Numbers = values * part.last[1]
        return weighed if is_lone else weighed.sum()


class Board:
    """Band 0 holds the ends. Each other band comes after those of its children."""

    def __init__(self, roots: Sequence[Tree]) -> None:
        by_shape: dict[int, list[Tree]] = {}
        for tree in every_subtree(roots):
            by_shape.setdefault(tree.shape, []).append(tree)
        groups = [by_shape[shape] for shape in sorted(by_shape)]
        number = {tree: j for j, tree in enumerate(chain.from_iterable(groups))}
        self.size, self.firsts = len(number), [number[group[0]] for group in groups]
        spend(100 + 3 * self.size)
        self.roots = np.array([number[root] for root in roots])
        self.blocks = np.array([end.block for end in groups[0]])
        self.states = np.array([end.state for end in groups[0]])
        band_of = {group[0].shape: band for band, group in enumerate(groups)}
        self.bands = [Band(Kind.END, (), 0, np.empty((0, len(groups[0])), int), [])]
        for trees in groups[1:]:
            children = np.array([[number[child] for child in tree.children] for tree in trees]).T
            bands = np.array([band_of[child.shape] for child in trees[0].children])
            parts = [
                self._part(band, len(groups[band]), trees[0], children, bands)
                for band in sorted(set(bands.tolist()))
            ]
            self.bands.append(Band(trees[0].kind, trees[0].odds, number[trees[0]], children, parts))
        gathered = [part.rows.size for band in self.bands for part in band.parts]
        self.cost = max([len(self.blocks), *gathered])  # the most rows that are held at once
        self.root_bands = sorted({band_of[root.shape] for root in roots})
        # The root bands' rows, one after another, hold each root at this place.
        kept = {tree: j for j, tree in enumerate(t for b in self.root_bands for t in groups[b])}
        self.root_rows, self.height = np.array([kept[root] for root in roots]), len(kept)

    def _part(self, band: int, height: int, tree: Tree, children: Array, bands: Array) -> Part:
        branches = np.flatnonzero(bands == band)
        rows = children[branches] - self.firsts[band]
        is_whole = 1 in rows.shape and rows.ravel().tolist() == list(range(height))
        odds = [odd for odd in tree.odds if odd] if tree.kind in (Kind.TOSS, Kind.DRAW) else []
        weight = fmpq(1) * odds[branches[0]] / sum(odds) if odds else fmpq(1)
        return Part(
            band, branches, rows[:, :1] if (rows == rows[:, :1]).all() else rows, is_whole, weight
        )

    def evaluate(
        self, below: Any, places: Array, honest: Blocks, picks: dict[int, Array] | None = None
    ) -> Any:
        """The root bands' values, flat. `below[places[end, node]]` is the value of an end.

        `picks` gets the first best option of each choice, by band.
        """
        found = [below.take(places)]
        for band in self.bands[1:]:
            value = None
            for part in band.parts:
                children = part.of(found[part.band])
                if band.kind is Kind.CHOICE:
                    best = children.max() if len(part.rows) > 1 else children
                    value = best if value is None else value.maximum(best)
                else:
                    share = band.mean(part, children, honest)
                    value = share if value is None else value + share
            found.append(value)
            if picks is not None and band.kind is Kind.CHOICE:
                options = [part.of(found[part.band]) for part in band.parts]
                picks[len(found) - 1] = _first_best(band, options, found[-1])
        return type(below).joined([found[band] for band in self.root_bands])


def _first_best(band: Band, options: list[Ratios], best: Ratios) -> Array:
    count = len(band.children)
    firsts = [
        np.where(values < best, count, part.branches[:, None, None]).min(axis=0)
        for part, values in zip(band.parts, options, strict=True)
    ]
    return np.asarray(reduce(np.minimum, firsts), np.min_scalar_type(count))


def every_subtree(roots: Iterable[Tree]) -> list[Tree]:
    trees = list(dict.fromkeys(roots))
    seen = set(trees)
    for tree in trees:
        for child in tree.children:
            if child not in seen:
                seen.add(child)
                trees.append(child)
    return trees


class Simplifier:
    """Gives a tree with the same best value and fewer operations."""

    def __init__(self, compiler: Compiler) -> None:
        self.fork = compiler.fork
        self._known: dict[Tree, Tree] = {}
        self._options: dict[Tree, frozenset[Tree]] = {}
        self._choices: dict[frozenset[Tree], Tree] = {}

    def __call__(self, tree: Tree) -> Tree:
        if tree.kind is Kind.END:
            return tree
        if tree not in self._known:
            children = tuple(map(self, tree.children))
            is_choice = tree.kind is Kind.CHOICE
            self._known[tree] = (
                self._choice(children) if is_choice else self._chance(tree, children)
            )
        return self._known[tree]

    def _choice(self, options: tuple[Tree, ...]) -> Tree:
        """Order does not matter, and neither does an option that another one offers too."""
        offers = [self._options[option] for option in options if option in self._options]
        kept = [x for x in dict.fromkeys(options) if not any(x in offer for offer in offers)]
        if len(kept) == 1:
            return kept[0]
        if (key := frozenset(kept)) not in self._choices:
            self._choices[key] = self.fork(
                Kind.CHOICE, (), tuple(sorted(kept, key=lambda x: x.shape))
            )
            self._options[self._choices[key]] = key
        return self._choices[key]

    def _chance(self, tree: Tree, children: tuple[Tree, ...]) -> Tree:
        """A draw that changes nothing goes, and a toss that always follows it is made first."""
        first = children[0]
        if all(child is first for child in children):
            return first
        if all(child.kind is Kind.TOSS and child.odds == first.odds for child in children):
            sides = zip(*(child.children for child in children), strict=True)
            return self.fork(
                Kind.TOSS, first.odds, tuple(self._chance(tree, side) for side in sides)
            )
        return self.fork(tree.kind, tree.odds, children)
