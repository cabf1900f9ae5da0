"""Concepts that can only be asked: Boolean arrays, fitted models and functions of a tuple."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from exact.arithmetic import Array
from exact.cube import packed
from exact.cube.bits import as_bits
from exact.errors import blame, brief, extra, wrong
from exact.limits import enforce
from exact.meter import spend
from exact.purity import NotRepeatable, without_unseeded_draws

AnyConcept: TypeAlias = Any  # a formula, an array, a fitted model or a function of a tuple

BATCH_BITS = 2**22  # a concept is asked about this many bits at a time
INSTEAD = "write the concept with Bit, Halfspace or DecisionList, or call estimate_robust_risk"


def is_model(given: AnyConcept) -> bool:
    return hasattr(given, "predict")


def admit_cube(n: int) -> None:
    enforce("memory", 2 << n, f"The cube of {n} bits", INSTEAD)


def as_opaque(name: str, given: AnyConcept) -> AnyConcept:
    """A model or a function as it is, and anything else as a Boolean array."""
    if is_model(given) or callable(given):
        return given
    if isinstance(given, np.ndarray):
        admit_cube(given.ndim)
    return as_bits(f"the entries of {name}", given)


def check_width(name: str, given: AnyConcept, n: int) -> None:
    if isinstance(given, np.ndarray) and given.shape != (2,) * n:
        raise wrong(f"{name}'s shape", f"(2,)*{n} for {n} bits", given.shape)
    if is_model(given) and (width := getattr(given, "n_features_in_", n)) != n:
        raise wrong(f"{name}'s number of features", f"the dimension {n}", width)


def model_input(model: AnyConcept, points: Array, dtype: DTypeLike = np.int64) -> Any:
    X = points.astype(dtype)
    if hasattr(model, "feature_names_in_"):  # it may pick its columns by name
        return extra("pandas", "sklearn").DataFrame(X, columns=model.feature_names_in_)
    return X


def answers(name: str, given: AnyConcept, points: Array, dtype: DTypeLike = np.int64) -> Array:
    """What it says of each row of bits, given as uint8. It may be any label."""
    if isinstance(given, np.ndarray):
        return np.asarray(given.reshape(-1).take(packed.numbers(points)))
    if is_model(given):
        return predictions(name, given, model_input(given, points, dtype))
    count, n = points.shape
    spend(2 * count)
    packed_rows = points.tobytes()
    return calls(
        name, given, lambda: struct.iter_unpack(f"{n}B", packed_rows) if n else [()] * count
    )


def predictions(name: str, model: AnyConcept, X: Any) -> Array:
    spend(200 + math.prod(X.shape) / 100)
    found = np.asarray(without_unseeded_draws(lambda: model.predict(X), model))
    if found.size != len(X):
        raise wrong(f"the shape of {name}'s values", "one value a point", found.shape)
    return _as_labels(name, found.reshape(-1))


def answer_at_a_tie(name: str, model: AnyConcept, z: Array) -> object:
    """A matrix product may round one way for a row alone, and another among other rows."""
    said = {label for count in (1, 9) for label in answers(name, model, np.tile(z, (count, 1)))}
    if len(said) > 1:
        raise NotRepeatable(
            f"{name} must give each point one label; at {brief(tuple(z.tolist()))} its scores tie, "
            "and the label depends on how many rows are predicted at once. Move its intercept a "
            "little, or write it as a Halfspace."
        )
    return said.pop()


def calls(name: str, function: AnyConcept, rows: Callable[[], Iterable[object]]) -> Array:
    """`rows` is called anew for each pass, since a random function is found by a second one."""

    def run() -> list[object]:
        said = []
        with blame(name, lambda: f"on {brief(x)}"):
            for x in rows():
                said.append(function(x))
        return said

    said = without_unseeded_draws(run, function)
    if set(map(type, said)) <= {bool, np.bool_} or set(map(type, said)) == {int}:
        return np.array(said)
    return _as_labels(name, np.fromiter(map(_unwrapped, said), object, len(said)))


def _as_labels(name: str, said: Array) -> Array:
    """A probability differs from every label, and so would always count as an error."""
    for x in said.tolist() if said.dtype.kind in "fO" else ():
        if isinstance(x, float | np.floating) and not float(x).is_integer():
            raise wrong(f"the values of {name}", "labels, not scores or probabilities", x)
    return said


def require_row_by_row(name: str, said: Array, ask: Callable[[Array], Array]) -> None:
    """A spot check: the rows that got one label are asked about alone, and so is one of them."""
    groups = [np.flatnonzero(said == label) for label in list(dict.fromkeys(said.tolist()))[:3]]
    for rows in [*groups, *(group[:1] for group in groups)]:
        with blame(name, lambda: "on a part of the rows; it must label each row on its own"):
            again = ask(rows)
        if (again != said[rows]).any():
            raise NotRepeatable(
                f"{name} must label each row on its own; a label changed with the other rows or "
                "with the index. Fix any statistic when it is fitted, as scikit-learn's scalers do."
            )


def _unwrapped(answer: object) -> object:
    """A function that wraps a model's `predict` may give its one answer in an array."""
    while isinstance(answer, list | np.ndarray) and np.size(answer) == 1:
        answer = np.asarray(answer).item()
    return answer
