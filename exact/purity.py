"""Guards for what an exact answer assumes: that a user's function depends on its arguments alone,
and leaves them as they were.
"""

from __future__ import annotations

import ctypes
import io
import marshal
import pickle
import random
import sys
from collections.abc import Callable, Iterable
from types import FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

from exact.errors import brief
from exact.reach import reachable

T = TypeVar("T")
Generator = random.Random | np.random.Generator | np.random.RandomState

_MT19937_BYTES = 625 * 4  # its words and its position
_MOST_OBJECTS = 32  # a state may link to a whole automaton, so only this many objects are read


class NotRepeatable(ValueError):
    """An exact answer was asked of a function that is random, or keeps a state of its own."""


def not_repeatable(found: str) -> NotRepeatable:
    return NotRepeatable(
        f"an exact answer needs functions that repeat themselves; got {found}. Seed the randomness "
        "in each call (for an estimator, set its random_state), or sample."
    )


def generators_of(*functions: object) -> list[Generator]:
    """The generators that some functions keep for themselves."""
    return [
        x
        for x in reachable(functions)
        if isinstance(x, Generator) and not isinstance(x, random.SystemRandom)
    ]


def generator_states(own: Iterable[Generator] = ()) -> list[object]:
    """Those of Python's and numpy's global generators, and of any others."""
    states: list[object] = [random.getstate(), _state(np.random.mtrand.get_bit_generator())]
    for generator in own:
        if isinstance(generator, random.Random):
            states.append(generator.getstate())
        else:
            states.append(pickle.dumps(generator))
    return states


def _state(generator: np.random.BitGenerator) -> object:
    if isinstance(generator, np.random.MT19937):  # its `state` is slow to read
        return ctypes.string_at(generator.ctypes.state_address, _MT19937_BYTES)
    return pickle.dumps(generator)


def without_unseeded_draws(compute: Callable[[], T], *functions: object) -> T:
    """`compute()`, unless it draws from a generator that it did not seed: a global one, or one
    that belongs to these functions.
    """
    own = generators_of(*functions)
    before, result = generator_states(own), compute()
    if (after := generator_states(own)) != before:
        compute()  # if it sets a seed, it ends in the same state again
        if generator_states(own) != after:
            raise not_repeatable("one that draws from a random generator")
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
