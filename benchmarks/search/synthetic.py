"""What the tables lack: continuous, noisy, conditional and wide spaces. These are scored apart from the tables."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from benchmarks.search.space import Array, Json, Params, Space
from benchmarks.search.task import Family, Task, rng_of

Surface = Callable[[Array], Array]
"""From points in the unit cube to their losses, of which the least possible is 0."""

_TASKS_PER_FAMILY = 2
_SAMPLED_ROWS = 4000


@dataclass(eq=False)
class Formula(Task):
    surface: Surface = field(kw_only=True)
    least_loss = 0.0

    def loss(self, params: Params) -> float:
        space = self.family.space
        return float(self.surface(space.unit(space.row(params)[None]))[0])

    @cached_property
    def known(self) -> tuple[Array, Array]:
        rows = self.family.space.sample(rng_of("rows", self.name), _SAMPLED_ROWS)
        return rows, self.surface(self.family.space.unit(rows))


def branin(units: Array) -> Array:
    x, y = 15 * units[:, 0] - 5, 15 * units[:, 1]
    valley = y - 5.1 / (4 * np.pi**2) * x**2 + 5 / np.pi * x - 6
    return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * (np.cos(x) + 1)


_HARTMANN_DEPTHS = np.array([1, 1.2, 3, 3.2])
_HARTMANN_WIDTHS = np.array(
    [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]]
)
_HARTMANN_CENTRES = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)


def hartmann(units: Array) -> Array:
    wells = np.exp(-(_HARTMANN_WIDTHS * (units[:, None] - _HARTMANN_CENTRES) ** 2).sum(axis=2))
    return 3.32237 - wells @ _HARTMANN_DEPTHS


def rosenbrock(units: Array) -> Array:
    x = 3.5 * units - 2.25
    return (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)


def levy(units: Array) -> Array:
    w = 1 + (20 * units - 14) / 4
    inner = (w[:, :-1] - 1) ** 2 * (1 + 10 * np.sin(np.pi * w[:, :-1] + 1) ** 2)
    last = (w[:, -1] - 1) ** 2 * (1 + np.sin(2 * np.pi * w[:, -1]) ** 2)
    return np.sin(np.pi * w[:, 0]) ** 2 + inner.sum(axis=1) + last


def ellipsoid(units: Array) -> Array:
    """Each parameter matters four fifths as much as the one before."""
    return (units - 0.25) ** 2 @ 0.8 ** np.arange(units.shape[1])


def optimizers(units: Array) -> Array:
    """The choice decides which parameters count, and where the best learning rate lies."""
    choice, rate, decay, momentum, beta, epsilon = units.T
    sgd = 0.1 + 3 * (rate - 0.8) ** 2 + (momentum - 0.85) ** 2
    adam = 3 * (rate - 0.3) ** 2 + 2 * (beta - 0.75) ** 2 + 0.5 * (epsilon - 0.15) ** 2
    return np.choose((2 * choice).round().astype(int), [sgd, adam, 0.25 + (rate - 0.55) ** 2]) + (decay - 0.25) ** 2


def models(units: Array) -> Array:
    """The branch that is best on average does not hold the optimum."""
    model, kernel, penalty, gamma, depth, features = units.T
    svm = 2 * (penalty - 0.75) ** 2 + np.where(kernel == 1, 4 * (gamma + 0.4 * penalty - 0.5) ** 2, 0.3)
    return np.where(model == 1, 0.15 + 0.5 * (depth - 0.8) ** 2 + 0.3 * (features - 0.3) ** 2, svm)


def _number(name: str, low: float = 0, high: float = 1, **rest: object) -> Json:
    return {"name": name, "type": "float", "min": low, "max": high, **rest}


def _choice(name: str, *values: str, **rest: object) -> Json:
    return {"name": name, "type": "categorical", "values": list(values), **rest}


def _cube(size: int) -> list[Json]:
    return [_number(f"x{place}") for place in range(size)]


_OPTIMIZERS = [
    _choice("optimizer", "sgd", "adam", "adagrad"),
    _number("rate", 1e-5, 1, log=True),
    _number("decay", 1e-6, 0.1, log=True),
    _number("momentum", 0, 0.99, when={"optimizer": ["sgd"]}),
    _number("beta", 0.5, 0.999, when={"optimizer": ["adam"]}),
    _number("epsilon", 1e-9, 1e-3, log=True, when={"optimizer": ["adam"]}),
]
_MODELS = [
    _choice("model", "svm", "forest"),
    _choice("kernel", "linear", "rbf", when={"model": ["svm"]}),
    _number("penalty", 1e-3, 1e3, log=True, when={"model": ["svm"]}),
    _number("gamma", 1e-5, 10, log=True, when={"kernel": ["rbf"]}),
    _number("depth", 1, 30, type="int", when={"model": ["forest"]}),
    _number("features", 0.1, 1, when={"model": ["forest"]}),
]
# The noise is in units of regret.
_FAMILIES: dict[str, tuple[list[Json], Surface, float]] = {
    "smooth-branin": (_cube(2), branin, 0),
    "smooth-hartmann": (_cube(6), hartmann, 0),
    "smooth-rosenbrock": (_cube(4), rosenbrock, 0),
    "noisy-hartmann": (_cube(6), hartmann, 0.05),
    "noisy-levy": (_cube(4), levy, 0.2),
    "conditional-optimizers": (_OPTIMIZERS, optimizers, 0),
    "conditional-models": (_MODELS, models, 0),
    "wide-ellipsoid": (_cube(30), ellipsoid, 0),
}


def synthetic_families() -> list[Family]:
    families = []
    for name, (parameters, surface, noise) in _FAMILIES.items():
        family = Family(name, Space(parameters))
        floats = np.array([parameter["type"] == "float" for parameter in parameters])
        mirrored = floats & (rng_of(name).random(len(floats)) < 0.5)
        for title in map(str, range(_TASKS_PER_FAMILY)):
            powers = np.exp(floats * rng_of(name, title).uniform(-0.4, 0.4, len(floats)))
            bent = partial(_bent, surface, mirrored, powers)
            family.tasks.append(Formula(family, title, "synthetic", noise=noise, surface=bent))
        families.append(family)
    return families


def _bent(surface: Surface, mirrored: Array, powers: Array, units: Array) -> Array:
    """Moves the optimum by mapping the cube onto itself, so that it stays inside and keeps its value."""
    inside = np.clip(units, 0, 1)
    return surface(np.where(mirrored, 1 - inside, inside) ** powers)
