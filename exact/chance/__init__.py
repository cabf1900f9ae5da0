"""Exact dice, and sequences that are drawn with them."""

from exact.chance.dice import AGAIN, Dice, Source, admit_rounds
from exact.chance.generator import Random
from exact.chance.paths import Paths, every_path
from exact.chance.players import Asked, Batch, Player, Tamper, by_function, by_strategy, play_out
from exact.chance.walks import BlindWalk, EnclosedWalk, GraphWalk, Walk

__all__ = [
    "AGAIN",
    "Asked",
    "Batch",
    "BlindWalk",
    "Dice",
    "EnclosedWalk",
    "GraphWalk",
    "Paths",
    "Player",
    "Random",
    "Source",
    "Tamper",
    "Walk",
    "admit_rounds",
    "by_function",
    "by_strategy",
    "every_path",
    "play_out",
]
