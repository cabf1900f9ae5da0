"""Slips of Python that would have a claim check something other than what it seems to."""

from __future__ import annotations

import ast
import dis
import inspect
import io
import itertools
import textwrap
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping
from types import CodeType, FunctionType, SimpleNamespace

from exact import cached, enclosed, names_in, reachable

_END = object()


def _globals_read(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_read(constant)


def _items(value: object) -> dict[object, object]:
    """What a dict, a list or a bag of settings holds."""
    if isinstance(value, Namespace | SimpleNamespace):
        value = vars(value)
    if isinstance(value, list):
        return dict(enumerate([*value, _END]))
    return dict(value) if isinstance(value, dict) else {}


def _has_changed(then: object, items: Mapping[object, object], now: object) -> bool:
    later = _items(now) if items else {}
    return now is not then or any(later.get(key) is not item for key, item in items.items())


class Surroundings:
    """What the names around a claim stood for when it was declared."""

    def __init__(self, body: object, parts: Iterable[object]) -> None:
        self._body = body if isinstance(body, FunctionType) else None
        self._parts = [body, *parts]
        self._module = dict(self._body.__globals__) if self._body else {}
        self._enclosed = enclosed(self._body) if self._body else {}
        named = names_in(self._body.__code__) if self._body else ()
        near = {name: self._module.get(name) for name in named} | self._enclosed
        self._items = {name: _items(value) for name, value in near.items()}

    @cached
    def slip(self) -> str | None:
        """The answer is kept, so that the claim's own runs may change what they like."""
        if self._body is None:
            return None
        module = self._body.__globals__
        functions = [x for x in reachable(self._parts) if isinstance(x, FunctionType)]
        read = {
            name for f in functions if f.__globals__ is module for name in _globals_read(f.__code__)
        }
        then = {name: self._module[name] for name in read & self._module.keys()} | self._enclosed
        now = module | enclosed(self._body)
        for name, value in sorted(then.items()):
            if _has_changed(value, self._items.get(name, {}), now.get(name)):
                return (
                    f"a claim must not read a variable that changed after it was declared; got "
                    f"{name}. Bind its value as a default argument of each function that reads it."
                )
            if isinstance(value, Iterator) and not isinstance(value, io.IOBase | itertools.count):
                return f"{name} must be a list: the claim's first case would use it up"
        for name in _called_for_nothing(self._body):
            if inspect.isgeneratorfunction(now.get(name)):
                return f"a claim must write `yield from {name}(...)`, or its checks are never made"
        return None


def _called_for_nothing(function: FunctionType) -> Iterator[str]:
    """The names that the function calls without using the result."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, SyntaxError):  # it has no source, or is a lambda in the midst of a statement
        return
    for node in ast.walk(tree) if function.__name__ != "<lambda>" else ():
        match node:
            case ast.Expr(ast.Call(ast.Name(name))):
                yield name
