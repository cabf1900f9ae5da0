"""The two papers' definitions and constructions, and the sampler."""

from exact import Distribution, Objective, TooLarge, limits, progress_bars
from reference.analysis import Result, analyze, optimal
from reference.attacks import Attack
from reference.biasing import PRes, PTam, Variation, partial_average, variation
from reference.legality import Legality, legality
from reference.oracles import Estimates, Exact, Rollouts, efficient
from reference.sampling import Draws, play, sample
from reference.threats import Resetting, StrongBudget, Tampering, Threat, WeakBudget
