"""Theorem 6's biases for f in [0, 1]. They stand beside results, and never compute one."""

from collections.abc import Callable

from exact.arithmetic import Array
from reference.tampering.biasing import Real, Variation


def p_tam_bias(p: Real, mean: Real, variance: Real) -> Real:
    return p * variance / (1 - p + p * mean)


def p_res_bias(p: Real, mean: Real, variance: Real) -> Real:
    return p * variance / (1 + p * mean)


def earlier_bias(p: Real, variance: Real) -> Real:
    """The bias of Mahloujifar and Mahmoody's efficient attack of 2017."""
    return 2 * p * variance / (3 + 4 * p)


def theorem_6_weight(attack: Variation) -> Callable[[Array], Array] | None:
    """Theorem 6's attacked mean is the mean of f under these weights, for the attacks it covers."""
    p = float(attack.p)
    if attack.is_p_tam and attack.rounds is None:
        return lambda f: 1 - p + p * f
    if attack.is_p_res:
        return lambda f: (1 + p * f) / (1 + p)
    return None
