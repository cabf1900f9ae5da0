"""Each workload's arguments, at its standard size or at about ten times that."""

import numpy as np


def vote(z):
    return sum(z) > len(z) // 2


def table(n):
    return (np.random.default_rng(0).integers(0, 2, (2,) * n, dtype=np.uint8) == 1,)


def concepts(n):
    (c,) = table(n)
    h = c.copy()
    h.reshape(-1)[np.random.default_rng(1).choice(2**n, 4096, replace=False)] ^= True
    return h, c


def arguments(workload, large):
    match workload:
        case "1" | "4" | "13a":
            return (3163 if large else 1001,)  # ten times the nodes
        case "2" | "5":
            return table(23 if large else 20)
        case "3" | "13b":
            return (640 if large else 200,)  # ten times the states
        case "6":
            return concepts(27 if large else 24)
        case "7":
            return (1000, 160) if large else (64, 16)
        case "16":
            return (35 if large else 11,)
        case "8":
            return (1001, 100_000) if large else (101, 1_000_000)
    return (301 if large else 31, 2000)
