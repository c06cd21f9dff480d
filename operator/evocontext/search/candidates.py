"""The pool from which a surrogate picks: fresh points, and offspring of the best."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocontext.search.cube import Array, Cube
from evocontext.search.genetic import crossover, draw_parents, mutate

_ELITE = 8


class Offspring(NamedTuple):
    rows: Array
    parents: NDArray[np.intp]
    """Two places in the elite for each row."""


def fresh(cube: Cube, count: int, rng: np.random.Generator) -> Array:
    """Stretched a little past the bounds and clipped, since an optimum often lies exactly on one."""
    rows = cube.sample(count, rng)
    return cube.snap(np.where(cube.strides < 0.02, rows * 1.1 - 0.05, rows))


def offspring(
    cube: Cube, ranked: Array, count: int, rng: np.random.Generator, sigma: float = 0.2, crossover_rate: float = 0.2
) -> Offspring:
    """`ranked` is best first. Each child has its own rate and size of mutation, so that some suit any surface."""
    elite = cube.filled(ranked[:_ELITE], rng)
    parents = draw_parents(np.geomspace(1, 0.55 ** (len(elite) - 1), len(elite)), count, rng)
    children, _ = crossover(elite[parents[:, 0]], elite[parents[:, 1]], crossover_rate, rng)
    rates = np.maximum(rng.uniform(0, 0.8, (count, 1)), 1.5 / cube.size)
    sigmas = np.maximum(sigma * np.exp(rng.normal(0, 0.8, (count, 1))), 0.8 * cube.strides)
    return Offspring(mutate(children, cube, rates, sigmas, rng), parents)
