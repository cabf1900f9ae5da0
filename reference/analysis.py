"""Exact results of an attack, and of the best attack in a class."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from flint import fmpq

from exact import Distribution, Objective
from exact.errors import require_type, wrong
from exact.numbers import rational, read, show
from exact.purity import without_unseeded_draws
from reference.attacks import BestAttack
from reference.processes import AnyAttack, process
from reference.threats import Threat

if TYPE_CHECKING:
    from sympy import Rational


@dataclass(frozen=True, repr=False)
class Result:
    attack: AnyAttack
    f: Objective
    mean: Rational

    @property
    def bias(self) -> Rational:
        return rational(read("mean", self.mean) - read("mean", self.f.mean))

    def probability(self, sequence: Iterable[Any]) -> Rational:
        """The probability of one whole sequence under the attack."""
        blocks = self.f.sized("sequence", sequence, exactly=True)
        places = [self.f.graph.position.get(block) for block in blocks]
        known = [place for place in places if place is not None]
        found = process(self.attack, self.f).probability(known) if known == places else fmpq(0)
        return rational(found)

    def law(self) -> Distribution:
        """The distribution of the whole sequence under the attack."""
        return process(self.attack, self.f).law()

    def likelihood_ratios(self) -> dict[Rational, Rational] | None:
        """Pr[z] over the honest Pr[z] for each value of f(z), checked along every path of the
        graph. None if the ratio is not found to depend on f(z) alone.
        """
        ratios = process(self.attack, self.f).likelihood_ratios()
        return ratios and {rational(value): rational(ratio) for value, ratio in ratios.items()}

    def __repr__(self) -> str:
        return f"<Result: mean {show(self.mean)}, bias {show(self.bias)}>"


def analyze(attack: AnyAttack, f: Objective) -> Result:
    """The exact effect of an attack on f, by a forward pass through its step laws."""
    return Result(attack, f, rational(without_unseeded_draws(lambda: process(attack, f).mean())))


def optimal(threat: Threat, f: Objective, *, direction: Literal["up", "down"] = "up") -> Result:
    """The most that any adversary of a class can move f, by backward induction.

    On a tie it leaves the block alone, and otherwise plays the first best outcome.
    """
    require_type("threat", threat, Threat, "Tampering, Resetting, WeakBudget or StrongBudget")
    require_type("f", f, Objective, "an Objective")
    if direction not in ("up", "down"):
        raise wrong("direction", "'up' or 'down'", direction)
    attack = BestAttack(threat, f, 1 if direction == "up" else -1)
    return Result(attack, f, rational(attack.mean()))
