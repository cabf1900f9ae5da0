"""The rules of proof. Nothing else makes a Theorem.

A theorem is true for all values of its variables, and of its constants within the premises.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import NoReturn, TypeAlias

from exact import wrong
from properties.framework.checks import every_result
from properties.framework.kernel.smtlib import Question, question
from properties.framework.kernel.terms import (
    BOOL,
    INT,
    NAT,
    REAL,
    TRUE,
    Like,
    Symbol,
    Term,
    bind,
    every,
    fits,
    formula,
    hooks,
    implies,
    monomials,
    substitute,
    subterms,
    term,
)

_KEY = object()
_A_THEOREM = "a theorem (a hypothesis or an induction gives one when it is called)"
_MOST_TERMS_UNFOLDED = 500

Facts: TypeAlias = "Theorem | Iterable[Facts]"
Lemma = Callable[..., "Theorem"]  # gives the instance of a theorem at some terms


@dataclass(frozen=True, eq=False)
class Inference:
    """One use of a rule. `asked` is what the solver found to have no solution, if it was asked."""

    name: str
    rule: str
    statement: Term
    uses: tuple[Inference, ...] = ()
    asked: Question | None = None


class Theorem:
    def __init__(
        self, key: object, statement: Term, step: Inference, rests_on: frozenset[object]
    ) -> None:
        if key is not _KEY:
            raise TypeError("a Theorem comes only from prove, induction and the other rules")
        self.statement, self.step = statement, step
        self.rests_on = rests_on  # the claim whose premises it used, and any open inductions

    def __bool__(self) -> NoReturn:
        raise TypeError("put theorems in a list: `and` and `or` would drop some")

    def __repr__(self) -> str:
        return f"<Theorem: {self.statement}>"


class Unproved(Exception):
    def __init__(self, name: str, statement: Term, values: list[tuple[Term, str]] | None) -> None:
        """`values` is the solver's counterexample, or None if it gave up."""
        self.name, self.statement, self.values = name, statement, values


class Context:
    """One claim's premises. Each step of its proof may use those on its numbers."""

    def __init__(self, effort: int) -> None:
        self.ranges, self.effort = TRUE, effort
        self.premises: list[tuple[str, list[Symbol], Term]] = []


context: ContextVar[Context] = ContextVar("context")


def _theorem(
    name: str,
    rule: str,
    statement: Term,
    facts: Sequence[Theorem] = (),
    asked: Question | None = None,
) -> Theorem:
    step = Inference(name, rule, statement, tuple(fact.step for fact in facts), asked)
    return Theorem(
        _KEY, statement, step, frozenset([context.get()]).union(*(f.rests_on for f in facts))
    )


def prove(name: str, statement: Like, *facts: Facts) -> Theorem:
    """The statement, if the solver can get it from the facts and the claim's premises.

    Each recursive function in it that is taken at 0, or at something plus 1, is unfolded.

    >>> def proof(p):
    ...     return prove("a square", (p - 1) ** 2 >= 0)
    >>> c = claim("c", p=strategies.rationals(), proof=proof)(lambda p: at_most(2 * p, p**2 + 1))
    >>> verify(c).evidence
    ['proved', 'searched']
    """
    if (now := context.get(None)) is None:
        raise ValueError("a step must be made inside a claim's `proof` function")
    goal, known = formula(statement), list(every_result(facts, Theorem, "each fact", _A_THEOREM))
    known += _unfoldings(goal)
    asked = question([now.ranges, *(fact.statement for fact in known), ~goal])
    from properties.framework.solver import ask

    answer, values = ask(asked.text, now.effort)
    if answer != "unsat":
        found = [(x, values[v]) for v, x in asked.meanings.items() if v in values]
        raise Unproved(name, goal, found if answer == "sat" else None)
    return _theorem(name, "solver", goal, known, asked)


