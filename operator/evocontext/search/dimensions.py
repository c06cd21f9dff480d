"""One parameter's values, and their places on the unit scale."""

import math
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import groupby

from evocontext.api.parameters import Parameter
from evocontext.api.scalars import Value, as_text, is_number, same_value

# A float without a step is rounded to a hundred-thousandth of its range, which people and models can read.
_DIGITS = 5


def _clip(unit: float) -> float:
    return min(max(unit, 0.0), 1.0)


def _as_number(raw: object) -> float | None:
    if isinstance(raw, str | int | float) and not isinstance(raw, bool):
        with suppress(ValueError, OverflowError):
            return float(raw)
    return None


class Range:
    """A float or an int."""

    ordered = True

    def __init__(self, parameter: Parameter) -> None:
        assert parameter.min is not None and parameter.max is not None
        self.parameter = parameter
        self._low = parameter.min
        self._high = self._declared_high = parameter.max
        self._type = int if parameter.type == "int" else float
        # Decimals, so that three steps of 0.1 are 0.3.
        self._origin = Decimal(repr(self._low))
        self._step = Decimal(repr(parameter.step or 1)) if parameter.step or self._type is int else None
        self.count = 1 if self._low == self._high else None
        if self._step:
            self.count = int((Decimal(repr(self._high)) - self._origin) / self._step + Decimal("1e-9")) + 1
            self._high = float(self._level(self.count - 1))
        self._start = self._warp(self._low)
        self._span = self._warp(self._high) - self._start

    def to_unit(self, value: Value) -> float:
        inside = min(max(float(value), self._low), self._high)
        return (self._warp(inside) - self._start) / self._span if self._span else 0.5

    def from_unit(self, unit: float) -> Value:
        if unit <= 0 or unit >= 1 or not self._span:
            return self._type(self._high if unit >= 1 else self._low)
        warped = self._start + unit * self._span
        value = math.exp(warped) if self.parameter.log else warped
        if self._step:
            return self._nearest_level(value)
        resolution = math.log10(self._span) + (math.log10(value) if self.parameter.log else 0)
        rounded = round(value, _DIGITS - math.floor(resolution))
        return min(max(rounded, self._low), self._high) + 0.0

    def quantile(self, share: float) -> Value:
        """Uniform shares give uniform values, in which the end levels count as much as the others."""
        if self._step and self.count and not self.parameter.log:
            return self._level(min(int(share * self.count), self.count - 1))
        return self.from_unit(share)

    def __iter__(self) -> Iterator[Value]:
        if self._step and self.count:
            return map(self._level, range(self.count))
        steps = 10**_DIGITS if self._span else 1
        return (value for value, _ in groupby(self.from_unit(index / steps) for index in range(steps + 1)))

    def read(self, raw: object) -> Value | None:
        """The value that `raw` means, moved to the nearest step; None if it is outside the range."""
        number = _as_number(raw)
        if number is None or not self._low <= number <= self._declared_high:
            return None
        return self._nearest_level(number) if self._step else number + 0.0

    def restore(self, stored: Value) -> Value:
        return self._type(stored)

    def _warp(self, value: float) -> float:
        return math.log(value) if self.parameter.log else value

    def _level(self, index: int) -> Value:
        assert self._step
        return self._type(min(float(self._origin + index * self._step), self._high)) + 0

    def _nearest_level(self, value: float) -> Value:
        assert self._step and self.count
        return self._level(min(max(round((Decimal(repr(value)) - self._origin) / self._step), 0), self.count - 1))


class Choice:
    """An ordinal or a categorical."""

    def __init__(self, parameter: Parameter) -> None:
        assert parameter.values
        self.parameter = parameter
        self.ordered = parameter.type == "ordinal"
        self.count = len(parameter.values)
        self._values = parameter.values
        self._places = {as_text(value): place for place, value in enumerate(self._values)}

    def to_unit(self, value: Value) -> float:
        """NaN for a value that an edit has removed."""
        return self._places.get(as_text(value), math.nan) / max(self.count - 1, 1)

    def from_unit(self, unit: float) -> Value:
        return self._values[round(_clip(unit) * (self.count - 1))]

    def quantile(self, share: float) -> Value:
        return self._values[min(int(share * self.count), self.count - 1)]

    def __iter__(self) -> Iterator[Value]:
        return iter(self._values)

    def read(self, raw: object) -> Value | None:
        """The choice that `raw` means, be it "32" for 32 or "Adam" for adam; None if there is none."""
        if not isinstance(raw, str | int | float):
            return None
        text, number = as_text(raw), _as_number(raw)
        if text in self._places:
            return self._values[self._places[text]]
        alike = [
            value
            for value in self._values
            if (value == number if is_number(value) else as_text(value).lower() == text.strip().lower())
        ]
        return alike[0] if len(alike) == 1 else None

    def restore(self, stored: Value) -> Value:
        return next((value for value in self._values if same_value(value, stored)), stored)


Dimension = Range | Choice


def dimension_of(parameter: Parameter) -> Dimension:
    return Range(parameter) if parameter.is_range else Choice(parameter)
