"""What an expert would write for each single problem, at p = 1/10."""

import random
from fractions import Fraction

import numpy as np
from dd import cudd
from gmpy2 import mpq


def best_majority(n):
    values = [int(ones > n // 2) for ones in range(n + 1)]
    for _ in range(n):
        values = [11 * a + 9 * b if a > b else 9 * a + 11 * b for a, b in zip(values, values[1:])]  # noqa: B905, RUF007
    return Fraction(values[0], 20**n)


def best_table(table):
    values = table.ravel().astype(int).tolist()
    for _ in range(table.ndim):
        pairs = zip(values[::2], values[1::2], strict=True)
        values = [4 * a + 6 * b if a > b else 3 * a + 7 * b for a, b in pairs]
    return Fraction(values[0], 10**table.ndim)


def best_budget(n):
    after = [[seen | 1 << d for d in range(6)] for seen in range(64)]
    values = [[int(seen != 63) for seen in range(64)]] * (n // 10 + 1)
    for _ in range(n):
        new = [[sum([values[0][t] for t in targets]) for targets in after]]
        for paid, free in zip(values, values[1:]):  # noqa: B905, RUF007
            row = []
            for targets in after:
                best = max([paid[t] for t in targets])
                row.append(sum([v if (v := free[t]) > best else best for t in targets]))
            new.append(row)
        values = new
    return Fraction(values[-1][0], 6**n)


def step_law(a, b0, b1, w0, w1, p=mpq(1, 10), q=mpq(9, 10)):  # noqa: B008
    """p-Tam's loop on two outcomes: the probability of outcome 0."""
    below = 3 - p - q * a
    r0, r1 = (1 - b0) / below, (1 - b1) / below
    return w0 * (q + p * (1 - r0) / (1 - w0 * r0 - w1 * r1))


def majority_averages(n):
    layers = [[mpq(1 if ones > n // 2 else -1) for ones in range(n + 1)]]
    for _ in range(n):
        layers.append([(a + b) / 2 for a, b in zip(layers[-1], layers[-1][1:])])  # noqa: B905
    return layers[::-1]


def table_averages(table):
    signs = mpq(-1), mpq(1)
    layers = [[signs[bit] for bit in table.ravel().tolist()]]
    for _ in range(table.ndim):
        pairs = zip(layers[-1][::2], layers[-1][1::2], strict=True)
        layers.append([(a + 2 * b) / 3 for a, b in pairs])
    return layers[::-1]


def forward_majority(n):
    layers, mass, half = majority_averages(n), [mpq(1)], mpq(1, 2)
    for i in range(n):
        below, new = layers[i + 1], [0] * (i + 2)
        for j, (m, a) in enumerate(zip(mass, layers[i], strict=True)):
            zero = m * step_law(a, below[j], below[j + 1], half, half)
            new[j] += zero
            new[j + 1] = m - zero
        mass = new
    return sum(mass[n // 2 + 1 :])


def forward_table(table):
    layers, mass, w0, w1 = table_averages(table), [mpq(1)], mpq(1, 3), mpq(2, 3)
    for i in range(table.ndim):
        below, new = layers[i + 1], []
        for m, a, b0, b1 in zip(mass, layers[i], below[::2], below[1::2], strict=True):
            zero = m * step_law(a, b0, b1, w0, w1)
            new += (zero, m - zero)
        mass = new
    return sum(m for m, value in zip(mass, layers[-1], strict=True) if value > 0)


def cube_risk(h, c):
    words = np.packbits((h != c).ravel(), bitorder="little").view(np.uint64)
    masks = [np.uint64(sum(1 << b for b in range(64) if not b >> j & 1)) for j in range(6)]
    for _ in range(3):
        grown = words.copy()
        for j, mask in enumerate(masks):
            grown |= (words & mask) << np.uint64(1 << j) | (words >> np.uint64(1 << j)) & mask
        for j in range(h.ndim - 6):
            new, old = grown.reshape(-1, 2, 1 << j), words.reshape(-1, 2, 1 << j)
            new[:, 0] |= old[:, 1]
            new[:, 1] |= old[:, 0]
        words = grown
    return Fraction(int(np.bitwise_count(words).sum()), h.size)


def conjunction_risk(bits, length):
    bdd, names = cudd.BDD(), [f"x{j}" for j in range(2 * length)]
    bdd.configure(reordering=False)
    bdd.declare(*names)
    h, c = (bdd.cube(dict.fromkeys(part, True)) for part in (names[:length], names[length:]))
    near = bdd.apply("xor", h, c)
    for _ in range(length // 2):
        grown = near
        for name in names:
            grown |= bdd.exist([name], near)
        near = grown
    return Fraction(int(bdd.count(near, len(names))), 4**length)


def _manager(n):
    bdd = cudd.BDD()
    bdd.configure(reordering=False)
    bdd.declare(*(f"x{j}" for j in range(n)))
    return bdd, [bdd.var(f"x{j}") for j in range(n)]


def _at_least(bdd, bits, weights, threshold):
    lows = [sum(w for w in weights[j:] if w < 0) for j in range(len(weights) + 1)]
    highs = [sum(w for w in weights[j:] if w > 0) for j in range(len(weights) + 1)]
    known = {}

    def rest(j, lack):
        if not lows[j] < lack <= highs[j]:
            return bdd.true if lack <= lows[j] else bdd.false
        if (j, lack) not in known:
            known[j, lack] = bdd.ite(bits[j], rest(j + 1, lack - weights[j]), rest(j + 1, lack))
        return known[j, lack]

    found = rest(0, threshold)
    known.clear()
    return found


def _ball(bdd, bits, region, radius):
    known = {}

    def near(u, r):
        if not r or u.var is None:
            return u
        if (key := (int(u), r)) not in known:
            low, high = (~u.low, ~u.high) if u.negated else (u.low, u.high)
            if_0, if_1 = near(low, r) | near(high, r - 1), near(high, r) | near(low, r - 1)
            known[key] = bdd.ite(bits[u.level], if_1, if_0)
        return known[key]

    found = near(region, radius)
    known.clear()
    return found


def _share(region, n):
    """CUDD's own count is a float."""
    known = {}

    def count(u):
        if (key := int(u)) not in known:
            plain = 1 << n if u.var is None else (count(u.low) + count(u.high)) // 2
            known[key] = (1 << n) - plain if u.negated else plain
        return known[key]

    return Fraction(count(region), 2**n)


def two_thresholds(n):
    bdd, bits = _manager(n)
    h, c = (_at_least(bdd, bits, [1] * n, n // 2 + more) for more in (1, 11))
    return _share(_ball(bdd, bits, bdd.apply("xor", h, c), 5), n)


def halfspace_risk(weights):
    bdd, bits = _manager(len(weights))
    return _share(_ball(bdd, bits, _at_least(bdd, bits, weights, 40), 10), len(weights))


def _tree(bdd, bits, tree, node=0):
    if tree.feature[node] < 0:
        return bdd.true if tree.value[node, 0].argmax() else bdd.false
    sides = tree.children_right[node], tree.children_left[node]
    return bdd.ite(bits[tree.feature[node]], *(_tree(bdd, bits, tree, side) for side in sides))


def tree_risk(model):
    bdd, bits = _manager(64)
    h = _tree(bdd, bits, model.tree_)
    return _share(_ball(bdd, bits, h, 1) & _ball(bdd, bits, ~h, 1), 64)


def linear_curve(model, X, y):
    signs = np.where(y == 1, 1, -1)
    margins = signs * (X @ model.coef_[0] + model.intercept_[0])
    harms = signs[:, None] * model.coef_ * (2 * X - 1)
    worst = np.sort(harms, axis=1)[:, :-11:-1].clip(0).cumsum(axis=1)
    return Fraction(int((worst > margins[:, None]).sum()), 10 * len(y))


def confirmed_curve(model, X, y):
    """The same job as ours: each row's perturbation, confirmed by the model."""
    signs, rows = np.where(y == 1, 1, -1), np.arange(len(y))[:, None]
    margins = signs * model.decision_function(X)
    harms = signs[:, None] * model.coef_ * (2 * X - 1)
    worst = np.argsort(-harms, axis=1)[:, :10]
    chosen = harms[rows, worst].clip(0)
    flips = chosen.cumsum(axis=1) - chosen <= margins[:, None]
    moved = X.copy()
    moved[rows, worst] ^= flips
    distances = flips.sum(axis=1)[model.predict(moved) != y]
    return Fraction(int((11 - distances.clip(1)).sum()), 10 * len(y))


def enclosed_best(n):
    """Plain floats, in place."""
    values, larger = (np.arange(n + 1) > n // 2) * 1.0, np.empty(n)
    for width in range(n, 0, -1):
        low, high, best = values[:width], values[1 : width + 1], larger[:width]
        np.maximum(low, high, out=best)
        best *= 0.001
        values = low + high
        values *= 0.4995
        values += best
    return values[0]


def enclosed_cut(n, p=0.1, cut=5):
    averages = np.where(np.arange(n + 1) > n // 2, 1.0, -1.0)
    values = (averages + 1) / 2
    for _ in range(n):
        b0, b1 = averages[:-1], averages[1:]
        averages = (b0 + b1) / 2
        below = 3 - p - (1 - p) * averages
        r0, r1 = (1 - b0) / below, (1 - b1) / below
        fails = (r0 + r1) / 2
        all_fail = fails**cut
        zero = (1 - p + p * ((1 - r0) * (1 - all_fail) / (1 - fails) + all_fail)) / 2
        values = values[1:] + zero * (values[:-1] - values[1:])
    return values[0]


def _float_rejections(n):
    layers = [np.where(np.arange(n + 1) > n // 2, 1.0, -1.0)]
    for _ in range(n):
        layers.append((layers[-1][1:] + layers[-1][:-1]) / 2)
    layers.reverse()
    return [
        (1 - np.stack([b[:-1], b[1:]])) / (2.9 - 0.9 * a)
        for a, b in zip(layers, layers[1:])  # noqa: B905, RUF007
    ]


def sampling(n, size):
    """The real loop in numpy, on floats."""
    rng, ones, draws = (
        np.random.default_rng(0),
        np.zeros(size, np.intp),
        np.empty((n, size), np.int8),
    )
    for block, reject in zip(draws, _float_rejections(n), strict=True):
        block[:] = rng.integers(0, 2, size, dtype=bool)
        rows = np.flatnonzero(rng.random(size, np.float32) < 0.1)
        while len(rows := rows[rng.random(len(rows)) < reject[block[rows], ones[rows]]]):
            block[rows] = rng.integers(0, 2, len(rows), dtype=bool)
        ones += block
    return draws.T


def plain_sampling(n, size):
    """The real loop in plain Python, on floats."""
    layers, draws = [r.tolist() for r in _float_rejections(n)], []
    uniform = random.Random(0).random
    for _ in range(size):
        ones, row = 0, []
        for reject in layers:
            d = uniform() < 0.5
            if uniform() < 0.1:
                while uniform() < reject[d][ones]:
                    d = uniform() < 0.5
            row.append(d)
            ones += d
        draws.append(bytes(row))
    return np.frombuffer(b"".join(draws), np.int8).reshape(size, n)
