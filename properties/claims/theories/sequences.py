"""Any source of any number of blocks, any bounded f, and what an attack does to them.

Each quantity is defined after a prefix z, by recursion on the number m of blocks left.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import permutations
from typing import TYPE_CHECKING, Any, NamedTuple

from exact import Outcome, Prefix, read
from exact.arithmetic import least_power
from properties.claims.common import prefixes, ratio, step_laws
from properties.framework.cases import Case
from properties.framework.kernel.rules import Function, Lemma, averaged, lemma, premise
from properties.framework.kernel.terms import NAT, REAL, Like, Symbol, Term, every, if_else
from properties.framework.models import StandIn
from properties.framework.symbolic import mean
from reference import Distribution, Variation, variation

if TYPE_CHECKING:
    from sympy import Rational


PREFIX, BLOCK, LAW, HYPOTHESIS = "prefix", "block", "law", "hypothesis"


class Effect(NamedTuple):
    mean: Term
    bias: Term


class AnyObjective(StandIn):
    """Besides f, it holds any one step of any sequence, and any one whole sequence."""

    def __init__(self, low: int = -1, high: int = 1) -> None:
        super().__init__()
        self.low, self.high = low, high
        self.n = self.unknown("n", NAT)()
        self.start = self.unknown("start", PREFIX)()
        self.source = self.unknown("D", LAW, PREFIX)
        self.then = self.unknown("then", PREFIX, PREFIX, BLOCK)
        self.next = self.unknown("next", BLOCK, PREFIX)  # of the whole sequence
        self.step = (
            self.unknown("z", PREFIX)(),
            self.unknown("d", BLOCK)(),
            self.unknown("m", NAT)(),
        )
        self.value, self.is_bounded = self._function()
        self.average = self.mean_of("average", self.value)
        self.square = self.mean_of("mean square", lambda z: self.value(z) ** 2)
        self.mean = self.average(self.start, self.n)
        self.variance = self.square(self.start, self.n) - self.mean**2
        self.at_end = Function(
            "f at the end",
            lambda z: self.value(z),
            lambda z, m, previous: previous(self.onward(z)),
            z=PREFIX,
        )
        self._attacked: dict[object, Attacked] = {}
        self._places = ""  # what the claim goes through

    def _function(self) -> tuple[Callable[[Term], Term], Lemma]:
        f = self.unknown("f", REAL, PREFIX)
        text = f"f lies in [{self.low}, {self.high}]"
        return f, premise(text, lambda z: (self.low <= f(z)) & (f(z) <= self.high), z=PREFIX)

    def onward(self, z: Term) -> Term:
        return self.then(z, self.next(z))

    def mean_of(
        self,
        name: str,
        value: Callable[[Term], Term],
        weight: Callable[..., Like] = lambda z, d, m: 1,
    ) -> Function:
        """The mean of a value over sequences, when each block's mass is D's times its weight."""

        def step(z: Term, m: Term, previous: Callable[..., Term]) -> Term:
            return mean(
                self.source(z), BLOCK, lambda d: weight(z, d, m) * previous(self.then(z, d))
            )

        return Function(name, lambda z: value(z), step, z=PREFIX)

    def before(self, z: Term, m: Term) -> Term:
        """The rules' a: the partial average before a block that has m after it, on [-1, 1]."""
        return self.signed(self.average(z, m + 1))

    def after(self, z: Term, d: Term, m: Term) -> Term:
        """The rules' b."""
        return self.signed(self.average(self.then(z, d), m))

    def signed(self, value: Term) -> Term:
        return (2 * value - self.low - self.high) / (self.high - self.low)

    def under(self, attack: Variation) -> Attacked:
        key = type(attack), *(x.key if isinstance(x, Term) else x for x in vars(attack).values())
        if key not in self._attacked:
            self._attacked[key] = Attacked(self, attack)
        return self._attacked[key]

    def effect(self, attack: Variation) -> Effect:
        attacked = self.under(attack).mean(self.start, self.n)
        return Effect(attacked, attacked - self.mean)

    def averages(self) -> list[tuple[Term, Term]]:
        self._places = "steps"
        z, d, m = self.step
        return [(self.before(z, m), self.after(z, d, m))]

    def step_ratios(self, attack: Variation) -> list[Term]:
        self._places = "steps"
        return [self.under(attack).weight(*self.step)]

    def likelihood_ratios(self, attack: Variation) -> list[tuple[Term, Term]]:
        self._places = "sequences"
        return [(self.at_end(self.start, self.n), self.under(attack).growth(self.start, self.n))]

    def models(self, f: Any, case: Case) -> Iterator[dict[str, object]]:
        known = {
            **of_source(f.n, f.distribution),
            "f": lambda z: f(z) if len(z) == f.n else self.low,
        }
        if not self._places:
            yield known
        for z in prefixes(f) if self._places else ():
            if self._places == "steps":
                yield {**known, "z": z[:-1], "d": z[-1], "m": f.n - len(z)}
            elif len(z) == f.n:
                yield {**known, "next": partial(_block_after, z)}

    def samples(self, f: Any, case: Case) -> Mapping[str, Iterable[object]]:
        return {PREFIX: reversed(prefixes(f))}