def _unfoldings(statement: Term) -> Iterator[Theorem]:
    pending = {x.key: x for x in subterms([statement])}
    done = set(pending)
    while pending and len(done) < _MOST_TERMS_UNFOLDED:
        x = pending.pop(next(iter(pending)))
        if isinstance(x.head, Function) and x.head.is_recursive:
            last = x.parts[-1]
            if last.number is not None or any(f > 0 and not xs for f, xs in monomials(last)):
                yield (equation := x.head.unfold(*x.parts))
                pending |= {y.key: y for y in subterms([equation.statement]) if y.key not in done}
                done.update(pending)


def _variables(function: Callable[..., object], sorts: Mapping[str, str]) -> list[Symbol]:
    """A fresh one for each parameter: real, unless `sorts` says otherwise."""
    return [Symbol(name, sorts.get(name, REAL)) for name in inspect.signature(function).parameters]


def _at_least_0(variables: Sequence[Symbol], values: Sequence[Term]) -> Term:
    pairs = zip(variables, values, strict=True)
    return every(*(x >= 0 for variable, x in pairs if variable.sort == NAT and x.sort != NAT))


def _for_all(variables: Sequence[Symbol], general: Theorem) -> Lemma:
    """The variables are fresh, so nothing has been assumed about them."""

    def instance(*arguments: Like) -> Theorem:
        values = Symbol(general.step.name, BOOL, [v.sort for v in variables])(*arguments).parts
        statement = substitute(general.statement, dict(zip(variables, values, strict=True)))
        return Theorem(
            _KEY, implies(_at_least_0(variables, values), statement), general.step, general.rests_on
        )

    return instance


def lemma(
    name: str,
    statement: Callable[..., Like],
    using: Callable[..., Facts] | None = None,
    **sorts: str,
) -> Lemma:
    """`prove`, for all values of the statement's parameters. `using` gets the same ones."""
    variables = _variables(statement, sorts)
    values = [variable() for variable in variables]
    return _for_all(variables, prove(name, statement(*values), using(*values) if using else ()))


def induction(
    name: str,
    statement: Callable[..., Like],
    *,
    base: Callable[..., Facts] | None = None,
    step: Callable[..., Facts] | None = None,
    **sorts: str,
) -> Lemma:
    """The statement, for each whole number from 0 on as its first parameter.

    `base` gets the other parameters. `step` gets them all, and then the hypothesis, which is a
    function of the others. Each gives the facts that its part needs.

    >>> def proof(k):
    ...     return induction("doubling", lambda m: 2**m >= m + 1)(k)
    >>> c = claim("c", k=strategies.sizes(), proof=proof)(lambda k: at_most(k, 2**k))
    >>> verify(c).evidence
    ['proved', 'searched']
    """
    first = next(iter(inspect.signature(statement).parameters))
    m, *others = variables = _variables(statement, {**sorts, first: NAT})
    values = [variable() for variable in others]
    claimed = formula(statement(m(), *values))
    start = prove(f"{name}: base", substitute(claimed, {m: term(0)}), base(*values) if base else ())
    hypothesis = Theorem(_KEY, claimed, Inference(name, "hypothesis", claimed), frozenset([m]))
    assumed = _for_all(others, hypothesis)
    facts = step(m(), *values, assumed) if step else assumed(*values)
    onward = prove(f"{name}: step", substitute(claimed, {m: m() + 1}), facts)
    whole = _theorem(name, "induction", claimed, [start, onward])
    return _for_all(variables, Theorem(_KEY, claimed, whole.step, whole.rests_on - {m}))


def _under_premise(statement: Term, variable: Symbol) -> tuple[Term, Sequence[Term]]:
    """Split `if H then A and B`, where H does not hold the variable, into H, and A and B."""
    premise = TRUE
    while statement.op == "not" and statement.parts[0].op == "and":
        *conditions, denial = statement.parts[0].parts
        premise, statement = every(premise, *conditions), ~denial
    parts = statement.parts if statement.op == "and" else [statement]
    if variable in premise.leaves or any(part.op not in ("<=", "==") for part in parts):
        raise wrong(
            "a fact about each outcome", "comparisons, under a premise about none", statement
        )
    return premise, parts


