"""The claims, and all that is needed to state and run more of them."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from properties.checks import Check, at_most, equal, require, true
    from properties.declaration import Erratum, Scope, claim, grid
    from properties.proofs import Proof, for_all
    from properties.runner import replay, verify

__all__ = [
    "Check", "Erratum", "Proof", "Scope", "at_most", "claim", "equal", "for_all", "grid", "replay",
    "require", "true", "verify",
]  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """Load on first use, so that `ptamper --help` starts at once."""
        for module in ("checks", "declaration", "proofs", "runner") if name in __all__ else ():
            if hasattr(found := import_module(f"properties.{module}"), name):
                return getattr(found, name)
        raise AttributeError(f"module 'properties' has no attribute {name!r}")
