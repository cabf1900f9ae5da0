"""Lemmas 25 and 27 to 31."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import permutations

from properties import exp_above_tangent, implies, induction, prove
from properties.claims.common import clamp
from properties.claims.proofs.biasing import around, step_law
from properties.claims.proofs.facts import (
    divisor,
    log_below_line,
    power_at_least,
    product,
    scaled,
    substituted,
    within,
)
from properties.claims.theories.sequences import (
    BLOCK,
    PREFIX,
    AnyObjective,
    AnyObjectiveAndCut,
    AnyTwoLaws,
    AnyTwoVariations,
)
from properties.framework.kernel.analysis import POWER, SERIES
from properties.framework.kernel.rules import Facts, Function, Lemma, Theorem, averaged, lemma
from properties.framework.kernel.terms import NAT, Like, Term, every, term
from properties.framework.proving import about
from properties.framework.symbolic import is_defined, mean
from reference import PRes, PTam, Variation, variation
from reference.tampering.biasing import loop


def of_moved_rule(
    kind: type[Variation], bound: Callable[[Term, Term], Term]
) -> Callable[..., object]:
    """Lemmas 25 and 31."""

    def proof(p: Term, eps: Term, a: Term, b: Term, off_a: Term, off_b: Term) -> Iterator[Theorem]:
        def close(a: Term, c: Term) -> Term:
            return every(within(-1, a, 1), within(-1, c, 1), within(-eps, a - c, eps))

        slack = (p if kind is PRes else 1 - p) * eps  # how far the rule's divisor can move
        quotients = lemma(
            "close numerators over close divisors",
            lambda u, v, A, B: implies(
                every(
                    within(0, u, 1),
                    v >= 0,
                    A >= 2,
                    B >= 2,
                    u * A - v * B <= eps,
                    slack >= B - A,
                    slack >= 0,
                ),
                (u - v) * (2 + slack) <= slack + eps,
            ),
            lambda u, v, A, B: [
                scaled(u, 1, B - A),
                scaled(B, A, u),
                scaled(2, A, u - v),
                scaled(2, B, u - v),
                scaled(u - v, 1, slack - (B - A)),
                scaled(u - v, 1, slack),
                scaled(u - v, 0, slack),
            ],
        )
        divided = lemma(
            "the bound",
            lambda gap: implies(
                gap * (2 + slack) <= slack + eps, (gap <= bound(p, eps)) & is_defined(bound(p, eps))
            ),
        )

        def moved(a: Term, b: Term, c: Term, d: Term) -> Term:
            gap = kind.rejection(p, a, b) - kind.rejection(p, c, d) - bound(p, eps)
            return implies(close(a, c) & close(b, d), (gap <= 0) & is_defined(gap))

        def rule(a: Term, b: Term) -> Term:
            r = kind.rejection(p, a, b)
            found = every(within(0, r, 1), divisor(r) >= 2, r * divisor(r) == 1 - b)
            return implies(within(-1, a, 1) & within(-1, b, 1), found)

        def facts(a: Term, b: Term, c: Term, d: Term) -> Iterator[Facts]:
            u, v = kind.rejection(p, a, b), kind.rejection(p, c, d)
            moves = (divisor(v) - divisor(u) <= slack) & (slack >= 0)
            yield prove("the divisors are close", implies(close(a, c), moves))
            each = lemma("the rule is a quotient", rule)
            yield each(a, b), each(c, d), quotients(u, v, divisor(u), divisor(v)), divided(u - v)

        c, d = clamp(a + off_a * eps), clamp(b + off_b * eps)
        yield from (prove("an answer is within eps", close(*x)) for x in ((a, c), (b, d)))
        each = lemma("close answers give close rules", moved, facts)
        yield from (each(a, b, c, d), each(c, d, a, b))

    return proof


class _Loop:
    """Definition 26's loop, for an acceptance x, a chance c that a round fails, and k rounds."""

    def __init__(self) -> None:
        self.Z = Z = Function("loop", lambda x, c, k: loop(x, c, k), k=NAT)
        self.starts = lemma(
            "with no round, the loop is D",
            lambda x, c: Z(x, c, 0) == 1,
            lambda x, c: [Z.unfold(x, c, 0), SERIES.unfold(c, 0), POWER.unfold(c, 0)],
        )
        self.goes_on = lemma(
            "a round accepts or starts again",
            lambda x, c, k: Z(x, c, k + 1) == x + c * Z(x, c, k),
            lambda x, c, k: [
                Z.unfold(x, c, k),
                Z.unfold(x, c, k + 1),
                SERIES.unfold(c, k + 1),
                POWER.unfold(c, k + 1),
            ],
            k=NAT,
        )


