"""The exact effect of an attack, the best attack of a class, and whether an attack is legal."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

import numpy as np
from attrs import frozen
from flint import fmpq

from exact import (
    Distribution,
    Outcome,
    Prefix,
    brief,
    cached,
    met,
    rational,
    read,
    require_no_test_of_a_symbol,
    require_type,
    show,
    without_unseeded_draws,
    wrong,
)
from exact.arithmetic import Boxed, Curve, Enclosure, is_symbolic, read_or_curve
from exact.graph import (
    Guided,
    LeavesSupport,
    Objective,
    Outlook,
    Process,
    curve_of,
    enclosure_of,
    first_breach,
    guided_mean,
    honest_mean,
)
from reference.practice.attacks import Attack, BestAttack, Game, as_threat
from reference.tampering.adversaries import Threat
from reference.tampering.biasing import Real, Variation, loop, variation

if TYPE_CHECKING:
    from sympy import Rational


AnyAttack = Variation | Attack | BestAttack


def _relative_law(attack: Variation, at: Outlook) -> Real:
    reject, mean_reject = attack.round_at(at)
    return variation(read_or_curve("p", attack.p), 1 - reject, mean_reject, attack.rounds)


class _Rejecting(Guided):
    """A variation's exact law, block by block."""

    def __init__(self, attack: Variation, f: Objective) -> None:
        self.attack, self.p = attack, read("p", attack.p)
        super().__init__(f)

    def relative_law(self, at: Outlook) -> Real:
        return _relative_law(self.attack, at)

    def replacement(self, at: Outlook) -> tuple[Real, Real]:
        """The honest block is the first candidate. If it is rejected, one round fewer is left."""
        (reject, mean_reject), rounds = self.attack.round_at(at), self.attack.rounds
        return self.p * reject, loop(1 - reject, mean_reject, rounds and rounds - 1)


def process(attack: AnyAttack, f: Objective) -> Process:
    if is_symbolic(p := _rate(attack)):
        raise wrong("p", "a number here: only a mean and a bias come as functions of p", p)
    return _Rejecting(attack, f) if isinstance(attack, Variation) else attack.process(f)


def _rate(attack: AnyAttack) -> Any:
    return getattr(attack if isinstance(attack, Variation) else attack.threat, "p", None)


def _symbol(p: Any) -> Any:
    """What a function of p is written in. For `every_p()` it stays as the engine has it."""
    return None if isinstance(p, Curve) else p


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
        met(power=is_symbolic(p := getattr(adversary, "p", 1)) or p > 0)
    met(blocks=f.n)


def has_honest_block(attack: AnyAttack) -> bool:
    return not isinstance(getattr(attack, "threat", None), Game)


A = TypeVar("A", bound=AnyAttack, covariant=True)


@frozen(repr=False, slots=False)
class Result(Generic[A]):
    """What an attack does to f.

    The mean and the bias are rationals. With `exact=False` they are enclosures, and where p is a
    sympy symbol they are expressions in it.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> result = analyze(PTam("1/4"), vote)
    >>> result.mean, result.bias, result.probability((1, 1, 1))
    (4/7, 1/14, 1/7)
    """

    attack: A
    f: Objective
    _mean: Any
    _symbol: Any = None

    def _shown(self, value: Any) -> Any:
        if isinstance(value, Curve) and self._symbol is not None:
            return value.expression(self._symbol)
        return rational(value) if isinstance(value, fmpq) else value

    @cached
    def mean(self) -> Any:
        return self._shown(self._mean)

    @cached
    def bias(self) -> Any:
        if isinstance(self._mean, Enclosure):
            return self._mean - enclosure_of(self.f, honest_mean)
        return self._shown(self._mean - read("mean", self.f.mean))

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
        mean, bias = (
            show(x) if isinstance(self._mean, fmpq) else brief(x) for x in (self.mean, self.bias)
        )
        return f"<Result: mean {mean}, bias {bias}>"


