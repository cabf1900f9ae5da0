"""Theorem 6's biases for f in [0, 1]. They stand beside results, and never compute one."""

from collections.abc import Callable

from exact.arithmetic import Array
from reference.tampering.biasing import Real, Variation


def p_tam_bias(p: Real, mean: Real, variance: Real) -> Real:
    """p-Tam's bias, for an f with this mean and variance.

    >>> round(p_tam_bias(0.1, mean=0.5, variance=0.25), 4)
    0.0263
    """
    return p * variance / (1 - p + p * mean)


def p_res_bias(p: Real, mean: Real, variance: Real) -> Real:
    """p-Res's bias, for an f with this mean and variance.

    >>> round(p_res_bias(0.1, mean=0.5, variance=0.25), 4)
    0.0238
    """
    return p * variance / (1 + p * mean)


def earlier_bias(p: Real, variance: Real) -> Real:
    """The bias of Mahloujifar and Mahmoody's efficient attack of 2017.

    >>> round(earlier_bias(0.1, variance=0.25), 4)
    0.0147
    """
    return 2 * p * variance / (3 + 4 * p)


def theorem_6_weight(attack: Variation) -> Callable[[Array], Array] | None:
    """Theorem 6's attacked mean is the mean of f under these weights, for the attacks it covers."""
    p = float(attack.p)
    if attack.is_p_tam and attack.rounds is None:
        return lambda f: 1 - p + p * f
    if attack.is_p_res:
        return lambda f: (1 + p * f) / (1 + p)
    return None
