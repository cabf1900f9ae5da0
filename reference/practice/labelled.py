"""A classifier with labelled rows, and the bits of those that an adversary may flip."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from exact import as_outcome, brief, enforce, listed, spend, wrong
from exact.arithmetic import Array
from exact.cube import (
    BATCH_BITS,
    AnyConcept,
    BallSearch,
    Concept,
    Formula,
    Search,
    as_bits,
    bit_names,
    calls,
    is_model,
    labels_of,
    predictions,
    require_row_by_row,
)
from reference.practice.data import labels_for, require_like_labels
from reference.practice.rows import (
    column,
    instances,
    is_frame,
    is_sparse,
    matrix,
    pick,
    renumbered,
    with_columns,
)

Columns: TypeAlias = str | int | Iterable[Hashable]
_MODEL = "the model"


class Labelled(ABC):
    """`points` has a row of bits for each label."""

    def __init__(
        self, model: AnyConcept, X: Any, y: Any, points: Array, dtype: DTypeLike = np.int64
    ) -> None:
        self.points, self.n = points, points.shape[1]
        features = getattr(model, "feature_names_in_", ()) if bit_names("X", X) else ()
        self.h = Concept(_MODEL, model, len(features) or X.shape[1], dtype)
        self.is_boolean = isinstance(self.h.given, Formula) or self.h.is_array
        self.order = _columns_read(self.h, X)
        self.labels = self._labels(model, labels_for(points, y))

    @abstractmethod
    def search(self, radius: int, rows: Array | None = None) -> BallSearch:
        """Of these rows, or else of all."""

    @abstractmethod
    def as_given(self, points: Array) -> Any:
        """X, with other bits."""

    @abstractmethod
    def _answers(self) -> Array:
        """What the model says of X."""

    def _labels(self, model: AnyConcept, names: list[object]) -> Array:
        if self.is_boolean:
            return as_bits("each label of a Boolean concept", names)
        has_tags = hasattr(model, "__sklearn_tags__")
        if has_tags and model.__sklearn_tags__().estimator_type != "classifier":
            raise wrong(_MODEL, "a classifier", model)
        said = model.classes_ if hasattr(model, "classes_") else self._answers()
        require_like_labels("y's labels", set(map(as_outcome, said)), "the model's", set(names))
        return np.fromiter(names, object, len(names))


def labelled(model: AnyConcept, X: Any, y: Any, flip: Columns | None) -> Labelled:
    if is_sparse(X):
        enforce("memory", 10 * X.shape[0] * X.shape[1], "X as a dense array", "use fewer rows")
        X = X.toarray()
    if flip is not None:
        return _SomeColumns(model, matrix("X", X), y, flip)
    try:
        points = as_bits("the entries of X", X)
    except ValueError as error:
        advice = "If only some columns are bits, list them in flip=[...], and the others are kept"
        raise ValueError(f"{error}. {advice}") from None
    _require_table(points)
    own = np.asarray(X).dtype  # nearest neighbours break their ties by it
    dtype = np.int64 if own.hasobject else own
    return _AllColumns(model, X if is_frame(X) else points, y, _as_points(points), dtype)


class _AllColumns(Labelled):
    def search(self, radius: int, rows: Array | None = None) -> BallSearch:
        chosen = slice(None) if rows is None else rows
        return Search(self.h, self.labels[chosen], self._as_read()[chosen], radius)

    def as_given(self, points: Array) -> Array:
        return (points if self.order is None else points[:, np.argsort(self.order)]).astype(int)

    def _answers(self) -> Array:
        return self.h.answers(self._as_read())

    def _as_read(self) -> Array:
        return self.points if self.order is None else self.points.take(self.order, axis=1)


class _SomeColumns(Labelled):
    """The model is asked about whole rows, in X's own form."""

    def __init__(self, model: AnyConcept, X: Any, y: Any, flip: Columns) -> None:
        _require_table(X)
        self.X, self.columns = X, _columns_to_flip(X, flip)
        super().__init__(model, X, y, _bits_in(X, self.columns))
        said = self._ask(with_columns(X, self.columns, self.points))
        require_row_by_row(_MODEL, said, lambda rows: self.answers(rows, self.points[rows]))

    def search(self, radius: int, rows: Array | None = None) -> BallSearch:
        return _RowSearch(self, np.arange(len(self.points)) if rows is None else rows, radius)

    def as_given(self, points: Array) -> Any:
        return with_columns(self.X, self.columns, points)

    def _answers(self) -> Array:
        return self.answers(np.arange(len(self.points)), self.points)

    def answers(self, rows: Array, points: Array) -> Array:
        """What the model says of these rows, with these bits in them."""
        batch = max(1, BATCH_BITS // self.X.shape[1])
        parts = [slice(start, start + batch) for start in range(0, len(rows), batch)]
        tables = (
            with_columns(renumbered(pick(self.X, rows[x])), self.columns, points[x]) for x in parts
        )
        said = list(map(self._ask, tables))
        return np.concatenate(said) if said else np.zeros(0, bool)

    def _ask(self, table: Any) -> Array:
        if self.order is not None:
            table = table[list(self.h.names)]
        if self.is_boolean:
            return self.h.on(_as_points(as_bits("the columns that a Boolean concept reads", table)))
        if is_model(self.h.given):
            return predictions(_MODEL, self.h.given, table)
        spend(10 * len(table))
        return calls(_MODEL, self.h.given, lambda: instances(table))


class _RowSearch(BallSearch):
    def __init__(self, data: _SomeColumns, chosen: Array, radius: int) -> None:
        self.data, self.chosen = data, chosen
        super().__init__(data.points[chosen], radius)

    def _are_errors(self, rows: Array, near: Array) -> Array:
        rows = self.chosen[rows]
        return np.asarray(self.data.answers(rows, near) != self.data.labels[rows])


def _require_table(X: Any) -> None:
    if len(X.shape) != 2:
        raise wrong("X's shape", "(rows, bits)", X.shape)


def _as_points(bits: Array) -> Array:
    return np.ascontiguousarray(bits).view(np.uint8)


def _columns_to_flip(X: Any, flip: Columns) -> list[int]:
    """A frame's columns go by their labels, and an array's by number."""
    labels = labels_of(X) or list(range(X.shape[1]))
    wanted = listed("flip", [flip] if isinstance(flip, str | int | np.integer) else flip)
    if not wanted or isinstance(flip, Mapping):
        raise wrong("flip", "a list of at least one column", flip)
    for label in wanted:
        is_label = isinstance(label, Hashable) and not isinstance(label, bool | np.bool_)
        if not is_label or labels.count(label) != 1:
            raise wrong("each of flip", f"exactly one of X's columns, {brief(labels)}", label)
    if len(set(wanted)) < len(wanted):
        raise wrong("flip", "a list of different columns, not a mask", wanted)
    return sorted(map(labels.index, wanted))


def _bits_in(X: Any, columns: list[int]) -> Array:
    labels = labels_of(X) or range(X.shape[1])
    try:
        bits = [as_bits(f"the column {brief(labels[j])}", column(X, j)) for j in columns]
    except ValueError as error:
        advice = "Recode it as 0 and 1 before the model is fitted, or leave it out of flip"
        raise ValueError(f"{error}. {advice}") from None
    return _as_points(np.column_stack(bits))


def _columns_read(model: Concept, X: Any) -> list[int] | None:
    """Where each of the model's features is among the columns, if both have names."""
    features, place = model.names, {name: j for j, name in enumerate(bit_names("X", X))}
    if not (features and place):
        return None
    if set(place) != set(features) or len(place) < X.shape[1]:
        other = sorted(set(place) ^ set(features), key=str)
        raise ValueError(
            f"X must have the model's columns, once each; they differ in {brief(other)}"
        )
    return [place[name] for name in features]
