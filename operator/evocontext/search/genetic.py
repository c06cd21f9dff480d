"""Selection, crossover and mutation, as in EvoContext (Electronics 14(11), 2253, 2025). A genome is a row of a Cube."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evocontext.search.cube import Array, Cube


def selection_probabilities(values: Sequence[float], sign: int) -> Array:
    """Proportional to fitness: the score itself, the inverse of a loss, or else the lead over the worst."""
    scores = np.array(values) / (np.abs(values).max() or 1)
    if scores.min() > 0:
        fitness = scores if sign > 0 else scores.min() / scores
    else:
        lead = sign * scores - (sign * scores).min()
        fitness = lead / (lead.max() or 1) + 1 / len(scores)
    # The floor keeps a second parent within reach of scores that span hundreds of decades.
    fitness = np.maximum(fitness, 1e-12)
    probabilities: Array = fitness / fitness.sum()
    return probabilities


def draw_parents(probabilities: Array, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """`count` pairs, each of two different parents unless there is only one."""
    # The two that come first in a race of exponential clocks are a draw without replacement.
    arrivals = rng.exponential(size=(count, len(probabilities))) / probabilities
    return np.argsort(arrivals, axis=1)[:, [0, min(1, len(probabilities) - 1)]]


def crossover(first: Array, second: Array, rate: float, rng: np.random.Generator) -> tuple[Array, Array]:
    swapped = rng.random(first.shape) < rate
    return np.where(swapped, second, first), np.where(swapped, first, second)


def mutate(genomes: Array, cube: Cube, rate: float | Array, sigma: float | Array, rng: np.random.Generator) -> Array:
    """A number gets normal noise, and a category becomes a different one."""
    noisy = genomes + sigma * rng.normal(size=genomes.shape)
    counts = np.where(cube.ordered, 1, cube.counts)
    shifts = 1 + np.floor(rng.random(genomes.shape) * (counts - 1))
    others = (np.round(genomes * (counts - 1)) + shifts) % counts * cube.strides
    return cube.snap(np.where(rng.random(genomes.shape) < rate, np.where(cube.ordered, noisy, others), genomes))
