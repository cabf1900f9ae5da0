"""Objectives as layered graphs, the two passes over them, and games."""

from exact.graph.asking import curve_of, enclosure_of, honest_mean
from exact.graph.audit import first_breach
from exact.graph.builders import Builder, Counted, Tabulated
from exact.graph.forward import Beside, Conduct, Move, Process
from exact.graph.games import Arena
from exact.graph.guided import Guided, Outlook, guided_mean, outlook
from exact.graph.ladder import Ladder
from exact.graph.layers import Blocks, Graph
from exact.graph.machine import Machine, as_start, as_state
from exact.graph.objective import Bounds, Objective, read_bounds
from exact.graph.policies import LeavesSupport, Play, Steered
from exact.graph.reading import Lines, every_line, lines_after
from exact.graph.strategy import Strategy
from exact.graph.turns import Kind, Program, Tree, Turn, block_played, shared

__all__ = [
    "Arena",
    "Beside",
    "Blocks",
    "Bounds",
    "Builder",
    "Conduct",
    "Counted",
    "Graph",
    "Guided",
    "Kind",
    "Ladder",
    "LeavesSupport",
    "Lines",
    "Machine",
    "Move",
    "Objective",
    "Outlook",
    "Play",
    "Process",
    "Program",
    "Steered",
    "Strategy",
    "Tabulated",
    "Tree",
    "Turn",
    "as_start",
    "as_state",
    "block_played",
    "curve_of",
    "enclosure_of",
    "every_line",
    "first_breach",
    "guided_mean",
    "honest_mean",
    "lines_after",
    "outlook",
    "read_bounds",
    "shared",
]
