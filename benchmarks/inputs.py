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


def digits_tree(depth):
    from sklearn.datasets import load_digits
    from sklearn.tree import DecisionTreeClassifier

    images, labels = load_digits(return_X_y=True)
    return (DecisionTreeClassifier(max_depth=depth, random_state=0).fit(images >= 8, labels % 2),)


def wide_digits(copies):
    """0 against 1, blown up to 28 by 28 bits with three in ten flipped."""
    from sklearn.datasets import load_digits
    from sklearn.linear_model import LogisticRegression

    images, labels = load_digits(n_class=2, return_X_y=True)
    lines = np.arange(28) * 8 // 28
    bits = (images.reshape(-1, 8, 8)[:, lines][:, :, lines] >= 8).reshape(-1, 784)
    bits, labels = np.tile(bits, (copies, 1)), np.tile(labels, copies)
    bits = (bits ^ (np.random.default_rng(0).random(bits.shape) < 0.3)).astype(int)
    return (
        LogisticRegression(C=0.01).fit(bits[::2], labels[::2]),
        bits[1::2][: 178 * copies],
        labels[1::2][: 178 * copies],
    )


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
        case "10":
            return (316_227 if large else 100_001,)  # ten times the nodes
        case "11":
            return (3163 if large else 1001,)
        case "12a" | "12b":
            return (317 if large else 101,)
        case "14a":
            return (641 if large else 201,)  # ten times the nodes
        case "14b":
            return (np.random.default_rng(0).integers(-3, 4, 320 if large else 100).tolist(),)
        case "14c":
            return digits_tree(12 if large else 8)
        case "15":
            return wide_digits(10 if large else 1)
        case "16":
            return (35 if large else 11,)
        case "8":
            return (1001, 100_000) if large else (101, 1_000_000)
    return (301 if large else 31, 2000)
