"""A user's formula for a probability, run on whole arrays of numbers."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

import numpy as np
from flint import fmpq

from exact.arithmetic.boxed import Boxed
from exact.arithmetic.certified import Undecided
from exact.arithmetic.curves import Curve, read_or_curve
from exact.arithmetic.enclosure import Enclosure
from exact.arithmetic.ratios import Ratios
from exact.arithmetic.rounded import Rounded
from exact.errors import wrong
from exact.limits import enforce
from exact.meter import spend
from exact.numbers import rational, read, show
from exact.purity import not_repeatable, without_unseeded_draws

Rule = Callable[[Any, Any], Any]
Where = Callable[[int], str]  # describes a column, for an error

_TRIED = 8
_SOME_P = fmpq(1, 997), fmpq(1, 2), fmpq(996, 997)


class _AnyNumber:
    """Goes through + - * /, and raises at anything that could depend on its value."""

    _op_priority = 100  # sympy's numbers defer to this class

    def _goes_on(self, *_: object) -> _AnyNumber:
        return self

    def _stops(self, *_: object) -> NoReturn:
        raise TypeError

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _goes_on
    __truediv__ = __rtruediv__ = __neg__ = _goes_on
    __eq__ = __ne__ = __bool__ = __hash__ = __repr__ = _stops


def _is_arithmetic(formula: Rule) -> bool:
    try:
        return isinstance(formula(_AnyNumber(), _AnyNumber()), _AnyNumber)
    except Exception:  # if the error is real, it comes again on numbers
        return False


def probabilities(name: str, rule: Callable[..., Any], p: Any, a: Any, b: Any, where: Where) -> Any:
    """`rule(p, a, b)` for each entry of b. Its values must lie in [0, 1].

    Plain arithmetic runs on the arrays themselves, and any other Python entry by entry.
    """
    if not isinstance(b, Ratios):
        return _in_other_numbers(name, rule, p, a, b, where)
    formula = partial(rule, p)
    run = _on_arrays if _is_arithmetic(formula) else _entry_by_entry
    found = without_unseeded_draws(lambda: run(name, formula, a, b, where))
    if _first(run(name, formula, a[:1], b[..., :1], where)) != _first(found):
        raise not_repeatable(f"two values of {name} {where(0)}")
    return found


def _on_arrays(name: str, formula: Rule, a: Ratios, b: Ratios, where: Where) -> Ratios:
    with suppress(ZeroDivisionError):
        found: Ratios = formula(a, b)
        if not ((found < 0) | (found > 1)).any():
            return found if found.shape == b.shape else found + 0 * b
    return _entry_by_entry(name, formula, a, b, where)  # which finds the entry to blame


def _first(array: Ratios) -> fmpq:
    return array.reshape(-1).item()


def _entry_by_entry(name: str, formula: Rule, a: Ratios, b: Ratios, where: Where) -> Ratios:
    firsts, seconds = np.broadcast_arrays(*(np.array(x.tolist(), object) for x in (a, b)))
    enforce("calls", firsts.size, f"Running {name}", "use plain arithmetic in it")
    values = []
    for place, (x, y) in enumerate(zip(firsts.flat, seconds.flat, strict=True)):
        try:
            value = read(name, returned := formula(rational(x), rational(y)))
            if not 0 <= value <= 1:
                raise wrong(name, "between 0 and 1", returned)
        except Exception as error:
            at = f"{where(place % firsts.shape[-1])}, with a = {show(x)} and b = {show(y)}"
            raise ValueError(f"{name} must be a probability {at}: {error}") from error
        values.append(value)
    return Ratios.of(values).reshape(*firsts.shape)


def _in_other_numbers(
    name: str, rule: Callable[..., Any], p: Any, a: Any, b: Any, where: Where
) -> Any:
    """On enclosures or functions of p, which raise at a comparison that they cannot decide.

    An enclosure is refused if it is certain to be no probability. If it only may be none, the value
    is taken to be one, as it must be for an exact answer to exist.
    """
    if isinstance(b, Rounded) and _is_arithmetic(partial(rule, p)):
        found = without_unseeded_draws(lambda: rule(p, a, b)) + 0 * b
        if (abs(found.array - 0.5) <= 0.5 + found.error).all():
            some = slice(None, None, 1 + b.shape[-1] // _TRIED)
            for entries in np.broadcast(*(x[..., some].enclosures() for x in (a, b, found))):
                _require_same_on_rationals(name, rule, p, *entries)
            return found
    given = (
        x.enclosures() if x.is_enclosed else np.frompyfunc(rational, 1, 1)(x.array) for x in (a, b)
    )
    firsts, seconds = np.broadcast_arrays(*given)
    enforce("calls", 40 * firsts.size, f"Running {name}", "use plain arithmetic in it")
    spend(80 * firsts.size)

    def entry(x: Any, y: Any) -> Any:
        try:
            returned = rule(p, x, y)
            value = Enclosure.of(returned) if b.is_enclosed else read_or_curve(name, returned)
            low, high = value.ends if b.is_enclosed else (value, value)
            if high < 0 or low > 1:
                raise wrong(name, "between 0 and 1", returned)
        except Undecided as error:
            raise Undecided(
                f"{name} must have one answer {where(0)}: {error}. "
                "A maximum can be written with abs, which needs no comparison."
            ) from error
        except Exception as error:
            raise ValueError(
                f"{name} must be a probability {where(0)}, with a = {x} and b = {y}: {error}"
            ) from error
        _require_same_on_rationals(name, rule, p, x, y, value)
        return value

    values = without_unseeded_draws(lambda: np.frompyfunc(entry, 2, 1)(firsts, seconds))
    return b.enclosing(values) if b.is_enclosed else Boxed(values)


def _require_same_on_rationals(
    name: str, rule: Callable[..., Any], p: Any, a: Any, b: Any, value: Any
) -> None:
    """A rule that tests a type, or catches an error, could go another way on plain numbers."""
    if isinstance(value, Enclosure):
        is_same = rule(p, *(x.within(fmpq(-1), fmpq(1)).low for x in (a, b))) in value
    else:
        is_same = all(
            read(name, rule(rational(x), a, b))
            == (value.at(x) if isinstance(value, Curve) else value)
            for x in _SOME_P
        )
    if not is_same:
        raise ValueError(
            f"{name} must treat every kind of number alike; it does not at a = {a} and b = {b}. "
            "Use no type test, `except` or float in it."
        )
