"""Spreading work with joblib, so that it gives what one process would."""

from __future__ import annotations

import os
import pickle
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np

from exact import Portable, current_limits, generators_of, limits, track, wrong

T = TypeVar("T")


def workers(n_jobs: int | None, *sent: object) -> int:
    """How many workers `n_jobs` means to joblib.

    One, if what is to be sent has a generator of its own, since each copy would repeat its draws.
    """
    if n_jobs is not None and (not isinstance(n_jobs, int | np.integer) or n_jobs == 0):
        raise wrong("n_jobs", "a number of workers, or -1 for all", n_jobs)
    if n_jobs == 1 or (n_jobs is None and "joblib" not in sys.modules):  # it is slow to load
        return 1
    from joblib import effective_n_jobs

    return 1 if generators_of(*sent) else int(effective_n_jobs(n_jobs))


def require_portable(values: Iterable[object]) -> None:
    """Workers get copies, so a value that is equal to itself alone would change its meaning."""
    values = tuple(values)
    for value, copy in zip(values, pickle.loads(pickle.dumps(Portable(values))), strict=True):
        if (value,) != (copy,):
            must_be = "equal to its copy, as text, numbers and enums are; or use n_jobs=1"
            raise wrong("each outcome and start that goes to a worker", must_be, value)


def in_parallel(
    function: Callable[..., T], tasks: Sequence[Sequence[Any]], jobs: int, label: str
) -> list[T]:
    """`function(*task)` for each task, in order."""
    if jobs == 1:
        return [function(*task) for task in track(tasks, len(tasks), label)]
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend

    sklearn = sys.modules.get("sklearn")
    settings = asdict(current_limits()), sklearn and sklearn.get_config(), os.getpid()
    streams = get_active_backend()[0].supports_return_generator
    pool = Parallel(jobs, return_as="generator_unordered" if streams else "list")
    calls = (delayed(_work)(j, function, task, *settings) for j, task in enumerate(tasks))
    done = dict(track(pool(calls), len(tasks), label))
    return [done[j] for j in range(len(tasks))]


def _work(
    number: int,
    function: Callable[..., T],
    task: Sequence[Any],
    allowed: dict[str, int],
    sklearn_config: dict[str, Any] | None,
    sender: int,
) -> tuple[int, T]:
    if os.getpid() != sender:
        np.random.seed()  # workers that were forked would all draw the same numbers
    with limits(**allowed), ExitStack() as stack:
        if sklearn_config:
            from sklearn import config_context

            stack.enter_context(config_context(**sklearn_config))
        return number, function(*task)
