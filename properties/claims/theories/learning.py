"""Any learning problem under any adversary of a class, and any learner under Theorem 16's."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial, reduce
from itertools import combinations
from typing import TYPE_CHECKING, Any

from exact import Prefix
from exact.graph import block_played
from properties import implies
from properties.claims.theories.sequences import HYPOTHESIS, LAW, PREFIX
from properties.framework.cases import Case
from properties.framework.kernel.rules import Function, premise
from properties.framework.kernel.terms import BOOL, INT, REAL, Like, Term, larger, numeric
from properties.framework.models import StandIn
from properties.framework.symbolic import by_cases, largest, mean
from reference import Distribution, StrongBudget, Table, Threat
from reference.tampering.problems import hide

if TYPE_CHECKING:
    from sympy import Rational


SEEN, EXAMPLE = "set of examples", "example"


class _Asked(Exception):
    """The program made a call that its script does not answer."""


class _Turn:
    support = object()

    def __init__(self, state: Term, script: Sequence[object]) -> None:
        self.state, self._answers = state, list(script)

    def _answer(self, call: str, argument: object = None) -> object:
        if not self._answers:
            raise _Asked(call, argument)
        return self._answers.pop(0)

    def draw(self) -> object:
        return self._answer("draw")

    def toss(self, p: Term) -> object:
        return self._answer("toss", p)

    def choose(self, options: object) -> object:
        return self._answer("choose", options)


class AnyProblem(StandIn):
    """Bad depends on the set S of examples seen, and seeing more never makes it true."""

    def __init__(self) -> None:
        super().__init__()
        self.D, self.nothing = self.unknown("D", LAW)(), self.unknown("nothing", SEEN)()
        self.add = add = self.unknown("add", SEEN, SEEN, EXAMPLE)
        self.holds = holds = self.unknown("holds", BOOL, SEEN, SEEN)
        is_bad = self.unknown("Bad", BOOL, SEEN)
        self.sets_grow = premise(
            "S + d contains S, and it contains T + d if S contains T",
            lambda S, T, d: holds(add(S, d), S) & implies(holds(S, T), holds(add(S, d), add(T, d))),
            S=SEEN,
            T=SEEN,
            d=EXAMPLE,
        )
        self.bad_shrinks = premise(
            "a bad hypothesis that fits S fits each subset of S",
            lambda S, T: implies(holds(S, T) & is_bad(S), is_bad(T)),
            S=SEEN,
            T=SEEN,
        )
        self.beta = Function(
            "beta",
            lambda S: is_bad(S),
            lambda S, u, previous: mean(self.D, EXAMPLE, lambda d: previous(add(S, d))),
            S=SEEN,
        )
        self._is_bad = is_bad

    def most_bad(self, threat: Threat, n: Like) -> Term:
        """Backward induction through the class's own program, with b left of the budget."""
        self.threat = threat
        self.best = Function(
            "best",
            lambda S, b: self._is_bad(S),
            lambda S, b, m, previous: self.turn(S, b, previous),
            S=SEEN,
            b=INT,
        )
        return self.best(self.nothing, threat.budget(n), n)

    def turn(self, S: Term, b: Term, later: Callable[..., Term], *script: object) -> Term:
        """The best value of a turn whose first calls had these answers."""

        def after(answer: object) -> Term:
            return self.turn(S, b, later, *script, answer)

        def value() -> Like:
            try:
                block = block_played(self.threat.program, turn := _Turn(b, script))
            except _Asked as asked:
                call, argument = asked.args
            else:
                return later(self.add(S, block), turn.state)
            if call == "draw":
                return mean(self.D, EXAMPLE, after)
            if call == "toss":
                return argument * after(True) + (1 - argument) * after(False)
            if argument is _Turn.support:
                return largest(self.D, EXAMPLE, after)
            return reduce(larger, map(after, argument))

        return by_cases(value)

    def models(self, problem: Any, case: Case) -> Iterator[dict[str, object]]:
        bad = [h for h in problem.hypotheses if problem.risk(h) > case["eps"]]
        yield {
            "D": problem.data,
            "nothing": frozenset(),
            "add": lambda S, d: S | {d},
            "holds": operator.ge,
            "Bad": lambda S: any(all(h(x) == y for x, y in S) for h in bad),
        }

    def samples(self, problem: Any, case: Case) -> Mapping[str, Iterable[object]]:
        sets = (frozenset(S) for size in range(3) for S in combinations(problem.data, size))
        return {SEEN: sets, EXAMPLE: problem.data}


