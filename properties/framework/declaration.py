"""`@claim`, which makes a function a claim and a test."""

from __future__ import annotations

import copy
import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exact import require_function, require_type, whole, wrong
from properties.framework.cases import Case
from properties.framework.declared import Claim, Erratum, Scope
from properties.framework.slips import Surroundings

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


def _must_be_as_declared(declared: Claim) -> None:
    __tracebackhide__ = True
    from properties.framework.details import details
    from properties.framework.runner import verify

    if not (result := verify(declared)).as_declared:
        raise AssertionError(details(result))


# What a claim does when pytest runs it. The command and `replay` put their own in its place.
as_test: ContextVar[Callable[[Claim], None]] = ContextVar("as_test", default=_must_be_as_declared)


def claim(
    id: str,
    /,
    *,
    where: str = "",
    caveat: str = "",
    cases: Iterable[Case] | None = None,
    exhaustive: Scope | Sequence[Scope] | None = None,
    proof: Callable[..., object] | None = None,
    erratum: Erratum | None = None,
    trivial: Callable[..., bool] | None = None,
    statistical: bool = False,
    tries: int = 100,
    **strategies: SearchStrategy[Any],
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Declare a claim: a function that returns or yields checks, with its statement as docstring.

    Hypothesis draws `tries` cases from the strategies. Fixed `cases` and `exhaustive` scopes run
    too, and `proof` gives the steps of a proof. `trivial` is asked of each case. A `statistical`
    claim gets the run's `seed` as an argument.

    The result is a test that pytest collects. Called with a case, it gives the claim's checks.

    >>> @claim("variance", p=strategies.probabilities())
    ... def variance(p):
    ...     return at_most(p * (1 - p), "1/4")
    >>> verify(variance).evidence
    ['proved', 'searched']
    """
    if not isinstance(id, str) or not re.fullmatch(r"\w[\w.-]*", id):
        raise wrong("a claim's id", "letters, digits, dots and hyphens, as in 'lemma-1'", id)
    require_type("where", where, str, "text")
    require_type("caveat", caveat, str, "text")
    require_type("statistical", statistical, bool, "True or False")
    require_type("erratum", erratum, (Erratum, type(None)), "Erratum(repair)")
    for name, function in ("proof", proof), ("trivial", trivial):
        if function is not None:
            require_function(name, function)
    fixed = None if cases is None else tuple(map(copy.copy, cases))
    scopes = None if exhaustive is None else _scopes(exhaustive)
    for name, strategy in strategies.items():
        if not hasattr(strategy, "flatmap"):
            raise wrong(name, "a Hypothesis strategy", strategy)

    def declare(body: Callable[..., Any]) -> Callable[..., Any]:
        def test(*arguments: Any, **case: Any) -> Any:
            __tracebackhide__ = True
            if len(arguments) == 1 and not case and _is_member(test, arguments[0]):
                return as_test.get()(declared.as_method_of(arguments[0]))
            return body(*arguments, **case) if arguments or case else as_test.get()(declared)

        module = _module_being_imported()
        declared = Claim(
            id=id,
            body=body,
            strategies=strategies,
            where=where,
            caveat=caveat,
            cases=fixed,
            exhaustive=scopes,
            proof=proof,
            erratum=erratum,
            trivial=trivial,
            statistical=statistical,
            tries=whole("tries", tries, least=1),
            file=_file(module, body),
            surroundings=Surroundings(inspect.unwrap(body), [proof, fixed, scopes, strategies]),
            decorated=vars(test),
        )
        for name in "__name__", "__qualname__", "__doc__", "__module__":
            setattr(test, name, getattr(body, name, id))
        vars(test).update(getattr(body, "__dict__", {}), __test__=True, claim=declared)
        vars(test).pop("__wrapped__", None)  # pytest would take the body's arguments for fixtures
        module.setdefault("__claims__", []).append(test)
        return test

    return declare


def _scopes(exhaustive: Scope | Sequence[Scope]) -> list[Scope]:
    scopes = list(exhaustive) if isinstance(exhaustive, Iterable) else [exhaustive]
    for scope in scopes:
        require_type("exhaustive", scope, Scope, "a Scope, such as grid(...)")
    return scopes


def _module_being_imported() -> dict[str, Any]:
    """The globals of the file that is declaring a claim, be it in a loop, a class or a helper."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    names = frame.f_globals if frame else {}
    return names if names.get("__spec__") and names["__name__"] != "__main__" else {}


def _file(module: dict[str, Any], body: Callable[..., Any]) -> str | None:
    if module.get("__name__", "").startswith("properties.claims."):
        return None
    code = getattr(inspect.unwrap(body), "__code__", None)
    return str(Path(module.get("__file__") or (code.co_filename if code else "")).resolve())


def _is_member(test: object, owner: object) -> bool:
    kinds = inspect.getmro(owner if isinstance(owner, type) else type(owner))
    members = [member for kind in kinds for member in vars(kind).values()]
    return any(inspect.unwrap(member) is test for member in members if hasattr(member, "__get__"))
