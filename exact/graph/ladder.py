"""The graph of a count of two outcomes, for a pass in floats that never stores it whole."""

from __future__ import annotations

import numpy as np

from exact.arithmetic import Array, Rounded
from exact.graph.layers import Blocks, Graph, Layer
from exact.limits import enforce
from exact.meter import spend

_LAYERS_AT_ONCE = 64
_FLAT = 2.0**-46


class Ladder:
    """A node is how often the second outcome has come. A layer holds a window of those counts.

    Past each end of the window the values are taken to be those at that end. Where that was not
    quite so, the difference went into their error. The window follows the pass: it is cut down to
    where the values still vary, and given as much room as they can spread in the next few layers.
    """

    def __init__(self, blank: Graph) -> None:
        self.outcomes, self.layers = blank.outcomes, list(blank.layers)
        self.firsts = np.zeros(len(self.layers) + 1, np.intp)  # the count at each window's start
        self._blocks: Blocks = blank.layers[0].blocks
        self._first, self._width, self._work = 0, len(self.layers) + 1, 0

    def width(self, i: int) -> int:
        """That of the layers which the pass is in."""
        return self._width

    def stretches(self) -> list[range]:
        ends = range(len(self.layers), 0, -_LAYERS_AT_ONCE)
        return [range(max(0, end - _LAYERS_AT_ONCE), end) for end in ends]

    def enter(self, stretch: range, values: list[Rounded]) -> list[Rounded]:
        """Set a stretch's layers, and move the values below it to its window. Each of the values
        may have a row for each of several states.
        """
        possible = stretch.stop + 1 - self._first  # a count is at most the number of blocks
        rows = [x.array.reshape(-1, self._width)[:, :possible] for x in values]
        every_row = np.concatenate(rows)
        start = _flat_run(every_row) - 1
        stop = max(start + 1, every_row.shape[1] + 1 - _flat_run(every_row[:, ::-1]))
        first = max(0, self._first + start - len(stretch))
        counts = np.arange(first, self._first + stop)
        kept = np.clip(counts - self._first, start, stop - 1)
        self._first, self._width = first, len(counts)
        nodes = np.arange(len(counts))
        layer = Layer(np.array([nodes, np.minimum(nodes + 1, nodes[-1])]), self._blocks)
        self.layers[stretch.start : stretch.stop] = [layer] * len(stretch)
        self.firsts[stretch.start : stretch.stop] = first
        self._work += (work := len(stretch) * len(every_row) * len(counts))
        spend(work / 100)
        enforce("work", 10 * self._work, "The pass over the counts", "use fewer blocks")
        return [
            x.moved_by(2 * _FLAT, row[:, kept].ravel()) for x, row in zip(values, rows, strict=True)
        ]


def _flat_run(rows: Array) -> int:
    """How many columns, from the first on, are all but equal to the first."""
    is_far = (abs(rows - rows[:, :1]) > _FLAT).any(axis=0)
    return int(is_far.argmax()) if is_far.any() else rows.shape[1]
