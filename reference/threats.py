"""The classes of adversary: Definitions 5 and 14.

Each gives a node rule for backward induction: `value` is the most that an adversary of the class
can get, and `move` is how. A move is a block to play, LEAVE or RESET, for each honest block.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from flint import fmpq

from exact.caching import cached
from exact.errors import wrong
from exact.integers import Array
from exact.numbers import Number, read, show
from exact.passes import Choice
from exact.ratios import Ratios
from reference.biasing import tampering_rate

if TYPE_CHECKING:
    from sympy import Rational

LEAVE, RESET = -1, -2


@dataclass(frozen=True, init=False, repr=False)
class Threat(ABC):
    p: Rational
    has_budget: ClassVar[bool] = False

    def __init__(self, p: Number) -> None:
        vars(self)["p"] = tampering_rate(p)

    def budget(self, n: int) -> int:
        return int((read("p", self.p) * n).floor()) if self.has_budget else 0

    @cached
    def chance(self) -> fmpq:
        """The probability that the adversary gets a turn at a block."""
        return fmpq(1) if self.has_budget else read("p", self.p)

    def charges(self, honest: Any, played: Any) -> Any:
        """Whether it costs a unit of budget to play a block in place of the honest one."""
        return self.has_budget & (honest != played)

    @abstractmethod
    def value(self, c: Choice) -> Ratios: ...

    @abstractmethod
    def move(self, c: Choice) -> Array: ...

    def __repr__(self) -> str:
        return f"{type(self).__name__}('{show(self.p)}')"


class Tampering(Threat):
    """With probability p, the adversary may replace a block (Definition 5)."""

    def value(self, c: Choice) -> Ratios:
        return (1 - self.chance) * c.blocks.mean(c.values) + self.chance * c.values.max()

    def move(self, c: Choice) -> Array:
        return np.where(c.values.max() > c.values, c.blocks.first_best(c.values), LEAVE)


class Resetting(Threat):
    """With probability p, the adversary may have a block drawn again (Definition 5)."""

    def value(self, c: Choice) -> Ratios:
        fresh = c.blocks.mean(c.values)
        return (1 - self.chance) * fresh + self.chance * c.blocks.mean(c.values.maximum(fresh))

    def move(self, c: Choice) -> Array:
        return np.where(c.blocks.mean(c.values) > c.values, RESET, LEAVE)


class StrongBudget(Threat):
    """The adversary sees each block, and may change up to pn of them (Definition 14)."""

    has_budget = True

    def value(self, c: Choice) -> Ratios:
        return c.blocks.mean(c.values.maximum(c.paid().max()))

    def move(self, c: Choice) -> Array:
        paid = c.paid()
        return np.where(paid.max() > c.values, c.blocks.first_best(paid), LEAVE)


@dataclass(frozen=True, init=False, repr=False)
class WeakBudget(Threat):
    """The adversary may play a block without seeing the honest one, up to pn times.

    With `charge="changes"`, as Definition 14 is printed, a guess that matches is free.
    """

    charge: str
    has_budget = True

    def __init__(
        self, p: Number, charge: Literal["interventions", "changes"] = "interventions"
    ) -> None:
        super().__init__(p)
        if not isinstance(charge, str) or charge not in ("interventions", "changes"):
            raise wrong("charge", "'interventions' or 'changes'", charge)
        vars(self)["charge"] = charge

    def charges(self, honest: Any, played: Any) -> Any:
        return (honest != played) | (self.charge == "interventions")

    def _played(self, c: Choice) -> Ratios:
        paid = c.paid()
        return paid + c.blocks.weigh(c.values - paid) if self.charge == "changes" else paid

    def value(self, c: Choice) -> Ratios:
        return c.blocks.mean(c.values).maximum(self._played(c).max())

    def move(self, c: Choice) -> Array:
        played = self._played(c)
        move = np.where(played.max() > c.blocks.mean(c.values), c.blocks.first_best(played), LEAVE)
        return np.broadcast_to(move, played.shape)

    def __repr__(self) -> str:
        return f"WeakBudget('{show(self.p)}', charge={self.charge!r})"
