"""Your own classes of adversary, your own attacks, and the best attack of a class."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from enum import Enum
from functools import partial
from typing import Any

from attrs import field, frozen
from flint import fmpq

from exact import (
    Distribution,
    Outcome,
    PicklesFunctions,
    Prefix,
    brief,
    cached,
    call_on_state,
    enforce,
    generator_states,
    generators_of,
    is_function,
    read,
    require_type,
    without_unseeded_draws,
    wrong,
)
from exact.arithmetic import Array, is_enclosed
from exact.chance import Asked, BlindWalk, GraphWalk, Player, Source, Walk, by_function, by_strategy
from exact.graph import (
    Arena,
    Beside,
    Graph,
    Ladder,
    Lines,
    Objective,
    Play,
    Process,
    Program,
    Steered,
    Strategy,
    as_start,
    as_state,
    every_line,
    lines_after,
)
from reference.tampering.adversaries import Threat
from reference.tampering.loop import with_probability

Memory = tuple[Any, int]  # the attack's state, and what is left of its budget


class Start(Enum):
    LENGTH = "the number of blocks, whichever objective the attack is played on"


def extend(prefix: Prefix, block: Outcome) -> Prefix:
    return (*prefix, block)


def as_threat(threat: object) -> Threat:
    if not isinstance(threat, Threat):
        must_be = "Tampering, Resetting, WeakBudget or StrongBudget (a Game has no honest block)"
        raise wrong("threat", must_be, threat)
    return threat


@frozen(slots=False)
class Game(PicklesFunctions):
    """A class of adversary of your own: `program(turn)` returns the block that is played.

    >>> def one_restart(turn):
    ...     block = turn.draw()
    ...     if turn.state and turn.choose([False, True]):
    ...         turn.state -= 1
    ...         block = turn.draw()
    ...     return block
    >>> from reference import Distribution, Objective, optimal
    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> optimal(Game(one_restart, start=1), vote).mean
    11/16
    """

    program: Program = field(validator=is_function)
    start: Hashable = field(default=None, converter=as_start)


@frozen(slots=False)
class Attack(PicklesFunctions):
    """The algorithm Tam of Definitions 5 and 14, played under the rules of a class.

    `tamper` is called as `(prefix, block)` under Tampering and Resetting, `(prefix, block, left)`
    under StrongBudget and `(prefix, left)` under WeakBudget. It returns a Distribution, or None
    to leave the block alone. With `start` and `step` it gets a machine's state for the prefix,
    and prefixes with one state are analysed together.

    >>> vote = Objective(Distribution.uniform([0, 1]), 3, lambda z: sum(z) >= 2)
    >>> ones = Attack(Tampering("1/4"), lambda prefix, block: Distribution({1: 1}))
    >>> analyze(ones, vote).mean
    175/256
    """

    threat: Threat = field(converter=as_threat)
    tamper: Callable[..., Distribution | None] = field(validator=is_function)
    start: Hashable = field(default=(), converter=as_start)
    step: Callable[[Any, Outcome], Hashable] = field(default=extend, validator=is_function)

    def __attrs_post_init__(self) -> None:
        if self.step is extend and not isinstance(self.start, tuple):
            raise wrong("step", "given with start", None)

    def reply(self, memory: Memory, honest: Outcome) -> Distribution | None:
        """What Tam answers, when it is run."""
        state, left = memory
        shown = self.threat.shows(honest, max(left, 0))
        reply: Distribution | None = call_on_state("tamper", self.tamper, state, *shown)
        if reply is not None:
            require_type("the attack's answer", reply, Distribution, "a Distribution, or None")
        return reply

    def spends(self, honest: Outcome, block: Outcome) -> bool:
        return self.threat.charges(changed=block != honest)

    def objection(
        self, memory: Memory, honest: Outcome, reply: Distribution, source: Distribution
    ) -> str | None:
        """Why the class does not allow a reply, if it does not."""
        if not self.threat.allows(honest, reply, source):
            return "it does more than draw the block again"
        if memory[1] <= 0 and self.threat.charges(changed=reply.support != (honest,)):
            return "it spends past its budget"
        return None

    def plays(self, memory: Memory, honest: Outcome) -> dict[Play, fmpq]:
        """The chance of each play, counting the chance that Tam is not run."""
        if (reply := self.reply(memory, honest)) is None:
            return {Play(honest, spends=False): fmpq(1)}
        chance = self.threat.chance
        plays = defaultdict(fmpq, {Play(honest, spends=False): 1 - chance})
        for block in reply:
            plays[Play(block, self.spends(honest, block))] += chance * reply.mass(block)
        return {play: chance for play, chance in plays.items() if chance}

    def after(self, memory: Memory, play: Play) -> Memory:
        return self.catch_up(memory, [play.block], play.spends)

    def catch_up(self, memory: Memory, blocks: Iterable[Outcome], spent: bool) -> Memory:
        state, left = memory
        if self.step is extend:
            return (*state, *blocks), left - spent
        for block in blocks:
            state = as_state("the attack's state", call_on_state("step", self.step, state, block))
        return state, left - spent

    def alone(self, f: Objective) -> Process:
        """On a product distribution, what it does has nothing to do with f."""
        graph = f.blank if f.is_product else f.graph
        if self.step is extend:
            instead = "give the attack a start and a step, or sample"
            enforce("memory", 1000 * graph.count(), "Following every prefix", instead)
        return Steered(self, self._memory(f), graph)

    def process(self, f: Objective) -> Process:
        return Beside(self.alone(f), f.graph) if f.is_product else self.alone(f)

    def player(self, f: Objective, size: int) -> tuple[Walk, Player]:
        walk, chance = BlindWalk.of(f, size), read("p", self.threat.chance)
        asked: Asked = {}
        plays = with_probability(chance, by_function(self, self._memory(f), walk, asked))

        def player(source: Source, honest: Array) -> tuple[Array, Array]:
            played = plays(source, honest)
            if walk.length == f.n - 1:
                self._require_no_memory(asked)
            return played

        return walk, player

    def _memory(self, f: Objective) -> Memory:
        return f.n if self.start is Start.LENGTH else self.start, self.threat.budget(f.n)

    def _require_no_memory(self, asked: Asked) -> None:
        """Many sequences are played at once, and would share it. Random replies are allowed."""
        own = generators_of(self.tamper)
        before = generator_states(own)
        for memory, honest, reply in reversed(asked.values()):
            again = self.reply(memory, honest)
            if again == reply:
                continue
            if generator_states(own) != before or any(
                self.reply(memory, honest) != again for _ in range(200)
            ):
                return
            raise ValueError(
                f"the attack must keep no memory of its own; it answered {brief(reply)} and then "
                f"{brief(again)} in the state {brief(memory[0])}. Use `start` and `step`."
            )


@frozen(slots=False, repr=False)
class BestAttack:
    """The strategy that backward induction finds. It pushes `sign * f` up."""

    threat: Threat | Game
    f: Objective
    sign: int

    def _arena_on(self, graph: Graph, *, is_exact: bool = True) -> Arena:
        threat = self.threat
        start = threat.start if isinstance(threat, Game) else threat.budget(self.f.n)
        return without_unseeded_draws(
            partial(Arena, threat.program, start, graph, is_exact=is_exact), threat.program
        )

    @cached
    def _arena(self) -> Arena:
        return self._arena_on(self.f.graph)

    @property
    def unknowns(self) -> set[Any]:
        """The symbols in the class's probabilities."""
        return self._arena.compiler.unknowns

    @cached
    def _strategy(self) -> Strategy:
        if self.unknowns:
            raise wrong("p", "a number for a strategy, which may change with it", self.unknowns)
        return Strategy(self._arena, self.sign * self.f.graph.values)

    def mean(self, course: Graph | Ladder, leaves: Any) -> Any:
        """Of f at the leaves, in any kind of number."""
        if is_enclosed(leaves):
            arena = self._arena_on(
                course if isinstance(course, Graph) else self.f.blank, is_exact=False
            )
            if arena.compiler.unknowns:
                raise wrong("p", "a number, with exact=False", arena.compiler.unknowns)
        else:
            arena = self._arena
        return self.sign * arena.values(leaves if self.sign > 0 else -leaves, course=course)

    def after(self, prefix: Iterable[Outcome]) -> Lines:
        """Each way that the turn after a prefix can go. It prints as a table."""
        if len(places := self.f.places(prefix)) == self.f.n:
            raise wrong("prefix", f"shorter than the whole sequence, {self.f.n} blocks", prefix)
        return lines_after(self._strategy, places)

    def table(self) -> Lines:
        """The same for every prefix that the strategy can get to."""
        return every_line(self._strategy)

    def is_own(self, f: Objective) -> bool:
        """Any other f must have the same blocks."""
        if f == self.f and f.graph.outcomes == self.f.graph.outcomes:
            return True
        if not f.is_product or (f.n, f.builder.source) != (self.f.n, self.f.builder.source):
            raise ValueError(f"f must have the blocks of the attack's own {self.f}; got {f}")
        return False

    def process(self, f: Objective) -> Process:
        return self._strategy if self.is_own(f) else Beside(self._strategy, f.graph)

    def player(self, f: Objective, size: int) -> tuple[Walk, Player]:
        self.is_own(f)
        walk = GraphWalk(self.f, size)
        return walk, by_strategy(self._strategy, walk)

    def __reduce__(self) -> tuple[object, ...]:
        return BestAttack, (self.threat, self.f, self.sign)

    def __repr__(self) -> str:
        return f"<The best attack of {self.threat}, pushing f {'up' if self.sign > 0 else 'down'}>"
