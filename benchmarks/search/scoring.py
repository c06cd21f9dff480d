"""Suite scores and their uncertainty. Regrets come as an array with a row per task and a column per seed."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from benchmarks.search.space import Array

# Keeps a task that is solved every time from sending the geometric mean to zero.
FLOOR = 0.02


class Difference(NamedTuple):
    """A suite score less the baseline's, and the half-widths of its paired 95% intervals."""

    value: float
    over_seeds: float
    """For these very tasks."""
    over_tasks: float
    """For other tasks like them."""


def suite_score(regrets: Array) -> float:
    return float(np.exp(np.log(regrets.mean(axis=1) + FLOOR).mean()) - FLOOR)


def difference(regrets: Array, baseline: Array) -> Difference:
    """By the delta method: near the measured means, a suite score is linear in each regret and in each task's log."""
    tasks, seeds = regrets.shape
    by_run, by_task = np.zeros((tasks, seeds)), np.zeros(tasks)
    for sign, side in ((1, regrets), (-1, baseline)):
        means, level = side.mean(axis=1) + FLOOR, suite_score(side) + FLOOR
        by_run += sign * level * side / means[:, None]
        by_task += sign * level * np.log(means)
    over_seeds = over_tasks = math.nan
    if seeds > 1:
        over_seeds = stdtrit(tasks * (seeds - 1), 0.975) * np.sqrt(by_run.var(axis=1, ddof=1).sum() / seeds) / tasks
    if tasks > 1:
        over_tasks = stdtrit(tasks - 1, 0.975) * by_task.std(ddof=1) / np.sqrt(tasks)
    return Difference(suite_score(regrets) - suite_score(baseline), float(over_seeds), float(over_tasks))


def welch(regrets: Array, baseline: Array) -> float:
    """The two-sided p-value of Welch's t-test, in which each seed's own suite score is one repeat."""
    repeats = [np.array([suite_score(seed[:, None]) for seed in side.T]) for side in (regrets, baseline)]
    if min(map(len, repeats)) < 2 or not any(np.ptp(side) for side in repeats):
        return math.nan
    variances = np.array([side.var(ddof=1) / len(side) for side in repeats])
    freedom = variances.sum() ** 2 / (variances**2 / [len(side) - 1 for side in repeats]).sum()
    return float(2 * stdtr(freedom, -abs(repeats[0].mean() - repeats[1].mean()) / np.sqrt(variances.sum())))
