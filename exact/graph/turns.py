"""A game's program, run down every path of one turn, becomes a tree of chances and choices.

Equal subtrees are one object, so a tree is as small as the turn's different futures.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple, TypeVar

from exact.arithmetic import Curve, Odds, Undecided, read_or_curve
from exact.distribution import Distribution, Outcome, as_outcome
from exact.errors import blame, brief, listed, require_type, wrong
from exact.graph.layers import Graph, Support
from exact.graph.machine import as_state
from exact.limits import enforce
from exact.meter import spend
from exact.numbers import Number
from exact.purity import call_on_state
from exact.symbols import require_no_test_of_a_symbol

MOST_CALLS = 100  # on `turn`, along one path

_WORK_OF_A_CALL = 10_000
_PATHS_REPEATED = 256
_INSTEAD = "use fewer outcomes, states or calls in a turn"

T = TypeVar("T")
Program = Callable[["Turn"], object]


class Kind(Enum):
    END = "the turn ends"
    CHOICE = "a choice"
    HONEST = "an honest draw"
    DRAW = "a draw from another distribution"
    TOSS = "a toss"


@dataclass(eq=False, slots=True)
class Tree:
    """What is left of a turn. Trees with one `shape` differ only in their ends."""

    kind: Kind
    shape: int
    children: tuple[Tree, ...] = ()
    odds: tuple[Any, ...] = ()  # each child's weight; for an honest draw, its block
    block: int = 0  # at an end, the block played and the number of the next state
    state: int = 0


class Call(NamedTuple):
    """A call on `turn`. `argument` is what the program passed, to compare with a replay."""

    kind: Kind
    argument: object
    answers: Sequence[object]
    odds: tuple[Any, ...]


@dataclass(frozen=True)
class _Finish:
    program: Program


def shared(program: Program) -> Callable[[Turn], Outcome]:
    """For an ending of a turn that depends on the state alone, and whose result is returned as it
    is. It is run once for all the paths that lead to it, which pays with many outcomes.
    """
    return lambda turn: _Finish(program)


def block_played(program: Program, turn: Any) -> Outcome:
    """Run a program to its end, on any kind of turn."""
    while isinstance(returned := program(turn), _Finish):
        program = returned.program
    return returned


class Turn:
    """What a game's program is given. The program returns the block to play.

    `state` may be replaced, `support` holds the honest blocks that are possible here, and `length`
    is the number of blocks in all.

    >>> def better_of_two(turn):
    ...     return turn.choose([turn.draw(), turn.draw()])
    >>> optimal(Game(better_of_two), Objective(Distribution.uniform([0, 1]), 1, sum)).mean
    3/4
    """

    __slots__ = (
        "_calls",
        "_known",
        "_places",
        "_position",
        "_reads_position",
        "_script",
        "_unknowns",
        "length",
        "state",
        "support",
    )

    def __init__(
        self,
        state: Hashable,
        support: tuple[Outcome, ...],
        places: Support,
        position: int,
        length: int,
        script: Sequence[int],
        known: Sequence[Call],
    ) -> None:
        self.state: Any = state
        self.support, self.length = support, length
        self._places, self._position, self._reads_position = places, position, False
        self._script, self._known = script, known  # which answers to give, and to which calls
        self._calls: list[Call] = []
        self._unknowns: set[object] = set()

    @property
    def position(self) -> int:
        """How many blocks came before this one."""
        self._reads_position = True
        return self._position

    def draw(self, distribution: Distribution | None = None) -> Outcome:
        """A random block, from the honest source unless another distribution is given."""
        if distribution is None:
            return self._answer(Call(Kind.HONEST, None, self.support, self._places))
        require_type("what is drawn from", distribution, Distribution, "a Distribution")
        return self._answer(
            Call(Kind.DRAW, distribution, distribution.support, distribution.weights)
        )

    def toss(self, q: Number) -> bool:
        """True with probability q."""
        chance = read_or_curve("a toss's probability", q)
        try:
            is_probability = 0 <= chance <= 1
        except Undecided:
            wanted = "between 0 and 1 wherever its symbol is, so rescale that, as in (1 + d) / 2"
            raise wrong("a toss's probability", wanted, q) from None
        if not is_probability:
            raise wrong("a toss's probability", "between 0 and 1", q)
        if isinstance(chance, Curve):
            self._unknowns.update(getattr(q, "free_symbols", [None]))
        heads, tails = _odds(chance)
        faces = (True, False) if heads and tails else (bool(heads),)
        return bool(self._answer(Call(Kind.TOSS, (heads, tails), faces, (heads, tails))))

    def choose(self, options: Iterable[T]) -> T:
        """The adversary's choice. On a tie it takes the first option."""
        answers = (
            options if isinstance(options, tuple) else listed("options", options, ordered=True)
        )
        if not answers:
            raise wrong("options", "at least one", options)
        chosen: T = self._answer(Call(Kind.CHOICE, len(answers), answers, ()))
        return chosen

    def _answer(self, call: Call) -> Any:
        depth = len(self._calls)
        if depth == MOST_CALLS:
            raise _too_long()
        if depth < len(self._known) and call[:2] != self._known[depth][:2]:
            raise _differs(f"{self._known[depth].kind.value}, and then {call.kind.value} unlike it")
        self._calls.append(call)
        return call.answers[self._script[depth] if depth < len(self._script) else 0]


