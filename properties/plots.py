"""Pictures of results. Each function takes an optional Axes and returns it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import product
from typing import TYPE_CHECKING, Any

from exact import (
    NotInTable,
    Number,
    extra,
    listed,
    read,
    require_function,
    require_type,
    show,
    whole,
)
from exact.cube import BitDistribution
from reference import (
    Objective,
    PRes,
    Problem,
    PTam,
    Resetting,
    StrongBudget,
    Tampering,
    Threat,
    WeakBudget,
    analyze,
    distance_to_error,
    earlier_bias,
    find_attack,
    measure,
    optimal,
)
from reference.practice.sampling import Seed, generator

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Maker = Callable[[Any], Any]  # from p to an attack or a class

_RATES = (0, 0.01, 0.02, 0.04, 0.07, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def _axes(ax: Axes | None, xlabel: str, ylabel: str) -> Axes:
    axes: Axes = ax or extra("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]
    axes.set(xlabel=xlabel, ylabel=ylabel)
    return axes


def _line(ax: Axes, xs: Iterable[Any], ys: Iterable[Any], style: str, label: str) -> None:
    ax.plot(list(map(float, xs)), list(map(float, ys)), style, label=label, markersize=4)
    ax.legend(frameon=False)


def attacked_mean(
    f: Objective, rates: Iterable[Number] = _RATES, *, ax: Axes | None = None
) -> Axes:
    """f's mean against p, under the best adversary, p-Tam and p-Res, with the earlier bound."""
    require_type("f", f, Objective, "an Objective")
    ax, (low, high) = _axes(ax, "p", "mean of f under attack"), f.bounds
    ps = sorted(PTam(p).p for p in listed("rates", rates))
    _line(ax, ps, (optimal(Tampering(p), f).mean for p in ps), "o-", "best p-tampering adversary")
    _line(ax, ps, (analyze(PTam(p), f).mean for p in ps), "s-", "p-Tam")
    _line(ax, ps, (analyze(PRes(p), f).mean for p in ps), "^-", "p-Res")
    earlier = (f.mean + earlier_bias(p, f.variance) / (high - low) for p in ps)
    _line(ax, ps, earlier, "--", "earlier bound")
    return ax


def measured_error(
    f: Objective | Mapping[str, Objective],
    attacks: Iterable[Maker] | Mapping[str, Maker] = (PTam, Tampering),
    rates: Iterable[Number] = (0, 0.05, 0.1, 0.2),
    *,
    size: int = 200,
    runs: int = 2000,
    rng: Seed = None,
    n_jobs: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """f's measured mean against p, with 95% bands: a curve for each objective and attack.

    An attack is given as a function of p. For a class, `find_attack` is run at each p.
    """
    objectives = f if isinstance(f, Mapping) else {"": f}
    makers = (
        attacks.items()
        if isinstance(attacks, Mapping)
        else [
            (getattr(x, "__name__", "attack"), x)
            for x in ([attacks] if callable(attacks) else listed("attacks", attacks))
        ]
    )
    ps, random = sorted(PTam(p).p for p in listed("rates", rates)), generator(rng)
    for _, maker in makers:
        require_function("each of the attacks, which takes p,", maker)
    ax = _axes(ax, "p", "measured error")
    for (learner, objective), (name, maker) in product(objectives.items(), makers):
        found = []
        for attack in map(maker, ps):
            if isinstance(attack, Threat):
                attack = find_attack(attack, objective, runs=runs, rng=random, n_jobs=n_jobs)
            found.append(measure(attack, objective, size, rng=random, n_jobs=n_jobs).attacked)
        label = ", ".join(filter(None, [str(learner), str(name)])).replace("$", r"\$")
        _line(ax, ps, (x.value for x in found), "o-", label)
        lows, highs, colour = (
            [x.low for x in found],
            [x.high for x in found],
            ax.lines[-1].get_color(),
        )
        ax.fill_between(list(map(float, ps)), lows, highs, color=colour, alpha=0.2, linewidth=0)
    return ax


def failure_probability(
    problem: Problem,
    epsilon: Number,
    p: Number,
    sizes: Iterable[int] = range(0, 61, 4),
    *,
    ax: Axes | None = None,
) -> Axes:
    """Pr[Bad] against n under the best adversary of each class, with Theorems 13 and 15."""
    require_type("problem", problem, Problem, "a Problem")
    ax, rate = _axes(ax, "examples, n", f"Pr[Bad] at p = {show(p)}"), read("p", p)
    ns = sorted(whole("each size", n) for n in listed("sizes", sizes))
    bad = [problem.bad(n, epsilon) for n in range(max(ns, default=0) + 1)]
    classes = {
        "strong budget": StrongBudget,
        "weak budget": WeakBudget,
        "p-tampering": Tampering,
        "p-resetting": Resetting,
    }
    for (label, threat), marker in zip(classes.items(), "os^v", strict=True):
        _line(ax, ns, (optimal(threat(p), bad[n]).mean for n in ns), marker + "-", label)
    _line(ax, ns, (bad[n].mean for n in ns), ".-", "no attack")

    def theorem_13(n: int) -> float:
        """At its best q. Only those that make n (1 - p - q) whole can be best."""
        gaps = {u: float(1 - rate) - u / n for u in range(n) if u < (1 - rate) * n}
        return min([1, *(math.exp(-2 * n * q * q) + float(bad[u].mean) for u, q in gaps.items())])

    _line(ax, ns, map(theorem_13, ns), "k--", "Theorem 13's bound")
    _line(ax, ns, (bad[n - int((rate * n).floor())].mean for n in ns), "k:", "Theorem 15's bound")
    ax.set_yscale("log")
    return ax


def robust_risk(
    h: Any,
    c: Any,
    distribution: BitDistribution,
    radii: Iterable[int] = range(4),
    *,
    ax: Axes | None = None,
) -> Axes:
    """Both robust risks against the radius."""
    ax = _axes(ax, "radius", "robust risk")
    rs = sorted(whole("each radius", r) for r in listed("radii", radii))

    def curve(constant: bool) -> list[object]:
        law = distance_to_error(h, c, distribution, max(rs, default=0), constant=constant)
        return [sum(law[distance] for distance in law if distance <= r) for r in rs]

    with suppress(NotInTable):  # a truth that is known on the support alone has no such risk
        _line(ax, rs, curve(constant=False), "o-", "exact in the ball")
    _line(ax, rs, curve(constant=True), "s--", "constant in the ball")
    ax.locator_params(axis="x", integer=True)
    return ax
