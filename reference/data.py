"""Data sets as distributions over examples, and the way back to X and y."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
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
    outcome = as_outcome(value)
    present = outcome == outcome  # false for NaN, and not a Boolean for pandas' NA
    return outcome if isinstance(present, bool | np.bool_) and present else None


def _frame_like(X: Any, values: list[Any]) -> Any:
    """One row with X's columns, each of X's type where that keeps the value."""
    frame = type(X)([values], columns=X.columns, dtype=object)
    for j, dtype in enumerate(X.dtypes):
        given = frame.iloc[:, j]
        frame.isetitem(j, given.infer_objects())
        with suppress(ValueError, TypeError):
            if list(instances(cast := given.astype(dtype))) == list(instances(given)):
                frame.isetitem(j, cast)
    return frame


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

    def row_like(self, x: Any) -> Any:
        """One instance as a one-row X of the data's own kind."""
        X = self.X
        if hasattr(X, "columns") and hasattr(x, "keys"):
            if missing := [column for column in X.columns if column not in x]:
                raise ValueError(f"the target must have X's columns; it lacks {brief(missing)}")
            x = (
                x[list(X.columns)].astype(object)
                if hasattr(x, "iloc")
                else [x[c] for c in X.columns]
            )
        if _is_sparse(X) and isinstance(x, tuple) and all(isinstance(v, tuple) for v in x):
            x = [dict(x).get(column, 0) for column in range(X.shape[1])]
        row = np.array(x.toarray() if _is_sparse(x) else x, object)
        if row.shape not in (X.shape[1:], (1, *X.shape[1:])):
            raise wrong("the target's shape", f"that of a row of X, {X.shape[1:]}", row.shape)
        row = row.reshape(1, *X.shape[1:])
        if _is_sparse(X):
            return type(X)(row.astype(float))
        (instance,) = instances(row)
        for place, example in enumerate(self):
            if example.x == instance:  # the row itself has every type and missing value right
                return self.at([place])[0]
        np.place(row, [_hashable(value) is None for value in row.flat], np.nan)
        if hasattr(X, "columns"):
            return _frame_like(X, row[0].tolist())
        return row if X.dtype == object else matrix("the target", row)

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
