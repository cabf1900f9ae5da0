"""How the sampler decides a rejection: from the engine, from rollouts or from estimates."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from flint import arb, ctx, fmpq

from exact.caching import cached
from exact.certified import ceiling
from exact.chance import AGAIN, Dice, Source
from exact.errors import require_type, wrong
from exact.integers import Array
from exact.limits import check
from exact.numbers import Number, rational, read, whole
from exact.ratios import Ratios
from exact.walks import BlindWalk, GraphWalk
from reference.biasing import PRes, PTam, Variation
from reference.processes import Rejecting

if TYPE_CHECKING:
    from sympy import Rational

# (source, rows, their candidate blocks, whether this is the first round) -> which are rejected
Judge = Callable[[Source, Array, Array, bool], Array]


def _papers(attack: Variation, user: str) -> Variation:
    require_type("attack", attack, Variation, "PTam or PRes")
    if not attack.is_papers:
        raise wrong("attack", f"PTam or PRes: {user} knows no other rejection rule", attack)
    return attack


@dataclass(frozen=True)
class Exact:
    """The ideal oracle: partial averages from the engine's graph."""

    def judge(self, attack: Variation, walk: GraphWalk) -> Judge:
        width = walk.f.graph.layers[walk.length].children.shape[1]
        coins = Dice.coins(Rejecting(attack, walk.f).rejections(walk.length, np.arange(width)).law)
        return lambda source, rows, blocks, _: source.toss(
            coins, blocks.astype(np.intp) * width + walk.nodes(rows)
        )


@dataclass(frozen=True)
class Rollouts:
    """Exactly the ideal law, from a few runs of f. This method is not in the paper.

    With f scaled to [0, 1], a coin that shows heads with probability f on a random continuation
    has the partial average as its bias: A from the prefix, B with the candidate. Both rules are
    (1 - B) / (1 + sZ), with s = p and Z = A for p-Res, and s = 1 - p and Z = 1 - A for p-Tam.
    """

    def judge(self, attack: Variation, walk: BlindWalk) -> Judge:
        p, resetting = read("p", _papers(attack, "Rollouts").p), attack.has_rule_of(PRes)
        s = p if resetting else 1 - p

        def tails(source: Source, rows: Array, blocks: Array | None = None) -> Array:
            if not len(rows):
                return np.zeros(0, bool)
            low, high = walk.f.definition.bounds
            coins = Dice.coins((walk.rollouts(source, rows, blocks) - low) / (high - low))
            return ~source.toss(coins, np.arange(len(rows)))

        def one_over_one_plus_sz(source: Source, rows: Array) -> Array:
            answers = source.toss(Dice.coin(1 / (1 + s)), len(rows)).astype(np.intp)
            unsure = np.flatnonzero(answers == 0)
            answers[unsure] = np.where(tails(source, rows[unsure]) == resetting, AGAIN, 0)
            return answers

        def rejects(source: Source, rows: Array, blocks: Array, first: bool) -> Array:
            rejected = tails(source, rows, blocks)
            rejected[rejected] = source.until(one_over_one_plus_sz, rows[rejected]) == 1
            return rejected

        def uncut(source: Source, rows: Array, blocks: Array, first: bool) -> Array:
            """A cheaper loop with the same law: a fresh block is tried only with probability p."""
            tried = np.ones(len(rows), bool) if first else source.toss(Dice.coin(p), len(rows))
            tried[tried.copy()] = tails(source, rows[tried], blocks[tried])
            return tried

        return uncut if attack.rounds is None else rejects

    @staticmethod
    def cost(attack: Variation, n: int) -> Rational:
        """A bound on the mean number of runs of f for one sequence."""
        p, n = _papers(attack, "Rollouts").p, whole("n", n)
        if attack.has_rule_of(PRes):
            return p * n * (1 + p)
        return p * n * (1 if attack.rounds is None else 3 - 2 * p) / (1 - p)


@dataclass(frozen=True, init=False)
class Estimates:
    """Lemma 24's oracle, which gives Constructions 3 and 5. `epsilon` is on the [-1, 1] scale.

    It is Definition 23's oracle but for a small chance. The prefix is estimated once for a block,
    and each candidate afresh.
    """

    epsilon: Rational

    def __init__(self, epsilon: Number) -> None:
        accuracy = read("epsilon", epsilon)
        if not 0 < accuracy <= 1:
            raise wrong("epsilon", "above 0 and at most 1", epsilon)
        vars(self)["epsilon"] = rational(accuracy)

    @cached
    def runs(self) -> int:
        """The runs of f for one estimate."""
        from sympy import log

        return ceiling(10 * log(2 / self.epsilon) / self.epsilon**2)

    def _estimate(
        self, walk: BlindWalk, source: Source, rows: Array, blocks: Array | None
    ) -> Ratios:
        check("calls", self.runs, "One estimate", "use a larger epsilon, or Rollouts()")
        total, at_once = Ratios.of(np.zeros(len(rows), int)), 2**20 // (len(rows) * walk.f.n) + 1
        for done in range(0, self.runs, at_once):
            count = min(at_once, self.runs - done)
            candidates = None if blocks is None else np.tile(blocks, count)
            total += (
                walk.rollouts(source, np.tile(rows, count), candidates).reshape(count, -1).sum()
            )
        return walk.f.centred(total / self.runs)

    def judge(self, attack: Variation, walk: BlindWalk) -> Judge:
        prefixes: list[tuple[Array, Ratios]] = []

        def rejects(source: Source, rows: Array, blocks: Array, first: bool) -> Array:
            if first:
                prefixes.append((rows, self._estimate(walk, source, rows, None)))
            estimated, averages = prefixes[0]
            a, b = (
                averages[estimated.searchsorted(rows)],
                self._estimate(walk, source, rows, blocks),
            )
            coins = Dice.coins(attack.rejections(a, b, lambda _: f"at block {walk.length + 1}"))
            return source.toss(coins, np.arange(len(rows)))

        return rejects


def efficient(attack: Variation, n: int, loss: Number) -> tuple[Variation, Estimates]:
    """A cut and an accuracy that lose at most `loss` of the ideal bias, on the [-1, 1] scale.

    The loss is that of the claims efficient-p-res-sharp and efficient-p-tam-sharp, and
    2(k + 1)n epsilon more for estimates that fail. A cut that is too short is made longer.
    """
    p, blocks = read("p", _papers(attack, "efficient").p), whole("n", n, least=1)
    if (allowed := read("loss", loss)) <= 0:
        raise wrong("loss", "above 0", loss)
    if attack.has_rule_of(PRes):
        k, moved = 1, p * (1 + p)
    else:
        allowed /= 2  # the other half is the cut's
        k = max(attack.rounds or 1, _least_cut(p, 2 * blocks * p / allowed))
        attack, moved = PTam(p, cut=k), p * k * (2 - p)
    return attack, Estimates(min(1, rational(allowed / (blocks * (moved + 2 * (k + 1))))))


def _least_cut(p: fmpq, wanted: fmpq) -> int:
    """The least k for which (2 - p)^k is certain to be at least `wanted`."""
    with ctx.workprec(128 + 2 * p.height_bits()):
        rounds = arb(wanted).log() / arb(2 - p).log()
        return int(rounds.upper().ceil().unique_fmpz() or 0)


Oracle = Exact | Rollouts | Estimates
