"""Ready learning problems, to try claims on."""

from collections.abc import Callable, Iterable
from itertools import combinations, product
from typing import Any

from exact import Distribution, Number, brief, enforce, listed, whole, wrong
from reference.practice.attacks import Attack
from reference.tampering.adversaries import StrongBudget
from reference.tampering.biasing import tampering_rate
from reference.tampering.problems import Problem, hide, two_targets


def _even(
    points: list[Any], concept: Callable[[Any, Any], bool], names: list[Any], target: Any
) -> Problem:
    if target not in names:
        raise wrong("target", f"one of {brief(names)}", target)
    target = names[names.index(target)]
    data = Distribution.uniform((x, int(concept(target, x))) for x in points)
    return Problem(data, [{x: int(concept(name, x)) for x in points} for name in names])


def _size(name: str, value: int, entries: Callable[[int], int]) -> int:
    size = whole(name, value, least=1)
    enforce("memory", 100 * entries(min(size, 2**20)), "The class's table", "use a smaller problem")
    return size


def thresholds(size: int, target: int) -> Problem:
    """x >= t, on even points 0 to size - 1.

    >>> thresholds(4, target=2).bad(n=2, epsilon=0).mean
    7/8
    """
    size = _size("size", size, lambda k: k * k)
    return _even(
        list(range(size)), lambda t, x: x >= t, list(range(size + 1)), whole("target", target)
    )


def intervals(size: int, target: tuple[int, int]) -> Problem:
    """a <= x < b, on even points 0 to size - 1. The empty interval is (0, 0).

    >>> intervals(4, target=(1, 3)).bad(n=2, epsilon="1/2").mean
    1/8
    """
    size = _size("size", size, lambda k: k**3 // 2)
    ends = [(0, 0), *combinations(range(size + 1), 2)]
    return _even(list(range(size)), lambda e, x: e[0] <= x < e[1], ends, listed("target", target))


def conjunctions(bits: int, target: Iterable[int]) -> Problem:
    """Monotone conjunctions, on the even cube.

    >>> len(conjunctions(bits=3, target=[0]).hypotheses)
    8
    """
    bits = _size("bits", bits, lambda k: 4**k)
    sets = [set(chosen) for size in range(bits + 1) for chosen in combinations(range(bits), size)]
    points = list(product((0, 1), repeat=bits))
    return _even(points, lambda s, x: all(x[j] for j in s), sets, set(listed("target", target)))


def hidden_point(p: Number, k: int | None = None) -> tuple[Problem, Problem, Attack]:
    """Theorem 16: two problems on the points 1 to k that differ at k alone, and the attack that
    hides point k. 1/p < k <= 2/p; by default k is the largest.

    >>> _, second, attack = hidden_point("1/2")
    >>> analyze(attack, second.bad(n=4, epsilon=0)).bias > 0
    True
    """
    if (rate := tampering_rate(p)) == 0:
        raise wrong("p", "above 0", p)
    last = _size("k", int(2 / rate) if k is None else k, lambda k: k * 2**k)
    if not 1 < last * rate <= 2:
        raise wrong("k", "above 1/p and at most 2/p", k)
    attack = Attack(StrongBudget(rate), lambda _, *shown: hide(last, *shown), None, lambda *_: None)
    return (*two_targets(last), attack)
