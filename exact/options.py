"""Changing the size limits."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from exact.limits import current_limits, in_force, setting
from exact.numbers import whole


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

    >>> with limits(calls=10**8):
    ...     Objective(Distribution.uniform([0, 1]), 3, max).mean
    7/8
    """
    given = {"memory": memory, "calls": calls, "digits": digits, "work": work}
    changes = {name: whole(name, size) for name, size in given.items() if size is not None}
    with setting(in_force, replace(current_limits(), **changes)):
        yield
