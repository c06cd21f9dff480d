"""From a study's results to a Gaussian process's rows and targets, and from candidates to their worth."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evocontext.search.acquisition import Acquisition
from evocontext.search.cube import Array, Cube
from evocontext.search.kernels import CombinedKernel, Kernel, Pairs
from evocontext.search.process import Observations, Process
from evocontext.search.transfer import Transfer

Appraiser = Callable[[Array], Array]

# Extremes are a little less likely to be good than the middle. Results overrule this quickly.
_EDGE_PENALTY = 0.22


def warped(scores: Array) -> Array:
    """Higher is better. Gaps to the best go on a logarithmic scale, so that a few disasters do not drown the rest."""
    scaled = scores / (np.abs(scores).max() or 1)
    gaps = scaled.max() - scaled
    if not gaps.any():
        return np.zeros(len(scores))
    logs = -np.log(gaps + 1.3 * np.median(gaps[gaps > 0]))
    targets: Array = (logs - logs.mean()) / logs.std()
    return targets


class Evidence(NamedTuple):
    """Rows of a Cube."""

    results: Array
    scores: Array
    failed: Array
    running: Array


@dataclass(frozen=True)
class Surrogate:
    cube: Cube
    evidence: Evidence
    transfer: Transfer | None

    def observations(self, kernel: Kernel) -> Observations:
        """A failed trial counts as a little worse than the worst result."""
        targets = warped(self.evidence.scores)
        targets = np.append(targets, np.full(len(self.evidence.failed), targets.min() - 0.5))
        if self.transfer:
            kernel = CombinedKernel("+", kernel, self.transfer.kernel)
        return Observations(kernel, self.cube.ordered, self._finished, targets - self._expected(self._finished))

    def inputs(self, rows: Array) -> Array:
        placed = self.cube.placed(rows)
        return np.hstack([placed, self.transfer.features(placed)]) if self.transfer else placed

    def appraiser(
        self, process: Process, acquisition: Acquisition, boldness: float = 1, spacing: float = 0
    ) -> Appraiser:
        """`boldness` widens the deviation. A candidate within `spacing` of a trial is chosen only as a last resort."""
        known = self._finished
        if len(self.evidence.running):
            running = self.inputs(self.evidence.running)
            process, known = process.believing(running), np.vstack([known, running])
        # The best is what the process believes of the trials, which discounts a lucky one.
        best = process.weights @ (process.predict(known)[0] + self._expected(known)).max(axis=1)

        def worth(rows: Array) -> Array:
            inputs = self.inputs(rows)
            means, deviations = process.predict(inputs)
            mean = process.weights @ means
            # Where the draws disagree, that is doubt too.
            deviation = np.sqrt(process.weights @ (np.square(boldness * deviations) + np.square(means - mean)))
            gain = acquisition(mean + self._expected(inputs), deviation, best) * self._chance_of_success(rows)
            squares = Pairs(self.cube.ordered, inputs, known).squares.sum(axis=0).reshape(len(rows), -1)
            return np.where(squares.min(axis=1) >= spacing**2, gain, gain / 1000)

        return worth

    @cached_property
    def _finished(self) -> Array:
        return self.inputs(np.vstack([self.evidence.results, self.evidence.failed]))

    def _expected(self, inputs: Array) -> Array:
        offsets = 2 * inputs[:, : self.cube.size][:, self.cube.ordered] - 1
        expected: Array = -_EDGE_PENALTY * (np.square(offsets) - 0.4).sum(axis=1) / np.sqrt(self.cube.size)
        return expected + self.transfer.expected(inputs[:, self.cube.size :]) if self.transfer else expected

    def _chance_of_success(self, rows: Array) -> Array | float:
        if not len(self.evidence.failed):
            return 1
        to_failure, to_result = (
            self.cube.distances(rows, others).min(axis=1) ** 4
            for others in (self.evidence.failed, self.evidence.results)
        )
        chance: Array = to_failure / (to_failure + to_result + 1e-30)
        return chance
