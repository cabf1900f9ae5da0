"""Puts a claim's own Python on the meter, so that a loop over every sequence is stopped too."""

from __future__ import annotations

import gc
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from types import FrameType
from typing import Any

from exact import Unaffordable, is_users, spend

_COST_OF_A_LINE = 0.3
_MOST_OBJECTS = 200_000


# Set once a user's code has been stopped in this process. It may have left a table half filled.
interrupted = Event()


class Stopwatch:
    """The CPU time of a case. It reads 0 if an import or a full collection got into it."""

    def __init__(self) -> None:
        self.began, self.upkeep = time.thread_time(), self._upkeep()

    @staticmethod
    def _upkeep() -> tuple[int, int]:
        return len(sys.modules), gc.get_stats()[-1]["collections"]

    def seconds(self) -> float:
        return time.thread_time() - self.began if self.upkeep == self._upkeep() else 0


class Hoarding(Unaffordable):
    """One line made too many objects, as `list(product(...))` can. A larger case would not fit."""


@contextmanager
def lines_metered() -> Iterator[None]:
    objects, lines = sys.getallocatedblocks(), 0

    def on_line(frame: FrameType, event: str, _: object) -> Any:
        nonlocal lines
        lines += 1
        spend(_COST_OF_A_LINE)
        if lines < 64 and sys.getallocatedblocks() > objects + _MOST_OBJECTS:
            raise Hoarding
        return on_line

    def on_call(frame: FrameType, event: str, _: object) -> Any:
        return on_line if is_users(frame.f_code.co_filename) else None

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    except (Unaffordable, MemoryError, RecursionError):
        interrupted.set()
        raise
    finally:
        sys.settrace(before)
