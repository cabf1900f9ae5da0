"""Users' files are imported and run by pytest, so that the command accepts just what it does."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar
from unittest.mock import patch

import pytest

from properties.framework.declaration import as_test
from properties.framework.declared import Claim
from properties.framework.loading import NotFound
from pytest_ptamper import claim_of

T = TypeVar("T")

# A project's own options could deselect claims, stop early or start more processes.
_OPTIONS = [
    "-o",
    "addopts=",
    "-p",
    "no:cacheprovider",
    "-p",
    "no:terminal",
    "--capture=no",
    "--assert=plain",
    "-p",
    "no:faulthandler",
]


class NotRun(Exception):
    """pytest did not get as far as the claim, or failed after it."""


@dataclass
class Collected:
    """A claim as pytest found it, with its class and fixtures."""

    claim: Claim
    item: pytest.Function
    problems: list[str]  # where the session puts what goes wrong

    def run(self, action: Callable[[Claim], T]) -> T:
        """`action(claim)`, in place of the test."""
        results: list[T] = []
        self.problems.clear()
        token = as_test.set(lambda claim: results.append(action(claim)))
        try:
            self.item.ihook.pytest_runtest_protocol(item=self.item, nextitem=None)
        finally:
            as_test.reset(token)
        if self.problems or len(results) != 1:
            raise NotRun("\n".join(self.problems) or f"pytest called it {len(results)} times")
        return results[0]


@dataclass
class _Session(Generic[T]):
    """A plugin that hands the claims to a function, where pytest would run all tests."""

    use: Callable[[list[Collected]], T]
    claims: dict[object, Collected] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    outcome: Future[T] = field(default_factory=Future)

    __hash__ = object.__hash__

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if isinstance(item, pytest.Function) and (claim := claim_of(item.obj)):
            key = item.path, claim, type(getattr(item.obj, "__self__", None))
            self.claims.setdefault(key, Collected(claim, item, self.problems))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.problems.append(f"{report.nodeid} failed to import: {_cause(report)}")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not report.passed:
            self.problems.append(_cause(report))

    def pytest_runtestloop(self) -> bool:
        if not self.problems:
            try:
                self.outcome.set_result(self.use(list(self.claims.values())))
            except BaseException as error:  # to be raised again outside pytest
                self.outcome.set_exception(error)
        return True


def _cause(report: pytest.CollectReport | pytest.TestReport) -> str:
    """The lines of pytest's report that name the error."""
    if isinstance(report.longrepr, tuple):  # the file, line and reason of a skip
        return report.longrepr[2]
    lines = report.longreprtext.splitlines()
    return "\n".join([line[1:].strip() for line in lines if line.startswith("E ")] or lines)


def with_claims(path: Path, use: Callable[[list[Collected]], T]) -> T:
    """`use(claims)` for those in a file or a folder."""
    if not (path.is_dir() or (path.is_file() and path.suffix == ".py")):
        raise NotFound(f"{str(path)!r} is not a Python file or a folder")
    session = _Session(use)
    with patch.dict(os.environ, PYTEST_ADDOPTS=""):
        status = pytest.main([*_OPTIONS, "-p", "pytest_ptamper", str(path)], [session])
    if session.outcome.done():
        return session.outcome.result()
    if status == pytest.ExitCode.INTERRUPTED and not session.problems:
        raise KeyboardInterrupt
    raise NotFound(
        "\n".join(session.problems) or f"a file in {str(path)!r} stopped pytest, as sys.exit would"
    )