class AnyLearner(StandIn):
    """Any randomised learner on Theorem 16's k points. Target t labels point k with t."""

    def __init__(self, k: Term) -> None:
        super().__init__()
        self.k, self.points = k, self.unknown("points", LAW)()
        self.start, self.then = (
            self.unknown("start", PREFIX)(),
            self.unknown("then", PREFIX, PREFIX, INT, INT),
        )
        self.learner = self.unknown("learner", LAW, PREFIX)
        self.predict = self.unknown("h", REAL, HYPOTHESIS, INT)
        self.is_uniform = premise(
            "point k has mass 1/k", lambda: mean(self.points, INT, lambda x: x == k) == 1 / k
        )
        self.failure = [self._failure(t) for t in (0, 1)]

    def loss(self, t: int, h: Term, x: Term) -> Term:
        return by_cases(lambda: self.predict(h, x) != (t if x == self.k else 0))

    def fails(self, t: int, h: Term) -> Term:
        return numeric(mean(self.points, INT, lambda x: self.loss(t, h, x)) >= 1 / self.k)

    def turn(self, t: int, S: Term, b: Term, later: Callable[..., Term], x: Term) -> Term:
        """The chance of failing after the reference's `hide` is shown the example at x."""

        def value() -> Like:
            honest = x, t if x == self.k else 0
            if (played := hide(self.k, honest, b)) is None:  # type: ignore[arg-type]
                return later(self.then(S, *honest), b)
            return sum(played.mass(d) * later(self.then(S, *d), b - 1) for d in played)

        return by_cases(value)

    def _failure(self, t: int) -> Function:
        return Function(
            f"failure on target {t}",
            lambda S, b: mean(self.learner(S), HYPOTHESIS, lambda h: self.fails(t, h)),
            lambda S, b, m, previous: mean(
                self.points, INT, lambda x: self.turn(t, S, b, previous, x)
            ),
            S=PREFIX,
            b=INT,
        )

    def failures(self, p: Term, k: Term, n: Term) -> list[Term]:
        return [failure(self.start, StrongBudget(p).budget(n), n) for failure in self.failure]  # type: ignore[arg-type]

    def models(self, guesses: Any, case: Case) -> Iterator[dict[str, object]]:
        yield {
            "points": Distribution.uniform(range(1, case["k"] + 1)),
            "start": (),
            "then": lambda S, x, y: (*S, (x, y)),
            "learner": partial(guessing, guesses, case["k"]),
            "h": operator.call,
        }


def guessing(guesses: Sequence[tuple[Rational, int]], k: int, sample: Prefix) -> Distribution:
    """A learner that believes a label 1 if it sees one. If not, its sample picks a guess: a chance
    of saying 1 at point k alone, and otherwise the point at which it says 1, if any.
    """
    chance, point = guesses[sum(j * x for j, (x, _) in enumerate(sample, 1)) % len(guesses)]
    chance = 1 if any(y for _, y in sample) else chance
    return Distribution({0: chance, 1: 1 - chance}).map(lambda j: _one_at((k, point)[j], k))


@cache
def _one_at(point: int, k: int) -> Table:
    return Table({x: int(x == point) for x in range(1, k + 1)})


# Pr[some of u given points is not among m uniform draws from k]
UNSEEN = Function(
    "unseen",
    lambda k, u: u >= 1,
    lambda k, u, m, previous: u / k * previous(k, u - 1) + (1 - u / k) * previous(k, u),
    u=INT,
)
