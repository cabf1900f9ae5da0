"""The objects that a user's function can get at, through its globals, closure and attributes."""

from __future__ import annotations

import os
import sysconfig
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType

import numpy as np

_MOST = 500
_OPAQUE = (int, float, str, bytes, type(None), type, ModuleType, np.ndarray)
_LIBRARIES = (
    "<formula>",
    "<frozen",
    "<attrs",
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    *(
        str(Path(__file__).parents[1] / name) + os.sep
        for name in ("exact", "reference", "properties")
    ),
)


@cache
def is_users(file: str) -> bool:
    """Whether code from this file is neither a library's nor ours."""
    return not file.startswith(_LIBRARIES) and "site-packages" not in file


def names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that some code names, nested functions included."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def enclosed(function: FunctionType) -> dict[str, object]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            found[name] = cell.cell_contents
    return found


def held_by(value: object) -> Iterable[object]:
    if isinstance(value, FunctionType):
        names = names_in(value.__code__) if is_users(value.__code__.co_filename) else ()
        defaults = value.__defaults__, value.__kwdefaults__
        return [*map(value.__globals__.get, names), *enclosed(value).values(), *defaults]
    if isinstance(value, MethodType | BuiltinMethodType):
        return value.__self__, getattr(value, "__func__", None)
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, dict | list | tuple):
        return islice(value.values() if isinstance(value, dict) else value, 32)
    return getattr(value, "__self__", None), *getattr(value, "__dict__", {}).values()


def reachable(roots: Iterable[object]) -> list[object]:
    """The nearest few hundred, leaving out plain values."""
    found: list[object] = []
    seen, waiting = set(), deque(roots)
    while waiting and len(found) < _MOST:
        if not isinstance(value := waiting.popleft(), _OPAQUE) and id(value) not in seen:
            seen.add(id(value))
            found.append(value)
            waiting += held_by(value)
    return found
