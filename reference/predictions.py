"""Theorem 6's biases for f in [0, 1]. They stand beside results, and never compute one."""

from typing import Any


def p_tam_bias(p: Any, mean: Any, variance: Any) -> Any:
    return p * variance / (1 - p + p * mean)


def p_res_bias(p: Any, mean: Any, variance: Any) -> Any:
    return p * variance / (1 + p * mean)


def earlier_bias(p: Any, variance: Any) -> Any:
    """The bias of Mahloujifar and Mahmoody's efficient attack of 2017."""
    return 2 * p * variance / (3 + 4 * p)
