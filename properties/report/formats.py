"""Results as JSON."""

from __future__ import annotations

import json
import platform
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version

from properties.framework.results import ClaimResult


def versions() -> dict[str, str]:
    used = ("ptamper", "hypothesis", "numpy", "python-flint", "sympy", "z3-solver")
    return {"python": platform.python_version(), **{name: version(name) for name in used}}


def _reported(fields: list[tuple[str, object]]) -> dict[str, object]:
    return {name: value for name, value in fields if name != "smtlib"}


def as_json(results: Sequence[ClaimResult], thorough: bool) -> str:
    claims = [
        {**asdict(result, dict_factory=_reported), "as_declared": result.as_declared}
        for result in results
    ]
    run = {"seed": results[0].seed, "thorough": thorough, "versions": versions()}
    return json.dumps({"version": 2, **run, "claims": claims}, indent=1, allow_nan=False)
