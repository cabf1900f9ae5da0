"""What the snippet under a counterexample calls."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from exact.arithmetic import sympy_certified
from properties.framework import loading
from properties.framework.checks import PremiseNotMet
from properties.framework.collecting import Collected, with_claims
from properties.framework.deciding import decide
from properties.framework.declared import Claim


def load(file: str) -> None:
    """Import a file of claims, so that objects of its classes can be unpickled.

    >>> import sys, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "my_coins.py").write_text("class Coin: ...")
    ...     load(f"{folder}/my_coins.py")
    >>> sys.modules["my_coins"].Coin
    <class 'my_coins.Coin'>
    """
    with_claims(Path(file).resolve(), len)


def replay(name: str, file: str | None = None, /, **case: Any) -> None:
    """Run one case of a claim, and raise AssertionError if a check is false.

    >>> from sympy import Rational
    >>> replay("lemma-24-runs", eps=Rational(1, 10))
    """

    def error_of(claim: Claim) -> Exception | None:
        try:
            with sympy_certified():
                decided = decide(claim, case)
        except PremiseNotMet:
            decided = None
        except Exception as error:
            return error
        if decided is None:
            return ValueError(f"the case must meet the premises of {name}, and give a check")
        false = decided[0]
        return (
            None
            if false is None
            else AssertionError(f"{name} is false here: {false.label} {false}")
        )

    def errors_in(found: list[Collected]) -> list[Exception | None]:
        wanted = loading.spelled(name, [each.claim.id for each in found])
        return [each.run(error_of) for each in found if each.claim.id == wanted]

    errors = (
        [error_of(loading.find(name))]
        if file is None
        else with_claims(Path(file).resolve(), errors_in)
    )
    for error in filter(None, errors):
        raise error