def _lemma_27(rules: AnyTwoVariations, p: Term, k: Like, printed: bool) -> Iterator[Facts]:
    loops, eps = _Loop(), rules.eps
    Z = loops.Z
    size = induction(
        "the loop's mass is between 0 and k + 1",
        lambda k, x, c: implies(within(0, x, 1) & within(0, c, 1), within(0, Z(x, c, k), k + 1)),
        base=loops.starts,
        step=lambda k, x, c, fewer: [
            fewer(x, c),
            loops.goes_on(x, c, k),
            product(c, 1, Z(x, c, k), k + 1),
        ],
    )

    def most(k: Like) -> Term:
        return term(k * (k + 3) / 2 * eps)

    def apart(k: Like, x: Term, c: Term, y: Term, e: Term) -> Term:
        close = every(eps >= 0, x - y <= eps, c - e <= eps, *(within(0, v, 1) for v in (c, y, e)))
        return implies(close, (Z(x, c, k) - Z(y, e, k) <= most(k)) & (most(k) >= 0))

    gap = induction(
        "two loops differ by at most k (k + 3) eps / 2",
        apart,
        base=lambda x, c, y, e: [loops.starts(x, c), loops.starts(y, e)],
        step=lambda k, x, c, y, e, fewer: [
            fewer(x, c, y, e),
            size(k, y, e),
            loops.goes_on(x, c, k),
            loops.goes_on(y, e, k),
            product(Z(x, c, k) - Z(y, e, k), most(k), c, 1),
            product(c - e, eps, Z(y, e, k), k + 1),
            scaled(0, k, eps),
        ],
    )
    quotient = lemma(
        "a variation keeps 1 - p of the mass",
        lambda u, v, gap: implies(
            every(u >= 0, v >= 0, gap >= 0, u - v <= gap),
            every(
                1 - p + p * v > 0,
                (1 - p + p * u) / (1 - p + p * v) > 0,
                (1 - p + p * u) / (1 - p + p * v) - 1 <= p / (1 - p) * gap,
            ),
        ),
    )
    known = [rules.are_close(rules.d), averaged(rules.D, BLOCK, rules.are_close)]
    for one, other in permutations((rho(rules.d), rules.failing(rho)) for rho in rules.rules):
        u, v = loop(one[0], one[1], k), loop(other[0], other[1], k)
        facts = (
            gap(k, *one, *other),
            size(k, *one),
            size(k, *other),
            Z.unfold(*one, k),
            Z.unfold(*other, k),
        )
        yield prove(
            "the loops at this block",
            every(eps >= 0, u >= 0, v >= 0, most(k) >= 0, u - v <= most(k)),
            facts,
            known,
        )
        yield quotient(u, v, most(k))
        if printed:
            yield log_below_line((1 - p + p * u) / (1 - p + p * v))
    if printed:
        yield prove(
            "k (k + 3) / 2 <= k^2 + k",
            implies(eps >= 0, p / (1 - p) * most(k) <= p / (1 - p) * (k**2 + k) * eps),
        )


def of_lemma_27(*, printed: bool) -> Callable[..., object]:
    return about(rules=lambda numbers: AnyTwoVariations())(
        lambda rules, p, k: _lemma_27(rules, p, k, printed)
    )


