"""Properties and functions that are computed once."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., object])


class cached(Generic[T]):
    """`functools.cached_property` without its lock.

    On Python 3.11 all instances share that lock, so threads that run users' code under it deadlock.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = vars(instance)[self.compute.__name__] = self.compute(instance)
        return value


_memos: list[Callable[[], None]] = []


def memo(function: F) -> F:
    """`functools.lru_cache`, for a function whose work is metered."""
    remembering = lru_cache(maxsize=1024)(function)
    _memos.append(remembering.cache_clear)
    return cast(F, remembering)


def forget_memos() -> None:
    for forget in _memos:
        forget()
