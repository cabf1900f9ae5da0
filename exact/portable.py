"""Pickling values that hold lambdas and closures."""

import pickle
from typing import cast

import attrs


class Portable:
    """Pickles as the value inside."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __reduce__(self) -> tuple[object, ...]:
        import cloudpickle

        return pickle.loads, (cloudpickle.dumps(self.value),)


class PicklesFunctions:
    """For an attrs class whose fields may be lambdas or closures."""

    def __reduce__(self) -> tuple[object, ...]:
        values = attrs.astuple(cast(attrs.AttrsInstance, self), recurse=False)
        return type(self), tuple(map(Portable, values))
