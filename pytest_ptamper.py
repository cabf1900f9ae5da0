"""The pytest plugin, which sees to it that every declared claim runs.

pytest loads it in every project. So it stands outside the packages, and imports none of them.
"""

from __future__ import annotations

import fnmatch
import inspect
import re
import sys
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

EXAMPLES, MOVED_EXAMPLES = "hypothesis_explicit_examples", "examples_of_claim"

_HIDING_MARKS = {"skip", "skipif", "xfail", "parametrize"}

# For each folder that files were imported from, its modules that gave way to another folder's.
_set_aside: dict[Path, dict[str, ModuleType]] = {}


def claim_of(function: object) -> Any:
    """The Claim behind a function that `@claim` made, or None."""
    function = getattr(function, "__func__", function)
    found = vars(function).get("claim") if inspect.isfunction(function) else None
    return found if type(found).__module__.startswith("properties.") else None


def refuse_marks(marks: Iterable[pytest.Mark]) -> None:
    for mark in marks:
        if mark.name in _HIDING_MARKS:
            raise ValueError(
                f"a claim must not have pytest's {mark.name} mark: give it cases, a premise with "
                "require, or an Erratum"
            )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    """In a folder, a file of claims is collected whatever its name."""
    if file_path.suffix != ".py":
        return None
    patterns = parent.config.getini("python_files")
    is_named = any(fnmatch.fnmatch(file_path.name, pattern) for pattern in patterns)
    if is_named or parent.session.isinitpath(file_path):
        return None  # pytest collects it already
    text = file_path.read_bytes()
    imported = re.findall(rb"\b(?:from \.?|import )(\w+)", text)
    neighbours = [file_path.with_name(f"{name.decode()}.py") for name in set(imported)]
    helpers = [file.read_bytes() for file in neighbours if file.is_file()]
    if _uses_claim(text) or any(_uses_claim(h) and not _has_own_claims(h) for h in helpers):
        return pytest.Module.from_parent(parent, path=file_path)
    return None


def _uses_claim(text: bytes) -> bool:
    imports = rb"from properties import (\*|[^(\n]*\bclaim\b|\([^)]*\bclaim\b)"
    is_used = re.search(rb"\bimport properties\b", text) and re.search(rb"\.claim\(", text)
    return bool(is_used or re.search(imports, text))


def _has_own_claims(text: bytes) -> bool:
    """If not, it is there for other files to declare theirs with."""
    return re.search(rb"^@(\w+\.)?claim\(", text, re.MULTILINE) is not None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    if type(collector) is not pytest.Module:
        return (yield)
    _enter_folder_of(collector.path, has_claims=_may_have_claims(collector.path))
    report = yield
    if report.passed:
        try:
            report.result += _uncollected(collector, report.result)
        except Exception as error:
            return pytest.CollectReport(
                collector.nodeid, "failed", f"{type(error).__name__}: {error}", None
            )
    return report


def _may_have_claims(file: Path) -> bool:
    return re.search(rb"\b(from|import) properties\b", file.read_bytes()) is not None


def _uncollected(module: pytest.Module, nodes: list[Any]) -> list[pytest.Function]:
    """A test for each claim that pytest passes over: in a loop, say, or in any other class."""
    if "properties.framework.declaration" not in sys.modules:
        return []
    reached = set(_claims_in(nodes))
    tests = vars(module.obj).get("__claims__", [])
    claims = {claim for claim in (*reached, *map(claim_of, tests)) if claim}
    for name, count in Counter(claim.id for claim in claims).items():
        if count > 1:
            raise ValueError(f"two claims have the id {name!r}")
    for claim in claims:
        claim.surroundings.slip  # noqa: B018  (settled now, before any fixture or claim has run)
    return [
        pytest.Function.from_parent(module, name=test.claim.id, callobj=callable_)
        for test in tests
        if test.claim not in reached
        for callable_ in _bound(test, module.obj)
    ]


def _claims_in(nodes: Iterable[object]) -> Iterator[Any]:
    for node in nodes:
        if isinstance(node, pytest.Function):
            yield claim_of(node.obj)
        elif isinstance(node, pytest.Class) and any(
            claim_of(member) for _, member in inspect.getmembers_static(node.obj)
        ):
            yield from _claims_in(node.collect())


def _bound(test: Any, module: ModuleType) -> list[Any]:
    """A method runs on an instance of each class that has it and no subclass."""
    if next(iter(inspect.signature(test.claim.body).parameters), "") not in ("self", "cls"):
        return [test]
    owner: Any = module
    for name in test.__qualname__.split(".")[:-1]:
        owner = getattr(owner, name)
    kinds = [owner]
    for kind in kinds:
        kinds += kind.__subclasses__()
    return [test.__get__(kind()) for kind in kinds if not kind.__subclasses__()]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if claim := claim_of(getattr(item, "obj", None)):
        if EXAMPLES in claim.decorated:  # Hypothesis's plugin refuses them on a test with no @given
            claim.decorated[MOVED_EXAMPLES] = claim.decorated.pop(EXAMPLES)
        refuse_marks(item.iter_markers())
        _enter_folder_of(item.path, has_claims=True)


def _enter_folder_of(file: Path, *, has_claims: bool) -> None:
    """Give a file of claims its own neighbours, where another folder has some of the same names."""
    folder = next(parent for parent in file.parents if not (parent / "__init__.py").exists())
    own = _set_aside.setdefault(folder, {})
    if not has_claims or len(_set_aside) == 1:
        return
    names = {path.stem for path in folder.iterdir() if path.suffix in ("", ".py")} - {"conftest"}
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in names and (source := getattr(module, "__file__", None)):
            depth = name.count(".") + source.endswith("__init__.py")
            if (home := Path(source).parents[depth]) != folder and home in _set_aside:
                _set_aside[home][name] = sys.modules.pop(name)
    sys.modules.update(own)
    own.clear()
    if str(folder) in sys.path:
        sys.path.insert(0, sys.path.pop(sys.path.index(str(folder))))
