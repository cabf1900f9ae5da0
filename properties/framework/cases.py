"""A case is a claim's arguments. The claim may change them, but the report must not see that."""

from __future__ import annotations

import copy
import gc
import numbers
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from enum import Enum
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from exact import contents
from exact.arithmetic import Curve

Case = Mapping[str, Any]

_ATOMS = {int, bool, str, float, type(None)}
_CONSTANTS = numbers.Number, np.bool_, type, Enum
_PACKAGES = {"builtins", "flint", "functools", "numpy", "sympy", "exact", "reference", "properties"}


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


def _is_data(value: Any) -> bool:
    """Whether `own_copy` shields it from a claim, as far as the surface of our own values shows."""
    kind = type(value)
    if kind in (tuple, list, set, frozenset, dict):
        return all(map(_is_data, value.items() if kind is dict else value))
    if kind is np.ndarray:
        return not value.dtype.hasobject
    is_ours = kind.__module__.startswith(("exact.", "reference.", "properties.claims."))
    return kind in _ATOMS or is_ours or isinstance(value, _CONSTANTS)


def _holds_a_users_object(value: object) -> bool:
    """Such as an outcome of a Distribution."""
    waiting, seen = [value], set()
    while waiting:
        x = waiting.pop()
        is_code = isinstance(x, FunctionType | ModuleType)
        if type(x) in _ATOMS or id(x) in seen or is_code or isinstance(x, _CONSTANTS):
            continue
        if isinstance(x, Iterator) or type(x).__module__.partition(".")[0] not in _PACKAGES:
            return True
        seen.add(id(x))
        waiting += gc.get_referents(x)
    return False


def is_reusable(value: object) -> bool:
    """Whether it is known to be as it was drawn, after a claim has run on it."""
    return _is_data(value) and not _holds_a_users_object(value)


@contextmanager
def left_as_it_was(case: Case) -> Iterator[None]:
    """For a case that will be run again."""
    exposed = {name: value for name, value in case.items() if not _is_data(value)}
    before = {name: contents(value) for name, value in exposed.items()}
    yield
    for name, value in exposed.items():
        if isinstance(value, Iterator) or contents(value) != before[name]:
            raise ValueError(
                f"a claim must not change or use up {name}, since a case with every_p() is run "
                "several times"
            )


def as_given(value: Any) -> Any:
    """What to report later. The claim gets an object itself, as no copy need be equal to it."""
    if not (_is_data(value) or isinstance(value, Drawn)):
        with suppress(Exception):  # then it cannot be written into a snippet either
            return copy.deepcopy(value)
    return value
