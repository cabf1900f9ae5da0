"""Games against an interpreter of their programs."""

import itertools
import random
from unittest.mock import patch

import numpy as np
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st
from twins import COIN, frac, majority, masses

import reference as r
from exact.arithmetic import packing
from properties import strategies
from properties.claims.agreement import paths
from reference import Distribution, Game, Objective, analyze, optimal


def two_redraws(turn):
    block = turn.draw()
    if turn.toss("1/4"):
        for _ in range(2):
            if turn.choose([False, True]):
                block = turn.draw()
    return block


def restarts(turn):
    block = turn.draw()
    if turn.state and turn.choose([False, True]):
        turn.state -= 1
        block = turn.draw()
    return block


def random_program(seed, depth, positional):
    """What it does next is an arbitrary function of what it has seen."""

    def program(turn):
        seen = [seed, turn.state, turn.position if positional else 0]
        while True:
            rng, support = random.Random(repr(seen)), turn.support
            match rng.randrange(6) if len(seen) < 3 + depth else 0:
                case 0:
                    turn.state = rng.choice([turn.state, turn.state, 0, 1, 2])
                    return support[(rng.randrange(2) + hash(seen[-1] or 0)) % len(support)]
                case 1:
                    seen.append(turn.draw())
                case 2:
                    seen.append(turn.draw(Distribution({1: "1/7", 5: "2/7", 6: "4/7"})))
                case 3:
                    seen.append(turn.toss(rng.choice([0, 1, "1/2", "1/5"])))
                case 4:
                    seen.append(turn.choose(range(rng.randint(1, 3))))
                case 5:
                    seen.append(turn.choose(support[::-1]))

    return program


PROGRAMS = st.builds(random_program, st.integers(0, 10**6), st.integers(0, 4), st.booleans())


@settings(max_examples=300)
@given(PROGRAMS, strategies.objectives(min_blocks=0, bounds=(-2, 5), non_product=True))
def test_random_games_equal_their_interpretation(program, f):
    for direction, sign in ("up", 1), ("down", -1):
        best = optimal(Game(program, start=0), f, direction=direction)
        mean, law = twins.play_best(program, f, 0, sign)
        assert frac(best.mean) == frac(analyze(best.attack, f).mean) == mean
        assert masses(best.law()) == law


@given(PROGRAMS, strategies.objectives(max_blocks=2, max_outcomes=2, non_product=True))
def test_a_strategy_is_sampled_and_written_out_as_it_is_analysed(program, f):
    best = optimal(Game(program, start=0), f)
    assert (
        Distribution({z: q for (z,), q in paths(best.attack, f, None).masses.items()}) == best.law()
    )
    reached = {((), 0): 1}
    for line in best.attack.table():
        after = ((*line.prefix, line.block), line.next_state)
        reached[after] = reached.get(after, 0) + reached[line.prefix, line.state] * line.probability
        assert line in best.attack.after(line.prefix)
    assert sum(q * f(z) for (z, _), q in reached.items() if len(z) == f.n) == best.mean


@given(PROGRAMS, st.sampled_from([COIN, Distribution.from_weights({0: 2, 1: 7, 2: 3})]))
def test_limbs_change_no_games_value(program, D):
    f = Objective.from_machine(D, 40, 0, lambda s, d: min(s + d, 30), lambda s: s % 7 > 2)
    means = set()
    for wide in 0, 10**9:
        with patch.object(packing, "WIDE_LAYER", wide):
            means.add(optimal(Game(program, start=0), f).mean)
    assert len(means) == 1


@given(strategies.objectives(non_product=True), strategies.threats())
def test_the_papers_classes_equal_their_interpretation(f, threat):
    assert (
        masses(optimal(threat, f).law())
        == twins.play_best(threat.program, f, threat.budget(f.n))[1]
    )


def test_known_values():
    assert str(optimal(Game(two_redraws), majority(3)).mean) == "10469/16384"
    assert str(optimal(Game(restarts, start=1), majority(3)).mean) == "11/16"
    assert optimal(r.StrongBudget(count=1), majority(3)).mean == 7 / 8
    assert optimal(r.WeakBudget(count=9), majority(3)).mean == 1


def test_a_program_is_not_run_for_each_node():
    runs = []
    optimal(Game(lambda turn: runs.append(1) or restarts(turn), start=2), majority(301))
    assert len(runs) == 2 * (2 + 6 + 6)


def test_a_state_that_never_meets_a_support_is_not_tried_on_it():
    def repeat_the_last(turn):
        turn.state = turn.choose([turn.draw(), turn.state])
        return turn.state

    def near(last):
        return Distribution.uniform([last, last + 1])

    f = Objective.from_machine(near, 4, 0, lambda last, d: d, lambda last: last == 2)
    assert (
        frac(optimal(Game(repeat_the_last, 0), f).mean) == twins.play_best(repeat_the_last, f, 0)[0]
    )


def test_the_papers_classes_take_many_outcomes():
    f = Objective(Distribution.uniform(range(5000)), 1, lambda z: z[0] == 7)
    assert optimal(r.Tampering(0.5), f).mean == 0.5001
    assert optimal(r.WeakBudget(count=1), f).mean == 1


def endless(turn):
    while turn.toss("1/2"):
        pass
    return 0


def keeps_its_own_budget(turn, used=[]):  # noqa: B006
    if not used and turn.choose([False, True]):
        used.append(1)
        return 1
    return turn.draw()


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (endless, "within 100 calls"),
        (lambda turn: 2, r"in the support, \(0, 1\); got 2"),
        (lambda turn: None, "in the support"),
        (lambda turn: turn.choose([]), "at least one"),
        (lambda turn: turn.choose({0, 1}), "a sequence"),
        (lambda turn: turn.toss(2), "between 0 and 1"),
        (lambda turn: turn.draw([0, 1]), "a Distribution"),
        (lambda turn: setattr(turn, "state", []), "hashable"),
        (keeps_its_own_budget, "replayed"),
        (lambda turn, calls=itertools.count(): next(calls) % 2, "replayed"),  # noqa: B008
        (lambda turn: turn.draw() * (np.random.random() < 2), "repeat themselves"),
    ],
)
def test_a_faulty_program_is_refused(program, message):
    with pytest.raises(ValueError, match=message):
        optimal(Game(program), majority(3))


def test_what_needs_an_honest_block_refuses_a_game():
    game, f = Game(two_redraws), majority(3)
    best = optimal(game, f).attack
    for call in (
        lambda: r.legality(game, r.PRes(0.1), f),
        lambda: r.legality(r.Tampering(0.5), best, f),
        lambda: r.Attack(game, max),
        lambda: r.play(best, f).tampered,
        lambda: r.play(best, f).changed,
    ):
        with pytest.raises(ValueError, match="honest block"):
            call()
    with pytest.raises(TypeError, match="Game"):
        type("Mine", (r.Threat,), {})


def test_false_and_zero_are_two_states():
    def holds_one_back(turn):
        if turn.state is not False:
            block, turn.state = turn.state, False
            return block
        block = turn.draw()
        if turn.choose([0, 1]):
            turn.state, block = block, turn.draw()
        return block

    assert optimal(Game(holds_one_back, start=False), majority(3)).mean == 5 / 8


def test_a_strategy_is_not_read_from_a_program_that_has_changed():
    best = optimal(
        Game(lambda t: t.choose([0, 1]) if t.position == who else t.draw()), majority(who := 3)
    )
    who = 0
    with pytest.raises(ValueError, match="variable that has changed"):
        best.attack.after([])
