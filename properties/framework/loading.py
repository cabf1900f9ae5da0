"""Finding the built-in claims, and a claim by its id."""

from __future__ import annotations

import difflib
import importlib
from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from properties.framework.declared import Claim

AREAS = (
    "biasing",
    "approximation",
    "agreement",
    "poisoning",
    "robust",
    "robust_lower",
    "robust_upper",
    "reduction",
    "published",
    "errata",
)


class NotFound(ValueError):
    pass


def area(name: str) -> dict[str, Claim]:
    tests = importlib.import_module(f"properties.claims.{name}").__claims__
    return {test.claim.id: test.claim for test in tests}


@cache
def built_in() -> dict[str, Claim]:
    return {name: claim for part in AREAS for name, claim in area(part).items()}


def spelled(name: str, ids: Collection[str]) -> str:
    """The id that a name stands for."""
    for spelling in name, "-".join(name.lower().replace("_", " ").split()):
        if spelling in ids:
            return spelling
    nearest = difflib.get_close_matches(name, ids, cutoff=0.4)
    hint = f"the nearest are {', '.join(nearest)}" if nearest else "see `ptamper list`"
    raise NotFound(f"no claim has the id {name!r}: {hint}. A claim in a file is FILE::ID")


def find(name: str) -> Claim:
    return built_in()[spelled(name, built_in())]
