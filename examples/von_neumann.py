"""Biasing von Neumann's extractor, which gives the first bit of the first unequal pair."""

from reference import Distribution, Objective, PRes, PTam, Tampering, analyze, optimal


def step(state, bit):
    """The state is (the last bit, whether a pair is open, the output so far)."""
    last, is_open, output = state
    if output is None and is_open and bit != last:
        output = last
    return bit, not is_open, output


def value(state):
    return "1/2" if state[2] is None else state[2]


def sticky(state):
    """A Markov chain that repeats its last bit two times in three."""
    if state[0] is None:
        return Distribution.uniform([0, 1])
    return Distribution({state[0]: "2/3", 1 - state[0]: "1/3"})


for name, source in ("a 3/10 coin", Distribution({0: 0.7, 1: 0.3})), ("a sticky chain", sticky):
    f = Objective.from_machine(source, 64, (None, False, None), step, value)
    print(f"{name}: Pr[output = 1] is {f.mean} with no attack. At p = 1/10:")
    print(f"  p-Res {float(analyze(PRes(0.1), f).mean):.4f}")
    print(f"  p-Tam {float(analyze(PTam(0.1), f).mean):.4f}")
    print(f"  best  {float(optimal(Tampering(0.1), f).mean):.4f}")
