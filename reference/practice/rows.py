"""The forms that X comes in, and its rows as hashable values."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np

from exact import NAN, as_outcome, extra, listed, wrong
from exact.arithmetic import Array


def is_sparse(X: Any) -> bool:
    return hasattr(X, "tocsr")


def is_pandas(X: Any) -> bool:
    return hasattr(X, "iloc")


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns")


def narwhal(frame: Any) -> Any:
    """A data frame of any library but pandas, behind one interface."""
    return extra("narwhals", "sklearn").from_native(frame, eager_only=True)


def matrix(name: str, X: Any) -> Any:
    """A private copy of X whose rows can be picked by position."""
    if is_sparse(X):
        rows = X.tocsr(copy=True)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        return rows
    if is_pandas(X):
        return copy.deepcopy(X)
    if is_frame(X):
        return narwhal(X).clone().to_native()
    if isinstance(X, np.ma.MaskedArray) and np.ma.is_masked(X):
        X = np.ma.filled(X.astype(float if X.dtype.kind in "biuf" else object), np.nan)
    if hasattr(X, "__array__") and np.ndim(X):
        return copy.deepcopy(np.asarray(X))
    items = copy.deepcopy(listed(name, X, ordered=True))
    try:
        array = np.array(items)
    except ValueError:  # rows of several lengths, such as lists of words
        return np.fromiter(items, object, len(items))
    return np.array(items, object) if array.dtype.kind in "US" else array


def pick(X: Any, rows: Array) -> Any:
    """A copy of these rows, which an estimator is free to change."""
    if isinstance(X, np.ndarray) and X.dtype == object and X.ndim == 1:
        return np.fromiter(map(copy.deepcopy, X[rows]), object, len(rows))
    if isinstance(X, np.ndarray) or is_sparse(X):
        return X[rows]
    return extra("sklearn.utils", "sklearn")._safe_indexing(X, rows)


def renumbered(X: Any) -> Any:
    """Rows that were picked more than once get index labels of their own."""
    return X.reset_index(drop=True) if is_pandas(X) else X


def column(X: Any, j: int) -> Array:
    if not is_frame(X):
        return np.asarray(X[:, j])
    return np.asarray(X.iloc[:, j] if is_pandas(X) else narwhal(X)[:, j].to_numpy())


def with_columns(X: Any, columns: Sequence[int], bits: Array) -> Any:
    """A copy with these bits in these columns, each of which keeps its type."""
    if not is_frame(X):
        X = X.copy()
        X[:, columns] = bits
        return X
    if is_pandas(X):
        X = X.copy()
        for j, new in zip(columns, bits.T, strict=True):
            X.isetitem(j, _zero_and_one(X.iloc[:, j]).take(new))
        return X
    frame, library = narwhal(X), extra("narwhals", "sklearn")
    for j, new in zip(columns, bits.T, strict=True):
        name = frame.columns[j]
        series = library.new_series(name, new, backend=frame.implementation)
        frame = frame.with_columns(series.cast(frame.schema[name]))
    return frame.to_native()


def _zero_and_one(series: Any) -> Any:
    """As a pandas array of the column's own type."""
    both, kind = type(series)([0, 1]), series.dtype
    if hasattr(kind, "categories"):
        if not {0, 1} <= set(kind.categories):
            raise wrong(f"the categories of {series.name!r}", "both 0 and 1", list(kind.categories))
        both = both.astype(kind.categories.dtype)
    return both.astype(kind).array


def instances(X: Any) -> Iterator[Any]:
    """Each row as a hashable value."""
    if is_sparse(X):
        rows = X.tolil()
        return map(hashable, map(list, map(zip, rows.rows, rows.data)))
    if is_pandas(X):
        return map(hashable, X.astype(object).to_numpy().tolist())
    return map(hashable, narwhal(X).rows() if is_frame(X) else X.tolist())


class Named(tuple[Any, ...]):
    """A row that remembers the names of its columns."""

    names: tuple[Any, ...] = ()

    @staticmethod
    def of(values: Any, names: tuple[Any, ...]) -> Named:
        row = Named(values)
        row.names = names
        return row


def names_of(row: Any) -> tuple[Any, ...]:
    """Of a frame's columns, or of the entries of a Series, a named tuple or a Named row."""
    if is_frame(row) or is_pandas(row):
        return tuple(row.columns if is_frame(row) else row.index)
    return tuple(row.names if isinstance(row, Named) else getattr(row, "_fields", ()))


class _Record(dict[Any, Any]):
    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def hashable(value: Any) -> Any:
    if type(value) in (int, str, bool):
        return value
    if type(value) in (list, tuple, Named) or isinstance(value, np.ndarray):
        return tuple(map(hashable, listed("a row", value)))
    if isinstance(value, Mapping):
        return _Record((key, hashable(item)) for key, item in value.items())
    if isinstance(value, Set):
        return frozenset(value)
    is_na = not isinstance(value == value, bool | np.bool_)  # pandas' NA, on which `if` raises
    return NAN if is_na else as_outcome(value)


def is_missing(value: Any) -> bool:
    return value is None or bool(value != value)