def _mean_of(attack: AnyAttack, f: Objective, course: Any, leaves: Any) -> Any:
    """The attacked mean of some leaves that are enclosures, or functions of p."""
    if not isinstance(attack, Variation):
        return attack.process(f).mean_of(leaves)
    # The partial averages do not depend on p.
    honest = (
        leaves if leaves.is_enclosed else Boxed(np.array([x.at(fmpq(0)) for x in leaves.array]))
    )
    return guided_mean(partial(_relative_law, attack), course, leaves, honest)


def analyze(attack: A, f: Objective, *, exact: bool = True) -> Result[A]:  # type: ignore[misc]
    """The effect of an attack on f, from its step laws.

    With `exact=False` it is enclosed, which reaches much further. p may be a sympy symbol.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> analyze(PTam("1/4"), vote)
    <Result: mean 4/7, bias 1/14>
    """
    require_attack(attack, f)
    require_type("exact", exact, (bool, np.bool_), "True or False")
    if isinstance(attack, BestAttack) and not exact and attack.f == f:
        return Result(attack, f, enclosure_of(f, attack.mean))
    question, p = partial(_mean_of, attack, f), _rate(attack)

    def mean() -> Any:
        if is_symbolic(p) and not exact:
            raise wrong("p", "a number, with exact=False", p)
        if is_symbolic(p):
            require_no_test_of_a_symbol(getattr(attack, "tamper", None), f.graph.outcomes)
            return curve_of(f, question)
        if exact:
            return process(attack, f).mean()
        return enclosure_of(f, question, needs_the_graph=not isinstance(attack, Variation))

    return Result(
        attack, f, without_unseeded_draws(mean, getattr(attack, "tamper", None)), _symbol(p)
    )


def optimal(
    threat: Threat | Game,
    f: Objective,
    *,
    direction: Literal["up", "down"] = "up",
    exact: bool = True,
) -> Result[BestAttack]:
    """The most that any adversary of a class can move f, by backward induction.

    With `exact=False` it is enclosed, which reaches much further. p may be a sympy symbol.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> optimal(Tampering("1/4"), vote)
    <Result: mean 175/256, bias 47/256>
    """
    require_type("threat", threat, (Threat, Game), "a class such as Tampering(p), or a Game")
    require_type("f", f, Objective, "an Objective")
    if direction not in ("up", "down"):
        raise wrong("direction", "'up' or 'down'", direction)
    require_type("exact", exact, (bool, np.bool_), "True or False")
    _record(threat, f)
    attack = BestAttack(threat, f, 1 if direction == "up" else -1)
    if not exact:
        return Result(attack, f, enclosure_of(f, attack.mean))
    symbols = attack.unknowns or ({_symbol(_rate(attack))} if is_symbolic(_rate(attack)) else set())
    if len(symbols) > 1:
        raise wrong("a game's probabilities", "in one symbol", symbols)
    if symbols:
        return Result(attack, f, curve_of(f, attack.mean), *symbols)
    return Result(attack, f, attack.mean(f.graph, f.graph.values))


@frozen
class Legality:
    """True if the attack is legal. If not, `prefix` is where it first cheats.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> found = legality(Tampering("1/100"), PTam("1/4"), vote)
    >>> bool(found), found.prefix
    (False, ())
    """

    prefix: Prefix | None = None
    reason: str = "legal"

    def __bool__(self) -> bool:
        return self.prefix is None


def legality(threat: Threat, attack: AnyAttack, f: Objective) -> Legality:
    """Whether the attack turns honest blocks into played ones as the class allows, after every
    prefix that it can reach.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> bool(legality(Resetting("1/4"), PRes("1/4"), vote))
    True
    """
    rules = as_threat(threat)
    require_attack(attack, f)
    if not has_honest_block(attack):
        raise wrong("attack", "one with an honest block, which a Game need not have", attack)
    if is_symbolic(rules.chance) or is_symbolic(_rate(attack)):
        raise wrong("p", "a number, for legality", threat)
    try:
        played = attack.alone(f) if isinstance(attack, Attack) else process(attack, f)
        breach = without_unseeded_draws(lambda: first_breach(rules, played))
    except LeavesSupport as error:
        return Legality(error.prefix, f"it plays {brief(error.outcome)}, outside the support")
    return Legality(*breach or ())
