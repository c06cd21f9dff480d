"""Random surfaces shaped like those of hyperparameters, for research that leaves the scored tasks unseen."""

from functools import cached_property, partial

import numpy as np

from benchmarks.search.space import Array, Json, Space
from benchmarks.search.synthetic import Formula
from benchmarks.search.tables import Table
from benchmarks.search.task import Family, rng_of

_TASKS_PER_FAMILY = 4
_SCATTERED_ROWS = 3000
# Each family's numbers of ordinals, categoricals and ranges.
_SHAPES = {
    "ordinal": [(4, 0, 0), (5, 0, 0), (5, 0, 0), (6, 0, 0)],
    "mixed": [(4, 2, 0), (5, 2, 0), (5, 3, 0), (3, 4, 0)],
    "categorical": [(0, 6, 0), (0, 8, 0)],
    "scattered": [(0, 0, 5), (0, 2, 4), (0, 0, 9)],
    "continuous": [(0, 0, 3), (1, 1, 6), (0, 0, 20)],
}


class Landscape:
    """Lopsided bowls of uneven importance, diagonal valleys, interacting choices, perhaps a cliff and a plateau."""

    def __init__(self, family: Family, title: str) -> None:
        self._space, self._name, self._title = family.space, family.name, title

    def __call__(self, units: Array) -> Array:
        space, shape = self._space, self._shape
        offsets = units - shape["optimum"]
        bowls = (2 * np.abs(offsets)) ** shape["powers"] * np.where(offsets > 0, shape["lean"], 1 / shape["lean"])
        for place in np.flatnonzero(space.categorical):
            level = (units[:, place] * (space.levels[place] - 1)).round().astype(int)
            bowls[:, place] = shape["penalties"][place, level] * ~np.isclose(offsets[:, place], 0)
        weights = shape["importance"] / shape["importance"].sum()
        leading = np.argsort(-weights)[:4]
        loss = bowls @ weights
        for first, second, slope in zip(leading, leading[1:], shape["slopes"], strict=False):
            if space.categorical[[first, second]].any():
                # Two poor choices together are worse, or less bad, than their sum.
                pair = weights[[first, second]] * bowls[:, [first, second]]
                loss += np.clip(slope, -1, 2) * pair.min(axis=1)
            else:
                loss += 4 * weights[second] * (offsets[:, first] + slope * offsets[:, second]) ** 2
        if shape["cliff"] < 0.45:
            loss += 3 * (offsets[:, leading[0]] > shape["cliff"]) * ~space.categorical[leading[0]]
        return [loss, 1 - np.exp(-2 * loss), np.expm1(np.minimum(loss, 5))][shape["tail"]]

    @cached_property
    def _shape(self) -> Json:
        """A family's tasks vary about one shape, so that a history helps without giving the answer."""
        shared, own, size = rng_of(self._name), rng_of(self._name, self._title), len(self._space.parameters)
        spread, steps = shared.uniform(0.05, 0.25), np.maximum(np.array(self._space.levels) - 1, 0)
        optimum = np.clip(shared.uniform(-0.1, 1.1, size) + own.normal(0, spread, size), 0, 1)
        return {
            "optimum": np.where(steps > 0, (optimum * steps).round() / np.maximum(steps, 1), optimum),
            "importance": np.exp(shared.normal(0, 0.8 + size / 25, size) + own.normal(0, 0.4, size)),
            "powers": shared.uniform(1.2, 2.6, size),
            "lean": np.exp(shared.normal(0, 0.6, size)),
            "penalties": shared.exponential(0.6, (size, 5)) * np.exp(own.normal(0, 0.4, (size, 5))),
            "slopes": shared.normal(0, 1, 3),
            "cliff": shared.uniform(0.1, 0.8),
            "tail": shared.integers(3),
        }


def landscape_families() -> list[Family]:
    families = []
    for kind, shapes in _SHAPES.items():
        for number, counts in enumerate(shapes):
            name = f"{kind}-{number}"
            family = Family(name, Space(_parameters(rng_of("space", name), *counts)))
            for title in map(str, range(_TASKS_PER_FAMILY)):
                surface = Landscape(family, title)
                family.tasks.append(
                    Formula(family, title, "tuning", surface=surface)
                    if kind == "continuous"
                    else Table(family, title, "tuning", load=partial(_measure, family, title, surface))
                )
            families.append(family)
    return families


def _parameters(rng: np.random.Generator, ordinals: int, categoricals: int, ranges: int) -> list[Json]:
    most_levels = 11 if ordinals + categoricals < 6 else 8
    kinds: list[Json] = [
        *({"type": "ordinal", "values": [2**k for k in range(n)]} for n in rng.integers(3, most_levels, ordinals)),
        *({"type": "categorical", "values": list("abcde"[:n])} for n in rng.integers(2, 6, categoricals)),
        *({"type": "float", "min": 0.001, "max": 1, "log": bool(log)} for log in rng.integers(2, size=ranges)),
    ]
    return [{"name": f"p{place}", **kind} for place, kind in enumerate(kinds)]


def _measure(family: Family, title: str, surface: Landscape) -> Array:
    """Like a real table, each row keeps the luck of its one measurement."""
    rng, space = rng_of("table", family.name, title), family.space
    if all(space.levels):
        rows = np.indices(space.levels, dtype=float).reshape(len(space.levels), -1).T
    else:
        rows = space.sample(rng, _SCATTERED_ROWS)
    losses = surface(space.unit(rows))
    luck = rng.uniform(0.02, 0.12) * (losses + np.quantile(losses, 0.05)) * rng.normal(size=len(rows))
    return np.column_stack([rows, losses + luck])
