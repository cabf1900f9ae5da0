"""The size limits, and the progress bar for long work below them."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from flint import arb

T = TypeVar("T")


class TooLarge(ValueError):
    """An exact answer would pass a size limit."""


@dataclass(frozen=True)
class Limits:
    memory: int = 2**31
    calls: int = 20_000_000
    digits: int = 500_000
    work: int = 10**11


_DEFAULT = Limits()
_limits = ContextVar("limits", default=_DEFAULT)
_bars = ContextVar("bars", default=True)
current = _limits.get
_UNITS = {"memory": "bytes", "calls": "calls", "digits": "digits", "work": "steps of work"}


@contextmanager
def _set(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def limits(
    *,
    memory: float | None = None,
    calls: float | None = None,
    digits: float | None = None,
    work: float | None = None,
) -> Iterator[None]:
    """Change the limits inside a `with` block.

    `memory` is in bytes, `calls` counts calls of the user's functions for one exact answer,
    `digits` is the length of any one number, and `work` counts operations on machine words.
    """
    from exact.numbers import whole

    given = {"memory": memory, "calls": calls, "digits": digits, "work": work}
    changes = {name: whole(name, size) for name, size in given.items() if size is not None}
    with _set(_limits, replace(current(), **changes)):
        yield


def check(
    limit: Literal["memory", "calls", "digits", "work"], size: int, what: str, instead: str
) -> None:
    allowed = getattr(current(), limit)
    if size > allowed:
        shown = f"{size:,}" if size < 10**24 else f"at least {arb(size).str(3, radius=False)}"
        raise TooLarge(
            f"{what} needs {shown} {_UNITS[limit]}, and the limit is {allowed:,}. "
            f"Raise it with `with reference.limits({limit}=...)`, or {instead}."
        )


@contextmanager
def progress_bars(shown: bool) -> Iterator[None]:
    """Switch progress bars off inside a `with` block, by passing False."""
    with _set(_bars, shown and _bars.get()):
        yield


def track(items: Iterable[T], total: int, label: str) -> Iterable[T]:
    """The items, with a bar on a terminal once they have taken a second."""
    if total < 8 or not _bars.get() or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    bar: Iterable[T] = tqdm(items, label, total, leave=False, delay=1)
    return bar
