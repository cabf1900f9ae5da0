"""How large a case the strategies may draw. The search raises this while it can afford to."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

# Steps are short at first, so that a claim whose cost is exponential shows it in good time.
SIZES = (3, 4, 5, 6, 8, 10, 13, 16, 20, 26, 41, 65, 101, 161, 301)
THOROUGH_SIZES = (501, 1001)


@dataclass
class Growth:
    size: int
    is_used: bool = False  # whether any strategy would have drawn more at a larger size


growth: ContextVar[Growth | None] = ContextVar("growth", default=None)


def room(least: int, most: int | None, at_size: Callable[[int], int] = int) -> int:
    """The largest value to draw now, between what the user asks for.

    Outside a claim's search nothing grows: it is `most`, or else small.
    """
    if (now := growth.get()) is None:
        return max(least, at_size(SIZES[0])) if most is None else most
    allowed = max(least, at_size(now.size))
    now.is_used |= most is None or allowed < most
    return allowed if most is None else min(allowed, most)
