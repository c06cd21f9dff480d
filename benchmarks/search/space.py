"""A search space as arrays. It is written apart from the product's, so that one mistake cannot be in both."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
Params = dict[str, Any]
Array = NDArray[np.float64]


def is_active(parameter: Json, params: Mapping[str, Any]) -> bool:
    return all(params.get(parent) in values for parent, values in parameter.get("when", {}).items())


class Space:
    """A row has a number for each parameter: the value of a range, the index of a choice, NaN if inactive.

    A parameter is listed after those that its `when` names.
    """

    def __init__(self, parameters: Sequence[Json]) -> None:
        self.parameters = list(parameters)
        self.categorical = np.array([p["type"] == "categorical" for p in parameters])
        self.levels = [len(p.get("values", ())) for p in parameters]
        self._whole = np.array([p["type"] != "float" for p in parameters])
        self._log = np.array([p.get("log", False) for p in parameters])
        self._low = np.array([p.get("min", 0) for p in parameters], dtype=float)
        self._high = np.array([p.get("max", n - 1) for p, n in zip(parameters, self.levels, strict=True)], dtype=float)
        self._start = self._warp(self._low)
        span = self._warp(self._high) - self._start
        self._span = np.where(span > 0, span, 1)

    def row(self, params: Mapping[str, Any]) -> Array:
        def number(parameter: Json) -> float:
            if parameter["name"] not in params:
                return np.nan
            value = params[parameter["name"]]
            return parameter["values"].index(value) if "values" in parameter else value

        return np.array([number(parameter) for parameter in self.parameters], dtype=float)

    def params(self, row: Array) -> Params:
        params: Params = {}
        for parameter, number in zip(self.parameters, row, strict=True):
            if is_active(parameter, params):
                value = float(number) if parameter["type"] == "float" else int(number)
                params[parameter["name"]] = parameter["values"][value] if "values" in parameter else value
        return params

    def unit(self, rows: Array) -> Array:
        return (self._warp(rows) - self._start) / self._span

    def sample(self, rng: np.random.Generator, count: int) -> Array:
        """Uniform rows, with a number for the inactive parameters too."""
        # Half a step beyond each bound gives the end levels their full share.
        low, high = (self._warp(bound) for bound in (self._low - self._whole / 2, self._high + self._whole / 2))
        warped = rng.uniform(low, high, (count, len(self.parameters)))
        rows = np.exp(warped, out=warped.copy(), where=self._log)
        return np.clip(np.where(self._whole, rows.round(), rows), self._low, self._high)

    def differences(self, units: Array, others: Array) -> Array:
        """By parameter: 1 for another category, the gap on the unit scale for a number, 0 if either is inactive."""
        gaps = np.nan_to_num(np.abs(units - others), copy=False)
        return np.where(self.categorical, gaps > 0, gaps)

    def _warp(self, rows: Array) -> Array:
        return np.log(rows, out=rows.copy(), where=self._log)
