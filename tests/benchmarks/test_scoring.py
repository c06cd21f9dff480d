import numpy as np
import pytest
from scipy.stats import ttest_ind

from benchmarks.search.scoring import difference, suite_score, welch
from benchmarks.search.space import Space
from benchmarks.search.study import diversity, leaders


def test_the_suite_score_averages_seeds_before_the_geometric_mean() -> None:
    assert suite_score(np.array([[0.0, 0.0], [0.2, 0.4]])) == pytest.approx((0.02 * 0.32) ** 0.5 - 0.02)


def test_the_interval_over_seeds_holds_the_truth_95_times_in_100() -> None:
    rng = np.random.default_rng(0)
    ours, theirs = rng.uniform(0.02, 0.4, (2, 32, 1))
    truth = suite_score(ours) - suite_score(theirs)
    gaps = [difference(*(rng.exponential(means, (32, 10)) for means in (ours, theirs))) for _ in range(1000)]
    assert np.mean([abs(gap.value - truth) < gap.over_seeds for gap in gaps]) == pytest.approx(0.95, abs=0.025)


def test_the_interval_over_tasks_holds_the_truth_95_times_in_100() -> None:
    rng = np.random.default_rng(0)
    gaps = [difference(*rng.uniform(0.02, 0.4, (2, 32, 1))) for _ in range(1000)]
    assert np.mean([abs(gap.value) < gap.over_tasks for gap in gaps]) == pytest.approx(0.95, abs=0.025)


def test_pairing_cancels_the_luck_that_both_sides_share() -> None:
    regrets = np.random.default_rng(0).exponential(0.2, (32, 10))
    paired, unpaired = difference(0.9 * regrets, regrets), difference(0.9 * regrets, regrets[:, ::-1])
    assert paired.value == pytest.approx(unpaired.value)
    assert paired.over_seeds < unpaired.over_seeds / 5


def test_welch_agrees_with_scipy() -> None:
    ours, theirs = np.array([[0.1, 0.2, 0.15, 0.12]]), np.array([[0.3, 0.1, 0.5]])
    assert welch(ours, theirs) == pytest.approx(ttest_ind(ours[0], theirs[0], equal_var=False).pvalue)


def test_diversity_follows_the_paper() -> None:
    kind = {"name": "kind", "type": "categorical", "values": ["a", "b", "c"]}
    space = Space([kind, {"name": "rate", "type": "float", "min": 0.01, "max": 1, "log": True}])
    units = space.unit(np.array([space.row({"kind": "a", "rate": 0.01}), space.row({"kind": "b", "rate": 0.1})]))
    # Two ordered pairs, each at a distance of (1 + 0.5) / 2 and 0.25 apart in score, over 2N² = 8.
    assert diversity(space, units, np.array([0.5, 0.75])) == pytest.approx(2 * (0.75 + 0.25) / 8)


def test_failures_and_ties_never_take_the_lead() -> None:
    assert leaders([np.nan, 3, np.nan, 3, 5, 2]) == [0, 1, 5]
