"""Guards for what an exact answer assumes: that a user's function depends on its arguments alone,
and leaves them as they were.
"""

from __future__ import annotations

import io
import marshal
import pickle
import random
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

from exact.errors import brief

T = TypeVar("T")

_MOST_OBJECTS = 32  # a state may link to a whole automaton, so only this many objects are read


class NotRepeatable(ValueError):
    """An exact answer was asked of a function that is random, or keeps a state of its own."""


def not_repeatable(found: str) -> NotRepeatable:
    return NotRepeatable(
        f"an exact answer needs functions that repeat themselves; got {found}. Seed the randomness "
        "in each call (for an estimator, set its random_state), or sample."
    )


def global_generators() -> tuple[object, ...]:
    """The state of Python's and numpy's global generators. Unseeded randomness moves one."""
    _, words, *rest = np.random.get_state()
    return random.getstate(), np.asarray(words).tobytes(), *rest


def without_unseeded_draws(compute: Callable[[], T]) -> T:
    """`compute()`, unless it draws from a global generator that it did not seed."""
    before, result = global_generators(), compute()
    if (after := global_generators()) != before:
        compute()  # if it sets a seed, it ends in the same state again
        if global_generators() != after:
            raise not_repeatable("one that draws from a global generator")
    return result


def is_plain(state: object) -> bool:
    """Whether it is made of Python's own values alone. If it is hashable too, it cannot change."""
    try:
        marshal.dumps(state)  # type: ignore[arg-type]
    except ValueError:
        return False
    return True


class _Contents(pickle.Pickler):
    """Writes what a state holds, and only the identity of what cannot or need not be read."""

    objects = 0

    def reducer_override(self, value: Any) -> Any:
        if value is id:
            return NotImplemented
        self.objects += 1
        if self.objects <= _MOST_OBJECTS and not isinstance(
            value, type | FunctionType | ModuleType
        ):
            try:
                parts = value.__reduce_ex__(4)
            except (TypeError, pickle.PicklingError):
                parts = ""
            if not isinstance(parts, str):
                return id, parts[1], *parts[2:5]
        return id, (id(value),)


def contents(state: object) -> bytes:
    written = io.BytesIO()
    _Contents(written).dump(state)
    return written.getvalue()


def size_of(state: object) -> int:
    """About how many bytes a state takes, with all that it holds."""
    return sys.getsizeof(state) + len(contents(state))


def call_on_state(name: str, function: Callable[..., T], state: object, *arguments: object) -> T:
    """`function(state, *arguments)`, unless that changes the state, which other prefixes share."""
    if is_plain(state):
        return function(state, *arguments)
    before, result = contents(state), function(state, *arguments)
    if contents(state) != before:
        raise ValueError(
            f"{name} must leave its state as it was; it changed {brief(state)} in place. "
            "Return a new state, such as a tuple."
        )
    return result