@about(pair=lambda numbers: AnyTwoLaws())
def lemma_28(pair: AnyTwoLaws) -> Iterator[Facts]:
    """1 + f and 1 - f are not negative, so their means are within a factor e^(m eps)."""
    f, limit = pair, pair.limit

    def within_a_factor(sign: int) -> Theorem:
        def sides(z: Term, m: Term) -> tuple[Term, Term]:
            return 1 + sign * f.other(z, m), 1 + sign * f.average(z, m)

        def close(x: Term, y: Term, factor: Term) -> Term:
            return every(x >= 0, y >= 0, x <= factor * y, y <= factor * x)

        one_more = lemma(
            "a block adds a factor e^eps",
            lambda x, y, r, L: implies(
                every(close(x, y, L), limit >= 1, r <= limit, limit * r >= 1),
                close(r * x, y, limit * L),
            ),
        )

        def step(m: Term, z: Term, shorter: Lemma) -> list[Theorem]:
            def each(d: Term) -> Theorem:
                (x, y), r = sides(f.then(z, d), m), f.ratio(z, d)
                facts = shorter(f.then(z, d)), f.are_close(z, d), one_more(x, y, r, limit**m)
                return prove("one block of both means", close(r * x, y, limit * limit**m), facts)

            mass = mean(f.source(z), BLOCK, lambda d: f.ratio(z, d))
            return [
                averaged(f.source(z), BLOCK, each),
                f.is_law(z),
                substituted(mass, 1, limit * limit**m),
            ]

        return induction(
            "the means are within a factor e^(m eps)",
            lambda m, z: close(*sides(z, m), limit**m),
            base=f.is_bounded,
            step=step,
            z=PREFIX,
        )(f.n, f.start)

    yield from map(within_a_factor, (1, -1))
    yield f.are_close(*f.step[:2]), power_at_least(1, limit, f.n)


class _Cut:
    """Cut at k, p-Tam plays its ideal step with chance 1 - q, and D with chance q = c^k."""

    def __init__(self, f: AnyObjective, p: Term, k: Like) -> None:
        ideal, cut = f.under(PTam(p)), f.under(PTam(p, cut=k))
        self.ideal, self.cut, self.growth = ideal, cut, (2 - p) ** k
        series = induction("a geometric series", lambda k, c: SERIES(c, k) * (1 - c) == 1 - c**k)
        rare = induction(
            "c^k <= (2 - p)^-k",
            lambda k, c: implies(
                (c >= 0) & (c * (2 - p) <= 1),
                every(c**k >= 0, (2 - p) ** k >= 1, c**k * (2 - p) ** k <= 1),
            ),
            step=lambda k, c, fewer: [
                fewer(c),
                product(c**k * (2 - p) ** k, 1, c * (2 - p), 1),
                scaled(1, 2 - p, (2 - p) ** k),
            ],
        )
        mixed = lemma(
            "the cut loop mixes the whole loop with D",
            lambda x, c: implies(
                c < 1, variation(p, x, c, k) == (1 - c**k) * variation(p, x, c, None) + c**k
            ),
            lambda x, c: series(k, c),
        )
        heavy = lemma(
            "the ideal step is between 1 - p and 1 / (1 - p)",
            lambda x, c: implies(
                within(0, x, 1) & (c * (2 - p) <= 1),
                every(
                    c < 1,
                    variation(p, x, c, None) >= 1 - p,
                    variation(p, x, c, None) * (1 - p) <= 1,
                ),
            ),
        )

        def statement(z: Term, d: Term, m: Term) -> Term:
            q, w = self.q(z, m), ideal.weight(z, d, m)
            sizes = q >= 0, self.growth >= 1, q * self.growth <= 1, w >= 1 - p, w * (1 - p) <= 1
            return every(cut.weight(z, d, m) == (1 - q) * w + q, *sizes)

        def facts(z: Term, d: Term, m: Term) -> list[Theorem]:
            x, c = 1 - ideal.rejection(z, d, m), ideal.failing(z, m)
            rule = prove(
                "a round fails with chance at most 1 / (2 - p)",
                every(within(0, x, 1), c >= 0, c * (2 - p) <= 1),
                around(f, z, d, m),
            )
            whole = ideal.weight.unfold(z, d, m)
            w = ideal.weight(z, d, m), variation(p, x, c, None)
            return [
                rule,
                rare(k, c),
                mixed(x, c),
                heavy(x, c),
                whole,
                cut.weight.unfold(z, d, m),
                substituted(*w, p),
                substituted(*w, c**k),
            ]

        self.q: Callable[[Term, Term], Term] = lambda z, m: ideal.failing(z, m) ** k
        self.mixes = lemma("the cut step", statement, facts, z=PREFIX, d=BLOCK, m=NAT)


