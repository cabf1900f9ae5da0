"""A case as Python source that rebuilds it, and as a small table."""

from __future__ import annotations

import base64
import pickle
from types import FunctionType
from typing import Any

import cloudpickle
import numpy as np
import sympy
from flint import fmpq

from exact import brief, read, show
from exact.arithmetic import EVERY_P
from exact.cube import Constant, Joined, Not, Opaque
from exact.graph import Builder, Counted, Machine, Tabulated
from properties.framework.cases import Case, Drawn
from reference import (
    Attack,
    Bit,
    DecisionList,
    Distribution,
    Estimates,
    Game,
    Halfspace,
    MonotoneConjunction,
    Objective,
    Problem,
    ProductBits,
    Table,
    Threat,
    Variation,
    zero_one,
)
from reference.practice.attacks import extend

_SMALL = 256


def _is_listable(f: Objective) -> bool:
    """Whether f has few sequences, and runs on them all."""
    try:
        if f.n > _SMALL or any(len(level) > _SMALL for level in f.levels()):
            return False
        f.graph  # noqa: B018
    except Exception:  # the claim met the same error, and reports it
        return False
    return True


def _has_source(f: Objective) -> bool:
    return hasattr(f.builder.function, "source")


def _call(name: str, *arguments: Any) -> str:
    return f"{name}({', '.join(map(source, arguments))})"


def _text(number: Any) -> str:
    return str(read("value", number))


def _objective(f: Objective) -> str:
    *shorter, sequences = f.levels()
    bounds, values = tuple(map(_text, f.bounds)), {z: _text(f(z)) for z in sequences}
    if f.is_product:
        return _call("Objective", f.distribution(), f.n, Table(values), bounds)
    laws = Table({z: f.distribution(z) for level in shorter for z in level})
    rest = f"{f.n}, (), lambda z, d: (*z, d), {source(Table(values))}, {bounds}"
    return f"Objective.from_machine({source(laws)}, {rest})"


def source(value: Any) -> str:
    """An expression for the value, under the snippet's imports. A pickle is the last resort."""
    kind, name = type(value), type(value).__name__
    match value:
        case _ if kind in (bool, str, bytes, type(None)):
            return repr(value)
        case _ if kind is int:
            return repr(value) if value.bit_length() < 2000 else hex(value)
        case _ if kind is float:
            return f"float('{value}')"
        case _ if kind is tuple:
            return f"({', '.join(map(source, value))}{',' * (len(value) == 1)})"
        case _ if kind is list:
            return f"[{', '.join(map(source, value))}]"
        case _ if kind is dict:
            return f"{{{', '.join(f'{source(k)}: {source(v)}' for k, v in value.items())}}}"
        case sympy.Rational():
            return _call("Rational", value.p, value.q)
        case np.ndarray() if value.dtype == bool and value.size:
            return f"np.array({value.astype(int).tolist()}, bool)"
        case Distribution() if kind is Distribution:
            return _call(name, {x: str(value.mass(x)) for x in value})
        case Table():
            return _call(name, value.values)
        case ProductBits():
            return _call(name, list(map(str, value.ones)))
        case MonotoneConjunction():
            return _call(name, sorted(value.variables))
        case Bit() | Constant():
            return repr(value)
        case Not():
            return f"~{source(value.denied)}"
        case Joined() if len(value.members) > 1:
            return f"({f' {value.sign} '.join(map(source, value.members))})"
        case Halfspace():
            return _call(name, {bit: str(w) for bit, w in value.terms}, str(value.threshold))
        case DecisionList():
            return _call(name, list(value.rules), value.default)
        case Opaque():
            return source(value.given)
        case Objective() if _is_listable(value) and not _has_source(value):
            return _objective(value)
        case Objective() if isinstance(made := value.builder, Machine):
            parts = made.source, made.n, made.start, made.step, made.function
            return _call("Objective.from_machine", *parts, tuple(map(_text, value.bounds)))
        case Objective() if isinstance(made := value.builder, Tabulated):
            entries = np.array(list(map(str, made.values.tolist())))[made.leaves]
            table = entries.reshape((len(made.source),) * made.n).tolist()
            return _call(
                "Objective.from_table", made.source, table, tuple(map(_text, value.bounds))
            )
        case Objective() if type(made := value.builder) in (Builder, Counted):
            maker = "Objective.from_counts" if isinstance(made, Counted) else "Objective"
            return _call(maker, made.source, made.n, made.function, tuple(map(_text, value.bounds)))
        case FunctionType() if isinstance(vars(value).get("source"), str):
            return str(vars(value)["source"])
        case FunctionType() if value is extend:
            return "lambda z, d: (*z, d)"
        case _ if value is EVERY_P:
            return "every_p()"
        case fmpq():
            return _call("Rational", int(value.p), int(value.q))
        case Game():
            return _call(name, value.program, value.start)
        case Problem() if value.loss is zero_one:
            return _call(name, value.data, value.hypotheses)
        case Attack() if value.step is extend and not value.start:
            return _call(name, value.threat, value.tamper)
        case Attack():
            return _call(name, value.threat, value.tamper, value.start, value.step)
        case Variation() | Threat() if kind.__module__.startswith("reference."):
            p = getattr(value, "p", None)  # its repr rounds a long one
            if p is EVERY_P:
                return repr(value).replace("(p", "(every_p()", 1)
            return repr(value) if p is None else repr(value).replace(show(p), _text(p), 1)
        case Drawn():
            return _call(name, value.values)
        case Estimates():
            return _call(name, _text(value.epsilon))
    pickle.loads(pickled := cloudpickle.dumps(value))  # some values fail only on the way back
    return f"pickle.loads(b64decode({base64.b64encode(pickled)!r}))"


def snippet(name: str, file: str | None, case: Case, global_seed: int | None) -> str:
    """`global_seed` is given if the claim drew from Python's or numpy's global generator."""
    arguments = "".join(f"    {key}={source(value)},\n" for key, value in case.items())
    call = f"replay(\n    {name!r}, {file!r},\n{arguments})"
    if global_seed is not None:
        call = f"random.seed({global_seed})\nnp.random.seed({global_seed})\n{call}"
    if "pickle." in call and file:  # a pickle may name a class of the claim's file
        call = f"load({file!r})\n{call}"
    needs = {
        "pickle.": "import pickle\nfrom base64 import b64decode",
        "random.seed": "import random",
        "np.": "import numpy as np",
        "Rational(": "from sympy import Rational",
        "Drawn(": "from properties import Drawn",
        "every_p(": "from properties import every_p",
        "load(": "from properties import load",
        "": "from properties import replay\nfrom reference import *",
    }
    return "\n".join([*(line for mark, line in needs.items() if mark in call), "", call])


def describe(value: Any) -> str:
    """The value for a reader: a small objective becomes its table."""
    if isinstance(value, sympy.Rational):
        return show(value)
    if (
        isinstance(value, Objective)
        and _is_listable(value)
        and not (_has_source(value) and value.graph.count() > 16)
    ):
        rows = [f"{brief(z)} -> {show(value(z))}" for z in list(value.levels())[-1]]
        return "\n".join([repr(value), *rows[:16], *["..."] * (len(rows) > 16)])
    text = source_or_brief(value)
    if "pickle." in text:
        return brief(value)
    return text if len(text) <= 600 else f"{text[:600]}..."


def source_or_brief(value: Any) -> str:
    try:
        return source(value)
    except Exception:  # it cannot be pickled
        return brief(value)
