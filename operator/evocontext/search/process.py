"""A Gaussian process, as a mixture over draws of its hyperparameters.

With a dozen results, no single fitted length scale deserves trust. So many are drawn from the prior and weighed by
their evidence. The level and the amplitude are integrated out. Symbols follow Rasmussen and Williams (2006), 2.1.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from evocontext.search.cube import Array
from evocontext.search.kernels import Kernel, Pairs

_LEVEL_VARIANCE = 4.0
_PRIOR_SQUARES = 2.0
_KEPT_DRAWS = 10
# Below this many rows the prior is covered well enough by new draws, and a carried fit grows too sure of itself.
_CHAIN_FROM = 30
# Matrix entries per round of draws, which caps the cost of a fit as results accumulate.
_ENTRIES = 120_000


@dataclass(frozen=True)
class Observations:
    kernel: Kernel
    ordered: NDArray[np.bool_]
    rows: Array
    targets: Array
    """Of about unit variance."""
    noise: float = 0.012
    """The median of the prior on the noise's variance. A draw's first number is its deviation from that."""

    @property
    def size(self) -> int:
        return 1 + self.kernel.size

    def covariance(self, draws: Array, pairs: Pairs) -> Array:
        values = self.kernel(draws[:, 1:].astype(np.float32), pairs).astype(np.float64)
        return values.reshape(len(draws), *pairs.shape) + _LEVEL_VARIANCE

    def noisy_covariance(self, draws: Array) -> Array:
        k, diagonal = self.covariance(draws, self._pairs), np.arange(len(self.rows))
        # The jitter covers the kernel's single precision.
        jitter = 2e-5 * k[:, diagonal, diagonal].max(axis=1, keepdims=True)
        k[:, diagonal, diagonal] += self.noise * np.exp(1.5 * draws[:, :1]) + jitter
        return k

    def log_evidence(self, draws: Array) -> Array:
        """Up to a constant that depends only on the number of rows."""
        n, diagonal = len(self.rows), np.arange(len(self.rows))
        # With y as a last row, the Cholesky factor's last row is L⁻¹y, and no solve is needed.
        bordered = np.zeros((len(draws), n + 1, n + 1))
        bordered[:, :n, :n], bordered[:, n, :n], bordered[:, n, n] = self.noisy_covariance(draws), self.targets, 1e15
        factor = np.linalg.cholesky(bordered)
        squares = np.square(factor[:, n, :n]).sum(axis=1) + _PRIOR_SQUARES
        evidence: Array = -np.log(factor[:, diagonal, diagonal]).sum(axis=1) - n / 2 * np.log(squares)
        return evidence

    def draws_per_round(self) -> int:
        return min(max(_ENTRIES // len(self.rows) ** 2, 8), 128)

    @cached_property
    def _pairs(self) -> Pairs:
        return Pairs(self.ordered, self.rows, self.rows)


@dataclass(frozen=True)
class Process:
    seen: Observations
    draws: Array
    """The likeliest first."""
    weights: Array
    guessed: Array | None = None
    """For each draw, the targets of the last rows of `seen`, which have none of their own."""

    def predict(self, rows: Array) -> tuple[Array, Array]:
        """Means and standard deviations: a row for each draw, and a column for each of `rows`."""
        v = self._whitener @ self.seen.covariance(self.draws, Pairs(self.seen.ordered, self.seen.rows, rows))
        prior = self.seen.covariance(self.draws, Pairs(self.seen.ordered, rows, None))[:, :, 0]
        amplitude = (np.square(self._whitened).sum(axis=1, keepdims=True) + _PRIOR_SQUARES) / len(self.seen.targets)
        variance = np.maximum(prior - np.einsum("pij,pij->pj", v, v), 1e-9) * amplitude
        return (self._whitened[:, None] @ v)[:, 0], np.sqrt(variance)

    def mean(self, rows: Array) -> Array:
        """Over all draws. Much cheaper than `predict`."""
        k = self.seen.covariance(self.draws, Pairs(self.seen.ordered, self.seen.rows, rows))
        mean: Array = self.weights @ (self._whitened[:, None] @ self._whitener @ k)[:, 0]
        return mean

    def believing(self, rows: Array) -> Self:
        """As if `rows` had turned out as expected, so that running trials are not proposed again in effect."""
        seen = replace(self.seen, rows=np.vstack([self.seen.rows, rows]))
        return replace(self, seen=seen, guessed=self.predict(rows)[0])

    @cached_property
    def _whitener(self) -> Array:
        # On a copy, whose pairs are not kept: they are large, and a history's processes last as long as the study.
        return np.linalg.inv(np.linalg.cholesky(replace(self.seen).noisy_covariance(self.draws)))

    @cached_property
    def _whitened(self) -> Array:
        targets = np.tile(self.seen.targets, (len(self.draws), 1))
        y = targets if self.guessed is None else np.hstack([targets, self.guessed])
        return (self._whitener @ y[:, :, None])[:, :, 0]


def averaged(seen: Observations, rng: np.random.Generator, start: Array | None = None) -> Process:
    """Half of the draws are new, and half are steps from `start`, which carries the fit from one trial to the next."""
    count = seen.draws_per_round()
    draws = rng.normal(size=(count, seen.size))
    if start is not None and len(start) == seen.size and len(seen.rows) >= _CHAIN_FROM:
        # Where few draws are affordable, a new one has no chance against a fitted one.
        near = count // 2 if count > 32 else count - 2
        draws[:near] = _steps(start, near, rng)
    evidence = seen.log_evidence(draws)
    chances = np.exp(evidence - evidence.max())
    kept = min(_KEPT_DRAWS, count // 4)
    chosen = np.searchsorted(np.cumsum(chances / chances.sum()), (rng.random() + np.arange(kept)) / kept)
    places, times = np.unique(chosen.clip(max=count - 1), return_counts=True)
    order = np.argsort(-evidence[places])
    return Process(seen, draws[places[order]], times[order] / kept)


def most_likely(seen: Observations, rng: np.random.Generator, rounds: int = 4) -> tuple[Process, float]:
    """Maximum likelihood by a short stochastic search. Also gives the log evidence."""
    count = min(seen.draws_per_round(), 24)
    draws = rng.normal(size=(count, seen.size))
    draws[0] = 0
    for _ in range(rounds):
        evidence = seen.log_evidence(draws)
        best = draws[evidence.argmax()]
        draws = _steps(best, count, rng)
    return Process(replace(seen), best[None], np.ones(1)), float(evidence.max())


def _steps(start: Array, count: int, rng: np.random.Generator) -> Array:
    """Moves that leave the prior as it is (preconditioned Crank-Nicolson), of many sizes. The first stays put."""
    moving = rng.random((count, len(start))) < rng.uniform(0.1, 0.7, (count, 1))
    moving[0] = False
    size = rng.uniform(0.3, 0.9, (count, 1))
    return np.where(moving, np.sqrt(1 - size**2) * start + size * rng.normal(size=moving.shape), start)


def best_and_others(scores: Array, limit: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """A process costs n³. Past the limit it is given the best results, and as many others drawn at random."""
    order = np.argsort(-scores, kind="stable")
    if len(order) <= limit:
        return order
    return np.concatenate([order[: limit // 2], rng.choice(order[limit // 2 :], limit - limit // 2, replace=False)])
