"""Data sets as distributions over examples, and the way back to X and y."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from itertools import islice, product
from typing import Any, NamedTuple, cast

import numpy as np
from attrs import frozen

from exact import Distribution, as_outcome, brief, cached, extra, listed, whole, wrong
from exact.arithmetic import Array
from reference.practice.rows import (
    Named,
    hashable,
    instances,
    is_frame,
    is_missing,
    is_pandas,
    is_sparse,
    matrix,
    names_of,
    narwhal,
    pick,
)
from reference.tampering.learning import zero_one


class Example(NamedTuple):
    """`x` is a tuple of features. A sparse row is a tuple of (column, value) pairs.

    >>> data = examples([[0], [1]], ["a", "b"])
    >>> data.row(1)
    Example(x=(1,), y='b')
    """

    x: Any
    y: Any


def _frame_like(X: Any, values: list[Any]) -> Any:
    """One row with X's columns, each of X's type where that keeps the value."""
    if not is_pandas(X):
        theirs, library = narwhal(X), extra("narwhals", "sklearn")
        columns = {name: [value] for name, value in zip(theirs.columns, values, strict=True)}
        row = library.from_dict(columns, backend=theirs.implementation)
        cast = row.select(library.col(name).cast(kind) for name, kind in theirs.schema.items())
        return (cast if list(instances(cast)) == list(instances(row)) else row).to_native()
    frame = type(X)([values], columns=X.columns, dtype=object)
    for j, dtype in enumerate(X.dtypes):
        given = frame.iloc[:, j]
        frame.isetitem(j, given.infer_objects())
        with suppress(ValueError, TypeError, OverflowError):
            if list(instances(cast := given.astype(dtype))) == list(instances(given)):
                frame.isetitem(j, cast)
    return frame


def _features(X: Any, x: Any) -> Any:
    """A target's features, in the order of X's columns."""
    if is_frame(x):
        names = x.columns if is_pandas(x) else narwhal(x).columns
        if len(rows := list(instances(x))) != 1:
            raise wrong("the target", "one row", x.shape)
        x = dict(zip(names, rows[0], strict=True)) if is_frame(X) else rows[0]
    if is_frame(X) and isinstance(x, tuple) and set(names_of(x)) == set(X.columns):
        x = dict(zip(names_of(x), x, strict=True)) if names_of(x) != names_of(X) else x
    if is_frame(X) and hasattr(x, "keys"):
        columns = X.columns if is_pandas(X) else narwhal(X).columns
        if missing := [column for column in columns if column not in x]:
            raise ValueError(f"the target must have X's columns; it lacks {brief(missing)}")
        return [x[column] for column in columns]
    if is_sparse(X) and isinstance(x, tuple) and all(isinstance(v, tuple) for v in x):
        return [dict(x).get(column, 0) for column in range(X.shape[1])]
    return x.toarray() if is_sparse(x) else matrix("the target", x) if np.ma.is_masked(x) else x


@frozen(eq=False, repr=False, slots=False)
class Examples(Distribution):
    """A distribution over the rows of X and y, which remembers the form that they came in.

    >>> data = examples([[0], [1]], ["a", "b"])
    >>> X, y = data.to_arrays([data.row(1), data.row(1)])
    >>> X.tolist(), y.tolist()
    ([[1], [1]], ['b', 'b'])
    """

    X: Any
    y: Any
    rows: Any  # for each outcome, a row of these that holds it
    given_rows: tuple[Any, ...]  # the outcome of each row that the user gave

    def row(self, j: int) -> Any:
        """Row j as an outcome, such as an attack may play. Rows count by position, from 0."""
        if (j := whole("the row", j)) >= len(self.given_rows) or self.given_rows[j] not in self:
            raise wrong(
                "the row", f"one of the data's, of which {len(self.given_rows):,} were given", j
            )
        return self.given_rows[j]

    def row_numbers(self, outcomes: Any) -> Any:
        """The first row that holds an outcome, or each of an array of them, as `sample` gives."""
        if not isinstance(outcomes, np.ndarray):
            is_one = isinstance(outcomes, tuple) and outcomes in self
            return (
                self._row_number(outcomes)
                if is_one
                else np.array(list(map(self._row_number, outcomes)), int)
            )
        return np.vectorize(self._row_number, [int])(outcomes)

    def _row_number(self, example: Any) -> int:
        if example not in self:
            raise wrong("each example", "a row of the data", example)
        return self._first_rows[example]

    @cached
    def _first_rows(self) -> dict[Any, int]:
        return {example: j for j, example in reversed(list(enumerate(self.given_rows)))}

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

    def given(self, event: Callable[[Any], object]) -> Examples:
        """The rows on which an event holds."""
        kept = super().given(event)
        rows = self.rows[[self.position[example] for example in kept]]
        return _examples(kept, self.X, self.y, rows, self.given_rows)

    def map(self, function: Callable[[Any], Hashable]) -> Distribution:
        """If only labels change, the result keeps the form of X."""
        law, row = super().map(function), {e.x: j for e, j in zip(self, self.rows, strict=True)}
        if not all(isinstance(e, tuple) and len(e) == 2 and e[0] in row for e in law):
            return law
        X = pick(self.X, np.array([row[x] for x, _ in law]))
        y = _labels([label for _, label in law])
        images = dict(
            zip(self, (Example(*e) for e in self._each(cast(Any, function))), strict=True)
        )
        given_rows = tuple(map(as_outcome, map(images.get, self.given_rows)))
        return _examples(law.map(Example._make), X, y, np.arange(len(law)), given_rows)

    def row_like(self, x: Any) -> Any:
        """One instance as a one-row X of the data's own kind."""
        X = self.X
        if len(X.shape) == 1 and not (is_pandas(x) or isinstance(x, np.ndarray)):
            row = np.fromiter([x], object, 1)  # text, a record or a list of words
        else:
            row = np.array(_features(X, x), object)
        if row.shape not in (X.shape[1:], (1, *X.shape[1:])):
            raise wrong("the target's shape", f"that of a row of X, {X.shape[1:]}", row.shape)
        row = row.reshape(1, *X.shape[1:])
        if is_sparse(X):
            return type(X)(row.astype(float))
        (instance,) = instances(row)
        for place, example in enumerate(self):
            if (example.x,) == (instance,):  # the row itself has every type right
                return self.at([place])[0]
        if is_frame(X):
            return _frame_like(X, row[0].tolist())
        if X.dtype == object:
            return row
        np.place(row, [is_missing(hashable(value)) for value in row.flat], np.nan)
        return matrix("the target", row.tolist())

    def rows_like(self, test: Distribution) -> Any:
        """The instances of a test set, as an X of the data's own kind and columns."""
        X, theirs = self.X, as_examples(test).at(slice(None))[0]
        if theirs.shape[1:] != X.shape[1:]:
            raise wrong(
                "the shape of a test row", f"that of a row of X, {X.shape[1:]}", theirs.shape[1:]
            )
        names = names_of(theirs if is_frame(theirs) else test.support[0][0])
        if is_frame(X) and is_frame(theirs) and (other := set(names) ^ set(X.columns)):
            raise ValueError(f"the test set must have X's columns; they differ in {brief(other)}")
        if set(names) == set(ours := names_of(self.support[0].x)) and names != ours:
            theirs = (
                theirs[list(ours)] if is_frame(theirs) else theirs[:, list(map(names.index, ours))]
            )
        if is_sparse(X):
            return type(X)(theirs if is_sparse(theirs) else np.asarray(theirs, float))
        if is_frame(X) and type(theirs) is type(X):
            return theirs
        plain = theirs.toarray() if is_sparse(theirs) else np.asarray(theirs)
        if not is_frame(X):
            return plain
        columns = dict(zip(X.columns, plain.T.tolist(), strict=True))
        return (
            type(X)(columns)
            if is_pandas(X)
            else extra("narwhals", "sklearn")
            .from_dict(columns, backend=narwhal(X).implementation)
            .to_native()
        )

    def __repr__(self) -> str:
        return f"<Examples: {len(self):,} distinct, from X of shape {self.X.shape}>"


