"""The classes of adversary: Definitions 5 and 14.

Each is a program that plays one block. On its `turn` it can draw a block, toss a coin, and let the
adversary choose. The adversary knows the prefix, the state, and what this turn has shown so far.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import field, frozen
from attrs.converters import optional
from flint import fmpq

from exact import Distribution, Number, Outcome, is_unknown, read, rounded_down, whole, wrong
from exact.arithmetic import is_symbolic, read_or_curve
from exact.graph import Conduct, Move, Turn, shared
from reference.tampering.biasing import show_rate, tampering_rate

if TYPE_CHECKING:
    from sympy import Rational


NO_OR_YES = (False, True)  # a tie goes to the first option, so the block is left alone

Masses = dict[int, Any]  # D(d), for each block d: a number, or one for each node of a layer
Changes = dict[int, Masses]  # changes[d][e] is Pr[e is played | the honest block is d], for e != d


@shared
def any_block(turn: Turn) -> Outcome:
    return turn.choose(turn.support)


@shared
def fresh_block(turn: Turn) -> Outcome:
    return turn.draw()


class Threat(ABC):
    """One of the paper's four classes. Besides a program, each has a test of what is legal.

    >>> isinstance(WeakBudget("1/10"), Threat), WeakBudget("1/10").budget(n=25)
    (True, 2)
    """

    def __init_subclass__(cls) -> None:
        if cls.__module__ != __name__:
            raise TypeError("Threat cannot be subclassed: write the class as a Game(program)")

    @abstractmethod
    def program(self, turn: Turn) -> Outcome: ...

    @abstractmethod
    def shows(self, honest: Outcome, left: int) -> tuple[Outcome, ...]:
        """What Tam is given besides the prefix. The paper lets it work out what is `left` of its
        budget from earlier honest blocks, which tell it nothing else about later ones.
        """

    @abstractmethod
    def objection(self, honest: Masses, changes: Changes) -> str | None:
        """Why no adversary of the class makes these changes to one block, if none does."""

    @property
    def chance(self) -> fmpq:
        """The probability that the tampering algorithm is run on a block."""
        return fmpq(1)

    def budget(self, n: int) -> int:
        """The program's state begins as this, and is what is left of it."""
        return 0

    def charges(self, changed: bool) -> bool:
        """Whether a block that the tampering algorithm plays costs a unit of the budget."""
        return False

    def allows(self, honest: Outcome, reply: Distribution, source: Distribution) -> bool:
        """Whether Tam may give this reply to an honest block, if it is within the support."""
        return True

    def may_cost(self, move: Move, conduct: Conduct) -> bool:
        """Whether a move of some attack can cost a unit of this class's budget."""
        return False


@frozen(repr=False)
class _ByChance(Threat):
    p: Rational = field(converter=tampering_rate)

    @property
    def chance(self) -> Any:
        return read_or_curve("p", self.p)

    def shows(self, honest: Outcome, left: int) -> tuple[Outcome, ...]:
        return (honest,)

    def objection(self, honest: Masses, changes: Changes) -> str | None:
        if any(np.any(sum(changes[d].values()) > self.chance) for d in honest):
            return "it changes a block with probability above p"
        return None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({show_rate(self.p)})"


class Tampering(_ByChance):
    """Definition 5: with probability p, the adversary may play any block of the support.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> optimal(Tampering("1/4"), vote).mean
    175/256
    """

    def program(self, turn: Turn) -> Outcome:
        honest = turn.draw()
        if turn.toss(self.p) and turn.choose(NO_OR_YES):
            return any_block(turn)
        return honest


class Resetting(_ByChance):
    """Definition 5: with probability p, the adversary may have the block drawn again.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> optimal(Resetting("1/4"), vote).mean
    1215/2048
    """

    def program(self, turn: Turn) -> Outcome:
        honest = turn.draw()
        if turn.toss(self.p) and turn.choose(NO_OR_YES):
            return fresh_block(turn)
        return honest

    def objection(self, honest: Masses, changes: Changes) -> str | None:
        """If d is reset with probability r, it becomes e with probability r D(e). And r <= p."""
        for d in honest:
            if reason := super().objection({d: honest[d]}, changes):
                return reason
            rates = [chance / honest[e] for e, chance in changes[d].items()]
            if any(np.any((r < rates[0]) | (r > rates[0]) | (r > self.chance)) for r in rates):
                return "it does more than draw the block again with probability p"
        return None

    def allows(self, honest: Outcome, reply: Distribution, source: Distribution) -> bool:
        if reply is source:
            return True
        rates = {reply.mass(e) / source.mass(e) for e in source if e != honest}
        return len(rates) <= 1 and max(rates, default=0) <= 1


