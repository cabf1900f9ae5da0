"""Spreading work with joblib, so that it gives what one process would."""

from __future__ import annotations

import os
import pickle
import sys
import uuid
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np

from exact import Portable, cached, current_limits, generators_of, limits, track, wrong
from exact.arithmetic import Array
from reference.practice.modules import catch_up, snapshots

T = TypeVar("T")


def _workers(n_jobs: int | None, *sent: object) -> int:
    """How many workers `n_jobs` means to joblib.

    One, if what is to be sent has a generator of its own, since each copy would repeat its draws.
    """
    if n_jobs is not None and (not isinstance(n_jobs, int | np.integer) or n_jobs == 0):
        raise wrong("n_jobs", "a number of workers, or -1 for all", n_jobs)
    if n_jobs == 1 or (n_jobs is None and "joblib" not in sys.modules):  # it is slow to load
        return 1
    from joblib import effective_n_jobs

    return 1 if generators_of(*sent) else int(effective_n_jobs(n_jobs))


class Crew:
    """Runs functions whose first arguments are the same for every task.

    Those are pickled once. They go with the first tasks, as an array that joblib shares among its
    workers, and each worker keeps them. They go again only to one that has not got them.
    """

    def __init__(self, n_jobs: int | None, *shared: object) -> None:
        self.shared, self.jobs = shared, _workers(n_jobs, *shared)
        self._key, self._is_sent = uuid.uuid4(), False
        self._portable: dict[int, object] = {}

    @cached
    def _pickled(self) -> Array:
        return np.frombuffer(
            pickle.dumps((snapshots(), pickle.dumps(Portable(self.shared)))), np.uint8
        )

    def require_portable(self, values: Iterable[object]) -> None:
        """Workers get copies, so a value that is equal to itself alone would change its meaning."""
        fresh = {id(value): value for value in values if id(value) not in self._portable}
        copies = pickle.loads(pickle.dumps(Portable(list(fresh.values()))))
        for value, copy in zip(fresh.values(), copies, strict=True):
            if (value,) != (copy,):
                must_be = "equal to its copy, as text, numbers and enums are; or use n_jobs=1"
                raise wrong("each outcome and start that goes to a worker", must_be, value)
        self._portable |= fresh

    def alone(
        self, function: Callable[..., T], tasks: Sequence[Sequence[Any]], label: str
    ) -> list[T]:
        return [function(*self.shared, *task) for task in track(tasks, len(tasks), label)]

    def map(
        self, function: Callable[..., T], tasks: Sequence[Sequence[Any]], label: str
    ) -> list[T]:
        """`function(*shared, *task)` for each task, in order."""
        if self.jobs == 1:
            return self.alone(function, tasks, label)
        from joblib import Parallel, delayed
        from joblib.parallel import get_active_backend

        sklearn, backend = sys.modules.get("sklearn"), get_active_backend()[0]
        settings = asdict(current_limits()), sklearn and sklearn.get_config(), os.getpid()
        streams = "generator_unordered" if backend.supports_return_generator else "list"
        done: dict[int, T] = {}
        while waiting := [j for j in range(len(tasks)) if j not in done]:
            if getattr(backend, "supports_sharedmem", False):
                parcel: object = self.shared
            else:
                parcel = None if self._is_sent else self._pickled
            calls = (
                delayed(_work)(j, function, self._key, parcel, tasks[j], *settings) for j in waiting
            )
            results = track(Parallel(self.jobs, return_as=streams)(calls), len(waiting), label)
            done.update(filter(None, results))
            self._is_sent = len(done) == len(tasks)
        return [done[j] for j in range(len(tasks))]


_kept: dict[uuid.UUID, tuple[object, ...]] = {}  # in a worker, the last crew's shared arguments


def _work(
    number: int,
    function: Callable[..., T],
    key: uuid.UUID,
    parcel: tuple[object, ...] | Array | None,
    task: Sequence[Any],
    allowed: dict[str, int],
    sklearn_config: dict[str, Any] | None,
    sender: int,
) -> tuple[int, T] | None:
    if (shared := parcel if isinstance(parcel, tuple) else _kept.get(key)) is None:
        if parcel is None:
            return None
        _kept.clear()
        modules, pickled = pickle.loads(np.asarray(parcel).tobytes())
        if os.getpid() != sender:
            catch_up(modules)  # so that the pickle finds each class as it is now
        shared = _kept[key] = pickle.loads(pickled)
        if os.getpid() != sender:
            catch_up(modules)  # and those that it has just imported
    if os.getpid() != sender:
        np.random.seed()  # workers that were forked would all draw the same numbers
    with limits(**allowed), ExitStack() as stack:
        if sklearn_config:
            from sklearn import config_context

            stack.enter_context(config_context(**sklearn_config))
        return number, function(*shared, *task)
