"""The biasing attacks: Definitions 9 and 26, and Constructions 1, 2 and 4.

As in the paper, the rules are for f in [-1, 1], and the engine moves f's bounds there. `a` is the
partial average of a prefix, and `b` that of the prefix and one more block.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

import attrs
from attrs.converters import optional

from exact import Number, Outcome, is_unknown, rational, read, require_type, show, whole, wrong
from exact.arithmetic import (
    EVERY_P,
    Ratios,
    Where,
    geometric,
    is_symbolic,
    probabilities,
    read_or_curve,
)
from exact.graph import Objective, Outlook

if TYPE_CHECKING:
    from sympy import Rational


# A rational, a symbol, or a whole layer of numbers: plain arithmetic runs on them all.
Real: TypeAlias = Any


def tampering_rate(p: Any) -> Rational:
    if is_unknown(p):
        return p
    if is_symbolic(p):
        if p is not EVERY_P and not getattr(p, "is_Symbol", False):
            raise wrong("p", "a number or one symbol (you may substitute into the result)", p)
        read_or_curve("p", p)
        return p
    rate = read("p", p)
    if not 0 <= rate < 1:
        raise wrong("p", "at least 0 and less than 1", p)
    return rational(rate)


def show_rate(p: Any) -> str:
    return str(p) if is_symbolic(p) else f"'{show(p)}'"


def partial_average(f: Objective, prefix: Iterable[Outcome]) -> Rational:
    """Definition 9: the mean of f over honest continuations of the prefix, on f's own scale.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> partial_average(vote, [1])
    3/4
    """
    require_type("f", f, Objective, "an Objective")
    return f.mean_after(prefix)


def loop(accept: Real, mean_reject: Real, rounds: int | None) -> Real:
    """Pr[Z = d] / D(d), where Z draws from D until a draw is accepted, or for `rounds` rounds and
    then once more. `accept` is d's chance of acceptance, and `mean_reject` that a round fails.
    """
    if rounds is None:
        return accept / (1 - mean_reject)
    expected_rounds, all_fail = geometric(mean_reject, rounds)  # 1 + c + ... + c^(k-1), and c^k
    return accept * expected_rounds + all_fail


def variation(p: Real, accept: Real, mean_reject: Real, rounds: int | None) -> Real:
    """Definition 26: the (p, k, rho)-variation's mass at d, over D(d). `accept` is rho(d).

    >>> variation(p=0.5, accept=1, mean_reject=0.5, rounds=None)
    1.5
    """
    return (1 - p) + p * loop(accept, mean_reject, rounds)


def _rounds(rounds: int) -> int:
    return whole("rounds", rounds, least=1)


@attrs.define(slots=False, unsafe_hash=True, repr=False, on_setattr=attrs.setters.frozen)
class Variation(ABC):
    """An attack that is a rejection rule and a number of rounds, or None for no limit.

    >>> class Greedy(Variation):
    ...     @staticmethod
    ...     def rejection(p, a, b):
    ...         return 1 if b < a else 0
    >>> from reference import Distribution, Objective, analyze
    >>> analyze(Greedy("1/4"), Objective(Distribution.uniform([0, 1]), 1, sum)).mean
    5/8
    """

    p: Rational = attrs.field(converter=tampering_rate)
    rounds: int | None = attrs.field(default=None, converter=optional(_rounds))

    @staticmethod
    @abstractmethod
    def rejection(p: Real, a: Real, b: Real) -> Real:
        """The probability of rejecting a candidate block."""

    @property
    def is_p_tam(self) -> bool:
        """Whether the rule is p-Tam's, with a cut or not. A subclass may have replaced it."""
        return self.rejection is PTam.rejection

    @property
    def is_p_res(self) -> bool:
        return self.rejection is PRes.rejection and self.rounds == 1

    def rejections(self, a: Real, b: Real, where: Where) -> Real:
        """The rule on whole layers. The paper's two are probabilities by Propositions 17 and 20."""
        if self.is_p_tam or self.is_p_res:
            return self.rejection(read_or_curve("p", self.p), a, b)
        p = EVERY_P if is_symbolic(self.p) else self.p
        return probabilities("the rejection rule", self.rejection, p, a, b, where)

    def round_at(self, at: Outlook) -> tuple[Real, Real]:
        """Each block's chance of being rejected, and the chance that a round fails."""
        reject = self.rejections(at.before, at.after, at.where)
        mean_reject = at.mean(reject)
        is_exact = isinstance(mean_reject, Ratios)  # other numbers refuse the division by 0 instead
        if (
            is_exact
            and self.rounds is None
            and not self.is_p_tam
            and not (ends := mean_reject < 1).all()
        ):
            where = at.where(int(ends.argmin()))
            raise ValueError(f"an uncut rule must accept some block; it rejects them all {where}")
        return reject, mean_reject

    def __repr__(self) -> str:
        return f"{type(self).__name__}({show_rate(self.p)}, rounds={self.rounds})"


class PTam(Variation):
    """Construction 1, ideal p-Tam. With `cut=k` it is Construction 4, ideal k-cut p-Tam.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> analyze(PTam("1/4"), vote).mean
    4/7
    """

    def __init__(self, p: Number, cut: int | None = None) -> None:
        super().__init__(p, None if cut is None else whole("cut", cut, least=1))

    @staticmethod
    def rejection(p: Real, a: Real, b: Real) -> Real:
        return (1 - b) / (3 - p - (1 - p) * a)

    def __repr__(self) -> str:
        cut = "" if self.rounds is None else f", cut={self.rounds}"
        return f"{type(self).__name__}({show_rate(self.p)}{cut})"


class PRes(Variation):
    """Construction 2, ideal p-Res.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> analyze(PRes("1/4"), vote).mean
    5/9
    """

    def __init__(self, p: Number) -> None:
        super().__init__(p, 1)

    @staticmethod
    def rejection(p: Real, a: Real, b: Real) -> Real:
        return (1 - b) / (2 + p * (1 + a))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({show_rate(self.p)})"
