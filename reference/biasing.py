"""The biasing attacks: Definitions 9 and 26, and Constructions 1, 2 and 4.

The rules are plain arithmetic, so that they run on rationals, whole layers and symbols. As in
the paper they are for f in [-1, 1]: `a` is the partial average of a prefix, and `b` that of the
prefix and one more block.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from exact import Objective
from exact.errors import require_type, wrong
from exact.numbers import Number, rational, read, show, whole
from exact.pointwise import Where, probabilities
from exact.ratios import Ratios, geometric

if TYPE_CHECKING:
    from sympy import Rational


def tampering_rate(p: Number) -> Rational:
    rate = read("p", p)
    if not 0 <= rate < 1:
        raise wrong("p", "at least 0 and less than 1", p)
    return rational(rate)


def partial_average(f: Objective, prefix: Iterable[Any]) -> Rational:
    """Definition 9: the mean of f over honest continuations of the prefix."""
    require_type("f", f, Objective, "an Objective")
    places, node = f.places(prefix), 0
    for layer, place in zip(f.graph.layers, places, strict=False):
        node = layer.children[place, node]
    low, high = f.definition.bounds
    return rational(low + (high - low) * (f.centred_averages[len(places)].item(node) + 1) / 2)


def loop(accept: Any, mean_reject: Any, rounds: int | None) -> Any:
    """Pr[Z = d] / D(d), where Z draws from D until a draw is accepted, or for `rounds` rounds and
    then once more. `accept` is d's chance of acceptance, and `mean_reject` that a round fails.
    """
    if rounds is None:
        return accept / (1 - mean_reject)
    expected_rounds, all_fail = geometric(mean_reject, rounds)
    return accept * expected_rounds + all_fail


def variation(p: Any, accept: Any, mean_reject: Any, rounds: int | None) -> Any:
    """Definition 26: the (p, k, rho)-variation's mass at d, over D(d)."""
    return (1 - p) + p * loop(accept, mean_reject, rounds)


@dataclass(frozen=True, init=False, repr=False)
class Variation(ABC):
    """An attack that is a rejection rule and a number of rounds."""

    p: Rational
    rounds: int | None

    def __init__(self, p: Number, rounds: int | None) -> None:
        count = None if rounds is None else whole("rounds", rounds, least=1)
        vars(self).update(p=tampering_rate(p), rounds=count)

    @staticmethod
    @abstractmethod
    def rejection(p: Any, a: Any, b: Any) -> Any:
        """The probability of rejecting a candidate block."""

    def has_rule_of(self, kind: type[Variation]) -> bool:
        """A subclass of PTam may have replaced the rule, so its type does not say."""
        return self.rejection is kind.rejection

    @property
    def is_papers(self) -> bool:
        """p-Tam, a cut of it, or p-Res."""
        return self.has_rule_of(PTam) or (self.has_rule_of(PRes) and self.rounds == 1)

    def rejections(self, a: Ratios, b: Ratios, where: Where) -> Ratios:
        """The rule on arrays. The paper's two give probabilities by Propositions 17 and 20."""
        if self.is_papers:
            found: Ratios = self.rejection(read("p", self.p), a, b)
            return found
        return probabilities("the rejection rule", partial(self.rejection, self.p), a, b, where)

    def __repr__(self) -> str:
        return f"{type(self).__name__}('{show(self.p)}', rounds={self.rounds})"


class PTam(Variation):
    """Construction 1, ideal p-Tam. With `cut=k` it is Construction 4, ideal k-cut p-Tam."""

    def __init__(self, p: Number, cut: int | None = None) -> None:
        super().__init__(p, None if cut is None else whole("cut", cut, least=1))

    @staticmethod
    def rejection(p: Any, a: Any, b: Any) -> Any:
        return (1 - b) / (3 - p - (1 - p) * a)

    def __repr__(self) -> str:
        return f"PTam('{show(self.p)}'{'' if self.rounds is None else f', cut={self.rounds}'})"


class PRes(Variation):
    """Construction 2, ideal p-Res."""

    def __init__(self, p: Number) -> None:
        super().__init__(p, 1)

    @staticmethod
    def rejection(p: Any, a: Any, b: Any) -> Any:
        return (1 - b) / (2 + p * (1 + a))

    def __repr__(self) -> str:
        return f"PRes('{show(self.p)}')"
