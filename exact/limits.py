"""The size limits, and the progress bar for long work below them."""

import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal, TypeVar

from flint import arb

T = TypeVar("T")


ENCLOSE = "pass exact=False to analyze or optimal"


class TooLarge(ValueError):
    """An exact answer would pass a size limit.

    >>> try:
    ...     Objective(Distribution.uniform([0, 1]), 100, max).mean
    ... except TooLarge as refusal:
    ...     print(str(refusal)[:32])
    Running f on all 2^100 sequences
    """


@dataclass(frozen=True)
class Limits:
    memory: int = 2**31
    calls: int = 20_000_000
    digits: int = 500_000
    work: int = 10**11


_DEFAULT = Limits()
in_force = ContextVar("limits", default=_DEFAULT)
_bars = ContextVar("bars", default=True)
current_limits = in_force.get
_UNITS = {"memory": "bytes", "calls": "calls", "digits": "digits", "work": "steps of work"}


@contextmanager
def setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def enforce(
    limit: Literal["memory", "calls", "digits", "work"], size: int, what: str, instead: str
) -> None:
    allowed = getattr(current_limits(), limit)
    if size > allowed:
        shown = f"{size:,}" if size < 10**24 else f"at least {arb(size).str(3, radius=False)}"
        raise TooLarge(
            f"{what} needs {shown} {_UNITS[limit]}, and the limit is {allowed:,}. "
            f"Raise it with `with reference.limits({limit}=...)`, or {instead}."
        )


def size_power(base: int, exponent: int) -> int:
    """A size to hold against a limit: base ** exponent, or a huge number below it."""
    return int(base ** min(exponent, 4096))


def size_choose(n: int, k: int) -> int:
    """Likewise, n choose k."""
    return math.comb(n, min(k, n - k, 512)) if k <= n else 0


@contextmanager
def progress_bars(shown: bool) -> Iterator[None]:
    """Switch progress bars off inside a `with` block, by passing False.

    >>> with progress_bars(False):
    ...     Objective(Distribution.uniform([0, 1]), 3, max).mean
    7/8
    """
    with setting(_bars, shown and _bars.get()):
        yield


def track(items: Iterable[T], total: int, label: str) -> Iterable[T]:
    """The items, with a bar on a terminal once they have taken a second."""
    if total < 8 or not _bars.get() or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    bar: Iterable[T] = tqdm(items, label, total, leave=False, delay=1)
    return bar
