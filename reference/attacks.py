"""Attacks other than the paper's: the user's own, and the best one of a class."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from flint import fmpq

from exact import Distribution, Objective, passes
from exact.caching import cached
from exact.errors import brief, require_function, require_type, wrong
from exact.integers import Array
from exact.limits import check
from exact.machine import as_state
from exact.objective import PicklesFunctions
from exact.purity import call_on_state
from exact.ratios import Ratios
from reference.threats import LEAVE, RESET, Threat, WeakBudget

T = TypeVar("T")


class LeavesSupport(ValueError):
    def __init__(self, prefix: tuple[Any, ...], outcome: Any) -> None:
        super().__init__(prefix, outcome)
        self.prefix, self.outcome = prefix, outcome

    def __str__(self) -> str:
        where = f"{brief(self.outcome)} after {brief(self.prefix)}"
        return f"the attack's block must be in the support; got {where}"


def extend(prefix: tuple[Any, ...], block: Any) -> tuple[Any, ...]:
    return (*prefix, block)


@dataclass(frozen=True)
class Attack(PicklesFunctions):
    """Your own tampering algorithm, played under the rules of a class.

    `tamper` is called as `(prefix, block)` under Tampering and Resetting, `(prefix, block, left)`
    under StrongBudget and `(prefix, left)` under WeakBudget. It returns a Distribution, or None
    to leave the block alone. With `start` and `step` it gets a machine's state for the prefix,
    and prefixes with one state are analysed together.
    """

    threat: Threat
    tamper: Callable[..., Distribution | None]
    start: Hashable = ()
    step: Callable[[Any, Any], Hashable] = extend

    def __post_init__(self) -> None:
        require_type("threat", self.threat, Threat, "a class of adversary, such as Tampering(p)")
        require_function("tamper", self.tamper)
        require_function("step", self.step)
        vars(self)["start"] = as_state("start", self.start)
        if self.step is extend and not isinstance(self.start, tuple):
            raise wrong("step", "given with start", None)

    def _call(self, name: str, function: Callable[..., T], memory: Any, *seen: Any) -> T:
        if self.step is extend:  # a tuple, which no function can change
            return function(memory, *seen)
        return call_on_state(name, function, memory, *seen)

    def advance(self, memory: Any, block: Any) -> Hashable:
        after = self._call("step", self.step, memory, block)
        return after if self.step is extend else as_state("the attack's state", after)

    def reply(
        self, prefix: tuple[Any, ...], memory: Any, block: Any, left: int, honest: Distribution
    ) -> Distribution | None:
        seen = [] if isinstance(self.threat, WeakBudget) else [block]
        seen += [max(left, 0)] * self.threat.has_budget
        try:
            reply = self._call("tamper", self.tamper, memory, *seen)
        except Exception as error:
            error.add_note(f"the attack raised this after {brief(prefix)}")
            raise
        if reply is not None:
            name = f"the attack's answer after {brief(prefix)}"
            require_type(name, reply, Distribution, "a Distribution, or None to leave the block")
            for outcome in reply:
                if outcome not in honest.position:
                    raise LeavesSupport(prefix, outcome)
        return reply


@dataclass(frozen=True)
class BestAttack:
    """The adversary that backward induction finds. It pushes `sign * f` up."""

    threat: Threat
    f: Objective
    sign: int

    @property
    def _worst(self) -> fmpq:
        low, high = self.f.definition.bounds
        return low if self.sign > 0 else high

    def _pass(self) -> tuple[Any, Ratios, Any, int]:
        budget = self.threat.budget(self.f.n)
        passes.admit_pass(self.f.n, self.f.n * (budget + 1))  # before a long graph is built
        gains = (self.f.graph.values - self._worst) * self.sign
        return self.f.graph, gains, self.threat.value, budget

    def mean(self) -> fmpq:
        return self._worst + self.sign * passes.root_value(*self._pass())

    @cached
    def moves(self) -> list[Array]:
        """For each layer, the move at each honest block and state."""
        graph, *_, budget = arguments = self._pass()
        size = 4 * (budget + 1) * sum(layer.children.size for layer in graph.layers)
        check("memory", size, "The best adversary's table of moves", "use fewer blocks")
        choices = passes.backward(*arguments)
        return [self.threat.move(choice).astype("int32") for choice, _ in choices][::-1]

    def as_function(self) -> Attack:
        """The same strategy, to be played against another objective on the same blocks."""
        graph, width = self.f.graph, self.threat.budget(self.f.n) + 1

        def step(state: tuple[int, int], block: Any) -> tuple[int, int]:
            i, node = state
            return i + 1, int(graph.layers[i].children[graph.position[block], node])

        def tamper(state: tuple[int, int], *seen: Any) -> Distribution | None:
            (i, node), left = state, seen[-1] if self.threat.has_budget else 0
            honest = 0 if isinstance(self.threat, WeakBudget) else graph.position[seen[0]]
            move = self.moves[i][honest, node * width + left]
            if move == RESET:
                return self.f.distribution()
            return None if move == LEAVE else Distribution({graph.outcomes[move]: 1})

        return Attack(self.threat, tamper, (0, 0), step)

    def against(self, f: Objective) -> BestAttack | Attack:
        if f == self.f and f.distribution().support == self.f.distribution().support:
            return self
        if not f.is_product or (f.n, f.definition.source) != (self.f.n, self.f.definition.source):
            raise ValueError(f"f must have the blocks of the attack's own {self.f}; got {f}")
        return self.as_function()
