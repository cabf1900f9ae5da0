"""Hypothesis strategies. In a claim's search their sizes grow while the claim can afford them."""

from properties.strategies.cubes import (
    bit_distributions,
    concept_classes,
    concepts,
    dimensions,
    formulas,
    monotone_conjunctions,
    product_bits,
    truth_tables,
)
from properties.strategies.functions import objectives
from properties.strategies.learning import attacks, learners, problems, threats
from properties.strategies.numbers import distributions, probabilities, rationals, sizes

__all__ = [
    "attacks", "bit_distributions", "concept_classes", "concepts", "dimensions", "distributions",
    "formulas", "learners", "monotone_conjunctions", "objectives", "probabilities", "problems",
    "product_bits", "rationals", "sizes", "threats", "truth_tables",
]  # fmt: skip