def _block_after(sequence: Prefix, prefix: Prefix) -> Outcome:
    return sequence[len(prefix)]


def of_source(n: int, source: Callable[[Prefix], Distribution]) -> dict[str, object]:
    return {"n": n, "start": (), "D": source, "then": lambda z, d: (*z, d)}


class Attacked:
    """The reference's own rule and Definition 26, run on symbols."""

    def __init__(self, f: AnyObjective, attack: Variation) -> None:
        self.f, self.attack = f, attack
        name = ("cut " if isinstance(attack.rounds, Term) else "") + type(attack).__name__
        self.weight = Function(f"step ratio of {name}", self._weight, z=PREFIX, d=BLOCK, m=NAT)
        self.mean = f.mean_of(f"mean under {name}", f.value, self.weight)
        self.growth = Function(
            f"likelihood ratio of {name}",
            lambda z: 1,
            lambda z, m, previous: self.weight(z, f.next(z), m) * previous(f.onward(z)),
            z=PREFIX,
        )

    def rejection(self, z: Term, d: Term, m: Term) -> Like:
        return self.attack.rejection(self.attack.p, self.f.before(z, m), self.f.after(z, d, m))

    def failing(self, z: Term, m: Term) -> Term:
        return mean(self.f.source(z), BLOCK, lambda d: self.rejection(z, d, m))

    def _weight(self, z: Term, d: Term, m: Term) -> Like:
        return variation(
            self.attack.p, 1 - self.rejection(z, d, m), self.failing(z, m), self.attack.rounds
        )


class AnyObjectiveAndCut(AnyObjective):
    """Lemma 30's k, rounded up, or any larger one."""

    def __init__(self, p: Term, eps: Term) -> None:
        super().__init__()
        self.k = k = self.unknown("k", NAT)()
        text = "k is at least 1 - 2 ln((1 - p) eps) / ln(2 - p)"
        self.is_long = premise(text, lambda: (k >= 1) & is_long_enough(k, p, eps))

    def models(self, f: Any, case: Case) -> Iterator[dict[str, object]]:
        k = printed_cut(case["p"], case["eps"])
        return ({**known, "k": k} for known in super().models(f, case))


def is_long_enough(k: Like, p: Like, eps: Like) -> Like:
    return (2 - p) ** (k - 1) * ((1 - p) * eps) ** 2 >= 1


def printed_cut(p: Rational, eps: Rational) -> int:
    """The least k that is long enough."""
    wanted = 1 / ((1 - read("p", p)) * read("eps", eps)) ** 2
    k = 1 + least_power(2 - read("p", p), wanted)
    return (
        k
        if k > 10_000
        else next(j for j in range(max(1, k - 1), k + 1) if is_long_enough(j, p, eps))
    )


class AnyLoss(AnyObjective):
    """Corollary 7's f: the mean loss on a target, over the coins of any learner."""

    def __init__(self) -> None:
        super().__init__(0, 1)

    def _function(self) -> tuple[Callable[[Term], Term], Lemma]:
        learner, loss = self.unknown("learner", LAW, PREFIX), self.unknown("loss", REAL, HYPOTHESIS)
        each = premise(
            "the loss lies in [0, 1]", lambda h: (loss(h) >= 0) & (loss(h) <= 1), h=HYPOTHESIS
        )
        return lambda S: mean(learner(S), HYPOTHESIS, loss), lambda S: averaged(
            learner(S), HYPOTHESIS, each
        )

    def models(self, setting: Any, case: Case) -> Iterator[dict[str, object]]:
        problem, n, learner, costs = setting
        x, y = problem.data.support[-1]
        yield {
            **of_source(n, lambda S: problem.data),
            "learner": learner,
            "loss": lambda h: costs[h(x) != y],
        }

    def samples(self, setting: Any, case: Case) -> Mapping[str, Iterable[object]]:
        return {HYPOTHESIS: setting[0].hypotheses}