def averaged(law: Term, sort: str, each: Callable[[Term], Theorem]) -> Theorem:
    """A mean is monotone: comparisons that hold for each outcome hold for their means."""
    outcome = Symbol("d", sort)
    fact = each(outcome())
    premise, parts = _under_premise(fact.statement, outcome)
    sides = [[bind("mean", law, outcome, side) for side in part.parts] for part in parts]
    means = [
        a <= b if part.op == "<=" else a == b for part, (a, b) in zip(parts, sides, strict=True)
    ]
    return _theorem(fact.step.name, "mean", implies(premise, every(*means)), [fact])


def maximised(law: Term, sort: str, each: Callable[[Term], Theorem]) -> Theorem:
    """A bound on the value at each outcome is a bound on the largest."""
    outcome = Symbol("d", sort)
    fact = each(outcome())
    premise, (part,) = _under_premise(fact.statement, outcome)
    value, bound = part.parts
    if outcome in bound.leaves:
        raise wrong("the bound on each outcome", "the same for all", bound)
    return _theorem(
        fact.step.name,
        "maximum",
        implies(premise, bind("max", law, outcome, value) <= bound),
        [fact],
    )


class Function(Symbol):
    """A function with a definition. With `step` it is recursive in its last argument, a whole
    number: `body(*others)` is its value at 0, and `step(*others, m, previous)` that at m + 1.

    `previous(*others)` is the function at m, and nothing else may use it, so the recursion ends.
    """

    def __init__(
        self,
        name: str,
        body: Callable[..., Like],
        step: Callable[..., Like] | None = None,
        sort: str = REAL,
        **sorts: str,
    ) -> None:
        others, m = _variables(body, sorts), Symbol("m", NAT)
        self.is_recursive, self.variables = step is not None, [*others, *[m] * (step is not None)]
        super().__init__(name, sort, [variable.sort for variable in self.variables])
        values = [variable() for variable in others]
        self.body: Term = hooks["whole"](lambda: body(*values))
        self.step = self.body
        if step:
            self.step = hooks["whole"](lambda: step(*values, m(), lambda *xs: self(*xs, m())))
        uses_itself = [x for x in _every_subterm([self.body, self.step]) if x.head is self]
        if any(x.parts[-1].key != m().key or not step for x in uses_itself):
            raise ValueError(f"the definition of {name} must use it only one step down")
        loose = (self.body.leaves | self.step.leaves) - set(self.variables)
        if m in self.body.leaves or not all(isinstance(x, Constant) for x in loose):
            raise ValueError(f"the definition of {name} must use no variable but its arguments")
        if sort not in (REAL, INT) or not (fits(self.body, sort) and fits(self.step, sort)):
            raise ValueError(f"the values of {name} must be of its sort, which is real or int")

    def unfold(self, *arguments: Like) -> Theorem:
        """Its defining equation at these arguments."""
        value = self(*arguments)
        at = dict(zip(self.variables, value.parts, strict=True))
        statement = value == substitute(self.body, at)
        if self.is_recursive:
            last = value.parts[-1]
            stepped = substitute(self.step, {**at, self.variables[-1]: last - 1})
            statement = implies(last == 0, statement) & implies(last >= 1, value == stepped)
        return _theorem(self.name, "definition", statement)


class Constant(Symbol):
    """An argument of the claim, or a part of one. No rule generalises over it."""


def _every_subterm(roots: Iterable[Term]) -> Iterator[Term]:
    for x in subterms(roots):
        yield x
        if x.op in ("mean", "max"):
            yield from _every_subterm(x.parts)


def premise(text: str, statement: Callable[..., Like], **sorts: str) -> Lemma:
    """What is true of an argument that is not a number, such as an objective. The runner shows it,
    and holds each case that it ties to it.
    """
    variables = _variables(statement, sorts)
    stated = formula(statement(*(variable() for variable in variables)))
    context.get().premises.append((text, variables, stated))
    return _for_all(variables, _theorem(text, "premise", stated))


def assumption(name: str, statement: Term) -> Theorem:
    """An instance of a fact of analysis. They are all in analysis.py, and each is shown."""
    return _theorem(name, "assumption", statement)
