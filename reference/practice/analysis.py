"""The exact effect of an attack, the best attack of a class, and whether an attack is legal."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from attrs import frozen

from exact import (
    Distribution,
    Outcome,
    Prefix,
    brief,
    met,
    rational,
    read,
    require_type,
    show,
    without_unseeded_draws,
    wrong,
)
from exact.graph import Guided, LeavesSupport, Objective, Outlook, Process, first_breach
from reference.practice.attacks import Attack, BestAttack, Game, as_threat
from reference.tampering.adversaries import Threat
from reference.tampering.biasing import Real, Variation, loop, variation

if TYPE_CHECKING:
    from sympy import Rational


AnyAttack = Variation | Attack | BestAttack


class _Rejecting(Guided):
    """A variation's exact law, block by block."""

    def __init__(self, attack: Variation, f: Objective) -> None:
        super().__init__(f)
        self.attack, self.p = attack, read("p", attack.p)

    def relative_law(self, at: Outlook) -> Real:
        reject, mean_reject = self.attack.round_at(at)
        return variation(self.p, 1 - reject, mean_reject, self.attack.rounds)

    def replacement(self, at: Outlook) -> tuple[Real, Real]:
        """The honest block is the first candidate. If it is rejected, one round fewer is left."""
        (reject, mean_reject), rounds = self.attack.round_at(at), self.attack.rounds
        return self.p * reject, loop(1 - reject, mean_reject, rounds and rounds - 1)


def process(attack: AnyAttack, f: Objective) -> Process:
    return _Rejecting(attack, f) if isinstance(attack, Variation) else attack.process(f)


def require_attack(attack: AnyAttack, f: Objective) -> None:
    kinds = (Variation, Attack, BestAttack)
    require_type("attack", attack, kinds, "PTam, PRes, an Attack or optimal(...).attack")
    require_type("f", f, Objective, "an Objective")
    _record(attack if isinstance(attack, Variation) else attack.threat, f)


def _record(adversary: Variation | Threat | Game, f: Objective) -> None:
    """Tell a claim's search how large the question is, and whether the adversary has any power."""
    if isinstance(adversary, Threat) and adversary.charges(changed=True):
        met(budget=adversary.budget(f.n), power=adversary.budget(f.n))
    else:
        met(power=getattr(adversary, "p", 1) > 0)
    met(blocks=f.n)


def has_honest_block(attack: AnyAttack) -> bool:
    return not isinstance(getattr(attack, "threat", None), Game)


A = TypeVar("A", bound=AnyAttack, covariant=True)


@frozen(repr=False)
class Result(Generic[A]):
    """What an attack does to f."""

    attack: A
    f: Objective
    mean: Rational

    @property
    def bias(self) -> Rational:
        return self.mean - self.f.mean

    def probability(self, sequence: Iterable[Outcome]) -> Rational:
        """The probability of one whole sequence under the attack."""
        blocks = self.f.sized("sequence", sequence, exactly=True)
        return rational(process(self.attack, self.f).probability(blocks))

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


def analyze(attack: A, f: Objective) -> Result[A]:  # type: ignore[misc]
    """The exact effect of an attack on f, by a forward pass through its step laws."""
    require_attack(attack, f)
    return Result(
        attack,
        f,
        rational(
            without_unseeded_draws(
                lambda: process(attack, f).mean(), getattr(attack, "tamper", None)
            )
        ),
    )


def optimal(
    threat: Threat | Game, f: Objective, *, direction: Literal["up", "down"] = "up"
) -> Result[BestAttack]:
    """The most that any adversary of a class can move f, by backward induction."""
    require_type("threat", threat, (Threat, Game), "a class such as Tampering(p), or a Game")
    require_type("f", f, Objective, "an Objective")
    if direction not in ("up", "down"):
        raise wrong("direction", "'up' or 'down'", direction)
    _record(threat, f)
    attack = BestAttack(threat, f, 1 if direction == "up" else -1)
    return Result(attack, f, rational(attack.mean()))


@frozen
class Legality:
    """True if the attack is legal. If not, `prefix` is where it first cheats."""

    prefix: Prefix | None = None
    reason: str = "legal"

    def __bool__(self) -> bool:
        return self.prefix is None


def legality(threat: Threat, attack: AnyAttack, f: Objective) -> Legality:
    """Whether the attack turns honest blocks into played ones as the class allows, after every
    prefix that it can reach.
    """
    rules = as_threat(threat)
    require_attack(attack, f)
    if not has_honest_block(attack):
        raise wrong("attack", "one with an honest block, which a Game need not have", attack)
    try:
        breach = without_unseeded_draws(lambda: first_breach(rules, process(attack, f)))
    except LeavesSupport as error:
        return Legality(error.prefix, f"it plays {brief(error.outcome)}, outside the support")
    return Legality(*breach or ())