def _share(p: Number) -> Rational:
    if is_symbolic(p):
        raise wrong("a budget's p", "a number, since floor(pn) jumps (try each count)", p)
    if not is_unknown(p) and read("p", p) >= 1:
        raise wrong("p", "less than 1 (for a number of blocks, write count=...)", p)
    return tampering_rate(p)


def _count(count: int) -> int:
    return whole("count", count)


@frozen(repr=False)
class _ByBudget(Threat):
    p: Rational | None = field(default=None, converter=optional(_share))
    count: int | None = field(default=None, kw_only=True, converter=optional(_count))

    def __attrs_post_init__(self) -> None:
        if (self.p is None) == (self.count is None):
            raise wrong("the budget", "given as either a share p or a count", (self.p, self.count))

    def budget(self, n: int) -> int:
        """At most pn, or the count."""
        return rounded_down(self.p * n) if self.p is not None else min(self.count or 0, n)

    def charges(self, changed: bool) -> bool:
        return changed

    def may_cost(self, move: Move, conduct: Conduct) -> bool:
        """It does if it can be made when the honest block is another one."""
        return any(moves.get(move) for d, moves in conduct.items() if d != move.block)

    def _size(self) -> str:
        return f"count={self.count}" if self.p is None else f"{show_rate(self.p)}"


class StrongBudget(_ByBudget):
    """Definition 14: the adversary sees each block, and may change up to pn of them.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> optimal(StrongBudget(count=1), vote).mean
    7/8
    """

    def program(self, turn: Turn) -> Outcome:
        honest = turn.draw()
        if turn.state > 0 and turn.choose(NO_OR_YES):
            turn.state -= 1  # paying to play the honest block is never better than saying no
            return any_block(turn)
        return honest

    def shows(self, honest: Outcome, left: int) -> tuple[Outcome, ...]:
        return honest, left

    def objection(self, honest: Masses, changes: Changes) -> None:
        """Any change is allowed, while the budget lasts."""

    def __repr__(self) -> str:
        return f"StrongBudget({self._size()})"


def _charge(charge: str) -> str:
    if not isinstance(charge, str) or charge not in ("interventions", "changes"):
        raise wrong("charge", "'interventions' or 'changes'", charge)
    return charge


@frozen(repr=False)
class WeakBudget(_ByBudget):
    """Definition 14: the adversary may play a block without seeing the honest one, up to pn times.

    As the definition is printed, a guess that matches the honest block is free: `charge="changes"`.
    Theorem 15 is then false, so by default each intervention is charged.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> optimal(WeakBudget(count=1), vote).mean
    3/4
    """

    charge: str = field(default="interventions", converter=_charge)

    def program(self, turn: Turn) -> Outcome:
        if not (turn.state > 0 and turn.choose(NO_OR_YES)):
            return turn.draw()
        guess = turn.choose(turn.support)
        if self.charge == "interventions" or guess != turn.draw():
            turn.state -= 1
        return guess

    def shows(self, honest: Outcome, left: int) -> tuple[Outcome, ...]:
        return (left,)

    def charges(self, changed: bool) -> bool:
        return changed or self.charge == "interventions"

    def objection(self, honest: Masses, changes: Changes) -> str | None:
        """It guesses each e with one probability, whatever the honest block d is."""
        guesses = [{changes[d][e] for d in honest if d != e} for e in honest]
        if any(len(chances) > 1 for chances in guesses) or sum(map(sum, guesses)) > 1:
            return "it depends on the honest block"
        return None

    def may_cost(self, move: Move, conduct: Conduct) -> bool:
        """A matching guess changes nothing, but shows: that block is the more often kept."""
        kept = {
            d: sum(q for made, q in moves.items() if made.block == d and not made.spends)
            for d, moves in conduct.items()
        }
        matched = not move.spends and kept[move.block] > min(kept.values())
        return super().may_cost(move, conduct) or (matched and self.charges(changed=False))

    def __repr__(self) -> str:
        return f"WeakBudget({self._size()}, charge={self.charge!r})"