def _odds(chance: Any) -> tuple[Any, Any]:
    if not isinstance(chance, Curve):
        return int(chance.p), int(chance.q - chance.p)
    return Odds(chance.pieces, chance.breaks), Odds((1 - chance).pieces, chance.breaks)


def _too_long() -> ValueError:
    return ValueError(
        f"a turn must end within {MOST_CALLS} calls on `turn`: bound the program's loop"
    )


def _differs(found: str) -> ValueError:
    return ValueError(
        f"a game's program must do the same when it is replayed; got {found}. Take randomness from "
        "`turn`, and keep memory in `turn.state`."
    )


def _with_types(state: object) -> Hashable:
    """A program can tell False from 0, although they are equal."""
    return type(state), tuple(map(_with_types, state)) if isinstance(state, tuple) else state


class Compiler:
    """The trees of one program on one graph's outcomes. States are numbered as they turn up."""

    def __init__(self, program: Program, start: Hashable, graph: Graph) -> None:
        self.program, self.graph = program, graph
        require_no_test_of_a_symbol(program, graph.outcomes)
        self.states, self._numbers = [start], {_with_types(start): 0}
        self.reads_position = False
        self.unknowns: set[Any] = set()  # the symbols in its tosses, with None for every_p()
        self._known: dict[object, tuple[Tree, bool]] = {}
        self._trees: dict[object, Tree] = {}
        self._shapes: dict[object, int] = {}
        self._supports: dict[Support, tuple[Outcome, ...]] = {}
        self._calls = 0
        is_ours = str(getattr(program, "__module__", "")).startswith("reference.")
        self._repeats = 0 if is_ours else _PATHS_REPEATED

    def tree(self, state: int, support: Support, position: int) -> Tree:
        return self._tree(self.program, state, self._blocks(support), support, position, 0)[0]

    def fork(self, kind: Kind, odds: tuple[int, ...], children: tuple[Tree, ...]) -> Tree:
        if (key := (kind, odds, children)) not in self._trees:
            outline = kind, odds, tuple(child.shape for child in children)
            shape = self._shapes.setdefault(outline, 1 + len(self._shapes))
            self._trees[key] = Tree(kind, shape, children, odds)
        return self._trees[key]

    def replay(
        self, state: int, support: Support, position: int, script: Sequence[int]
    ) -> list[Call]:
        """The calls that the program makes, when it gets these answers."""
        blocks, n, program = self._blocks(support), len(self.graph.layers), self.program
        turn = Turn(self.states[state], blocks, support, position, n, script, ())
        tree = self.tree(state, support, position)
        with suppress(IndexError):  # an answer that a call no longer has
            returned = block_played(program, turn)
            for call, answer in zip(turn._calls, script, strict=False):
                if (call.kind, call.odds, len(call.answers)) != (
                    tree.kind,
                    tree.odds,
                    len(tree.children),
                ):
                    break
                tree = tree.children[answer]
            is_same = len(turn._calls) == len(script) and tree.kind is Kind.END
            if is_same and self.graph.position.get(as_outcome(returned)) == tree.block:
                return turn._calls
        raise _differs("another turn than when it was solved, as from a variable that has changed")

    def _tree(
        self,
        program: Program,
        state: int,
        blocks: tuple[Outcome, ...],
        support: Support,
        position: int,
        depth: int,
    ) -> tuple[Tree, bool]:
        """The tree, and whether it holds for this position alone."""
        place = program, state, id(blocks)  # hashing a long support on each path would be slow
        if found := self._known.get(place) or self._known.get((*place, position)):
            return found
        if depth >= MOST_CALLS:
            raise _too_long()
        possible, n = set(support), len(self.graph.layers)
        positional = False

        def run(script: tuple[int, ...], known: list[Call]) -> tuple[Tree, list[Call]]:
            nonlocal positional
            turn = Turn(self.states[state], blocks, support, position, n, script, known)
            returned = call_on_state("a game's program", lambda _: program(turn), turn.state)
            calls = turn._calls
            if len(calls) < len(known):
                raise _differs(f"{known[len(calls)].kind.value}, and then no such call")
            self._calls += 1 + len(calls)
            spend(15)
            enforce(
                "work", _WORK_OF_A_CALL * self._calls, "Running every path of the game", _INSTEAD
            )
            positional |= turn._reads_position
            self.unknowns |= turn._unknowns
            after = self._number(turn.state)
            if not isinstance(returned, _Finish):
                return self._end(returned, after, possible, blocks), calls
            rest, alone = self._tree(
                returned.program, after, blocks, support, position, depth + 1 + len(calls)
            )
            positional |= alone
            return rest, calls

        def grow(script: tuple[int, ...], known: list[Call]) -> Tree:
            """Past the script, each call gets its first answer. Then the others are tried."""
            tree, calls = run(script, known)
            self._repeats -= 1
            if self._repeats >= 0 and run(script, calls)[0] is not tree:
                raise _differs("two results of the same answers")
            for made in reversed(range(len(script), len(calls))):
                call, before = calls[made], script + (0,) * (made - len(script))
                others = [
                    grow((*before, j), calls[: made + 1]) for j in range(1, len(call.answers))
                ]
                tree = self.fork(call.kind, call.odds, (tree, *others))
            return tree

        with blame(
            "the game", lambda: f"at position {position}, in state {brief(self.states[state])}"
        ):
            found = grow((), []), positional
        self._known[(*place, position) if positional else place] = found
        self.reads_position |= positional
        return found

    def _blocks(self, support: Support) -> tuple[Outcome, ...]:
        if support not in self._supports:
            self._supports[support] = tuple(self.graph.outcomes[place] for place in support)
        return self._supports[support]

    def _number(self, state: object) -> int:
        state = as_state("turn.state", state)
        if (number := self._numbers.setdefault(_with_types(state), len(self.states))) == len(
            self.states
        ):
            self.states.append(state)
        return number

    def _end(self, returned: object, state: int, possible: set[int], blocks: object) -> Tree:
        place = self.graph.position.get(as_outcome(returned))
        if place is None or place not in possible:
            raise wrong(
                "the block that a game returns", f"in the support, {brief(blocks)}", returned
            )
        if (key := (place, state)) not in self._trees:
            self._trees[key] = Tree(Kind.END, 0, block=place, state=state)
        return self._trees[key]
