"""The two papers' definitions and constructions, and the sampler."""

from exact import Distribution, Table, TooLarge, limits, progress_bars
from exact.arithmetic import Enclosure
from exact.cube import Bit, DecisionList, Halfspace, MonotoneConjunction, ProductBits
from exact.graph import Objective, Turn
from reference.practice.analysis import Legality, Result, analyze, legality, optimal
from reference.practice.attacks import Attack, Game
from reference.practice.confidence import Interval
from reference.practice.data import Example, Examples, examples
from reference.practice.measurement import Measurement, measure
from reference.practice.objectives import failure, learned_risk, targeted_loss
from reference.practice.ready import conjunctions, hidden_point, intervals, thresholds
from reference.practice.replays import find_attack
from reference.practice.robustness import (
    NearestErrors,
    estimate_robust_error,
    estimate_robust_risk,
    nearest_errors,
    robust_error,
)
from reference.practice.rollouts import Rollouts
from reference.practice.sampling import Draws, play, sample
from reference.practice.survivors import elimination_failure
from reference.robust.elimination import eliminate
from reference.robust.lipschitz import conditional, log_lipschitz_constant, marginal
from reference.robust.reduction import Reduction
from reference.robust.risks import (
    constant_in_ball_risk,
    distance_to_error,
    exact_in_ball_risk,
    perturbation,
)
from reference.robust.triviality import Witness, is_trivial, learn_trivial, witness
from reference.tampering.adversaries import Resetting, StrongBudget, Tampering, Threat, WeakBudget
from reference.tampering.biasing import PRes, PTam, Variation, partial_average, variation
from reference.tampering.learning import risk, zero_one
from reference.tampering.oracles import Estimates, Exact, efficient
from reference.tampering.predictions import earlier_bias, p_res_bias, p_tam_bias
from reference.tampering.problems import Problem

__all__ = [
    "Attack",
    "Bit",
    "DecisionList",
    "Distribution",
    "Draws",
    "Enclosure",
    "Estimates",
    "Exact",
    "Example",
    "Examples",
    "Game",
    "Halfspace",
    "Interval",
    "Legality",
    "Measurement",
    "MonotoneConjunction",
    "NearestErrors",
    "Objective",
    "PRes",
    "PTam",
    "Problem",
    "ProductBits",
    "Reduction",
    "Resetting",
    "Result",
    "Rollouts",
    "StrongBudget",
    "Table",
    "Tampering",
    "Threat",
    "TooLarge",
    "Turn",
    "Variation",
    "WeakBudget",
    "Witness",
    "analyze",
    "conditional",
    "conjunctions",
    "constant_in_ball_risk",
    "distance_to_error",
    "earlier_bias",
    "efficient",
    "eliminate",
    "elimination_failure",
    "estimate_robust_error",
    "estimate_robust_risk",
    "exact_in_ball_risk",
    "examples",
    "failure",
    "find_attack",
    "hidden_point",
    "intervals",
    "is_trivial",
    "learn_trivial",
    "learned_risk",
    "legality",
    "limits",
    "log_lipschitz_constant",
    "marginal",
    "measure",
    "nearest_errors",
    "optimal",
    "p_res_bias",
    "p_tam_bias",
    "partial_average",
    "perturbation",
    "play",
    "progress_bars",
    "risk",
    "robust_error",
    "sample",
    "targeted_loss",
    "thresholds",
    "variation",
    "witness",
    "zero_one",
]
