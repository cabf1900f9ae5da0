"""Orders in which a diagram may test a formula's bits. The order decides its size."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from exact.cube.formulas import Bit, Formula
from exact.meter import spend


def orders(formulas: Sequence[Formula]) -> list[tuple[int, ...]]:
    """The bits as they are written, in groups that belong together, and by number."""
    reads: dict[int, list[int]] = {}
    for step in chain(*(formula.steps for formula in formulas)):
        own = [step.index] if isinstance(step, Bit) else []
        reads[id(step)] = list(dict.fromkeys(chain(own, *(reads[id(x)] for x in step.parts))))
        spend(2 + len(reads[id(step)]) / 10)
    written = list(dict.fromkeys(chain(*(reads[id(formula)] for formula in formulas))))
    tried = written, _grouped([*sorted(reads.values(), key=len), written]), sorted(written)
    return list(dict.fromkeys(map(tuple, tried)))


def _grouped(parts: list[list[int]]) -> list[int]:
    """Each part, from the smallest on, draws together the groups that its bits are in."""
    group: dict[int, tuple[int, ...]] = {bit: (bit,) for bit in parts[-1]}
    for part in parts:
        touched = {group[bit][0]: group[bit] for bit in part}
        if len(touched) > 1:
            merged = tuple(chain(*touched.values()))
            group.update(dict.fromkeys(merged, merged))
    return list(group[parts[-1][0]]) if group else []
