"""Theorem 6 and its corollaries. Both attacks multiply a block's mass by w(b) / w(a), for an
affine w, so the ratios telescope.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from properties import implies, induction, prove
from properties.claims.proofs.facts import cancelled, divisor, substituted, within
from properties.claims.theories.sequences import BLOCK, PREFIX, AnyFailure, AnyLoss, AnyObjective
from properties.framework.kernel.rules import Facts, Lemma, Theorem, averaged, lemma
from properties.framework.kernel.terms import NAT, Term, every, term
from properties.framework.proving import about
from reference import PRes, PTam, Variation, variation


def _w(attack: Variation, x: Term) -> Term:
    weight: Term = 2 + attack.p * (x + (-1 if isinstance(attack, PTam) else 1))
    return weight


def bounded(f: AnyObjective) -> Lemma:
    return induction(
        "a partial average is within f's bounds",
        lambda m, z: within(f.low, f.average(z, m), f.high),
        base=f.is_bounded,
        step=lambda m, z, shorter: averaged(f.source(z), BLOCK, lambda d: shorter(f.then(z, d))),
        z=PREFIX,
    )


def around(f: AnyObjective, z: Term, d: Term, m: Term) -> list[Theorem]:
    """a and b are in [-1, 1], and a is the mean of b."""
    averages = bounded(f)
    return [averages(m + 1, z), averages(m, f.then(z, d)), f.average.unfold(z, m + 1)]


def step_law(f: AnyObjective, attack: Variation) -> Lemma:
    attacked, p = f.under(attack), attack.p
    uncut = lemma(
        "the uncut loop, with a divisor cleared",
        lambda x, c, y: implies(
            (1 - c) * y > 0,
            variation(p, x, c, None) * (1 - c) * y == (1 - p) * (1 - c) * y + p * x * y,
        ),
        lambda x, c, y: cancelled(p * x * y, 1 - c),
    )

    def facts(z: Term, d: Term, m: Term) -> Iterator[Facts]:
        a, b, weight = f.before(z, m), f.after(z, d, m), attacked.weight(z, d, m)
        x, c = 1 - attacked.rejection(z, d, m), attacked.failing(z, m)
        yield around(f, z, d, m), attacked.weight.unfold(z, d, m)
        if attack.rounds is None:
            y, law = divisor(x), variation(p, x, c, None)
            cleared = every(
                _w(attack, a) > 0,
                (1 - c) * y == _w(attack, a),
                (1 - p) * (1 - c) * y + p * x * y == _w(attack, b),
            )
            known = around(f, z, d, m), cancelled(1 - a, y), cancelled(p * (1 - b), y)
            yield prove("the rule, with its divisor cleared", cleared, known), uncut(x, c, y)
            yield (
                substituted(weight, law, _w(attack, a)),
                substituted((1 - c) * y, _w(attack, a), law),
            )

    return lemma(
        "the step law is w(b) / w(a)",
        lambda z, d, m: (
            attacked.weight(z, d, m) * _w(attack, f.before(z, m)) == _w(attack, f.after(z, d, m))
        ),
        facts,
        z=PREFIX,
        d=BLOCK,
        m=NAT,
    )


def growth(f: AnyObjective, attack: Variation) -> list[Theorem]:
    law, ratio, weight = step_law(f, attack), f.under(attack).growth, f.under(attack).weight

    def step(m: Term, z: Term, shorter: Lemma) -> list[Theorem]:
        d, before = f.next(z), _w(attack, f.before(z, m))
        return [
            shorter(f.onward(z)),
            law(z, d, m),
            substituted(
                weight(z, d, m) * before, _w(attack, f.after(z, d, m)), ratio(f.onward(z), m)
            ),
        ]

    telescoped = induction(
        "the ratios telescope",
        lambda m, z: (
            ratio(z, m) * _w(attack, f.signed(f.average(z, m)))
            == _w(attack, f.signed(f.at_end(z, m)))
        ),
        step=step,
        z=PREFIX,
    )
    return [telescoped(f.n, f.start), bounded(f)(f.n, f.start)]


def attacked_mean(f: AnyObjective, attack: Variation) -> list[Theorem]:
    """The attacked mean times w(mu) is the honest mean of f w(f)."""
    law, attacked = step_law(f, attack), f.under(attack)
    constant = _w(attack, f.signed(term(0)))
    slope = _w(attack, f.signed(term(1))) - constant

    def weighted(z: Term, m: Term) -> Term:
        return constant * f.average(z, m) + slope * f.square(z, m)

    def step(m: Term, z: Term, shorter: Lemma) -> Theorem:
        def each(d: Term) -> Theorem:
            later, ratio = (
                attacked.mean(f.then(z, d), m),
                attacked.weight(z, d, m) * _w(attack, f.before(z, m)),
            )
            facts = (
                law(z, d, m),
                shorter(f.then(z, d)),
                substituted(ratio, _w(attack, f.after(z, d, m)), later),
            )
            return prove(
                "one block of the weighted mean", ratio * later == weighted(f.then(z, d), m), facts
            )

        return averaged(f.source(z), BLOCK, each)

    whole = induction(
        "the attacked mean is a weighted mean",
        lambda m, z: attacked.mean(z, m) * _w(attack, f.signed(f.average(z, m))) == weighted(z, m),
        step=step,
        z=PREFIX,
    )
    return [whole(f.n, f.start), bounded(f)(f.n, f.start)]


def _signed(numbers: object) -> AnyObjective:
    return AnyObjective(-1, 1)


def _unit(numbers: object) -> AnyObjective:
    return AnyObjective(0, 1)


@about(f=_signed)
def rule_is_a_probability(f: AnyObjective) -> list[Theorem]:
    return around(f, *f.step)


def of_step_law(kind: type[PTam | PRes]) -> Callable[..., object]:
    return about(f=_signed)(lambda f, p: [step_law(f, kind(p))(*f.step), around(f, *f.step)])


def of_growth(kind: type[PTam | PRes]) -> Callable[..., object]:
    return about(f=_signed)(lambda f, p: growth(f, kind(p)))


def of_bias(kind: type[PTam | PRes]) -> Callable[..., object]:
    return about(f=_signed)(lambda f, p: attacked_mean(f, kind(p)))


@about(f=_unit)
def theorem_6(f: AnyObjective, p: Term) -> list[Theorem]:
    return [*attacked_mean(f, PTam(p)), *attacked_mean(f, PRes(p))]


@about(f=_unit)
def keeps_mass(f: AnyObjective, p: Term) -> list[Facts]:
    return [around(f, *f.step), *(step_law(f, kind(p))(*f.step) for kind in (PTam, PRes))]


@about(setting=lambda numbers: AnyLoss())
def corollary_7(setting: AnyLoss, p: Term) -> list[Theorem]:
    return theorem_6(setting, p)


@about(setting=lambda numbers: AnyFailure())
def corollary_8(setting: AnyFailure, p: Term) -> list[Theorem]:
    f = setting
    is_its_square = induction(
        "an indicator is its own square",
        lambda m, z: f.square(z, m) == f.average(z, m),
        step=lambda m, z, shorter: averaged(f.source(z), BLOCK, lambda d: shorter(f.then(z, d))),
        z=PREFIX,
    )
    return [*theorem_6(f, p), is_its_square(f.n, f.start)]
