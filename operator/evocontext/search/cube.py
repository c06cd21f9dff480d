"""Many configurations at once: a row each, on the unit scale, with NaN for an inactive parameter."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evocontext.api.parameters import MAX_VALUES
from evocontext.api.scalars import Params, Value
from evocontext.search.space import Space

Array = NDArray[np.float64]


class Cube:
    def __init__(self, space: Space) -> None:
        self._space = space
        dimensions = list(space.dimensions.values())
        places = {name: place for place, name in enumerate(space.dimensions)}
        self.size = len(dimensions)
        self.ordered = np.array([dimension.ordered for dimension in dimensions])
        # The distance from one level to the next; 0 where there are no levels.
        self.strides = np.array([1 / max(d.count - 1, 1) if d.count else 0 for d in dimensions])
        self.counts = np.array([dimension.count or 0 for dimension in dimensions], dtype=float)
        self._levels = {
            place: np.array([dimension.to_unit(value) for value in dimension])
            for place, dimension in enumerate(dimensions)
            if 0 < (dimension.count or 0) <= MAX_VALUES
        }
        self._even = np.array([not d.parameter.log for d in dimensions]) & (self.counts > 0)
        self._conditions = [
            (places[child.parameter.name], places[name], np.array([*map(space.dimensions[name].to_unit, wanted)]))
            for child in space.parents_first
            for name, wanted in child.parameter.when.items()
        ]

    def encode(self, points: Sequence[Params]) -> Array:
        named = self._space.dimensions.items()
        rows = [[d.to_unit(point[name]) if name in point else math.nan for name, d in named] for point in points]
        return np.array(rows).reshape(len(points), self.size)

    def decode(self, row: Array, relatives: Sequence[Params] = ()) -> Params:
        """A value that a relative has is given exactly as it is there, without rounding."""
        genome: dict[str, Value] = {}
        for (name, dimension), unit in zip(self._space.dimensions.items(), row.tolist(), strict=True):
            inherited = (dimension.read(r[name]) for r in relatives if name in r and dimension.to_unit(r[name]) == unit)
            value = next(inherited, None)
            genome[name] = dimension.from_unit(unit) if value is None else value
        return self._space.active(genome)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """Uniform rows, with a value for the inactive parameters too."""
        shares = rng.random((count, self.size))
        return self.snap(np.where(self._even, np.floor(shares * self.counts) * self.strides, shares))

    def filled(self, rows: Array, rng: np.random.Generator) -> Array:
        """Genomes: a child may switch on a parameter that is inactive in its parent, so each gets a value."""
        return np.where(np.isnan(rows), self.sample(len(rows), rng), rows) if np.isnan(rows).any() else rows

    def snap(self, rows: Array) -> Array:
        """Into the cube, and onto the nearest level."""
        rows = rows.clip(0, 1)
        for place, levels in self._levels.items():
            rows[:, place] = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, rows[:, place])]
        return rows

    def active(self, rows: Array) -> Array:
        rows = rows.copy()
        for child, parent, wanted in self._conditions:
            rows[~np.isclose(rows[:, parent, None], wanted, rtol=0).any(axis=1), child] = math.nan
        return rows

    def placed(self, rows: Array) -> Array:
        """For a kernel: an inactive number stands at the centre, and an inactive category is one more category."""
        return np.where(np.isnan(rows), np.where(self.ordered, 0.5, -1), rows)

    def gaps(self, these: Array, those: Array) -> Array:
        """For each pair and parameter: 1 for another category, the difference for a number, 0 if either is inactive."""
        gaps = np.nan_to_num(np.abs(these[:, None] - those[None]), copy=False)
        return np.where(self.ordered, gaps, gaps > 0)

    def distances(self, these: Array, those: Array) -> Array:
        distances: Array = self.gaps(these, those).mean(axis=2)
        return distances
