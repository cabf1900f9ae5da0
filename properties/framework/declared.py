"""What a claim may declare."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from types import MethodType
from typing import TYPE_CHECKING, Any

from flint import fmpq

from exact import require_type, wrong
from properties.framework.cases import Case
from properties.framework.checks import Check, every_result
from properties.framework.results import ClaimResult
from properties.framework.slips import Surroundings

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


@dataclass(frozen=True)
class Erratum:
    """Declares a claim false as printed. It passes only if the run finds a counterexample.

    >>> wrong = claim("c", erratum=Erratum("n > 1"), cases=[{"n": 1}])(lambda n: at_most(2, n))
    >>> verify(wrong).verdict
    'erratum'
    """

    repair: str

    def __post_init__(self) -> None:
        require_type("repair", self.repair, str, "text")


@dataclass(frozen=True)
class Range:
    """All the numbers that a strategy stands for. A proof covers them all."""

    low: int | fmpq | None
    high: int | fmpq | None
    is_whole: bool = False
    is_open: bool = False
    is_exact: bool = True  # or else the strategy leaves some of them out


@dataclass(frozen=True)
class Scope:
    """Every case that `cases()` gives. The report quotes `description`.

    >>> scope = Scope("n up to 9", lambda: ({"n": n} for n in range(10)))
    >>> verify(claim("c", exhaustive=scope)(lambda n: at_most(n, 2**n))).cases
    10
    """

    description: str
    cases: Callable[[], Iterable[Case]]


def grid(description: str, **axes: Iterable[Any] | Callable[[], Iterable[Any]]) -> Scope:
    """Every combination of values. An axis may be a function, to be called when it is needed.

    >>> list(grid("two cases", n=[1, 2], p=["1/2"]).cases())
    [{'n': 1, 'p': '1/2'}, {'n': 2, 'p': '1/2'}]
    """
    for name, axis in axes.items():
        if isinstance(axis, str | bytes) or not (callable(axis) or isinstance(axis, Iterable)):
            raise wrong(name, "a list of values, or a function that gives them", axis)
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
    caveat: str
    cases: Sequence[Case] | None
    exhaustive: Sequence[Scope] | None
    proof: Callable[..., object] | None
    erratum: Erratum | None
    trivial: Callable[..., bool] | None
    statistical: bool
    tries: int
    file: str | None  # the one to import to get this claim, or None for a built-in one
    surroundings: Surroundings
    decorated: Mapping[str, Any]  # what other decorators have left on the function

    @property
    def statement(self) -> str:
        return " ".join((inspect.getdoc(self.body) or "").split())

    def blank_result(self) -> ClaimResult:
        repair = self.erratum.repair if self.erratum else None
        return ClaimResult(self.id, self.statement, self.where, repair, self.caveat)

    def checks(self, case: Case) -> Iterator[Check]:
        must_be = "checks: at_most(...), equal(...) or true(...)"
        return every_result(self.body(**case), Check, "a claim's result", must_be)

    def as_method_of(self, owner: object) -> Claim:
        """A claim in a class may do without `self`."""
        if next(iter(inspect.signature(self.body).parameters), "") not in ("self", "cls"):
            return self
        return replace(self, body=MethodType(self.body, owner))
