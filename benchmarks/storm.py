"""The workloads in Storm's exact mode. A forward pass has its step laws worked out for it."""

import re
import tempfile
from fractions import Fraction

import by_hand
import stormpy
from gmpy2 import mpq
from stormpy import Rational


def _check(model, formula):
    result = stormpy.model_checking(
        model, formula, only_initial_states=True, environment=stormpy.environments.exact()
    )
    return Fraction(str(result.get_value(model.initial_states[0])))


def _prism(text, symbolic=False):
    with tempfile.NamedTemporaryFile("w", suffix=".nm") as file:
        file.write(text)
        file.flush()
        program = stormpy.parse_prism_program(file.name)
    properties = stormpy.parse_properties('Pmax=? [F "win"]', program)
    if not symbolic:
        return _check(stormpy.build_model[Rational](program, properties), properties[0])
    # Value iteration reaches the exact answer here, since the model has no cycles.
    model, environment = (
        stormpy.build_symbolic_model[Rational](program, properties),
        stormpy.environments.exact(),
    )
    environment.solver().min_max().method = stormpy.environments.MinMaxMethod.VALUE_ITERATION
    result = stormpy.model_checking(
        model, properties[0], only_initial_states=True, environment=environment
    )
    result.filter(stormpy.create_filter_initial_states(model))
    return Fraction(str(result.get_min()))


def _explicit(rows, wins, choices):
    """`rows` gives each state's choices, each a list of (successor, probability)."""
    builder = stormpy.datastructures.SparseMatrixBuilder[Rational](
        rows=0,
        columns=0,
        entries=0,
        force_dimensions=False,
        has_custom_row_grouping=choices,
        row_groups=0,
    )
    row = states = 0
    for options in rows:
        if choices:
            builder.new_row_group(row)
        for option in options:
            for successor, q in option:
                builder.add_next_value(row, successor, q)
            row += 1
        states += 1
    labels = stormpy.models.StateLabeling(states)
    for name, members in ("init", [0]), ("win", wins):
        labels.add_label(name)
        for state in members:
            labels.add_label_to_state(name, state)
    parts = stormpy.models.SparseModelComponents[Rational](
        transition_matrix=builder.build(), state_labeling=labels
    )
    model = (stormpy.models.SparseMdp if choices else stormpy.models.SparseDtmc)[Rational](parts)
    return _check(model, stormpy.parse_properties(f'P{"max" * choices}=? [F "win"]')[0])


def _q(x):
    return Rational(Fraction(int(x.numerator), int(x.denominator)))


def best_majority(n):
    return _prism(f"""mdp
module vote
  i : [0..{n}]; ones : [0..{n}];
  [] i<{n} & ones<{n} -> 11/20:(i'=i+1)&(ones'=ones+1) + 9/20:(i'=i+1);
  [] i<{n} & ones<{n} -> 9/20:(i'=i+1)&(ones'=ones+1) + 11/20:(i'=i+1);
endmodule
label "win" = ones>{n // 2};""")


def best_budget(n):
    points = range(6)
    draws = " + ".join(f"1/6:(d'={d + 1})" for d in points)
    moves = "".join(
        f"  [] d={d + 1} & i<{n} -> (s{d}'=true)&(d'=0)&(i'=i+1);\n"
        f"  [] d>0 & d!={d + 1} & b>0 & i<{n} -> (s{d}'=true)&(d'=0)&(i'=i+1)&(b'=b-1);\n"
        for d in points
    )
    return _prism(
        f"""mdp
module learn
  i : [0..{n}]; b : [0..{n // 10}] init {n // 10}; d : [0..6];
  {" ".join(f"s{d} : bool;" for d in points)}
  [] d=0 & i<{n} & !({"&".join(f"s{d}" for d in points)}) -> {draws};
{moves}endmodule
label "win" = i={n} & !({"&".join(f"s{d}" for d in points)});""",
        symbolic=True,
    )


def _tree(table, options):
    inner, one = table.size - 1, _q(mpq(1))
    for state in range(inner):
        yield [[(2 * state + 1, zero), (2 * state + 2, rest)] for zero, rest in options(state)]
    for state in range(inner, inner + table.size):
        yield [[(state, one)]]


def _wins(table):
    return (table.ravel().nonzero()[0] + table.size - 1).tolist()


def best_table(table):
    both = [(_q(mpq(j, 10)), _q(mpq(10 - j, 10))) for j in (4, 3)]
    return _explicit(_tree(table, lambda _: both), _wins(table), True)


def forward_table(table):
    flat, w0, w1 = (
        [a for layer in by_hand.table_averages(table) for a in layer],
        mpq(1, 3),
        mpq(2, 3),
    )
    known = {}

    def law(state):
        key = flat[state], flat[2 * state + 1], flat[2 * state + 2]
        if key not in known:
            zero = by_hand.step_law(*key, w0, w1)
            known[key] = [(_q(zero), _q(1 - zero))]
        return known[key]

    return _explicit(_tree(table, law), _wins(table), False)


def forward_majority(n):
    layers, half, inner = by_hand.majority_averages(n), mpq(1, 2), n * (n + 1) // 2

    def rows():
        for i in range(n):
            for j, a in enumerate(layers[i]):
                zero = by_hand.step_law(a, layers[i + 1][j], layers[i + 1][j + 1], half, half)
                child = (i + 1) * (i + 2) // 2 + j
                yield [[(child, _q(zero)), (child + 1, _q(1 - zero))]]
        for state in range(inner, inner + n + 1):
            yield [[(state, _q(mpq(1)))]]

    return _explicit(rows(), range(inner + n // 2 + 1, inner + n + 1), False)


def p_tam_for_all_p(n):
    """The parametric engine. Each step law is worked out for it, as a function of p."""
    layers = by_hand.majority_averages(n)
    lines = [f"dtmc\nconst double p;\nmodule vote\n  i : [0..{n}]; ones : [0..{n}];"]
    for i in range(n):
        for j, a in enumerate(layers[i]):
            if abs(a) < 1:
                zero, one = (f"(2-p+p*({b}))/(4-2*p+p*({2 * a}))" for b in layers[i + 1][j : j + 2])
                lines.append(
                    f"  [] i={i} & ones={j} -> {zero}:(i'=i+1) + {one}:(i'=i+1)&(ones'=ones+1);"
                )
    text = re.sub(r"(?<![\w.\[=])(\d{10,})", r"\1.0", "\n".join(lines))  # past its integers
    with tempfile.NamedTemporaryFile("w", suffix=".pm") as file:
        file.write(f'{text}\nendmodule\nlabel "win" = ones>{n // 2};')
        file.flush()
        program = stormpy.parse_prism_program(file.name)
    properties = stormpy.parse_properties('P=? [F "win"]', program)
    model = stormpy.build_model[stormpy.RationalFunction](program, properties)
    result = stormpy.model_checking(model, properties[0], only_initial_states=True)
    (p,) = model.collect_probability_parameters()
    at = {p: stormpy.RationalFunctionCoefficient("1/10")}
    return Fraction(str(result.get_value(model.initial_states[0]).evaluate(at)))
