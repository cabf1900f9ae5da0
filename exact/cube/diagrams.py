"""Binary decision diagrams, and the ball around one.

No result is ever forgotten, so time follows memory, and one count of steps limits both. The
libraries keep a lossy cache instead, with which one call can run for hours in little memory.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

from exact.cube.sums import remainders
from exact.meter import spend

FALSE, TRUE = 0, 1
_KEY = 2**31 - 1  # a pair of numbers is stored as one
_STEPS_AT_ONCE = 256


class OutOfRoom(Exception):
    """Give the diagrams more room and ask again: what is done stays done."""


class Diagrams:
    """Functions of some bits, which are tested in one order. A function is a node's number.

    It recurses once for each bit.
    """

    def __init__(self, order: Sequence[int]) -> None:
        self.order, self.place_of = order, {bit: place for place, bit in enumerate(order)}
        self.place, self.low, self.high = [len(order)] * 2, [FALSE, TRUE], [FALSE, TRUE]
        self.steps = self.room = self._paid = 0
        self._nodes: list[dict[int, int]] = [{} for _ in order]
        self._balls = {FALSE: [FALSE], TRUE: [TRUE]}
        self._results: list[dict[int, int]] = []
        self._operations = {
            "&": self._operation(neutral=TRUE, absorbing=FALSE),
            "|": self._operation(neutral=FALSE, absorbing=TRUE),
            "^": self._operation(neutral=FALSE, absorbing=None),
        }

    def node(self, place: int, low: int, high: int) -> int:
        """`low` where the bit at this place is 0, and `high` where it is 1. It is one step."""
        self.steps += 1
        if self.steps > self._paid:
            if self.steps > self.room:
                raise OutOfRoom
            spend(2 * _STEPS_AT_ONCE)
            self._paid += _STEPS_AT_ONCE
        if low == high:
            return low
        found = self._nodes[place].setdefault(low * _KEY + high, new := len(self.place))
        if found == new:
            self.place.append(place)
            self.low.append(low)
            self.high.append(high)
        return found

    def _operation(self, neutral: int, absorbing: int | None) -> Callable[[int, int], int]:
        place, low, high, node, known = self.place, self.low, self.high, self.node, dict[int, int]()
        self._results.append(known)

        def apply(a: int, b: int) -> int:
            if a > b:
                a, b = b, a
            if a == b:
                return FALSE if absorbing is None else a
            if a <= TRUE and a in (neutral, absorbing):
                return b if a == neutral else a
            key = a * _KEY + b
            found = known.get(key)
            if found is None:
                at_a, at_b = place[a], place[b]
                if at_a == at_b:
                    found = node(at_a, apply(low[a], low[b]), apply(high[a], high[b]))
                elif at_a < at_b:
                    found = node(at_a, apply(low[a], b), apply(high[a], b))
                else:
                    found = node(at_b, apply(a, low[b]), apply(a, high[b]))
                known[key] = found
            return found

        return apply

    def balls(self, region: int, radius: int) -> list[int]:
        """The points within 0, 1, 2... of a region, up to the radius or until nothing changes.

        A node's first bit is either kept or flipped, so its balls follow from its children's.
        """
        either, balls = self._operations["|"], self._balls
        for a in self.below([region])[2:]:
            mine, place = balls.setdefault(a, [a]), self.place[a]
            lows, highs = balls[self.low[a]], balls[self.high[a]]
            while (r := len(mine)) <= radius and mine[-1] != TRUE:
                for theirs in lows, highs:
                    if len(theirs) == r:  # it is an end, or has reached everything
                        theirs.append(theirs[-1])
                if_0, if_1 = either(lows[r], highs[r - 1]), either(highs[r], lows[r - 1])
                mine.append(self.node(place, if_0, if_1))
        return balls[region]

    def close(self) -> None:
        """Free the memory now. The operations refer to themselves, so Python would wait."""
        for table in *self._results, *self._nodes:
            table.clear()
        for column in self.place, self.low, self.high, *self._balls.values():
            column.clear()

    def below(self, roots: Sequence[int]) -> list[int]:
        """The nodes that these lead to, and both ends. Each comes after its children."""
        found, fresh = {FALSE, TRUE}, set(roots)
        while fresh:
            found |= fresh
            fresh = {child for a in fresh for child in (self.low[a], self.high[a])} - found
        spend(len(found))
        return sorted(found)

    def bit(self, index: int) -> int:
        return self.node(self.place_of[index], FALSE, TRUE)

    def constant(self, value: bool) -> int:
        return int(value)

    def choice(self, test: int, yes: int, no: int) -> int:
        at, is_bit = self.place[test], (self.low[test], self.high[test]) == (FALSE, TRUE)
        if is_bit and at < self.place[yes] and at < self.place[no]:
            return self.node(at, no, yes)
        both, either, differ = self._operations.values()
        return either(both(test, yes), both(differ(test, TRUE), no))

    def joined(self, sign: str, parts: Sequence[int]) -> int:
        """From the bottom up, so that each part adds nodes above those that are there."""
        return reduce(self._operations[sign], sorted(parts, key=lambda a: -self.place[a]))

    def at_least(self, tests: Sequence[int], weights: Sequence[int], threshold: int) -> int:
        terms = sorted(zip(tests, weights, strict=True), key=lambda term: self.place[term[0]])
        states = remainders([weight for _, weight in terms], threshold, self.room - self.steps)
        if states is None:
            raise OutOfRoom
        (first, steps), nodes = states, [FALSE, TRUE]
        for (test, _), (without, within) in zip(reversed(terms), reversed(steps), strict=True):
            pairs = zip(within, without, strict=True)
            nodes = [FALSE, TRUE, *[self.choice(test, nodes[a], nodes[b]) for a, b in pairs]]
        return nodes[first]
