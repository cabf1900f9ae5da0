"""A case is a claim's arguments. The claim may change them, but the report must not see that."""

from __future__ import annotations

import copy
import numbers
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from typing import Any

import numpy as np

from exact.arithmetic import Curve

Case = Mapping[str, Any]

_ATOMS = {int, bool, str, float, type(None)}


class Drawn:
    """Stands in for Hypothesis's `st.data()`: it gives these values, and then records new ones.

    >>> Drawn([3]).draw(strategies.sizes())
    3
    """

    def __init__(self, values: Iterable[Any], data: Any = None) -> None:
        self.values, self._data, self._used = list(values), data, 0

    def draw(self, strategy: Any, label: object = None) -> Any:
        if self._used == len(self.values):
            if self._data is None:
                raise ValueError(f"the claim must draw at most the {self._used} values recorded")
            self.values.append(self._data.draw(strategy, label=label))
        self._used += 1
        return own_copy(self.values[self._used - 1])

    def __repr__(self) -> str:
        return f"Drawn({self.values})"


def own_copy(value: Any) -> Any:
    """A copy of whatever can change and is told apart by its contents, such as a list."""
    kind = type(value)
    if kind in _ATOMS or kind is Curve:
        return value
    if kind is tuple or kind is list:
        return kind(value) if _ATOMS.issuperset(map(type, value)) else kind(map(own_copy, value))
    if kind is dict:
        return {key: own_copy(item) for key, item in value.items()}
    if kind is set:
        return set(value)
    return value if isinstance(value, Hashable) else copy.deepcopy(value)


def is_reusable(value: Any) -> bool:
    """Whether it is known to be as it was, after a claim has run on its `own_copy`."""
    kind = type(value)
    if kind in (tuple, list, set, frozenset, dict):
        return all(map(is_reusable, value.items() if kind is dict else value))
    if kind is np.ndarray:
        return not value.dtype.hasobject
    is_number = isinstance(value, numbers.Number | np.bool_)
    is_ours = kind.__module__.startswith(("exact.", "reference.", "properties.claims."))
    return kind in _ATOMS or is_number or is_ours or isinstance(value, type | Enum)


def _is_hashed_by_identity(value: object) -> bool:
    return not any("__hash__" in vars(kind) for kind in type(value).__mro__[:-1])


def as_given(value: Any) -> Any:
    """What to report later. The claim gets a plain object itself, as no copy is equal to it."""
    is_plain_object = getattr(value, "__dict__", None) and _is_hashed_by_identity(value)
    if (is_plain_object or isinstance(value, Iterator)) and not isinstance(value, Drawn | Enum):
        with suppress(Exception):  # then it cannot be written into a snippet either
            return copy.deepcopy(value)
    return value
