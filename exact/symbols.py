"""A guard for a program that has p as a sympy symbol."""

from __future__ import annotations

import dis
import sys
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType

from exact.reach import enclosed, is_users, reachable


def require_no_test_of_a_symbol(function: object, outcomes: Iterable[object]) -> None:
    """Sympy answers `p == 0` by the spelling, where the answer depends on p."""
    if (sympy := sys.modules.get("sympy")) is None:
        return
    for part in reachable([function]):
        if not isinstance(part, FunctionType) or not is_users(part.__code__.co_filename):
            continue
        known = {name: part.__globals__.get(name) for name in part.__code__.co_names} | enclosed(
            part
        )
        symbols = [
            name
            for name, x in known.items()
            if isinstance(x, sympy.Expr) and x.free_symbols and x not in outcomes
        ]
        for name in _compared(part.__code__, symbols) if symbols else ():
            raise ValueError(
                f"a comparison with the symbol {name} must not depend on it; got ==, != or in"
            )


def _compared(code: CodeType, names: list[str]) -> Iterator[str]:
    """Those of the names that stand inside an ==, a != or an `in`."""
    steps = [
        x for x in dis.get_instructions(code) if x.positions and x.positions.col_offset is not None
    ]
    spans = {
        x.offset: (
            (x.positions.lineno, x.positions.col_offset),
            (x.positions.end_lineno, x.positions.end_col_offset),
        )
        for x in steps
        if x.positions
    }
    tests = [
        spans[x.offset]
        for x in steps
        if x.opname == "CONTAINS_OP" or (x.opname == "COMPARE_OP" and x.argval in ("==", "!="))
    ]
    for x in steps:
        if (
            x.opname in ("LOAD_GLOBAL", "LOAD_DEREF")
            and x.argval in names
            and any(start <= spans[x.offset][0] < end for start, end in tests)
        ):
            yield x.argval
