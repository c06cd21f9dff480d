"""What earlier studies say about where to look.

Scores become normal quantiles of their rank within their source, so that scales need not agree. One process learns
what the sources share, and one for each source how it differs. Their predictions are features, whose weights the new
study's results correct: a source that misleads fades, or is read in reverse.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from evocontext.search.cube import Array, Cube
from evocontext.search.kernels import FeatureKernel, TuningKernel
from evocontext.search.process import Observations, Process, best_and_others, most_likely

_MAX_SOURCES = 8
_MAX_ROWS_EACH = 100
_MAX_ROWS_POOLED = 300
_MAX_CELLS = 10_000
_ROWS_FOR_FULL_WEIGHT = 25
_SHARED_SPREAD, _OWN_SPREAD = 0.7, 0.6


class SourceRows(NamedTuple):
    rows: Array
    scores: Array
    """Higher is better."""


def normal_ranks(scores: Array) -> Array:
    ordered = np.sort(scores)
    shares = (np.searchsorted(ordered, scores, "left") + np.searchsorted(ordered, scores, "right")) / (2 * len(scores))
    quantiles: Array = scipy.special.ndtri(shares)
    return quantiles


class Transfer:
    def __init__(self, cube: Cube, sources: Sequence[SourceRows]) -> None:
        self._cube = cube
        self._sources = [SourceRows(cube.placed(source.rows), normal_ranks(source.scores)) for source in sources]

    @cached_property
    def kernel(self) -> FeatureKernel:
        return FeatureKernel(np.array([_SHARED_SPREAD, *[_OWN_SPREAD] * (len(self._processes) - 1)]))

    def features(self, placed: Array) -> Array:
        """The shared prediction, and then each source's difference from it."""
        shared, *own = (process.mean(placed) for process in self._processes)
        return np.column_stack([shared, *(prediction - shared for prediction in own)])

    def expected(self, features: Array) -> Array:
        # A handful of rows says little about the rest of the space.
        return min(sum(len(source.scores) for source in self._sources) / _ROWS_FOR_FULL_WEIGHT, 1) * features[:, 0]

    def added_cover(self, candidates: Array, chosen: Array) -> Array:
        """How well each candidate would serve the sources that `chosen` serves badly."""
        features = self.features(self._cube.placed(np.vstack([candidates, chosen])))
        views = features[:, :1] + features[:, 1:] if features.shape[1] > 1 else features
        ours, theirs = views[: len(candidates)], views[len(candidates) :]
        cover: Array = np.maximum(ours, theirs.max(axis=0, initial=-np.inf)).mean(axis=1) + 0.05 * ours.mean(axis=1)
        return cover

    @cached_property
    def _processes(self) -> list[Process]:
        # A fixed seed: the fit belongs to the history, and is the same after a restart.
        rng = np.random.default_rng(0)
        everything = SourceRows(*(np.concatenate(parts) for parts in zip(*self._sources, strict=True)))
        largest = sorted(self._sources, key=lambda source: -len(source.scores))[:_MAX_SOURCES]
        own = [self._fit(source, _MAX_ROWS_EACH, 0.05, rng) for source in largest] if len(largest) > 1 else []
        return [self._fit(everything, _MAX_ROWS_POOLED, 0.3, rng), *own]

    def _fit(self, source: SourceRows, limit: int, noise: float, rng: np.random.Generator) -> Process:
        kept = best_and_others(source.scores, min(limit, _MAX_CELLS // self._cube.size), rng)
        seen = Observations(
            TuningKernel(self._cube.size), self._cube.ordered, source.rows[kept], source.scores[kept], noise
        )
        return most_likely(seen, rng)[0]
