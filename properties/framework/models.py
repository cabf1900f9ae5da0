"""The value of a term on one case, worked out from the proof's own definitions."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from typing import Any, TypeVar, cast

from flint import fmpq

from exact import rational, spend, wrong
from properties.framework.cases import Case
from properties.framework.checks import Check, as_side
from properties.framework.kernel.analysis import EXP, LOG
from properties.framework.kernel.rules import Constant, Function
from properties.framework.kernel.terms import NAT, NUMERIC, REAL, Symbol, Term
from properties.framework.symbolic import exact_side, exp, log

F = TypeVar("F", bound=Callable[..., object])

Meanings = dict[Symbol, Any]  # a value for each constant, and a function for each other symbol


class StandIn(ABC):
    """What a proof takes for an argument that is not a number: any value of that kind."""

    def __init__(self) -> None:
        self.symbols: dict[str, Constant] = {}

    def unknown(self, name: str, sort: str, *inputs: str) -> Constant:
        self.symbols[name] = Constant(name, sort, inputs)
        return self.symbols[name]

    @abstractmethod
    def models(self, value: Any, case: Case) -> Iterator[dict[str, object]]:
        """What its unknowns are for a real value, by name. If the claim goes through the value's
        sequences or steps, there is a model for each.
        """

    def samples(self, value: Any, case: Case) -> Mapping[str, Iterable[object]]:
        """Some values of each sort, on which to try its premises."""
        return {}


def defined_as(definition: Callable[..., object]) -> Callable[[F], F]:
    """A quantity that the engine works out for a case, and that has this definition in a proof."""

    def declare(on_engine: F) -> F:
        @wraps(on_engine)
        def quantity(*arguments: object) -> object:
            is_general = any(isinstance(x, StandIn | Term) for x in arguments)
            return (definition if is_general else on_engine)(*arguments)

        return cast(F, quantity)

    return declare


class Model:
    def __init__(self, meanings: Meanings) -> None:
        self.meanings = meanings
        self._known: dict[object, Any] = {}

    def __call__(self, x: Term, variables: Meanings | None = None) -> Any:
        return self._value(x, variables or {}, {})

    def _value(self, x: Term, variables: Meanings, seen: dict[str, Any]) -> Any:
        if x.key not in seen:
            seen[x.key] = self._worked_out(x, variables, seen)
        return seen[x.key]

    def _worked_out(self, x: Term, variables: Meanings, seen: dict[str, Any]) -> Any:
        spend(3)

        def value(part: Term) -> Any:
            return self._value(part, variables, seen)

        if x.op == "and":
            return all(map(value, x.parts))
        if x.op == "if":
            return value(x.parts[1 if value(x.parts[0]) else 2])
        if x.op in ("mean", "max"):
            law = value(x.parts[0])
            values = [self(x.parts[1], {**variables, x.head: _typed(d, x.head.sort)}) for d in law]
            if x.op == "max":
                return max(values)
            return sum(law.mass(d) * found for d, found in zip(law, values, strict=True))
        parts = list(map(value, x.parts))
        match x.op:
            case "apply" if x.head in variables:
                return variables[x.head]
            case "apply":
                return self._applied(x.head, parts)
            case "sum" if all(type(part) is fmpq for part in parts):
                return sum(
                    (math.prod((parts[j] for j in js), start=f) for f, js in x.head), fmpq(0)
                )
            case "sum":  # it holds an exp or a log
                parts = list(map(exact_side, parts))
                return as_side(
                    sum(math.prod((parts[j] for j in js), start=rational(f)) for f, js in x.head)
                )
            case "inverse":
                return 1 / parts[0] if parts[0] else fmpq(0)
            case "floor":
                return fmpq(parts[0].floor())
            case "not":
                return not parts[0]
        return Check(parts[0], "<=" if x.op == "<=" else "==", parts[1], "").holds

    def _applied(self, symbol: Symbol, arguments: list[Any]) -> Any:
        if symbol in (EXP, LOG):
            return as_side((exp if symbol is EXP else log)(arguments[0]))
        if not arguments and not isinstance(symbol, Function):
            return _typed(self.meanings[symbol], symbol.sort)
        key = symbol, *((a.p, a.q) if type(a) is fmpq else a for a in arguments)
        if key not in self._known:
            if isinstance(symbol, Function):
                self._known[key] = self._unfolded(symbol, arguments)
            else:
                plain = (int(a.p) if type(a) is fmpq and a.q == 1 else a for a in arguments)
                self._known[key] = _typed(self.meanings[symbol](*plain), symbol.sort)
        return self._known[key]

    def _unfolded(self, function: Function, arguments: list[Any]) -> Any:
        variables = dict(zip(function.variables, arguments, strict=True))
        if not function.is_recursive or arguments[-1] == 0:
            return self(function.body, variables)
        if arguments[-1] < 0:
            raise wrong(f"the last argument of {function.name}", "at least 0", arguments[-1])
        return self(function.step, {**variables, function.variables[-1]: arguments[-1] - 1})


def _typed(value: object, sort: str) -> object:
    if sort not in NUMERIC:
        return value
    number = as_side(value)
    if sort != REAL and (number != number.floor() or (sort == NAT and number < 0)):
        raise wrong("each value in a model", f"of its sort, {sort}", value)
    return number
