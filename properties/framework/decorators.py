"""What Hypothesis's and pytest's decorators mean on a claim: a fixed case, or a refusal."""

from __future__ import annotations

import inspect

from properties.framework.cases import Case
from properties.framework.declared import Claim
from pytest_ptamper import EXAMPLES, MOVED_EXAMPLES, refuse_marks


def explicit_cases(claim: Claim) -> list[Case]:
    """The cases given with `@example`."""
    refuse_marks(claim.decorated.get("pytestmark", ()))
    if any(name.startswith(("_hypothesis", "is_hypothesis")) for name in claim.decorated):
        raise ValueError(
            "a claim must not have Hypothesis's @given, @settings or @seed: give @claim the "
            "strategies and tries, and give verify the seed"
        )
    cases: list[Case] = []
    for example in (
        example for name in (EXAMPLES, MOVED_EXAMPLES) for example in claim.decorated.get(name, ())
    ):
        if example.raises:
            raise ValueError("an @example must not be marked xfail: declare an Erratum")
        names = list(inspect.signature(claim.body).parameters)
        last = names[len(names) - len(example.args) :]
        cases.append(dict(zip(last, example.args, strict=True)) | example.kwargs)
    return cases
