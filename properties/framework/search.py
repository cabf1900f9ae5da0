"""Drawing cases with Hypothesis, in a way that depends on the seed and the claim's file alone."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from unittest.mock import patch

import hypothesis
from hypothesis import HealthCheck, Phase, configuration
from hypothesis import strategies as st
from hypothesis.control import current_build_context
from hypothesis.errors import StopTest, Unsatisfiable
from hypothesis.internal.conjecture import engine, providers
from hypothesis.internal.conjecture.data import Status
from hypothesis.internal.constants_ast import Constants, constants_from_module

from properties.framework.cases import Case, Drawn
from properties.framework.declared import Claim

FILTERED, TOO_LARGE = "a strategy's filter gave up", "too large for Hypothesis to draw"

_BUFFER = 2**17  # about how many choices one case may take
_MOST_TOO_LARGE = 3


class _GiveUp(BaseException):
    """Not an Exception, so that Hypothesis lets it through."""


@contextmanager
def _isolated(claim: Claim) -> Iterator[None]:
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


def search(
    claim: Claim,
    run: Callable[[Case], dict[str, float] | None],
    skipped: Counter[str],
    *,
    seed: int,
    tries: int,
    shrink: bool,
) -> None:
    """`run` gives how close each inequality came, or None if the case meets no premise."""

    @contextmanager
    def counting_skips() -> Iterator[None]:
        data = current_build_context().data
        try:
            yield
        except StopTest:
            if data.status == Status.INVALID:
                skipped[FILTERED] += 1
            elif len(data.choices) != data.max_choices:  # else it is Hypothesis trying a short one
                skipped[TOO_LARGE] += 1
                if skipped[TOO_LARGE] == _MOST_TOO_LARGE:
                    raise _GiveUp from None
            raise

    @st.composite
    def cases(draw: st.DrawFn) -> Case:
        with counting_skips():
            return {name: draw(strategy) for name, strategy in claim.strategies.items()}

    @hypothesis.seed(f"{seed} {claim.id}")
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=tries,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.target, *[Phase.shrink] * shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(cases())
    def test(case: Case) -> None:
        case = {k: Drawn([], v) if isinstance(v, st.DataObject) else v for k, v in case.items()}
        with counting_skips():
            closest = run(case)
        hypothesis.assume(closest is not None)
        for label, closeness in (closest or {}).items():
            hypothesis.target(closeness, label=label)

    with _isolated(claim), suppress(Unsatisfiable, _GiveUp):
        test()