def _lemma_29(f: AnyObjective, p: Term, k: Like, printed: bool) -> Iterator[Facts]:
    cut, (z, d, m) = _Cut(f, p, k), f.step
    bound, w, v = p / ((1 - p) * cut.growth), cut.ideal.weight(z, d, m), cut.cut.weight(z, d, m)
    close = every(
        w > 0, v > 0, w / v > 0, v / w > 0, w / v - 1 <= bound, v / w - 1 <= bound, cut.growth >= 1
    )
    yield prove("both ratios are near 1", close, cut.mixes(z, d, m))
    if printed:
        yield log_below_line(w / v), log_below_line(v / w)
        below = (1 - p) ** 2 * (2 - p) ** (k - 1)
        facts = POWER.unfold(2 - p, k), power_at_least(1, 2 - p, k - 1)
        yield prove("the printed bound is larger", (below > 0) & (bound <= p / below), facts)


def of_lemma_29(*, printed: bool) -> Callable[..., object]:
    return about(f=lambda numbers: AnyObjective())(lambda f, p, k: _lemma_29(f, p, k, printed))


@about(f=lambda numbers: AnyObjective())
def lemma_30_sharp(f: AnyObjective, p: Term, k: Like) -> list[Theorem]:
    """Each block loses at most 2pq, since the ideal step keeps 1 - p of D."""
    cut, law = _Cut(f, p, k), step_law(f, PTam(p))
    ideal, each_loss = cut.ideal, 2 * p / cut.growth

    def kept(u: Term, v: Term, loss: Term) -> Term:
        return within(-1, v, 1) & (u - v <= loss)

    def after_block(u: Term, v: Term, loss: Term, w: Term, w_cut: Term, q: Term) -> Term:
        return within(-((1 - q) * w + q), w_cut * v, (1 - q) * w + q) & (
            w * u - w_cut * v <= w * loss + q * (w - 1 + 2 * p)
        )

    one_block = lemma(
        "what one block loses",
        lambda u, v, loss, w, w_cut, q: implies(
            every(kept(u, v, loss), w >= 1 - p, within(0, q, 1), w_cut == (1 - q) * w + q),
            after_block(u, v, loss, w, w_cut, q),
        ),
        lambda u, v, loss, w, w_cut, q: [
            scaled(u - v, loss, w),
            scaled(v, 1, q * (w - 1 + p)),
            scaled(-1, v, q * p),
            scaled(0, w - 1 + p, q),
            substituted(w_cut, (1 - q) * w + q, v),
            scaled(v, 1, w_cut),
            scaled(-1, v, w_cut),
        ],
    )

    def step(m: Term, z: Term, shorter: Lemma) -> list[Theorem]:
        q, loss = cut.q(z, m), m * each_loss
        is_rare = prove(
            "q is small", every(within(0, q, 1), 2 * p * q <= each_loss), cut.mixes(z, f.next(z), m)
        )

        def each(d: Term) -> Theorem:
            later = (attacked.mean(f.then(z, d), m) for attacked in (ideal, cut.cut))
            values = (*later, loss, ideal.weight(z, d, m), cut.cut.weight(z, d, m), q)
            facts = shorter(f.then(z, d)), cut.mixes(z, d, m), is_rare, one_block(*values)
            return prove("one block of both means", after_block(*values), facts)

        mass = mean(f.source(z), BLOCK, lambda d: ideal.weight(z, d, m))
        total = averaged(f.source(z), BLOCK, lambda d: law(z, d, m))
        has_mass_1 = prove(
            "the ideal step has mass 1", mass == 1, total, around(f, z, f.next(z), m)
        )
        return [
            averaged(f.source(z), BLOCK, each),
            has_mass_1,
            is_rare,
            substituted(mass, 1, q),
            substituted(mass, 1, loss),
        ]

    losses = induction(
        "each block loses at most 2p / (2 - p)^k",
        lambda m, z: kept(ideal.mean(z, m), cut.cut.mean(z, m), m * each_loss),
        base=f.is_bounded,
        step=step,
        z=PREFIX,
    )
    return [losses(f.n, f.start), power_at_least(1, 2 - p, k)]


@about(f=lambda numbers: AnyObjectiveAndCut(numbers["p"], numbers["eps"]))
def lemma_30(f: AnyObjectiveAndCut, p: Term, eps: Term) -> list[Facts]:
    each_loss = 2 * p / (2 - p) ** f.k
    small = prove(
        "the printed k loses eps a block", each_loss <= eps, f.is_long(), POWER.unfold(2 - p, f.k)
    )
    return [
        lemma_30_sharp(f, p, f.k),
        small,
        scaled(each_loss, eps, f.n),
        exp_above_tangent(f.n * eps),
    ]
