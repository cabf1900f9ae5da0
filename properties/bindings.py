"""Notices a claim that reads a variable which has changed since, such as that of a loop."""

from __future__ import annotations

import dis
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import CodeType, FunctionType

from exact.caching import cached


def _enclosed(function: FunctionType) -> dict[str, object]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            found[name] = cell.cell_contents
    return found


def _globals_read(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_read(constant)


class Bindings:
    """What the names around some functions stood for, when this was made."""

    def __init__(self, functions: Iterable[object]) -> None:
        self._then = {
            f: (dict(f.__globals__), _enclosed(f)) for f in functions if isinstance(f, FunctionType)
        }

    @cached
    def changed(self) -> list[str]:
        """The names that the functions read and that are now bound to something else.

        The answer is kept, so that later runs of the functions may keep their own counts.
        """
        names = set()
        for function, (module, enclosed) in self._then.items():
            now = _enclosed(function)
            names |= {name for name, value in enclosed.items() if now.get(name) is not value}
            rebound = {n for n, value in module.items() if function.__globals__.get(n) is not value}
            reached = [function] if rebound else []
            for helper in reached:
                for name in _globals_read(helper.__code__):
                    names |= rebound & {name}
                    value = module.get(name)
                    is_helper = isinstance(value, FunctionType) and value not in reached
                    if is_helper and value.__globals__ is function.__globals__:  # type: ignore[union-attr]
                        reached.append(value)  # type: ignore[arg-type]
        return sorted(names)
