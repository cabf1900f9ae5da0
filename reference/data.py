"""Data sets as distributions over examples, and the way back to X and y."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from exact import Distribution
from exact.distribution import Immutable, as_outcome
from exact.errors import brief, listed, require_type, wrong


class Example(NamedTuple):
    """`x` is a tuple of features, with None for a missing one. A sparse row is a tuple of
    (column, value) pairs.
    """

    x: Any
    y: Any


class Table(Immutable):
    """A function given by its values: a hypothesis, a concept, a learner or an attack."""

    values: Mapping[Any, Any]

    def __init__(self, values: Mapping[Any, Any]) -> None:
        require_type("values", values, Mapping, "a mapping")
        vars(self)["values"] = dict(values)

    def __call__(self, *arguments: Any) -> Any:
        key = arguments[0] if len(arguments) == 1 else arguments
        if key not in self.values:
            raise wrong("the argument", "one that the table has a value for", key)
        return self.values[key]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.values == other.values

    def __hash__(self) -> int:
        return hash(frozenset(self.values.items()))

    def __repr__(self) -> str:
        return f"Table({brief(self.values)})"


def _is_sparse(X: Any) -> bool:
    return hasattr(X, "tocsr")


def matrix(name: str, X: Any) -> Any:
    """A private copy of X whose rows can be picked by position."""
    if _is_sparse(X):
        rows = X.tocsr(copy=True)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        return rows
    if hasattr(X, "iloc") or (isinstance(X, np.ndarray) and X.ndim):
        return np.array(X) if isinstance(X, np.ndarray) else copy.deepcopy(X)
    items = listed(name, X, ordered=True)
    try:
        array = np.array(items)
    except ValueError:
        raise wrong(name, "rows of one length", X) from None
    return np.array(items, object) if array.dtype.kind in "US" else array


def pick(X: Any, rows: Any) -> Any:
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


def instances(X: Any) -> Iterator[Any]:
    """Each row as a hashable value."""
    if _is_sparse(X):
        rows = X.tolil()
        return (tuple(zip(*row, strict=True)) for row in zip(rows.rows, rows.data, strict=True))
    plain = X.astype(object).where(X.notna(), None).to_numpy() if hasattr(X, "iloc") else X
    return map(_hashable, plain.tolist())


def _hashable(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return None if value != value else as_outcome(value)


class Examples(Distribution):
    """A distribution over the rows of X and y, which remembers the form that they came in."""

    X: Any
    y: Any
    rows: Any  # for each outcome, a row that holds it

    def to_arrays(self, training_set: Iterable[Any]) -> tuple[Any, Any]:
        """The X and y of a training set, such as one row of `sample`."""
        examples = listed("training_set", training_set, ordered=True)
        for example in examples:
            if example not in self:
                raise wrong("each example", "a row of the data", example)
        return self.at([self.position[example] for example in examples])

    def at(self, places: Any) -> tuple[Any, Any]:
        rows = self.rows[places]
        return pick(self.X, rows), self.y[rows]

    def __repr__(self) -> str:
        return f"<Examples: {len(self):,} distinct, from X of shape {self.X.shape}>"


def examples(X: Any, y: Any) -> Examples:
    """The uniform distribution over the rows of a data set. Repeated rows' masses add."""
    features, given = matrix("X", X), matrix("y", y)
    if given.shape[1:] not in ((), (1,)):
        raise wrong("y's shape", "one label for each row", given.shape)
    if features.shape[0] != given.shape[0] or not given.shape[0]:
        sizes = features.shape[0], given.shape[0]
        raise wrong("the lengths of X and y", "equal, and at least 1", sizes)
    names = [x[0] if given.ndim == 2 else x for x in instances(given)]
    if None in names:
        raise ValueError(f"y must have a label in every row; got none in row {names.index(None)}")
    labels = np.array(names, object if any(isinstance(x, str) for x in names) else None)
    pairs = list(map(Example, instances(features), names))
    counts, row = Counter(pairs), {pair: j for j, pair in enumerate(pairs)}
    data = object.__new__(Examples)
    data._fill(counts)
    vars(data).update(X=features, y=labels, rows=np.array([row[pair] for pair in counts]))
    return data


def labelled(data: Distribution) -> Distribution:
    require_type("data", data, Distribution, "a Distribution over examples, such as examples(X, y)")
    for example in data:
        if not isinstance(example, tuple) or len(example) != 2:
            raise wrong("each outcome of the data", "a pair (x, y)", example)
    return data
