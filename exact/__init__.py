"""The engine, which knows no paper. Here are its numbers, distributions, limits and errors."""

from exact.caching import cached, forget_memos, memo
from exact.distribution import NAN, Distribution, Outcome, Prefix, as_outcome
from exact.errors import (
    brief,
    extra,
    is_function,
    listed,
    pair,
    require_function,
    require_type,
    wrong,
)
from exact.floats import is_typed
from exact.graph.objective import Objective
from exact.limits import (
    TooLarge,
    current_limits,
    enforce,
    progress_bars,
    setting,
    size_power,
    track,
)
from exact.meter import Meter, Unaffordable, cost_of_number, met, metered, spend
from exact.numbers import Number, decimal, is_unknown, rational, read, rounded_down, show, whole
from exact.options import limits
from exact.portable import PicklesFunctions, Portable
from exact.purity import (
    NotRepeatable,
    call_on_state,
    contents,
    generator_states,
    generators_of,
    without_unseeded_draws,
)
from exact.reach import enclosed, held_by, is_users, names_in, reachable
from exact.symbols import require_no_test_of_a_symbol
from exact.table import NotInTable, Table

__all__ = [
    "NAN",
    "Distribution",
    "Meter",
    "NotInTable",
    "NotRepeatable",
    "Number",
    "Objective",
    "Outcome",
    "PicklesFunctions",
    "Portable",
    "Prefix",
    "Table",
    "TooLarge",
    "Unaffordable",
    "as_outcome",
    "brief",
    "cached",
    "call_on_state",
    "contents",
    "cost_of_number",
    "current_limits",
    "decimal",
    "enclosed",
    "enforce",
    "extra",
    "forget_memos",
    "generator_states",
    "generators_of",
    "held_by",
    "is_function",
    "is_typed",
    "is_unknown",
    "is_users",
    "limits",
    "listed",
    "memo",
    "met",
    "metered",
    "names_in",
    "pair",
    "progress_bars",
    "rational",
    "reachable",
    "read",
    "require_function",
    "require_no_test_of_a_symbol",
    "require_type",
    "rounded_down",
    "setting",
    "show",
    "size_power",
    "spend",
    "track",
    "whole",
    "without_unseeded_draws",
    "wrong",
]
