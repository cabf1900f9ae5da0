"""What can be robustly learned under a log-Lipschitz D, in the JMLR paper's own constants.

eta is 1 / (1 + alpha), logarithms are natural, and a depth or a size is rounded up.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial, reduce
from itertools import cycle, islice
from operator import xor
from typing import TYPE_CHECKING, Any

from hypothesis import strategies as st

from exact import read
from exact.arithmetic import ceiling, least_power
from exact.cube import dimension, joined
from properties import Check, at_most, exp, log, require, strategies
from properties.claims import clauses
from properties.claims.balls import points
from properties.claims.clauses import Literals, Rules, conjunction, disjunction, of_rules, of_tree
from properties.claims.common import Q, binomial_at_most, claim
from properties.claims.proofs import lipschitz as proofs
from properties.claims.theories.lipschitz import AnyPoints, Instance
from properties.framework.kernel.terms import BOOL, NAT, REAL
from properties.framework.models import defined_as
from properties.framework.proving import about
from reference import Bit, DecisionList, ProductBits, log_lipschitz_constant, marginal
from reference import exact_in_ball_risk as RE

if TYPE_CHECKING:
    from sympy import Rational

Case = tuple[Any, ...]  # the distribution comes first


def _cases(*parts: Callable[[int], Any], most: int | None = None) -> st.SearchStrategy[Case]:
    """A log-Lipschitz distribution on some bits, and each part on as many."""
    laws: Callable[[int], Any] = partial(strategies.bit_distributions, full_support=True)
    return strategies.sizes(1, most).flatmap(
        lambda n: st.tuples(*(part(n) for part in (laws, *parts)))
    )


def _proof(steps: Callable[..., object], instance: Callable[[Case], Instance], **own: str) -> Any:
    return about(case=lambda _: AnyPoints(instance, **own))(lambda case: steps(case))


@defined_as(lambda case: case.eta)
def _eta(case: Case) -> Rational:
    return 1 / (1 + log_lipschitz_constant(case[0]))


@claim(
    "jmlr-lemma-32",
    where="JMLR Lemma 32 (iii)",
    case=_cases(strategies.truth_tables, most=6),
    split=st.integers(1, 5),
)
def jmlr_lemma_32(case: Case, split: int) -> Check:
    """Given any property of some bits, the other bits keep alpha."""
    D, table = case
    n = dimension(D)
    require(split < n and table[(..., *[0] * (n - split))].any())
    given = points(D).given(lambda x: table[(*x[:split], *[0] * (n - split))])
    return at_most(
        log_lipschitz_constant(marginal(given, range(split, n))), log_lipschitz_constant(D)
    )


def _parities(n: int) -> st.SearchStrategy[tuple[list[int], int]]:
    return st.tuples(st.sets(st.integers(0, n - 1)).map(sorted), st.integers(0, 1))


def _parity(bits: list[int], offset: int) -> Any:
    return reduce(xor, map(Bit, bits), DecisionList([], offset))


def _on_parities(case: Case) -> Instance:
    D, h, c = case
    apart = set(h[0]) ^ set(c[0])
    order = sorted(range(dimension(D)), key=apart.__contains__)
    return Instance(D, tuple((bit, 1) for bit in order), _parity(*h) ^ _parity(*c), {})


@defined_as(lambda case: case.chance)
def _parities_differ(case: Case) -> Rational:
    return RE(_parity(*case[1]), _parity(*case[2]), case[0], 0)


@claim(
    "jmlr-theorem-7",
    where="JMLR Theorem 7 and Corollary 8",
    case=_cases(_parities, _parities).filter(lambda case: case[1] != case[2]),
    proof=_proof(proofs.parities_differ, _on_parities),
)
def jmlr_theorem_7(case: Case) -> Check:
    """Two distinct parities differ with probability at least eta. So a proper learner with a
    smaller error has the target itself.
    """
    return at_most(_eta(case), _parities_differ(case))


def _as_concepts(case: Case) -> tuple[Any, Any, tuple[int, Literals] | None]:
    """Two lists or two trees, and where they first disagree."""
    are_lists = isinstance(case[1], list)
    h, c = map(of_rules if are_lists else of_tree, case[1:])
    nodes = map(clauses.nodes_of if are_lists else clauses.leaves_of, case[1:])
    return h, c, clauses.first_disagreement(*nodes)


def _on_disagreement(case: Case) -> Instance:
    h, c, found = _as_concepts(case)
    depth, literals = found or (0, ())
    return Instance(case[0], literals, h ^ c, {"depth": depth, "apart": found is not None})


@defined_as(lambda case: (case.numbers["apart"], case.numbers["depth"], case.chance))
def _depth_and_error(case: Case) -> tuple[bool, int, Rational]:
    h, c, found = _as_concepts(case)
    return found is not None, found[0] if found else 0, RE(h, c, case[0], 0)


def _small_error_forces_agreement(case: Case) -> Check:
    ever_differ, depth, error = _depth_and_error(case)
    require(ever_differ)
    return at_most(_eta(case) ** (2 * depth), error)


AGREEMENT = _proof(proofs.shallow_errors_are_heavy, _on_disagreement, depth=NAT, apart=BOOL)


@claim(
    "jmlr-lemma-17",
    where="JMLR Lemma 17",
    case=_cases(*[partial(clauses.decision_lists, k=1)] * 2),
    proof=AGREEMENT,
)
def jmlr_lemma_17(case: Case) -> Check:
    """Two 1-decision lists that are not consistent to depth d have an error >= eta^(2d)."""
    return _small_error_forces_agreement(case)


@claim(
    "jmlr-lemma-25",
    where="JMLR Lemma 25",
    case=_cases(clauses.trees, clauses.trees),
    proof=AGREEMENT,
)
def jmlr_lemma_25(case: Case) -> Check:
    """Two trees that are not consistent to depth d have an error >= eta^(2d)."""
    return _small_error_forces_agreement(case)


# A product distribution's chances, which repeat. Skewed ones would need tens of thousands of bits.
CHANCES = st.lists(st.sampled_from(["1/2", "2/3", "1/3", "3/4"]), min_size=1, max_size=3)
EPSILONS = st.sampled_from(["49/100", "1/3", "1/10", "1/100"]).map(Q)


def _repeating(chances: list[str], n: int) -> ProductBits:
    return ProductBits(islice(cycle(chances), n))


def _least_length(eta: Rational, eps: Any, rho: int) -> int:
    """The least d that Lemma 18 allows."""
    return max(ceiling(4 / eta**2 * log(1 / eps)), math.ceil(2 * rho / eta))


@st.composite
def _long_conjunctions(draw: st.DrawFn) -> Case:
    chances, eps = draw(CHANCES), draw(EPSILONS)
    eta = _eta((ProductBits(chances),))
    d = _least_length(eta, eps, 0) + draw(strategies.sizes(0))
    values = cycle(draw(st.sampled_from([[1], [1, 1, 0], [0]])))
    return _repeating(chances, d), tuple(zip(range(d), values, strict=False)), int(eta * d / 2), eps


def _on_conjunction(case: Case) -> Instance:
    return Instance(case[0], case[1], None, {"rho": case[2], "eps": case[3]})


@defined_as(lambda case: (case.d, case.numbers["rho"], case.numbers["eps"], case.chance))
def _chance_of_satisfying(case: Case) -> tuple[int, int, Rational, Rational]:
    D, literals, rho, eps = case
    return len(literals), rho, eps, RE(conjunction(literals), 0, D, rho)


@claim(
    "jmlr-lemma-18",
    where="JMLR Lemma 18",
    caveat="given Hoeffding",
    case=_long_conjunctions(),
    proof=_proof(proofs.long_conjunctions_are_far, _on_conjunction, rho=NAT, eps=REAL),
    tries=20,
)
def jmlr_lemma_18(case: Case) -> Check:
    """For eps < 1/2 and d >= max((4 / eta^2) ln(1 / eps), 2 rho / eta), a conjunction of d
    literals is within rho flips of x with probability at most eps.
    """
    eta, (d, rho, eps, chance) = _eta(case), _chance_of_satisfying(case)
    require(0 < eps < Q("1/2"))
    require(d * eta**2 >= 4 * log(1 / eps) and d * eta >= 2 * rho)
    return at_most(chance, eps)


@claim(
    "jmlr-lemma-18-sharp",
    where="JMLR Lemma 18",
    case=_cases(lambda n: clauses.terms(n, n), lambda _: st.integers(0, 3), lambda _: st.just(0)),
    proof=_proof(proofs.few_false_literals, _on_conjunction, rho=NAT, eps=REAL),
)
def jmlr_lemma_18_sharp(case: Case) -> Check:
    """For any d, that probability is at most Pr[Bin(d, eta) <= rho]."""
    d, rho, _, chance = _chance_of_satisfying(case)
    return at_most(chance, binomial_at_most(d, _eta(case), rho))


def _parting_late(terms: list[Literals]) -> tuple[Any, Any]:
    """Two lists that differ only past all these terms."""
    rules = [(term, j % 2) for j, term in enumerate(terms)]
    return of_rules([*rules, ((), 0)]), of_rules([*rules, ((), 1)])


def _enough_bits(chances: list[str], threshold: Rational) -> int:
    """How many bits are all 1 with a probability below the threshold."""
    per_round = math.prod(map(Q, chances))
    return len(chances) * (
        1 + least_power(1 / read("chance", per_round), 1 / read("threshold", threshold))
    )


LARGE: dict[str, Any] = {
    "chances": CHANCES,
    "rho": strategies.sizes(0, 12),
    "eps": EPSILONS,
    "tries": 10,
}


@claim("jmlr-theorem-14", where="JMLR Theorems 9 and 14", **LARGE)
def jmlr_theorem_14(chances: list[str], rho: int, eps: Rational) -> Check:
    """With d0 = max(2 rho / eta, (4 / eta^2) ln(2 / eps)), two 1-decision lists with an error
    below eta^(2 d0) have RE <= eps. Searched on products, and on lists that part at their ends.
    """
    eta = _eta((ProductBits(chances),))
    threshold = eta ** (2 * _least_length(eta, eps / 2, rho))
    n = _enough_bits(chances, threshold)
    D, (h, c) = _repeating(chances, n), _parting_late([((bit, 0),) for bit in range(n)])
    require(RE(h, c, D, 0) < threshold)
    return at_most(RE(h, c, D, rho), eps)


@claim("jmlr-theorem-26", where="JMLR Theorem 26", tree=clauses.trees(4), **LARGE)
def jmlr_theorem_26(tree: clauses.Tree, chances: list[str], rho: int, eps: Rational) -> Check:
    """With d = max(2 rho / eta, (4 / eta^2) ln(m / eps)), two trees of m nodes in all with an
    error below eta^d have RE <= eps. Searched on products, with a tree and the same tree but for
    one long path.
    """
    eta, size, n = _eta((ProductBits(chances),)), 2 * len(list(clauses.leaves_of(tree))) - 1, 4
    while True:  # h has a copy of the tree beside each of the path's n nodes, and one at its end
        threshold = eta ** _least_length(eta, eps / (n + (n + 2) * size), rho)
        if (needed := _enough_bits(chances, threshold)) <= n:
            break
        n = needed
    D, c = _repeating(chances, n), of_tree(tree)
    h = DecisionList([(~Bit(bit), c) for bit in range(n)], ~c)
    require(RE(h, c, D, 0) < threshold)
    return at_most(RE(h, c, D, rho), eps)


def _activations(h: Rules, c: Rules) -> Iterator[clauses.CNF]:
    """Definition 19, for each two nodes with different labels."""
    for _, formula in clauses.disagreements(clauses.nodes_of(h), clauses.nodes_of(c)):
        yield clauses.closure(formula)


@st.composite
def _k_lists(draw: st.DrawFn) -> Case:
    k, monotone = draw(st.sampled_from([(2, False), (2, False), (3, True), (4, True)]))
    lists = partial(clauses.decision_lists, k=k, monotone=monotone)
    return *draw(_cases(lists, lists, most=6)), k


@claim("jmlr-proposition-20", where="JMLR Proposition 20", case=_k_lists(), tries=30)
def jmlr_proposition_20(case: Case) -> Iterator[Check]:
    """For 2-decision lists and for monotone k-decision lists, what activates a node of each is
    still a k-CNF when it is closed under resolution.
    """
    _, h, c, k = case
    yield from (at_most(max(map(len, x), default=0), k) for x in _activations(h, c))


@claim("jmlr-lemma-22", where="JMLR Lemma 22", case=_k_lists(), tries=30)
def jmlr_lemma_22(case: Case) -> Iterator[Check]:
    """If that formula has a cover of size s, and the nodes' labels differ, the error is at least
    eta^s. It stays so without the clauses that hold a literal and its negation.
    """
    D, h, c, _ = case
    error = RE(of_rules(h), of_rules(c), D, 0)
    for formula in _activations(h, c):
        for kept in formula, frozenset(x for x in formula if not clauses.clash(x)):
            if (s := clauses.least_cover(kept)) is not None:
                yield at_most(_eta(case) ** s, error)


@claim(
    "jmlr-lemma-34",
    where="JMLR Lemma 34, repaired",
    case=_cases(lambda n: clauses.terms(n, n), most=8),
    k=st.integers(1, 3),
)
def jmlr_lemma_34(case: Case, k: int) -> Check:
    """Take clauses of up to k literals, with no bit twice. Their truth values are log-Lipschitz,
    with the constant (alpha + 1)^k - 1.
    """
    D, literals = case
    groups = [literals[j : j + k] for j in range(0, len(literals), k)]
    values = points(D).map(lambda x: tuple(int(any(x[j] == v for j, v in g)) for g in groups))
    return at_most(log_lipschitz_constant(values), (log_lipschitz_constant(D) + 1) ** k - 1)


@claim(
    "jmlr-lemma-23",
    where="JMLR Lemma 23, repaired",
    shape=st.sampled_from([(1, "1/2"), (1, "2/3"), (1, "3/4"), (2, "1/2")]),
    eps=EPSILONS,
    chain=st.integers(1, 2),
    # One chain of all the clauses. At eps = 1/100 its diagram is past the memory limit.
    cases=[{"shape": (2, "1/2"), "eps": eps, "chain": 1000} for eps in ("49/100", "1/3", "1/10")],
    tries=10,
)
def jmlr_lemma_23(shape: tuple[int, str], eps: Any, chain: int) -> Check:
    """Let a k-CNF have no cover of size s, and no clause with a literal and its negation. If
    s / (k (k + 1)) is as large as Lemma 18's d for eta^k, the formula is within rho flips of x
    with probability at most eps. Searched on products, and on s + 1 clauses with no common literal,
    in chains in which each shares a bit with the next.
    """
    (k, chance), eps = shape, Q(eps)
    eta = _eta((ProductBits([chance]),)) ** k
    d = _least_length(eta, eps, 0)
    starts = [j + j // chain * (k - 1) for j in range(k * (k + 1) * d + 1)]
    formula = joined("&", (disjunction([(j, 1), (j + 1, 0)][:k]) for j in starts))
    return at_most(RE(formula, 0, _repeating([chance], starts[-1] + k), int(eta * d / 2)), eps)


@claim(
    "jmlr-theorem-24",
    where="JMLR Theorem 24, with its proof's s0 repaired",
    k=st.just(1),
    rho=strategies.sizes(0, 12),
    eps=EPSILONS,
    cases=[{"k": 2, "rho": 1, "eps": "1/3"}],
    tries=5,
)
def jmlr_theorem_24(k: int, rho: int, eps: Any) -> Check:
    """With s0 = k (k + 1) max(2 rho / eta^k, (4 / eta^(2k)) ln(e^4 n^(2k+2) / (16 eps))), two
    2-decision lists or monotone k-decision lists with an error below eta^s0 have RE <= eps.
    Searched under the uniform distribution, on lists that part at their ends.
    """
    eta, n = Q("1/2"), 100
    while True:  # each hundred bits have one term of k literals, and the rest are terms of one
        s0 = k * (k + 1) * _least_length(eta**k, 16 * Q(eps) / (exp(4) * n ** (2 * k + 2)), rho)
        if n * (100 - k) > 100 * s0:
            break
        n = 100 * (s0 // (100 - k) + 1)
    long = [tuple((bit + j, 1) for j in range(k)) for bit in range(0, n, 100)]
    terms = sorted([*long, *(((bit, 1),) for bit in range(n) if bit % 100 >= k)])
    D, (h, c) = _repeating(["1/2"], n), _parting_late(terms)
    require(RE(h, c, D, 0) < eta**s0)
    return at_most(RE(h, c, D, rho), eps)
