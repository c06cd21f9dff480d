"""Selection, crossover and mutation, as in EvoContext (Electronics 14(11), 2253, 2025).

A genome has a value for every parameter, active or not, so that a child can switch one on.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evocontext.api.scalars import Params, Value, same_value
from evocontext.search.dimensions import Dimension
from evocontext.search.space import Space


def selection_probabilities(values: Sequence[float], sign: int) -> NDArray[np.float64]:
    """Proportional to fitness: the score itself, the inverse of a loss, or else the lead over the worst."""
    scores = np.array(values) / (np.abs(values).max() or 1)
    if scores.min() > 0:
        fitness = scores if sign > 0 else scores.min() / scores
    else:
        lead = sign * scores - (sign * scores).min()
        fitness = lead / (lead.max() or 1) + 1 / len(scores)
    # The floor keeps a second parent within reach of scores that span hundreds of decades.
    fitness = np.maximum(fitness, 1e-12)
    probabilities: NDArray[np.float64] = fitness / fitness.sum()
    return probabilities


def draw_parents(probabilities: NDArray[np.float64], rng: np.random.Generator) -> tuple[int, int]:
    """Two different ones, unless there is only one."""
    first, second = rng.choice(len(probabilities), size=2, replace=len(probabilities) == 1, p=probabilities)
    return int(first), int(second)


def genome_of(params: Params, space: Space, rng: np.random.Generator) -> Params:
    """What is inactive, or outside a space that has been edited, is drawn at random."""
    genes = {name: dimension.read(params.get(name)) for name, dimension in space.dimensions.items()}
    return {
        name: space.dimensions[name].quantile(rng.random()) if gene is None else gene for name, gene in genes.items()
    }


def crossover(first: Params, second: Params, rate: float, rng: np.random.Generator) -> tuple[Params, Params]:
    swapped = [name for name in first if rng.random() < rate]
    return first | {name: second[name] for name in swapped}, second | {name: first[name] for name in swapped}


def mutate(genome: Params, space: Space, rate: float, sigma: float, rng: np.random.Generator) -> Params:
    return {
        name: _mutated(gene, space.dimensions[name], sigma, rng) if rng.random() < rate else gene
        for name, gene in genome.items()
    }


def _mutated(gene: Value, dimension: Dimension, sigma: float, rng: np.random.Generator) -> Value:
    if dimension.ordered:
        return dimension.from_unit(dimension.to_unit(gene) + rng.normal(0, sigma))
    others = [value for value in dimension if not same_value(value, gene)]
    return others[rng.integers(len(others))] if others else gene