def examples(X: Any, y: Any) -> Examples:
    """The uniform distribution over the rows of a data set. Repeated rows' masses add.

    >>> examples([[0], [0], [1]], ["a", "a", "b"])[(0,), "a"]
    2/3
    """
    features = matrix("X", X)
    names = labels_for(features, y)
    columns = names_of(X if is_frame(X) else X[0] if isinstance(X, list | tuple) else ())
    rows_given = (
        (Named.of(x, columns) for x in instances(features)) if columns else instances(features)
    )
    pairs = list(map(Example, rows_given, names))
    law, row = Distribution.uniform(pairs), {pair: j for j, pair in enumerate(pairs)}
    rows = np.array([row[pair] for pair in law])
    return _examples(law, features, _labels(names), rows, tuple(pairs))


def as_examples(data: Distribution) -> Examples:
    """With the same outcomes in the same order. A plain Distribution's weights are not kept."""
    return data if isinstance(data, Examples) else examples(*zip(*data, strict=True))


def labels_for(features: Any, y: Any) -> list[object]:
    """One plain value for each row."""
    given = matrix("y", y)
    if given.shape[1:] not in ((), (1,)):
        raise wrong("y's shape", "one label for each row", given.shape)
    if features.shape[0] != given.shape[0] or not given.shape[0]:
        sizes = features.shape[0], given.shape[0]
        raise wrong("the lengths of X and y", "equal, and at least 1", sizes)
    names = [x[0] if len(given.shape) == 2 else x for x in instances(given)]
    for j, name in enumerate(names):
        if is_missing(name):
            raise ValueError(f"y must have a label in every row; got none in row {j}")
        if isinstance(name, tuple):
            raise wrong(f"the label in row {j}", "one value", name)
    return names


def _labels(names: list[object]) -> Array:
    is_numeric = all(isinstance(name, int | float) for name in names)
    return np.array(names) if is_numeric else np.fromiter(names, object, len(names))


def require_like_labels(name: str, theirs: set[Any], whose: str, ours: set[Any]) -> None:
    """Labels that are written in another way would all count as errors."""
    for prediction, label in product(islice(theirs, 100), islice(ours, 100)):
        zero_one(prediction, label)
    is_text = [any(isinstance(label, str) for label in labels) for labels in (theirs, ours)]
    is_recoded = len(theirs) > 1 and (not ours & theirs or len(ours) == len(theirs) == 2)
    if is_text[0] != is_text[1] or (is_recoded and ours != theirs):
        raise wrong(name, f"{whose}, {brief(sorted(theirs, key=str))}", sorted(ours, key=str))


def _examples(
    law: Distribution, X: Any, y: Any, rows: Any, given_rows: tuple[Any, ...]
) -> Examples:
    return Examples(law.support, law.weights, law.total, X, y, rows, given_rows)
