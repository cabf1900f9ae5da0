"""The Boolean cube: concepts, distributions, and the mass near a region."""

from exact.cube.balls import nearest_point
from exact.cube.bits import (
    BitDistribution,
    Point,
    ProductBits,
    as_point,
    dimension,
    point_numbered,
    pointwise,
)
from exact.cube.concepts import AnyConcept, Concept, MonotoneConjunction, value_at
from exact.cube.masses import mass_near

__all__ = [
    "AnyConcept",
    "BitDistribution",
    "Concept",
    "MonotoneConjunction",
    "Point",
    "ProductBits",
    "as_point",
    "dimension",
    "mass_near",
    "nearest_point",
    "point_numbered",
    "pointwise",
    "value_at",
]
