"""A claim's proofs: its lemmas, and the proof of its own statement."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from exact import Meter, Unaffordable, metered, rational, read, setting, wrong
from properties.framework.cases import Case
from properties.framework.checks import every_result, unused_statements
from properties.framework.declared import Claim
from properties.framework.kernel.analysis import ASSUMPTIONS
from properties.framework.kernel.rules import (
    Context,
    Inference,
    Theorem,
    Unproved,
    context,
    induction,
    prove,
)
from properties.framework.kernel.terms import REAL, Like, Symbol, Term, implies, substitute
from properties.framework.models import Model, StandIn
from properties.framework.proofs import Proof
from properties.framework.results import ProofResult, ProofStep
from properties.framework.tying import OwnStatement, Untied

F = TypeVar("F", bound=Callable[..., object])

OWN = "the claim's own statement"

_UNASKED_EFFORT, _EFFORT = 300_000, 20_000_000  # of the solver's steps, and of our work


@dataclass
class Proved:
    results: list[ProofResult] = field(default_factory=list)
    evidence: str = ""
    obstacle: str = ""  # why the claim was not proved unaided
    suspect: Case | None = None  # what the solver takes for a counterexample to the claim itself


def about(**stand_ins: Callable[[Mapping[str, Term]], StandIn]) -> Callable[[F], F]:
    """Say what a proof takes for an argument that is not a number."""

    def declare(proof: F) -> F:
        vars(proof)["stand_ins"] = stand_ins
        return proof

    return declare


def _takes_arguments(proof: Callable[..., object] | None) -> bool:
    parameters = inspect.signature(proof).parameters.values() if proof else ()
    return any(p.default is p.empty and p.kind is not p.VAR_POSITIONAL for p in parameters)


def prove_claim(claim: Claim, cases: Sequence[Case] | None) -> Proved:
    """With no `cases`, the proof is made but not tied, so it gives no evidence."""
    is_asked, found = _takes_arguments(claim.proof), Proved()
    lemmas = _lemmas(claim.proof) if claim.proof and not is_asked else []
    found.results = [
        ProofResult(x.statement, x.formulas(), x.partial, *x.attempt()) for x in lemmas
    ]
    if any(result.status != "proved" for result in found.results):
        return found
    if lemmas:
        found.evidence = "partly-proved"
    names = list(cases[0] if cases else claim.strategies)
    if not is_asked and (claim.erratum or claim.statistical or not names):
        return found
    effort = _EFFORT if claim.proof else _UNASKED_EFFORT
    with setting(context, Context(effort)), metered(Meter(effort)):
        statement = None
        try:
            statement = OwnStatement(claim, lemmas, names)
            theorem = _from_steps(statement) if is_asked else _unaided(statement)
            found.results.append(_result(statement, theorem, statement.tie(cases) if cases else 0))
            found.evidence = "proved" if cases else ""
        except Unproved as failed:
            found.suspect, found.obstacle = _suspect(statement, failed), _why(failed)
        except Unaffordable:
            found.obstacle = "its terms grow too large"
        except Untied as error:
            found.obstacle = str(error)
        except Exception as error:
            if is_asked and statement:  # a fault in the proof's own code
                raise
            found.obstacle = f"its body must run on symbols; got {error!r}"
    if is_asked and found.obstacle:
        found.results.append(ProofResult(OWN, [], False, "unknown", found.obstacle))
    return found


def _lemmas(make: Callable[..., object]) -> list[Proof]:
    with unused_statements() as dropped:
        returned = make()
        proofs = [
            x.use() for x in every_result(returned, Proof, "a proof's result", "for_all(...)")
        ]
    if not proofs:
        raise wrong("a proof's result", "one or more of for_all(...)", returned)
    for statement in dropped.values():
        raise wrong("each check and proof", "returned, yielded or given to for_all", statement)
    return proofs


def _from_steps(statement: OwnStatement) -> Theorem:
    proof = statement.claim.proof
    assert proof is not None
    wanted = inspect.signature(proof).parameters
    facts = proof(**{name: x for name, x in statement.arguments.items() if name in wanted})
    known = list(every_result(facts, Theorem, "a proof's result", "the facts that give the claim"))
    return prove("the claim from its facts", statement.goal, known)


def _unaided(statement: OwnStatement) -> Theorem:
    """By the solver alone, or else by induction on one whole argument."""
    try:
        return prove("the claim", statement.goal)
    except Unproved:
        for name, low in statement.lows.items():
            k, whole = statement.constants[name], implies(statement.premises, statement.goal)
            with suppress(Unproved):
                each = induction(f"induction on {name}", partial(_shifted, whole, k, low))
                return prove("the claim", statement.goal, each(k() - low))
        raise


def _shifted(statement: Term, k: Symbol, low: Like, m: Term) -> Term:
    return substitute(statement, {k: m + low})


def _why(failed: Unproved) -> str:
    if failed.values is None:
        return f"the solver gave up on the step '{failed.name}'"
    values = ", ".join(f"{x} = {value}" for x, value in failed.values if x.op != "inverse")
    return (
        f"the step '{failed.name}' does not follow from its facts: take {values}. These values "
        "need not be true ones: the solver knows only what the facts of a `proof` tell it about "
        "powers, exp, log and being whole"
    )


def _suspect(statement: OwnStatement | None, failed: Unproved) -> Case | None:
    if statement is None or not statement.is_exact or not failed.values:
        return None
    values, case = {x.key: value for x, value in failed.values}, {}
    for name, constant in statement.constants.items():
        try:
            number = read(name, values.get(constant().key, 0))
        except ValueError:  # an irrational
            return None
        if constant.sort != REAL and number.q != 1:
            return None
        case[name] = rational(number) if constant.sort == REAL else int(number.p)
    return (
        case
        if Model({c: case[name] for name, c in statement.constants.items()})(statement.ranges)
        else None
    )


def _result(statement: OwnStatement, theorem: Theorem, tied: int) -> ProofResult:
    if theorem.rests_on != {statement.context}:
        raise Untied("it rests on an open induction, or on another claim's premises")
    numbers: dict[Inference, int] = {}

    def number(step: Inference) -> int:
        if step not in numbers:
            for used in step.uses:
                number(used)
            numbers[step] = len(numbers) + 1
        return numbers[step]

    number(theorem.step)
    steps = [
        ProofStep(
            j,
            step.name,
            step.rule,
            repr(step.statement),
            sorted({numbers[x] for x in step.uses}),
            step.asked.text if step.asked else None,
        )
        for step, j in numbers.items()
    ]
    premises = [repr(statement.premises)] * bool(statement.premises.parts)
    premises += [f"{x} is a whole number" for x, c in statement.constants.items() if c.sort != REAL]
    premises += [text for text, _, _ in statement.context.premises]
    checks = [f"{c.left} {c.relation} {c.right}" for _, found in statement.branches for c in found]
    assumptions = sorted({step.name for step in numbers if step.rule == "assumption"})
    if not set(assumptions) <= set(ASSUMPTIONS):
        raise Untied("it makes an assumption of its own")
    return ProofResult(
        OWN, list(dict.fromkeys(checks)), False, "proved", "", premises, assumptions, steps, tied
    )
