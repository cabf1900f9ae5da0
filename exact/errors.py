"""Error messages in one pattern: the argument, what it must be, and what it was."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

import attrs
import numpy as np
from flint import fmpz

from exact.limits import TooLarge


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxtuple = self.maxlist = 32
        self.maxdict = 8
        self.maxstring = self.maxother = 120

    def repr_int(self, x: int, level: int) -> str:
        text = str(fmpz(x))  # free of Python's limit on digits
        return text if len(text) <= 40 else f"{text[:12]}...({len(text):,} digits)"


brief = _Brief().repr


def wrong(name: str, must_be: str, value: object) -> ValueError:
    return ValueError(f"{name} must be {must_be}; got {brief(value)}")


def require_type(name: str, value: object, kind: type | tuple[type, ...], must_be: str) -> None:
    if not isinstance(value, kind):
        raise wrong(name, must_be, value)


def require_function(name: str, value: object) -> None:
    if not callable(value):
        raise wrong(name, "a function", value)


def is_function(instance: object, attribute: attrs.Attribute[Any], value: object) -> None:
    """The same, as a validator for attrs."""
    require_function(attribute.name, value)


def listed(name: str, items: Any, *, ordered: bool = False) -> tuple[Any, ...]:
    """The items of any collection, with numpy's and pandas' scalars made plain."""
    if hasattr(items, "columns"):  # it would give their names
        raise wrong(name, "one column or row, not a whole data frame", type(items))
    if str(getattr(items, "dtype", "")).lower() in ("float16", "float32"):
        items = np.ma.filled(np.ma.asarray(items), np.nan)  # as doubles they would print otherwise
        items = list(items) if items.ndim else items[()]
    elif hasattr(items, "tolist"):
        items = items.tolist()
    if not isinstance(items, Iterable) or (ordered and isinstance(items, Set | Mapping)):
        raise wrong(name, "a sequence" if ordered else "a collection", items)
    return tuple(items)


def pair(name: str, value: Any) -> tuple[Any, Any]:
    items = listed(name, value, ordered=True)
    if len(items) != 2:
        raise wrong(name, "a pair (x, y)", value)
    return items[0], items[1]


def extra(module: str, name: str) -> ModuleType:
    """Import a module that comes with one of the package's extras."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{module} comes with ptamper's '{name}' extra: "
            f"run pip install '.[{name}]' in the checkout"
        ) from error


@contextmanager
def blame(who: str, where: Callable[[], str]) -> Iterator[None]:
    """Let an exception from users' code through, with a note of what the code was working on."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, TooLarge) and not any(
            note.startswith(who) for note in getattr(error, "__notes__", ())
        ):
            error.add_note(f"{who} raised this {where()}")
        raise
