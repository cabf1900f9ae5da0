"""`@claim`, and what a claim may declare."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any

from exact.errors import require_type, wrong
from exact.numbers import whole
from properties.proofs import Proof

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Case = Mapping[str, Any]


@dataclass(frozen=True)
class Erratum:
    """Declares a claim false as printed. It passes only if the run finds a counterexample."""

    repair: str


@dataclass(frozen=True)
class Scope:
    """Every case that `cases()` gives. The report quotes `description`."""

    description: str
    cases: Callable[[], Iterable[Case]]


def grid(description: str, **axes: Iterable[Any] | Callable[[], Iterable[Any]]) -> Scope:
    """Every combination of values. An axis may be a function, to be called when it is needed."""
    kept = {name: axis if callable(axis) else tuple(axis) for name, axis in axes.items()}

    def cases() -> Iterable[Case]:
        values = product(*(axis() if callable(axis) else axis for axis in kept.values()))
        return (dict(zip(kept, case, strict=True)) for case in values)

    return Scope(description, cases)


@dataclass(frozen=True, eq=False)
class Claim:
    id: str
    body: Callable[..., Any]
    strategies: Mapping[str, SearchStrategy[Any]]
    where: str
    cases: Sequence[Case]
    exhaustive: Sequence[Scope]
    proof: Callable[[], Proof | Iterable[Proof]] | None
    erratum: Erratum | None
    trivial: Callable[..., bool] | None
    statistical: bool
    tries: int

    @property
    def statement(self) -> str:
        return " ".join((inspect.getdoc(self.body) or "").split())


def claim(
    id: str,
    /,
    *,
    where: str = "",
    cases: Sequence[Case] = (),
    exhaustive: Scope | Sequence[Scope] = (),
    proof: Callable[[], Proof | Iterable[Proof]] | None = None,
    erratum: Erratum | None = None,
    trivial: Callable[..., bool] | None = None,
    statistical: bool = False,
    tries: int = 100,
    **strategies: SearchStrategy[Any],
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Declare a claim: a function that returns or yields checks, with its statement as docstring.

    Hypothesis draws `tries` cases from the strategies. Fixed `cases` and `exhaustive` scopes run
    too, and `proof` gives statements to prove. `trivial` is asked of each case. A `statistical`
    claim gets the run's `seed` as an argument.

    The result is a test that pytest collects. Called with a case, it gives the claim's checks.
    """
    if not isinstance(id, str) or not re.fullmatch(r"\w[\w.-]*", id):
        raise wrong("a claim's id", "letters, digits, dots and hyphens, as in 'lemma-1'", id)
    require_type("erratum", erratum, (Erratum, type(None)), "Erratum(repair)")
    scopes = [exhaustive] if isinstance(exhaustive, Scope) else list(exhaustive)
    for scope in scopes:
        require_type("exhaustive", scope, Scope, "a Scope, such as grid(...)")
    for name, strategy in strategies.items():
        if not hasattr(strategy, "flatmap"):
            raise wrong(name, "a Hypothesis strategy", strategy)

    def declare(body: Callable[..., Any]) -> Callable[..., Any]:
        declared = Claim(
            id, body, strategies, where, tuple(cases), scopes, proof, erratum, trivial, statistical,
            whole("tries", tries, least=1),
        )  # fmt: skip

        def test(*arguments: Any, **case: Any) -> Any:
            __tracebackhide__ = True
            if arguments or case:
                return body(*arguments, **case)
            from properties.report import details
            from properties.runner import verify

            if not (result := verify(declared)).as_declared:
                raise AssertionError(details(result))
            return None

        test.__name__, test.__doc__, test.__module__ = body.__name__, body.__doc__, body.__module__
        vars(test).update(__test__=True, claim=declared)
        return test

    return declare
