"""Whether an attack belongs to a class, by Definitions 5 and 14."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq

from exact import Objective
from exact.errors import brief, require_type
from exact.purity import without_unseeded_draws
from reference.attacks import LeavesSupport
from reference.processes import AnyAttack, Attacked, process
from reference.threats import Resetting, Threat, WeakBudget

Kernel = dict[int, list[fmpq]]  # for each honest block in the support, the chance of each move


@dataclass(frozen=True)
class Legality:
    """True if the attack is legal. If not, `prefix` is where it first cheats."""

    prefix: tuple[Any, ...] | None = None
    reason: str = "legal"

    def __bool__(self) -> bool:
        return self.prefix is None


def legality(threat: Threat, attack: AnyAttack, f: Objective) -> Legality:
    """Check every prefix that the attack can reach on f's blocks."""
    require_type("threat", threat, Threat, "Tampering, Resetting, WeakBudget or StrongBudget")
    try:
        return without_unseeded_draws(lambda: _search(threat, process(attack, f), f.n))
    except LeavesSupport as error:
        return Legality(error.prefix, f"it plays {brief(error.outcome)}, outside the support")


def _search(threat: Threat, attacked: Attacked, n: int) -> Legality:
    outcomes, k = attacked.graph.outcomes, len(attacked.graph.outcomes)
    # For each state, the most that a path into it has spent, and that path.
    worst: dict[int, tuple[int, tuple[Any, ...]]] = {attacked.start: (0, ())}
    for i in range(n):
        step = attacked.kernel(i, np.array(list(worst)))
        laws = step.law.rearranged(lambda array: array.transpose(2, 0, 1)).tolist()
        weights = step.honest.weights.rearranged(np.transpose).tolist()
        later: dict[int, tuple[int, tuple[Any, ...]]] = {}
        for s, (spent, prefix) in enumerate(worst.values()):
            honest = weights[s if step.honest.varies else 0]
            kernel = {d: laws[s][d] for d in range(k) if honest[d]}
            if reason := _objection(threat, kernel, honest):
                return Legality(prefix, reason)
            for move, child in enumerate(step.children[:, s].tolist()):
                if any(row[move] for row in kernel.values()):
                    total = spent + (threat.has_budget and _costs(threat, kernel, move, k))
                    if total > threat.budget(n):
                        return Legality(prefix, f"it spends past its budget of {threat.budget(n)}")
                    if child not in later or total > later[child][0]:
                        later[child] = total, (*prefix, outcomes[move % k])
        worst = later
    return Legality()


def _objection(threat: Threat, kernel: Kernel, honest: list[fmpq]) -> str | None:
    k = len(honest)
    changes = {
        (d, e): sum(row[e::k], fmpq(0)) for d, row in kernel.items() for e in kernel if e != d
    }
    for d in kernel:
        if sum(changes[d, e] for e in kernel if e != d) > threat.chance:
            return "it changes a block with probability above p"
        resets = {changes[d, e] / honest[e] for e in kernel if e != d}
        if isinstance(threat, Resetting) and (
            len(resets) > 1 or max(resets, default=0) > threat.chance
        ):
            return "it does more than draw the block again with probability p"
        blind = {changes[other, d] for other in kernel if other != d}
        if isinstance(threat, WeakBudget) and len(blind) > 1:
            return "it depends on the honest block"
    if isinstance(threat, WeakBudget) and sum({e: q for (_, e), q in changes.items()}.values()) > 1:
        return "it depends on the honest block"
    return None


def _costs(threat: Threat, kernel: Kernel, move: int, k: int) -> bool:
    if any(row[move] for d, row in kernel.items() if d != move % k):
        return True
    # Keeping one honest block more often than another takes a guess, which is an intervention.
    guess = move < k and kernel[move][move] > min(row[d] for d, row in kernel.items())
    return guess and bool(threat.charges(move, move))
