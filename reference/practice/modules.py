"""Bringing a worker's copies of the user's own modules up to date.

A pickle only names what a module holds. A worker would take that from the file, or from an earlier
import, and so miss a setting that has been changed or a module that has been reloaded.
"""

from __future__ import annotations

import importlib
import inspect
import sys
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from exact import is_users

_SCRIPTS = ("__main__", "__mp_main__", "pytest_ptamper")
_LONGEST_SETTING = 1000


class Snapshot(NamedTuple):
    code: list[object]
    settings: dict[str, object]  # its variables that are made of Python's own values


def _is_users(name: str, module: object) -> bool:
    file = str(getattr(module, "__dict__", {}).get("__file__"))
    return file.endswith(".py") and is_users(file) and name not in _SCRIPTS


def _outline(code: CodeType) -> object:
    constants = [_outline(x) if isinstance(x, CodeType) else x for x in code.co_consts]
    return code.co_code, code.co_names, constants


def _code(module: ModuleType) -> list[object]:
    if "@py_builtins" in vars(module):  # pytest has rewritten it
        return []
    own = [x for x in vars(module).values() if inspect.isclass(x) or inspect.isfunction(x)]
    own = [x for x in own if x.__module__ == module.__name__]
    members = [member for x in own if inspect.isclass(x) for member in vars(x).values()]
    functions = filter(inspect.isfunction, [*own, *members])
    return [_outline(x.__code__) for x in functions if x.__code__.co_filename == module.__file__]


def snapshots() -> dict[str, Snapshot]:
    found = {}
    for name, module in list(sys.modules.items()):
        if _is_users(name, module):
            settings = {
                key: x for key, x in vars(module).items() if key[:2] != "__" and _is_plain(x)
            }
            found[name] = Snapshot(_code(module), settings)
    return found


def _is_plain(value: Any, depth: int = 4) -> bool:
    if type(value) not in (dict, list, tuple, set):
        return type(value) in (bool, int, float, str, type(None))
    items = value.items() if type(value) is dict else value
    return (
        depth > 0 and len(value) <= _LONGEST_SETTING and all(_is_plain(x, depth - 1) for x in items)
    )


def catch_up(senders: dict[str, Snapshot]) -> None:
    for name, snapshot in senders.items():
        if (module := sys.modules.get(name)) is None:
            continue
        is_stale = snapshot.code and snapshot.code != _code(module)
        if is_stale and snapshot.code != _code(importlib.reload(module)):
            raise ValueError(
                f"the module {name} must be as its file has it, for workers to run it. "
                "Reload it, or use n_jobs=1."
            )
        vars(module).update(snapshot.settings)
