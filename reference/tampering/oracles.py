"""How the sampler decides a rejection: from the ideal oracle, or from Lemma 24's estimates."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

from attrs import field, frozen

from exact import Number, cached, rational, read, whole, wrong
from exact.arithmetic import Array, ceiling, least_power
from exact.chance import BlindWalk, Dice, GraphWalk, Player, Source, Walk
from exact.graph import Objective
from reference.tampering.biasing import PTam, Real, Variation
from reference.tampering.loop import Judge, rejecting, with_probability

if TYPE_CHECKING:
    from sympy import Rational


class Oracle(ABC):
    @abstractmethod
    def judges(
        self, attack: Variation, f: Objective, size: int
    ) -> tuple[Walk, Callable[[], Judge]]:
        """A walk of `size` sequences, and a function that gives the judge of its next block."""

    def player(self, attack: Variation, f: Objective, size: int) -> tuple[Walk, Player]:
        walk, judge = self.judges(attack, f, size)
        return walk, with_probability(read("p", attack.p), rejecting(attack.rounds, judge, walk))


@frozen
class Exact(Oracle):
    """The ideal oracle: partial averages from the engine's graph.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> sample(PTam("1/4"), vote, size=10, rng=0, oracle=Exact()).shape
    (10, 3)
    """

    def judges(
        self, attack: Variation, f: Objective, size: int
    ) -> tuple[Walk, Callable[[], Judge]]:
        walk = GraphWalk(f, size)

        def judge() -> Judge:
            coins = Dice.coins(attack.round_at(walk.outlook())[0])
            return lambda source, rows, blocks, first: walk.toss(source, coins, rows, blocks)

        return walk, judge


def _accuracy(epsilon: Number) -> Rational:
    if not 0 < (accuracy := read("epsilon", epsilon)) <= 1:
        raise wrong("epsilon", "above 0 and at most 1", epsilon)
    return rational(accuracy)


@frozen(slots=False)
class Estimates(Oracle):
    """Lemma 24's oracle, which gives Constructions 3 and 5. `epsilon` is on the [-1, 1] scale.

    It is Definition 23's oracle but for a small chance. The prefix is estimated once for a block,
    and each candidate afresh.

    >>> Estimates("1/10").runs
    2996
    """

    epsilon: Rational = field(converter=_accuracy)

    @cached
    def runs(self) -> int:
        """The runs of f for one estimate."""
        from sympy import log

        return ceiling(10 * log(2 / self.epsilon) / self.epsilon**2)

    def judges(
        self, attack: Variation, f: Objective, size: int
    ) -> tuple[Walk, Callable[[], Judge]]:
        walk = BlindWalk.of(f, size)
        estimated: list[tuple[Array, Real]] = []  # this block's rows, and their prefixes' means

        def rejects(source: Source, rows: Array, blocks: Array, first: bool) -> Array:
            if first:
                estimated[:] = [(rows, walk.mean_of(self.runs, source, rows))]
            first_rows, prefix_means = estimated[0]
            a = prefix_means[first_rows.searchsorted(rows)]
            b = walk.mean_of(self.runs, source, rows, blocks)
            return source.toss_each(
                attack.rejections(a, b, lambda _: f"at block {walk.length + 1}")
            )

        return walk, lambda: rejects


def require_papers_attack(attack: Variation, user: str) -> None:
    if not isinstance(attack, Variation) or not (attack.is_p_tam or attack.is_p_res):
        raise wrong("attack", f"PTam or PRes: {user} knows no other rejection rule", attack)


def efficient(attack: Variation, n: int, loss: Number) -> tuple[Variation, Estimates]:
    """A cut and an accuracy that lose at most `loss` of the ideal bias, on the [-1, 1] scale.

    By this project's forms of Appendix A.3's bounds, each block loses `moved` times epsilon to the
    oracle, and 2(k + 1) epsilon to estimates that fail. A cut that is too short is made longer.

    >>> attack, oracle = efficient(PTam("1/10"), n=5, loss="1/2")
    >>> attack, oracle.epsilon
    (PTam('1/10', cut=3), 5/857)
    """
    require_papers_attack(attack, "efficient")
    p, n, allowed = read("p", attack.p), whole("n", n, least=1), read("loss", loss)
    if allowed <= 0:
        raise wrong("loss", "above 0", loss)
    if attack.is_p_res:
        k, moved = 1, p * (1 + p)
    else:
        allowed /= 2  # the other half is for the cut, which loses 2np / (2 - p)^k
        k = max(attack.rounds or 1, least_power(2 - p, 2 * n * p / allowed))
        attack, moved = PTam(p, cut=k), p * k * (2 - p)
    return attack, Estimates(min(1, rational(allowed / (n * (moved + 2 * (k + 1))))))
