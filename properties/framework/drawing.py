"""One run of Hypothesis, which depends on its seed and the claim's file alone."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from tempfile import TemporaryDirectory
from typing import Any, cast
from unittest.mock import patch

import hypothesis
from hypothesis import HealthCheck, Phase, configuration
from hypothesis import strategies as st
from hypothesis.control import current_build_context
from hypothesis.errors import StopTest, Unsatisfiable
from hypothesis.internal.conjecture import engine, providers
from hypothesis.internal.conjecture.data import Status
from hypothesis.internal.constants_ast import Constants, constants_from_module
from hypothesis.strategies._internal.lazy import unwrap_strategies
from hypothesis.strategies._internal.numbers import IntegersStrategy

from properties.framework.cases import Case, Drawn
from properties.framework.declared import Claim, Range

FILTERED, UNDRAWN = "a strategy's filter gave up", "too large for Hypothesis to draw"

Closeness = dict[str, float]  # of each inequality, by its label

_BUFFER = 2**17  # about how many choices one case may take
_MOST_UNDRAWN = 3


class Enough(BaseException):
    """Ends a run. It is not an Exception, so that Hypothesis lets it through."""


@contextmanager
def isolated(claim: Claim) -> Iterator[None]:
    """Hypothesis would keep files in the working folder, and try constants from every module."""
    with (
        TemporaryDirectory() as scratch,
        patch.object(configuration, "__hypothesis_home_directory"),
    ):
        configuration.set_hypothesis_home_dir(scratch)
        module = sys.modules.get(getattr(claim.body, "__module__", ""))
        constants = constants_from_module(module) if module and claim.file else Constants()
        with (
            patch.object(providers, "_get_local_constants", lambda: constants),
            patch.object(providers, "CONSTANTS_CACHE", {}),
            patch.object(engine, "BUFFER_SIZE", _BUFFER),
        ):
            yield


def draw_cases(
    strategies: Mapping[str, st.SearchStrategy[Any]],
    attempt: Callable[[Callable[[], Case]], Closeness | None],
    skipped: Counter[str],
    *,
    seed: str,
    tries: int,
    shrink: bool,
) -> None:
    """`attempt` is given a function that draws a case. It gives None if the case does not count."""

    def draw_case() -> Case:
        data = current_build_context().data
        drawn = {name: data.draw(strategy) for name, strategy in strategies.items()}
        return {k: Drawn([], v) if isinstance(v, st.DataObject) else v for k, v in drawn.items()}

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=tries,
        database=None,
        deadline=None,
        phases=[Phase.generate, *[Phase.target] * (tries > 20), *[Phase.shrink] * shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(st.none())
    def test(_: None) -> None:
        data = current_build_context().data
        try:
            closest = attempt(draw_case)
        except StopTest:
            if data.status == Status.INVALID:
                skipped[FILTERED] += 1
            elif len(data.choices) != data.max_choices:  # else it is Hypothesis trying a short one
                skipped[UNDRAWN] += 1
                if skipped[UNDRAWN] >= _MOST_UNDRAWN:
                    raise Enough from None
            raise
        hypothesis.assume(closest is not None)
        for label, closeness in islice((closest or {}).items(), 4):
            hypothesis.target(closeness, label=label)

    with suppress(Unsatisfiable, Enough):
        test()


def range_of(strategy: Any) -> Range | None:
    """All the numbers that a strategy stands for, if that is known."""
    if isinstance(known := getattr(strategy, "range", None), Range):
        return known
    inner = cast(Any, unwrap_strategies)(strategy)
    if type(inner) is IntegersStrategy:
        return Range(inner.start, inner.end, is_whole=True)
    return None
