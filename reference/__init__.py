"""The two papers' definitions and constructions, and the sampler."""

from exact import Distribution, Objective, TooLarge, limits, progress_bars
from exact.bits import ProductBits
from exact.concepts import MonotoneConjunction
from reference.analysis import Result, analyze, optimal
from reference.attacks import Attack
from reference.biasing import PRes, PTam, Variation, partial_average, variation
from reference.data import Example, Examples, Table, examples
from reference.learning import failure, learned_risk, risk, targeted_loss, zero_one
from reference.legality import Legality, legality
from reference.measurement import Measurement, measure
from reference.oracles import Estimates, Exact, Rollouts, efficient
from reference.predictions import earlier_bias, p_res_bias, p_tam_bias
from reference.problems import Problem, conjunctions, hidden_point, intervals, thresholds
from reference.robust.elimination import eliminate, elimination_failure
from reference.robust.lipschitz import conditional, log_lipschitz_constant, marginal
from reference.robust.reduction import Reduction
from reference.robust.risks import constant_in_ball_risk, exact_in_ball_risk, perturbation
from reference.robust.triviality import Witness, is_trivial, learn_trivial, witness
from reference.sampling import Draws, play, sample
from reference.threats import Resetting, StrongBudget, Tampering, Threat, WeakBudget

__all__ = [
    "Attack",
    "Distribution",
    "Draws",
    "Estimates",
    "Exact",
    "Example",
    "Examples",
    "Legality",
    "Measurement",
    "MonotoneConjunction",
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
    "Variation",
    "WeakBudget",
    "Witness",
    "analyze",
    "conditional",
    "conjunctions",
    "constant_in_ball_risk",
    "earlier_bias",
    "efficient",
    "eliminate",
    "elimination_failure",
    "exact_in_ball_risk",
    "examples",
    "failure",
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
    "optimal",
    "p_res_bias",
    "p_tam_bias",
    "partial_average",
    "perturbation",
    "play",
    "progress_bars",
    "risk",
    "sample",
    "targeted_loss",
    "thresholds",
    "variation",
    "witness",
    "zero_one",
]
