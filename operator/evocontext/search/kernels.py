"""Covariance functions. Each is computed for many draws of its hyperparameters at once.

A draw is a row of numbers that are standard normal under the prior, so that every kernel is fitted by the same code.
"""

from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from evocontext.api.kernel_grammar import Combination, Expression
from evocontext.search.cube import Array

# Single precision doubles the speed of the exponentials, which is where the time goes.
Singles = NDArray[np.float32]


class Pairs:
    """What kernels need to know of every pair of rows from two sets, a column for each pair.

    The first columns of a row are its parameters. Any others are features, which only `FeatureKernel` reads.
    """

    def __init__(self, ordered: NDArray[np.bool_], these: Array, those: Array | None) -> None:
        """Without `those`, each row is paired with itself alone."""
        self._ordered = ordered
        self._these = these.T.astype(np.float32)[:, :, None]
        self._those = self._these if those is None else those.T.astype(np.float32)[:, None, :]
        self.shape = len(these), 1 if those is None else len(those)

    @cached_property
    def gaps(self) -> Singles:
        """By parameter: the distance on the unit scale, or 1 between two categories."""
        size = len(self._ordered)
        gaps: Singles = np.abs(self._these[:size] - self._those[:size]).reshape(size, -1)
        gaps[~self._ordered] = gaps[~self._ordered] > 0
        return gaps

    @cached_property
    def squares(self) -> Singles:
        return np.square(self.gaps)

    @cached_property
    def products(self) -> Singles:
        """By parameter: the product of the offsets from the centre, or 1 for the same category."""
        size = len(self._ordered)
        products: Singles = ((2 * self._these[:size] - 1) * (2 * self._those[:size] - 1)).reshape(size, -1)
        products[~self._ordered] = 1 - self.gaps[~self._ordered]
        return products

    @cached_property
    def likeness(self) -> Singles:
        """By parameter: a Matérn 5/2 kernel of that parameter alone."""
        return _matern52(self.squares / np.float32(0.6**2))

    @cached_property
    def feature_products(self) -> Singles:
        size = len(self._ordered)
        return (self._these[size:] * self._those[size:]).reshape(-1, self.shape[0] * self.shape[1])


class Kernel(Protocol):
    size: int
    """The numbers in one draw."""

    def __call__(self, draws: Singles, pairs: Pairs) -> Singles:
        """A row for each draw, and a column for each pair."""


def _relevance(draws: Singles) -> Singles:
    """Inverse squared length scales. Surfaces are expected to be smooth: the median scale is 0.6 √d."""
    relevance: Singles = np.exp(-2 * 0.85 * draws) / np.float32(0.6**2 * draws.shape[1])
    return relevance


def _matern52(squares: Singles) -> Singles:
    root = np.sqrt(5 * squares)
    values: Singles = (1 + root + squares * np.float32(5 / 3)) * np.exp(-root)
    return values


class BaseKernel:
    """One of the grammar's six, with a scale for each parameter and an amplitude."""

    def __init__(self, name: str, parameters: int) -> None:
        self._name, self._parameters = name, parameters
        self.size = parameters + 1 + (name in ("PER", "RQ"))

    def __call__(self, draws: Singles, pairs: Pairs) -> Singles:
        # The last column is PER's period or RQ's shape.
        amplitude, shape = np.exp(draws[:, self._parameters, None]), np.exp(draws[:, -1:])
        values: Singles = amplitude * self._correlation(_relevance(draws[:, : self._parameters]), shape, pairs)
        return values

    def _correlation(self, relevance: Singles, shape: Singles, pairs: Pairs) -> Singles:
        values: Singles
        match self._name:
            case "LIN":
                values = relevance @ pairs.products / 4 + 1
            case "PER":
                waves = np.sin(np.float32(np.pi) / shape[:, :, None] * pairs.gaps) ** 2
                values = np.exp(-2 * (relevance[:, None] @ waves)[:, 0])
            case "SE":
                values = np.exp(-(relevance @ pairs.squares) / 2)
            case "RQ":
                values = np.exp(-shape * np.log1p(relevance @ pairs.squares / (2 * shape)))
            case "M3":
                root = np.sqrt(3 * relevance @ pairs.squares)
                values = (1 + root) * np.exp(-root)
            case _:
                values = _matern52(relevance @ pairs.squares)
        return values


class CombinedKernel:
    def __init__(self, operator: str, left: Kernel, right: Kernel) -> None:
        self._operator, self._left, self._right = operator, left, right
        self.size = left.size + right.size

    def __call__(self, draws: Singles, pairs: Pairs) -> Singles:
        left, right = self._left(draws[:, : self._left.size], pairs), self._right(draws[:, self._left.size :], pairs)
        return left + right if self._operator == "+" else left * right


class TuningKernel:
    """The default. Most of a score is a sum of each parameter's own effect; a Matérn 5/2 holds the interactions."""

    def __init__(self, parameters: int) -> None:
        self.size = parameters + 1

    def __call__(self, draws: Singles, pairs: Pairs) -> Singles:
        relevance = _relevance(draws[:, :-1])
        own_effects = 2 * np.exp(draws[:, -1:]) * relevance / relevance.sum(axis=1, keepdims=True)
        values: Singles = _matern52(relevance @ pairs.squares) + own_effects @ pairs.likeness
        return values


class FeatureKernel:
    """Linear in the features: their weights, with the given spreads, are learnt from the results."""

    size = 1

    def __init__(self, spreads: Array) -> None:
        self._variances = np.square(spreads, dtype=np.float32)

    def __call__(self, draws: Singles, pairs: Pairs) -> Singles:
        values: Singles = np.exp(draws) * (self._variances @ pairs.feature_products)
        return values


def kernel_of(expression: Expression, parameters: int) -> Kernel:
    if isinstance(expression, Combination):
        left, right = (kernel_of(side, parameters) for side in (expression.left, expression.right))
        return CombinedKernel(expression.operator, left, right)
    return BaseKernel(expression, parameters)
