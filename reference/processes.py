"""Each kind of attack as a process on the objective's graph."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any

import numpy as np
from flint import fmpq

from exact import Objective
from exact.definitions import REPEATS
from exact.errors import brief, require_type
from exact.integers import Array
from exact.limits import check
from exact.passes import with_budget
from exact.process import Process, Step
from exact.purity import not_repeatable
from exact.ratios import Ratios
from reference.attacks import Attack, BestAttack, extend
from reference.biasing import Variation, loop, variation
from reference.threats import LEAVE, RESET

AnyAttack = Variation | Attack | BestAttack


def prepared(attack: AnyAttack, f: Objective) -> AnyAttack:
    kinds = (Variation, Attack, BestAttack)
    require_type("attack", attack, kinds, "PTam, PRes, an Attack or optimal(...).attack")
    require_type("f", f, Objective, "an Objective")
    return attack.against(f) if isinstance(attack, BestAttack) else attack


def process(attack: AnyAttack, f: Objective) -> Attacked:
    attack = prepared(attack, f)
    if isinstance(attack, Variation):
        return Rejecting(attack, f)
    return _Best(attack) if isinstance(attack, BestAttack) else _Own(attack, f)


def admit_kernel(children: Array) -> None:
    what = f"The chance of each change among {len(children):,} outcomes"
    check("memory", 200 * len(children) * children.size, what, "use fewer outcomes, or sample")


class Attacked(Process):
    """Under a budget there are 2k moves: each block played for free, then each one paid for."""

    @abstractmethod
    def kernel(self, i: int, states: Array) -> Step:
        """A step whose law has a first axis more: Pr[move | the honest block]."""

    def step(self, i: int, states: Array) -> Step:
        kernel = self.kernel(i, states)
        law = (kernel.law * kernel.honest.weights[:, None]).sum()
        return Step(kernel.children, kernel.honest, law)


class Rejecting(Attacked):
    def __init__(self, attack: Variation, f: Objective) -> None:
        self.attack, self.f, self.graph, self.p = attack, f, f.graph, fmpq(attack.p.p, attack.p.q)

    def rejections(self, i: int, nodes: Array) -> Step:
        """The rejection probability of each block, in place of a law."""
        layer, averages = self.graph.layers[i], self.f.centred_averages
        children = layer.children.take(nodes, axis=1)
        honest = layer.blocks.at(nodes)

        def after(column: int) -> str:
            return f"after {brief(self.graph.prefix(i, nodes[column]))}"

        reject = self.attack.rejections(averages[i][nodes], averages[i + 1][children], after)
        uncertain = self.attack.rounds is None and not self.attack.is_papers
        if uncertain and not (ends := honest.mean(reject) < 1).all():
            where = after(int(ends.argmin()))
            raise ValueError(f"an uncut rule must accept some block; it rejects them all {where}")
        return Step(children, honest, reject)

    def step(self, i: int, states: Array) -> Step:
        at = self.rejections(i, states)
        relative = variation(self.p, 1 - at.law, at.honest.mean(at.law), self.attack.rounds)
        return Step(at.children, at.honest, at.honest.weigh(relative))

    def kernel(self, i: int, states: Array) -> Step:
        at, rounds = self.rejections(i, states), self.attack.rounds
        admit_kernel(at.children)
        later = loop(1 - at.law, at.honest.mean(at.law), rounds and rounds - 1)
        rejected = self.p * at.law[:, None]
        same = Ratios.of(np.eye(len(at.children), dtype=bool)[:, :, None])
        law = same * (1 - rejected) + rejected * at.honest.weigh(later)
        return Step(at.children, at.honest, law)


class _Best(Attacked):
    def __init__(self, attack: BestAttack) -> None:
        self.attack, self.graph = attack, attack.f.graph
        self.start = attack.threat.budget(attack.f.n)

    def leaves(self, states: Array) -> Array:
        return states // (self.start + 1)

    def kernel(self, i: int, states: Array) -> Step:
        threat, layer = (
            self.attack.threat,
            with_budget(self.graph.layers[i], states, self.start + 1),
        )
        move, k = self.attack.moves[i].take(states, axis=1), len(layer.children)
        admit_kernel(layer.children)
        honest, children = np.arange(k)[:, None], layer.children
        played = np.where(move == LEAVE, honest, move)
        if threat.has_budget:
            played = played + k * ((move >= 0) & threat.charges(honest, move))
            children = np.concatenate([children, children - 1])
        moves = np.arange(len(children))[:, None]
        law = Ratios.of(played[:, None] == moves)
        if not threat.has_budget:
            law = law + Ratios.of((move == RESET)[:, None]) * layer.blocks.weights
            law = threat.chance * law + (1 - threat.chance) * Ratios.of(honest[:, None] == moves)
        return Step(children, layer.blocks, law)


class _Own(Attacked):
    """A state numbers a (node, attack's memory, budget left) among those found in its layer."""

    def __init__(self, attack: Attack, f: Objective) -> None:
        self.attack, self.f, self.graph, self.calls = attack, f, f.graph, 0
        first = (0, attack.start, attack.threat.budget(f.n))
        self.numbers: list[dict[Any, int]] = [{first: 0}] + [{} for _ in range(f.n)]
        self.found: list[list[Any]] = [[(*first, ())]] + [[] for _ in range(f.n)]
        if attack.step is extend:
            what, instead = (
                "Following every prefix",
                "give the attack a start and a step, or sample",
            )
            check("memory", 1000 * self.count(), what, instead)

    def leaves(self, states: Array) -> Array:
        return np.array([self.found[-1][state][0] for state in states])

    def _number(self, i: int, state: tuple[int, Any, int], prefix: tuple[Any, ...]) -> int:
        if state not in self.numbers[i]:
            self.numbers[i][state] = len(self.found[i])
            self.found[i].append((*state, prefix))
            self.calls += 1
            size = self.calls * (1000 + 4 * i)
            check("memory", size, "Following the attack", "keep less in its state, or sample")
        return self.numbers[i][state]

    def kernel(self, i: int, states: Array) -> Step:
        threat, graph, k = self.attack.threat, self.graph, len(self.graph.outcomes)
        layer, chance = graph.layers[i], threat.chance
        children = np.zeros((2 * k if threat.has_budget else k, len(states)), np.intp)
        admit_kernel(children[:k])
        law = np.full((k, *children.shape), fmpq(0), object)
        for s, state in enumerate(states):
            node, memory, left, prefix = self.found[i][state]
            honest = self.f.distribution(() if self.f.is_product else prefix)
            for block in honest:
                d, reply = (
                    graph.position[block],
                    self.attack.reply(prefix, memory, block, left, honest),
                )
                if self.calls < REPEATS and reply != self.attack.reply(
                    prefix, memory, block, left, honest
                ):
                    raise not_repeatable(f"two answers of the attack after {brief(prefix)}")
                law[d, d, s] += 1 if reply is None else 1 - chance
                for played in reply or ():
                    move = graph.position[played] + k * threat.charges(block, played)
                    law[d, move, s] += chance * reply.mass(played)  # type: ignore[union-attr]
            for move in np.flatnonzero(law[:, :, s].any(axis=0)).tolist():
                paid, e = divmod(move, k)
                block = graph.outcomes[e]
                after = (
                    int(layer.children[e, node]),
                    self.attack.advance(memory, block),
                    left - paid,
                )
                children[move, s] = self._number(i + 1, after, (*prefix, block))
        nodes = np.array([self.found[i][state][0] for state in states])
        kernel = Ratios.of(law.ravel().tolist()).reshape(*law.shape)
        return Step(children, layer.blocks.at(nodes), kernel)
