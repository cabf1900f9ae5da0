"""The workloads through the public interface. Each builds its own objective."""

import inputs
import sympy

import reference as r

P = "1/10"


def majority(n):
    return r.Objective.from_counts(r.Distribution.uniform([0, 1]), n, lambda c: c[1] > n // 2)


def tabulated(table):
    return r.Objective.from_table(r.Distribution({0: "1/3", 1: "2/3"}), table)


def best_majority(n):
    return r.optimal(r.Tampering(P), majority(n)).mean


def best_table(table):
    return r.optimal(r.Tampering(P), tabulated(table)).mean


def unseen(n):
    six = r.Distribution.uniform(range(6))
    return r.Objective.from_machine(
        six, n, 0, lambda seen, d: seen | 1 << d, lambda seen: seen != 63
    )


def best_budget(n):
    return r.optimal(r.StrongBudget(P), unseen(n)).mean


def forward_majority(n):
    return r.analyze(r.PTam(P), majority(n)).mean


def forward_table(table):
    return r.analyze(r.PTam(P), tabulated(table)).mean


def cube_risk(h, c):
    return r.exact_in_ball_risk(h, c, r.ProductBits(["1/2"] * h.ndim), 3)


def conjunction_risk(bits, length):
    h, c = r.MonotoneConjunction(range(length)), r.MonotoneConjunction(range(length, 2 * length))
    return r.exact_in_ball_risk(h, c, r.ProductBits(["1/2"] * bits), length // 2)


def sampling(n, size):
    return r.sample(r.PTam(P), majority(n), size, rng=0)


def runs_for_a_set(n, size):
    f = r.Objective(r.Distribution.uniform([0, 1]), n, inputs.vote)
    return r.play(r.PTam(P), f, size, rng=0).runs / size


def paper_runs_for_a_set(n, size):
    f = r.Objective(r.Distribution.uniform([0, 1]), n, inputs.vote)
    return r.play(r.PTam(P), f, 20, rng=0, oracle=r.Estimates("1/10")).runs / 20


def users_tampering(turn):
    block = turn.draw()
    if turn.toss(P):
        block = turn.choose([block, *turn.support])
    return block


def users_budget(turn):
    honest = turn.draw()
    played = turn.choose([honest, *turn.support]) if turn.state else honest
    turn.state -= played != honest
    return played


def game_on_majority(n):
    return r.optimal(r.Game(users_tampering), majority(n)).mean


def game_with_budget(n):
    return r.optimal(r.Game(users_budget, start=n // 10), unseen(n)).mean


def two_thresholds(n):
    h, c = r.Halfspace([1] * n, n // 2 + 1), r.Halfspace([1] * n, n // 2 + 11)
    return r.exact_in_ball_risk(h, c, r.ProductBits(["1/2"] * n), 5)


def halfspace_risk(weights):
    return r.exact_in_ball_risk(
        r.Halfspace(weights, 40), 0, r.ProductBits(["1/2"] * len(weights)), 10
    )


def tree_risk(model):
    return r.constant_in_ball_risk(model, model, r.ProductBits(["1/2"] * 64), 1)


def linear_curve(model, X, y):
    distances = r.nearest_errors(model, X, y, 10).distances
    return sympy.Rational(
        sum(int((distances <= radius).sum()) for radius in range(1, 11)), 10 * len(y)
    )


def enclosed_best(n):
    return r.optimal(r.Tampering("1/1000"), majority(n), exact=False).mean


def enclosed_cut(n):
    return r.analyze(r.PTam(P, cut=5), majority(n), exact=False).mean


def p_tam_for_all_p(n):
    return r.analyze(r.PTam(p := sympy.Symbol("p")), majority(n)).mean.subs(p, sympy.Rational(P))


def best_for_all_p(n):
    return r.optimal(r.Tampering(p := sympy.Symbol("p")), majority(n)).mean.subs(
        p, sympy.Rational(P)
    )
