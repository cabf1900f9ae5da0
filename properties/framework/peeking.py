"""Notices when a body may tell a symbol from a number, and so be another body in a proof."""

from __future__ import annotations

import dis
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from types import CodeType, FrameType
from typing import Any

from hypothesis.errors import UnsatisfiedAssumption

from exact import is_users
from properties.framework.checks import PremiseNotMet
from properties.framework.kernel.terms import Term

_NAMES = {"isinstance", "type", "__class__", "hasattr", "getattr", "isscalar", "callable", "id"}
_OPERATIONS = {"IS_OP": "is", "UNARY_INVERT": "~", "MATCH_CLASS": "match"}
_HARMLESS = PremiseNotMet, UnsatisfiedAssumption, StopIteration, GeneratorExit


def _tests_of_kind(code: CodeType) -> Iterator[str]:
    yield from sorted(_NAMES.intersection(code.co_names))
    for before, step in pairwise(dis.get_instructions(code)):
        if step.opname in _OPERATIONS and (before.opname, before.argval) != ("LOAD_CONST", None):
            yield _OPERATIONS[step.opname]


@contextmanager
def peeks() -> Iterator[list[str]]:
    """Gathers the ways in which a user's code did so inside a `with` block."""
    found: list[str] = []

    def on_event(frame: FrameType, event: str, argument: Any) -> Any:
        if event == "exception" and not issubclass(argument[0], _HARMLESS):
            found.append(f"catches {argument[0].__name__}")
        return on_event

    def on_call(frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code is Term.__repr__.__code__:
            found.append("makes text of an argument")
        file, name = frame.f_code.co_filename, frame.f_code.co_name
        if not is_users(file) or (file == "<string>" and name.startswith("__")):  # a dataclass's
            return None
        found.extend(f"uses `{test}`" for test in _tests_of_kind(frame.f_code))
        return on_event

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield found
    finally:
        sys.settrace(before)
