"""The Boolean cube: concepts, distributions, and the mass near a region."""

from exact.cube.balls import BallSearch
from exact.cube.bits import (
    BitDistribution,
    Point,
    ProductBits,
    as_bits,
    as_point,
    bit_names,
    dimension,
    labels_of,
    point_numbered,
    pointwise,
    support_of,
)
from exact.cube.concepts import Concept, concepts_on, value_at
from exact.cube.families import DecisionList, Halfspace, MonotoneConjunction
from exact.cube.formulas import Bit, Constant, Formula, Joined, Not, Opaque, joined
from exact.cube.masses import masses_near
from exact.cube.nearest import Search, nearest_point
from exact.cube.opaque import (
    BATCH_BITS,
    AnyConcept,
    calls,
    is_model,
    predictions,
    require_row_by_row,
)

__all__ = [
    "BATCH_BITS",
    "AnyConcept",
    "BallSearch",
    "Bit",
    "BitDistribution",
    "Concept",
    "Constant",
    "DecisionList",
    "Formula",
    "Halfspace",
    "Joined",
    "MonotoneConjunction",
    "Not",
    "Opaque",
    "Point",
    "ProductBits",
    "Search",
    "as_bits",
    "as_point",
    "bit_names",
    "calls",
    "concepts_on",
    "dimension",
    "is_model",
    "joined",
    "labels_of",
    "masses_near",
    "nearest_point",
    "point_numbered",
    "pointwise",
    "predictions",
    "require_row_by_row",
    "support_of",
    "value_at",
]
