"""The search space. An inactive parameter is neither passed, nor compared, nor counted toward a repeat."""

import reprlib
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from evocontext.api.parameters import Parameter, parents_first
from evocontext.api.scalars import Params, Value, as_text, same_value
from evocontext.search.dimensions import Dimension, dimension_of

Key = tuple[str | None, ...]


class OutsideSpace(ValueError):
    """The text says which parameter does not fit, and what would."""


class Space:
    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self.dimensions = {parameter.name: dimension_of(parameter) for parameter in parameters}
        self.parents_first = [self.dimensions[name] for name in parents_first(parameters)]

    def build(self, choose: Callable[[Dimension], Value | None]) -> Params:
        """The configuration that `choose` gives when asked for each active parameter, in the declared order."""
        chosen: Params = {}
        for dimension in self.parents_first:
            if _is_active(dimension, chosen) and (value := choose(dimension)) is not None:
                chosen[dimension.parameter.name] = value
        return self._in_order(chosen)

    def active(self, params: Params) -> Params:
        return self.build(lambda dimension: params.get(dimension.parameter.name))

    def sample(self, rng: np.random.Generator) -> Params:
        return self.build(lambda dimension: dimension.quantile(rng.random()))

    def defaults(self) -> Params | None:
        """The configuration in use today, if every parameter has a default."""
        if any(dimension.parameter.default is None for dimension in self.dimensions.values()):
            return None
        return self.restore({})

    def read(self, raw: Mapping[str, object]) -> Params:
        """The configuration that a model or a person means by `raw`. Other keys are ignored."""

        def choose(dimension: Dimension) -> Value:
            name, allowed = dimension.parameter.name, dimension.parameter.allowed
            if raw.get(name) is None:
                raise OutsideSpace(f"{name} is missing; it must be {allowed}")
            if (value := dimension.read(raw[name])) is None:
                raise OutsideSpace(f"{name} is {reprlib.repr(raw[name])} but must be {allowed}")
            return value

        return self.build(choose)

    def restore(self, stored: Params) -> Params:
        """Stored values with their own types back, and the default of any parameter added since."""

        def choose(dimension: Dimension) -> Value | None:
            value = stored.get(dimension.parameter.name, dimension.parameter.default)
            return None if value is None else dimension.restore(value)

        return self._in_order(stored | self.build(choose))

    def holds(self, params: Params) -> bool:
        return all(self.dimensions[name].read(value) is not None for name, value in params.items())

    def key(self, params: Params) -> Key:
        """Equal for two configurations exactly when one repeats the other."""
        return tuple(as_text(params[name]) if name in params else None for name in self.dimensions)

    def __iter__(self) -> Iterator[Params]:
        """Every configuration, lazily."""
        return self._completions({}, 0)

    def _in_order(self, params: Params) -> Params:
        return {name: params[name] for name in self.dimensions if name in params}

    def _completions(self, chosen: Params, depth: int) -> Iterator[Params]:
        if depth == len(self.parents_first):
            yield self._in_order(chosen)
        elif _is_active(dimension := self.parents_first[depth], chosen):
            for value in dimension:
                yield from self._completions(chosen | {dimension.parameter.name: value}, depth + 1)
        else:
            yield from self._completions(chosen, depth + 1)


def _is_active(dimension: Dimension, chosen: Params) -> bool:
    return all(
        name in chosen and any(same_value(chosen[name], value) for value in wanted)
        for name, wanted in dimension.parameter.when.items()
    )
