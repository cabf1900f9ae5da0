"""Draws the manual's pictures into the folder given (default: the current one).

A second argument is the number of voters (default 1,001).
"""

import sys
from pathlib import Path

from properties import plots
from reference import Distribution, MonotoneConjunction, Objective, ProductBits, thresholds

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
n = int(sys.argv[2]) if len(sys.argv) > 2 else 1001

majority = Objective.from_counts(Distribution.uniform([0, 1]), n, lambda c: c[1] > n // 2)
ax = plots.attacked_mean(majority)
ax.set_title(f"A majority vote of {n:,} fair bits")
ax.legend(frameon=False, loc=(0.2, 0.6))
ax.figure.savefig(folder / "majority.png", dpi=90)

ax = plots.failure_probability(thresholds(8, 4), epsilon=0, p="1/5")
ax.set_title("Learning a threshold on 8 points exactly")
ax.figure.savefig(folder / "failure.png", dpi=90)

h, c = MonotoneConjunction(range(16)), MonotoneConjunction(range(16, 32))
ax = plots.robust_risk(h, c, ProductBits(["1/2"] * 64), range(14))
ax.set_title("Two disjoint conjunctions of 16 in 64 bits")
ax.figure.savefig(folder / "robust.png", dpi=90)
