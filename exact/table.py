"""A function that is given by its values."""

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen

from exact.errors import brief, require_type


class NotInTable(ValueError):
    pass


def _copied(values: Mapping[Any, Any]) -> dict[Any, Any]:
    require_type("values", values, Mapping, "a mapping")
    return dict(values)


@frozen(eq=False, repr=False)
class Table:
    """A function given by its values: a hypothesis, a concept, a learner or an attack.

    >>> Table({"cat": 1, "dog": 0})("cat")
    1
    """

    values: dict[Any, Any] = field(converter=_copied)

    def __call__(self, *arguments: Any) -> Any:
        key = arguments[0] if len(arguments) == 1 else arguments
        if key not in self.values:
            raise NotInTable(f"the argument must be one that the table has; got {brief(key)}")
        return self.values[key]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.values == other.values

    def __hash__(self) -> int:
        return hash(frozenset(self.values.items()))

    def __repr__(self) -> str:
        return f"Table({brief(self.values)})"
