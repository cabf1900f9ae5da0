"""Decision lists, trees and CNF as plain data, with the JMLR paper's definitions about them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple, TypeAlias

from hypothesis import strategies as st

from exact import spend
from exact.cube import Formula, joined
from reference import Bit, DecisionList

Literal: TypeAlias = tuple[int, int]  # a bit, and the value that makes it true
Literals: TypeAlias = tuple[Literal, ...]
Rules: TypeAlias = Sequence[tuple[Literals, int]]  # each term and its label; the last is empty
Tree: TypeAlias = Any  # a label, or (bit, the tree where it is 0, the tree where it is 1)
CNF: TypeAlias = frozenset[frozenset[Literal]]


def literals(n: int, *, monotone: bool = False) -> st.SearchStrategy[Literal]:
    return st.tuples(st.integers(0, n - 1), st.just(1) if monotone else st.integers(0, 1))


def terms(n: int, most: int, *, monotone: bool = False) -> st.SearchStrategy[Literals]:
    """Of at least one literal, each on a bit of its own."""
    drawn = literals(n, monotone=monotone)
    return st.lists(drawn, min_size=1, max_size=most, unique_by=lambda x: x[0]).map(tuple)


def decision_lists(n: int, k: int, *, monotone: bool = False) -> st.SearchStrategy[Rules]:
    rules = st.lists(st.tuples(terms(n, k, monotone=monotone), st.integers(0, 1)), max_size=5)
    return st.builds(lambda first, default: [*first, ((), default)], rules, st.integers(0, 1))


def trees(n: int) -> st.SearchStrategy[Tree]:
    bits = st.integers(0, n - 1)
    return st.recursive(st.integers(0, 1), lambda sub: st.tuples(bits, sub, sub), max_leaves=12)


def _formulas(some: Iterable[Literal]) -> list[Formula]:
    return [Bit(bit) if value else ~Bit(bit) for bit, value in some]


def conjunction(term: Iterable[Literal]) -> Formula:
    return joined("&", _formulas(term))


def disjunction(clause: Iterable[Literal]) -> Formula:
    return joined("|", _formulas(clause))


def of_rules(rules: Rules) -> Formula:
    return DecisionList([(conjunction(term), label) for term, label in rules[:-1]], rules[-1][1])


def of_tree(tree: Tree) -> Formula:
    if tree in (0, 1):
        return DecisionList([], tree)
    bit, if_0, if_1 = tree
    return DecisionList([(Bit(bit), of_tree(if_1))], of_tree(if_0))


def negated(some: Iterable[Literal]) -> frozenset[Literal]:
    return frozenset((bit, 1 - value) for bit, value in some)


def clash(some: frozenset[Literal]) -> bool:
    """Whether they hold a literal and its negation."""
    return not some.isdisjoint(negated(some))


class Node(NamedTuple):
    depth: int
    label: int
    activated_by: CNF


def _units(term: Iterable[Literal]) -> CNF:
    return frozenset(frozenset([literal]) for literal in term)


def nodes_of(rules: Rules) -> Iterator[Node]:
    """Definition 15: x activates a node if it meets that node's term, and no earlier one."""
    for place, (term, label) in enumerate(rules):
        yield Node(place + 1, label, _units(term) | {negated(t) for t, _ in rules[:place]})


def leaves_of(tree: Tree, path: Literals = ()) -> Iterator[Node]:
    if tree in (0, 1):
        yield Node(len(path), tree, _units(path))
    else:
        for value in 0, 1:
            yield from leaves_of(tree[1 + value], (*path, (tree[0], value)))


def disagreements(ones: Iterable[Node], others: Iterable[Node]) -> Iterator[tuple[int, CNF]]:
    """For each two nodes with different labels, the larger depth, and what activates both."""
    for one, other in product(ones, others):
        spend(5)
        if one.label != other.label:
            yield max(one.depth, other.depth), one.activated_by | other.activated_by


def first_disagreement(ones: Iterable[Node], others: Iterable[Node]) -> tuple[int, Literals] | None:
    """The least d at which two 1-decision lists or trees are not consistent (Definition 16), and
    the literals of a disagreement there.
    """
    found = ((d, frozenset[Literal]().union(*units)) for d, units in disagreements(ones, others))
    return min(((d, tuple(sorted(cube))) for d, cube in found if not clash(cube)), default=None)


def closure(formula: CNF) -> CNF:
    """Res*: with all resolvents, and theirs."""
    while True:
        spend(3 * len(formula) ** 2)
        pairs = product(formula, repeat=2)
        more = {(a - {x}) | (b - negated([x])) for a, b in pairs for x in a & negated(b)}
        if more <= formula:
            return formula
        formula |= more


def least_cover(formula: CNF) -> int | None:
    """The fewest literals of which each clause holds one. With an empty clause there is none."""
    used = sorted(frozenset[Literal]().union(*formula))
    for size in range(0 if frozenset() not in formula else len(used) + 1, len(used) + 1):
        for cover in combinations(used, size):
            spend(2)
            if not any(clause.isdisjoint(cover) for clause in formula):
                return size
    return None