class AnyFailure(AnyObjective):
    """Corollary 8's f: whether any deterministic learner's risk is at least any eps."""

    def __init__(self) -> None:
        super().__init__(0, 1)

    def _function(self) -> tuple[Callable[[Term], Term], Lemma]:
        risk, eps = self.unknown("risk", REAL, PREFIX), self.unknown("eps", REAL)()

        def fails(S: Term) -> Term:
            return if_else(risk(S) >= eps, 1, 0)

        return fails, lemma("f is 0 or 1", lambda S: (fails(S) >= 0) & (fails(S) <= 1), S=PREFIX)

    def models(self, setting: Any, case: Case) -> Iterator[dict[str, object]]:
        problem, n, learner, eps = setting
        yield {
            **of_source(n, lambda S: problem.data),
            "risk": lambda S: problem.risk(learner(S)),
            "eps": eps,
        }

    def samples(self, setting: Any, case: Case) -> Mapping[str, Iterable[object]]:
        return {}


class AnyTwoLaws(AnyObjective):
    """Lemma 28's: the source is Y, and X's step law is Y's times a ratio."""

    def __init__(self) -> None:
        super().__init__()
        self.ratio = ratio = self.unknown("ratio", REAL, PREFIX, BLOCK)
        self.limit = limit = self.unknown("e^eps", REAL)()
        self.is_law = premise(
            "X's step laws have mass 1",
            lambda z: mean(self.source(z), BLOCK, lambda d: ratio(z, d)) == 1,
            z=PREFIX,
        )
        self.are_close = premise(
            "the step laws are within a factor e^eps of each other",
            lambda z, d: every(limit >= 1, ratio(z, d) <= limit, limit * ratio(z, d) >= 1),
            z=PREFIX,
            d=BLOCK,
        )
        self.other = self.mean_of("mean under X", self.value, lambda z, d, m: ratio(z, d))

    def gap_and_growth(self) -> tuple[Term, Term]:
        return abs(self.other(self.start, self.n) - self.mean), self.limit**self.n

    def models(self, pair: Any, case: Case) -> Iterator[dict[str, object]]:
        f, X, Y = pair[0], step_laws(pair[1]), step_laws(pair[2])
        ratios = {z: X[z] / Y[z] for z in Y}

        def source(z: Prefix) -> Distribution:
            return Distribution({w[-1]: Y[w] for w in Y if w[:-1] == z} or {None: 1})

        yield {
            **next(super().models(f, case)),
            "D": source,
            "ratio": lambda z, d: ratios.get((*z, d), 1),
            "e^eps": max(max(r, 1 / r) for r in ratios.values()),
        }

    def samples(self, pair: Any, case: Case) -> Mapping[str, Iterable[object]]:
        return {PREFIX: [(), *prefixes(pair[0])], BLOCK: pair[0].distribution()}


class AnyTwoVariations(StandIn):
    """Lemma 27's: any D, any two acceptance functions, and any one block."""

    def __init__(self) -> None:
        super().__init__()
        self.D, self.d = self.unknown("D", LAW)(), self.unknown("d", BLOCK)()
        self.eps = eps = self.unknown("eps", REAL)()
        self.rules = rho, other = (
            self.unknown("rho", REAL, BLOCK),
            self.unknown("rho'", REAL, BLOCK),
        )
        self.are_close = premise(
            "the acceptances are probabilities, within eps of each other",
            lambda d: every(
                *(
                    x
                    for a, b in permutations([rho(d), other(d)])
                    for x in (a >= 0, a <= 1, a - b <= eps)
                )
            ),
            d=BLOCK,
        )

    def failing(self, rho: Symbol) -> Term:
        return 1 - mean(self.D, BLOCK, rho)

    def ratio_and_distance(self, p: Term, k: Like) -> tuple[Term, Term]:
        return ratio(
            *(variation(p, rho(self.d), self.failing(rho), k) for rho in self.rules)
        ), self.eps

    def models(self, rules: Any, case: Case) -> Iterator[dict[str, object]]:
        D, rho, other = rules
        known = {"D": D, "rho": rho.__getitem__, "rho'": other.__getitem__}
        eps = max(abs(rho[d] - other[d]) for d in D)
        return ({**known, "eps": eps, "d": d} for d in D)

    def samples(self, rules: Any, case: Case) -> Mapping[str, Iterable[object]]:
        return {BLOCK: rules[0]}
