"""Finding claims: the built-in ones by id, and users' own by file."""

from __future__ import annotations

import difflib
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from types import ModuleType

from properties.declaration import Claim

AREAS = ("biasing", "approximation", "agreement", "poisoning", "robust", "errata")


class NotFound(ValueError):
    pass


def _declared(module: ModuleType) -> dict[str, Claim]:
    found: dict[str, Claim] = {}
    for value in vars(module).values():
        declared = vars(value).get("claim") if inspect.isfunction(value) else None
        if isinstance(declared, Claim) and found.setdefault(declared.id, declared) is not declared:
            raise NotFound(f"two claims have the id {declared.id!r}")
    return found


def area(name: str) -> dict[str, Claim]:
    return _declared(importlib.import_module(f"properties.claims.{name}"))


@cache
def built_in() -> dict[str, Claim]:
    return {name: claim for part in AREAS for name, claim in area(part).items()}


@cache
def from_file(path: Path) -> dict[str, Claim]:
    """Run a file as Python runs a script, so that it can import its neighbours."""
    name = f"ptamper_claims_{path.stem}_{from_file.cache_info().currsize}"
    spec = importlib.util.spec_from_file_location(name, path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise NotFound(f"{str(path)!r} is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))
    try:
        with redirect_stdout(sys.stderr):
            spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise NotFound(
            f"{str(path)!r} failed to import: {type(error).__name__}: {error}"
        ) from error
    if not (claims := _declared(module)):
        raise NotFound(f"{str(path)!r} has no claims: declare one with @claim")
    return claims


def find(name: str, file: str | None = None) -> Claim:
    claims = built_in() if file is None else from_file(Path(file).resolve())
    for spelling in (name, "-".join(name.lower().replace("_", " ").split())):
        if spelling in claims:
            return claims[spelling]
    nearest = difflib.get_close_matches(name, claims, cutoff=0.4)
    hint = f"the nearest are {', '.join(nearest)}" if nearest else "see `ptamper list`"
    raise NotFound(f"no claim has the id {name!r}: {hint}")


def select(targets: Iterable[str]) -> list[tuple[str, str | None]]:
    """The id and file of each claim that an ID, FILE or FILE::ID names. By default, all ours."""
    chosen: list[tuple[str, str | None]] = []
    for target in targets:
        file, _, name = target.partition("::")
        if file.endswith(".py") or Path(file).name != file:
            path = Path(file).resolve()
            names = [find(name, str(path)).id] if name else from_file(path)
            chosen += [(found, str(path)) for found in names]
        else:
            chosen.append((find(target).id, None))
    return list(dict.fromkeys(chosen)) or [(name, None) for name in built_in()]


def file_of(claim: Claim) -> str | None:
    built = claim.body.__module__.startswith("properties.claims.")
    return None if built else str(Path(inspect.getfile(inspect.unwrap(claim.body))).resolve())
