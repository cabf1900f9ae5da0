"""The claims, and all that is needed to state and run more of them."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from properties import strategies
    from properties.framework.cases import Drawn
    from properties.framework.checks import Check, at_most, equal, every_p, require, true
    from properties.framework.declaration import claim
    from properties.framework.declared import Erratum, Scope, grid
    from properties.framework.kernel.analysis import exp_above_tangent, exp_of_log, exp_of_sum
    from properties.framework.kernel.rules import induction, prove
    from properties.framework.kernel.terms import implies
    from properties.framework.proofs import Proof, for_all
    from properties.framework.replaying import load, replay
    from properties.framework.runner import verify
    from properties.framework.symbolic import exp, log

__all__ = [
    "Check",
    "Drawn",
    "Erratum",
    "Proof",
    "Scope",
    "at_most",
    "claim",
    "equal",
    "every_p",
    "exp",
    "exp_above_tangent",
    "exp_of_log",
    "exp_of_sum",
    "for_all",
    "grid",
    "implies",
    "induction",
    "load",
    "log",
    "prove",
    "replay",
    "require",
    "strategies",
    "true",
    "verify",
]  # fmt: skip
_MODULES = (
    "checks", "cases", "declared", "declaration", "proofs", "symbolic", "kernel.analysis",
    "kernel.rules", "kernel.terms", "runner", "replaying",
)  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """Load on first use, so that `ptamper --help` starts at once."""
        if name == "strategies":
            return import_module("properties.strategies")
        for module in _MODULES if name in __all__ else ():
            if hasattr(found := import_module(f"properties.framework.{module}"), name):
                return getattr(found, name)
        raise AttributeError(f"module 'properties' has no attribute {name!r}")
