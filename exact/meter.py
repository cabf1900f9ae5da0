"""A count of the engine's work that does not depend on the clock, and a record of the sizes met.

A unit is about a microsecond. Work is spent before it is done, so a large step is never begun.
"""

from __future__ import annotations

import math
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass, field

from exact.limits import setting


class Unaffordable(BaseException):
    """Not an Exception, so that no `except` on the way takes it for a fault."""


@dataclass
class Meter:
    most: float = math.inf
    spent: float = 0
    has_stopped: bool = False
    sizes: set[tuple[str, int]] = field(default_factory=set)


_meter: ContextVar[Meter | None] = ContextVar("meter", default=None)


def metered(meter: Meter | None) -> AbstractContextManager[None]:
    return setting(_meter, meter)


def spend(units: float) -> None:
    if meter := _meter.get():
        meter.spent += min(units, 10**15)
        if meter.spent > meter.most:
            meter.most, meter.has_stopped = math.inf, True  # what runs on the way out is free
            raise Unaffordable


def met(**sizes: int) -> None:
    """Record the size of a question, such as `blocks=301`."""
    if meter := _meter.get():
        meter.sizes.update(sizes.items())


def cost_of_number(bits: int) -> float:
    """Of one product or quotient with a long number, beyond that of a short one."""
    return math.pow(min(bits, 10**9) / 2000, 1.4)
