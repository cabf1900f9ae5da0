"""The planted faults: name, file, the text to replace, its replacement, and the areas to run."""

RULES, THREATS = "reference/tampering/biasing.py", "reference/tampering/adversaries.py"
SAMPLER, ORACLES = "reference/tampering/loop.py", "reference/tampering/oracles.py"
ROLLOUTS, LEARNING = "reference/practice/rollouts.py", "reference/tampering/learning.py"
RISKS = "reference/robust/risks.py"
B, X, A, P, R = "biasing", "approximation", "agreement", "poisoning", "robust"

FAULTS = [
    ("p-Tam: 3 becomes 4", RULES, "(3 - p - (1 - p) * a)", "(4 - p - (1 - p) * a)", [B, X]),
    ("p-Tam: 1 - b becomes 2 - b", RULES, "(1 - b) / (3", "(2 - b) / (3", [B]),
    ("p-Tam: p for 1 - p", RULES, "- (1 - p) * a)", "- p * a)", [B]),
    ("p-Tam: 7 times as steep", RULES, "(1 - b) / (3", "7 * (1 - b) / (3", [X]),
    ("p-Res: 2 becomes 3", RULES, "(2 + p * (1 + a))", "(3 + p * (1 + a))", [B]),
    ("p-Res: 1 + a becomes 2 + a", RULES, "p * (1 + a))", "p * (2 + a))", [B]),
    ("p-Res: 1 - b becomes 2 - b", RULES, "(1 - b) / (2", "(2 - b) / (2", [B]),
    ("p-Res: 20 times as steep", RULES, "(1 - b) / (2", "20 * (1 - b) / (2", [X]),
    ("p-Res: two rounds", RULES, "__init__(p, 1)", "__init__(p, 2)", [B]),
    ("cut: a round short", RULES, "(mean_reject, rounds)", "(mean_reject, rounds - 1)", [X]),
    ("cut: no last draw", RULES, "expected_rounds + all_fail\n", "expected_rounds\n", [X]),
    ("variation: p for 1 - p", RULES, "(1 - p) + p * loop", "p + (1 - p) * loop", [B, X]),
    ("passes: masses ignored", "exact/graph/layers.py", "x.sum() * self.weights.scale if self.even else", "x.sum() * self.weights.scale if True else", [B, P]),
    ("passes: merges unlike nodes", "exact/graph/layers.py", "keys += row", "keys += row > 0", [B]),
    ("passes: wrong scale", "exact/graph/objective.py", "2 * self.on_unit_scale(values) - 1", "self.on_unit_scale(values)", [B]),
    ("passes: variance", "exact/graph/objective.py", "self.mean) ** 2", "self.mean)", [B, P]),
    ("games: states mixed up", "exact/graph/games.py", "rows.take(board.states)", "rows.take(board.states[::-1])", [P]),
    ("games: toss moved wrongly", "exact/graph/boards.py", "for side in sides", "for side in list(sides)[::-1]", [P]),
    ("budget rounded up", THREATS, "rounded_down(self.p * n)", "-rounded_down(-self.p * n)", [P]),
    ("tampering: as resetting", THREATS, "any_block(turn)\n        return honest\n\n\nclass Res", "fresh_block(turn)\n        return honest\n\n\nclass Res", [P]),
    ("resetting: as tampering", THREATS, "return fresh_block(turn)", "return any_block(turn)", [P]),
    ("strong: never pays", THREATS, "turn.state -= 1  #", "turn.state -= 0  #", [P]),
    ("weak: guesses are free", THREATS, 'self.charge == "interventions" or guess', "guess", [P]),
    ("weak: sees the honest block", THREATS, "        if not (turn.state > 0 and turn.choose(NO_OR_YES)):\n            return turn.draw()", "        seen = turn.draw()\n        if not (turn.state > 0 and turn.choose(NO_OR_YES)):\n            return seen", [P]),
    ("tampering: 1 - p for p", THREATS, "toss(self.p) and turn.choose(NO_OR_YES):\n            return any", "toss(1 - self.p) and turn.choose(NO_OR_YES):\n            return any", [P]),
    ("hide: stops a unit early", "reference/tampering/problems.py", "left > 0", "left > 1", [P]),
    ("Bad: >= for >", "reference/tampering/problems.py", "self.risk(h) > threshold", "self.risk(h) >= threshold", [P]),
    ("failure: > for >=", "reference/practice/objectives.py", "else found >= threshold", "else found > threshold", [P]),
    ("learner's coins ignored", LEARNING, "(found * chance for", "(found / 2 for", [P]),
    ("sampler: a round short", SAMPLER, "range(1, rounds)", "range(2, rounds)", [A]),
    ("sampler: no reset", SAMPLER, "walk.draw(source, rows[pending])", "honest[pending]", [A]),
    ("sampler: budget never spent", "exact/chance/players.py", "board.states[trees]", "numbers[rows]", [A]),
    ("generator: heads for tails", "exact/chance/generator.py", "(bits > mark)", "(bits < mark)", [A]),
    ("rollouts: s is always p", ROLLOUTS, "p if resetting else 1 - p", "p", [A]),
    ("rollouts: A for 1 - A", ROLLOUTS, "== resetting, AGAIN", "!= resetting, AGAIN", [A]),
    ("rollouts: p for 1 - p", ROLLOUTS, "Dice.coin(p)", "Dice.coin(1 - p)", [A]),
    ("estimates: too few runs", ORACLES, "ceiling(10 * log", "ceiling(log", [X]),
    ("estimates: a for b", ORACLES, 'rejections(a, b,', 'rejections(b, a,', [A]),
    ("efficient: failures unpaid", ORACLES, "moved + 2 * (k + 1)", "moved", [X]),
    ("cube: open ball", "exact/cube/packed.py", "min(radius, variables", "min(radius - 1, variables", [R]),
    ("cube: no flips across words", "exact/cube/packed.py", "square |= across.T", "pass", [R]),
    ("cube: q for 1 - q", "exact/cube/packed.py", "(1 - q) * values[:middle] + q *", "q * values[:middle] + (1 - q) *", [R]),
    ("balls: open ball", "exact/cube/balls.py", "for distance in range(1, self.radius + 1)", "for distance in range(1, self.radius)", [R]),
    ("diagram: a flip is free", "exact/cube/diagrams.py", "either(lows[r], highs[r - 1])", "either(lows[r], highs[r])", [R, "robust_upper"]),
    ("diagram: flips go one way", "exact/cube/diagrams.py", "either(highs[r], lows[r - 1])", "highs[r]", [R, "robust_lower"]),
    ("diagram: q for 1 - q", "exact/cube/nodes.py", "// bottom * top", "// bottom * (bottom - top)", [R, "robust_upper"]),
    ("halfspace: strict in a diagram", "exact/cube/sums.py", "np.array([threshold], kind)", "np.array([threshold + 1], kind)", [R]),
    ("conjunctions: counted twice", "exact/cube/conjunctions.py", " - by_h * by_c", "", [R]),
    ("lipschitz: odds one way", "reference/robust/lipschitz.py", "max(q, 1 - q) / min(q, 1 - q)", "q / (1 - q)", [R]),
    ("elimination: drops the ones", "reference/robust/elimination.py", "if point[v]}", "if not point[v]}", [R]),
    ("witness: wrong point", "reference/robust/triviality.py", "second, x, neighbour", "second, neighbour, x", [R]),
    ("reduction: not a majority", "reference/robust/reduction.py", "> self.k)", "> 0)", ["reduction"]),
    # These are coarse, to show that slack bounds and published figures can fail at all.
    ("coarse: the exact risk's complement", RISKS, "rational(_exact_in_ball(", "rational(1 - _exact_in_ball(", ["published", R, "robust_lower", "robust_upper"]),
    ("coarse: the constant risk's complement", RISKS, "rational(_constant_in_ball(", "rational(1 - _constant_in_ball(", [R, "robust_lower", "robust_upper"]),
    ("coarse: the best adversary is the worst", "reference/practice/attacks.py", "self.sign * arena.values(leaves if self.sign > 0 else -leaves", "-self.sign * arena.values(leaves if self.sign < 0 else -leaves", [P, "published"]),
    # These show only at larger sizes.
    ("large: analyze from 6 to 200 blocks", "exact/graph/forward.py", "return (mass * self.graph.values[self.nodes(n, states)]).sum().item()", "return (mass * self.graph.values[self.nodes(n, states)]).sum().item() * (1 - fmpq(6 <= n <= 200, 1000))", [B]),
    ("large: optimal from 20 blocks", "reference/practice/attacks.py", "return self.sign * arena", "return fmpq(self.f.n >= 20, 1000) + self.sign * arena", [P]),
    ("large: optimal on 5 points", "reference/practice/attacks.py", "return self.sign * arena", "return fmpq(len(self.f.graph.outcomes) == 5, 1000) + self.sign * arena", [P]),
    ("large: counts past 30 blocks", "exact/graph/builders.py", "prepend=self.n, append=0)", "prepend=self.n, append=0)[:, :: -1 if self.n > 30 else 1]", [A, P]),
    ("large: a machine stops early", "exact/graph/machine.py", "if np.array_equal(before, self.layer):", "if np.array_equal(before, self.layer) or (len(self.levels) > 12 and len(before) == len(self.layer)):", [A, P, "published"]),
    ("large: long integers lose a carry", "exact/arithmetic/limbs.py", "[:-1] += excess.ravel()[1:]", "[:-1] += excess.ravel()[1:] // 2 * 2", [B, P]),
    ("large: int64 overflows", "exact/arithmetic/integers.py", "MACHINE_BITS = 63", "MACHINE_BITS = 66", [B]),
]  # fmt: skip

# Those that lie in a rule that the proofs run, and make a proved claim false.
BREAK_A_PROOF = {name for name, file, *_ in FAULTS if file == RULES} | {
    "budget rounded up", "weak: guesses are free", "weak: sees the honest block",
    "tampering: 1 - p for p", "hide: stops a unit early",
}  # fmt: skip
