"""The search: small cases first, then larger ones while the claim can afford them, and last a
climb toward the bound. Effort is counted in work, never by the clock.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from statistics import median
from typing import NamedTuple

from exact import Meter, Unaffordable, metered, setting
from properties.framework.cases import Case, is_reusable
from properties.framework.deciding import OUTGROWN, Cases, FalseCheck
from properties.framework.drawing import Closeness, Enough, draw_cases, isolated, range_of
from properties.framework.growth import SIZES, THOROUGH_SIZES, Growth, growth
from properties.framework.results import TOO_LARGE, UNCOUNTED
from properties.framework.tracing import Hoarding, Stopwatch, lines_metered
from properties.framework.tuning import Axis, tune

_WORK_OF_A_TRY = 25_000  # what the larger cases may spend together, for each of a claim's tries
_WORK_OF_A_DRAW = 1_000
_WORK_OF_SHRINKING = 2_500_000
_SHARE_OF_CLIMB = 0.45
_SHARE_OF_TUNING = 0.1  # on top of the whole
_SHARE_OF_A_CASE = 0.12
_TRIES_OF_A_STEP = 10
_UNSEEN_SECONDS = 0.06


@dataclass
class _Round:
    """One run of Hypothesis, at one size. The arguments in `kept` are not drawn."""

    size: int
    tries: int
    allowance: float = math.inf
    kept: Case = field(default_factory=dict)
    can_grow: bool = False
    costs: list[float] = field(default_factory=list)
    closest: Closeness = field(default_factory=dict)  # of the last case that counted
    afforded: int = 0
    too_large: int = 0
    hoarded: bool = False
    shrinking: float | None = None  # the work since a case failed

    @property
    def is_over(self) -> bool:
        if self.shrinking is not None:
            return self.shrinking > _WORK_OF_SHRINKING
        return self.hoarded or (len(self.costs) > 3 and sum(self.costs) > self.allowance)


class _Lead(NamedTuple):
    closeness: float
    size: int
    case: Case


class Search:
    def __init__(self, cases: Cases, seed: int, effort: float, shrink: bool) -> None:
        self.cases, self.claim = cases, cases.claim
        self.seed, self.shrink = seed, shrink
        self.tries = max(1, round(self.claim.tries * effort))
        self.sizes = SIZES + THOROUGH_SIZES * (effort > 1)
        self.most_for_a_case, self.rounds, self.slowest_small = math.inf, 0, 0.0
        self.leads: list[_Lead] = []  # the cases that came closest to a bound
        self.met: list[Case] = []  # all that met the premises

    def run(self) -> None:
        with isolated(self.claim):
            first = self._play(_Round(self.sizes[0], self.tries))
            # A claim whose smallest cases are costly gets more, so that it can grow at all.
            usual = median(first.costs or [0])
            total = max(_WORK_OF_A_TRY, usual) * self.tries
            self.most_for_a_case = max(_SHARE_OF_A_CASE * total, 4 * usual)
            if first.can_grow:
                top, left = self._grow((1 - _SHARE_OF_CLIMB) * total)
                self._climb(top, _SHARE_OF_CLIMB * total + max(left, 0))
            with suppress(Enough):
                self._tune(_SHARE_OF_TUNING * total)

    def _grow(self, work: float) -> tuple[int, float]:
        """The largest size that the claim afforded, and the work that is left."""
        for j, size in enumerate(self.sizes[1:], 1):
            share = 2 * work / (len(self.sizes) - j + 1)
            played = self._play(_Round(size, max(4, self.tries // 6), share))
            work -= sum(played.costs)
            if played.hoarded or played.too_large >= max(2, played.afforded):
                return self.sizes[j - 1], work
            if work <= 0 or not played.can_grow:
                break
        return size, work

    def _climb(self, top: int, work: float) -> None:
        """Draw one argument of a close case afresh, and keep the others."""
        names, share = list(self.claim.strategies), work / 8
        for step in range(self.tries // 4):
            if work <= 0 or not self.leads:
                return
            lead, name = (
                self.leads[step // len(names) % 3 % len(self.leads)],
                names[step % len(names)],
            )
            kept = self._kept(lead.case, but=name)
            larger = self.sizes[
                min(self.sizes.index(lead.size) + step // len(names) % 3, len(self.sizes) - 1)
            ]
            played = _Round(min(top, larger), _TRIES_OF_A_STEP, share, kept)
            try:
                self._play(played)
            except FalseCheck:
                self._simplify(played)
                raise
            work -= sum(played.costs)

    def _tune(self, work: float) -> None:
        """Most numbers are never drawn, so try those between, near the closest case."""
        lead = next((lead for lead in self.leads if lead.closeness < 1), None)
        axes = self._axes()
        if lead is None or not axes or self.claim.statistical:
            return

        def closeness(case: Case) -> float:
            nonlocal work
            played = self._play(_Round(lead.size, 1, kept=case))
            work -= sum(played.costs)
            if work <= 0 or played.hoarded:
                raise Enough
            return max((x for x in played.closest.values() if x < 1), default=-1)

        tune(self._kept(lead.case), axes, closeness, self.tries)

    def _axes(self) -> dict[str, Axis]:
        """The arguments that may be any number in a range."""
        if not self.met:
            return {}
        axes = {
            name: Axis(known, [case[name] for case in self.met])
            for name, strategy in self.claim.strategies.items()
            if (known := range_of(strategy)) and known.is_exact
        }
        return {name: axis for name, axis in axes.items() if axis.width > 0}

    def _kept(self, case: Case, but: str = "") -> Case:
        """The rest is drawn afresh: what a claim may have used up, and what shared draws tie."""
        return {
            name: case[name]
            for name, strategy in self.claim.strategies.items()
            if name != but
            and is_reusable(case[name])
            and not any(word in repr(strategy) for word in ("shared(", "data()"))
        }

    def _simplify(self, played: _Round) -> None:
        """Hypothesis could not shrink what was kept, so look for simpler values of that."""
        for name in played.kept if self.shrink else ():
            assert self.cases.failure is not None
            kept = self._kept(self.cases.failure.case, but=name)
            with suppress(FalseCheck):
                for size in self.sizes[: self.sizes.index(played.size) + 1]:
                    again = self._play(_Round(size, 2 * _TRIES_OF_A_STEP, played.allowance, kept))
                    if not again.can_grow:
                        break

    def _play(self, played: _Round) -> _Round:
        self.rounds += 1
        drawn = {k: v for k, v in self.claim.strategies.items() if k not in played.kept}
        with setting(growth, grown := Growth(played.size)):
            draw_cases(
                drawn,
                partial(self._attempt, played),
                self.cases.skipped,
                seed=f"{self.seed} {self.claim.id} {self.rounds}",
                tries=played.tries,
                shrink=self.shrink,
            )
        if played.shrinking is not None:
            self.cases.raise_any_failure()
        played.can_grow = grown.is_used
        return played

    def _attempt(self, played: _Round, draw_case: Callable[[], Case]) -> Closeness | None:
        is_grown, closest = self.most_for_a_case < math.inf, None
        meter, failure = Meter(self.most_for_a_case, _WORK_OF_A_DRAW), self.cases.failure
        # The built-in claims do their work through the engine, and tracing would only slow them.
        tracing = lines_metered if is_grown and self.claim.file else nullcontext
        try:
            with metered(meter):
                found = {**played.kept, **draw_case()}
                case, watch = {name: found[name] for name in self.claim.strategies}, Stopwatch()
                closest = self.cases.run(
                    case, "searched", meter, tracing, may_be_too_large=is_grown
                )
            self._time(played, watch.seconds(), meter.spent if is_grown else None)
        except (Unaffordable, *OUTGROWN) as error:
            if not is_grown:
                raise
            self.cases.skipped[TOO_LARGE] += 1
            played.too_large += 1
            played.hoarded |= isinstance(error, Hoarding | MemoryError)
        finally:
            played.costs.append(min(meter.spent, self.most_for_a_case))
            if played.shrinking is not None or self.cases.failure is not failure:
                played.shrinking = (played.shrinking or 0) + played.costs[-1]
        if closest is not None:
            self.met.append(case)
            played.closest = closest
            played.afforded += len(played.costs) > 1  # the first is the least that there is
            self._follow(_Lead(max(closest.values(), default=0), played.size, case))
        if played.is_over:
            raise Enough
        return closest

    def _time(self, played: _Round, seconds: float, work: float | None) -> None:
        """Work inside a library, as in `sum(range(2**n))`, can be neither counted nor stopped. So
        the clock is a backstop: growth ends where such work has begun to take over.
        """
        if work is None:
            self.slowest_small = max(self.slowest_small, seconds)
        elif self.claim.file and seconds > max(
            _UNSEEN_SECONDS, 8 * self.slowest_small, work / 10**5
        ):
            self.cases.skipped[UNCOUNTED] += 1
            played.hoarded = True

    def _follow(self, lead: _Lead) -> None:
        """A bound that is met exactly is often met for an idle reason, and leads nowhere."""
        if lead.closeness < 1 or not self.leads:
            others = [other for other in self.leads if other.closeness != lead.closeness]
            self.leads = sorted([lead, *others], key=lambda x: -x.closeness)[:3]
