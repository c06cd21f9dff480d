from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from evocontext import Optimizer, SpecError
from tests.support.studies import optimize, score, spec


def objective(**fields):
    return [{"metric": "score", "direction": "maximize", **fields}]


def test_ask_and_tell_until_the_budget_is_spent():
    optimizer = optimize(spec(9))
    assert [trial.number for trial in optimizer.trials] == list(range(9))
    assert optimizer.best == max(optimizer.trials, key=lambda trial: trial.metrics["score"])
    assert optimizer.best["params"] == optimizer.best.params
    assert optimizer.status.phase == "Succeeded"


def test_the_seed_decides_and_a_derived_one_can_be_used_again():
    first = optimize(spec(seed=None))
    assert optimize(spec(seed=first.status.seed)).trials == first.trials != optimize(spec(seed=None)).trials


@pytest.mark.parametrize(
    ("take", "expected"), [({}, 0.8), ({"take": "best"}, 0.95), ({"take": "mean", "window": 2}, 0.875)]
)
def test_r6_reports_form_the_curve_that_take_reads(take, expected):
    optimizer = Optimizer(spec(objectives=objective(**take)))
    trial = optimizer.ask()
    assert not any(optimizer.report(trial, step, {"score": value}) for step, value in enumerate([0.5, 0.95, 0.8]))
    optimizer.tell(trial, {})
    assert optimizer.best.metrics["score"] == pytest.approx(expected)


def test_the_goal_ends_the_asking_and_tells_others_to_stop():
    optimizer = Optimizer(spec(objectives=objective(goal=1)))
    first, second = optimizer.ask(), optimizer.ask()
    optimizer.tell(first, {"score": np.float32(1)})
    assert optimizer.report(second, 1, {"score": 0}) is True
    assert optimizer.ask() is None


def test_a_bad_call_loses_nothing():
    optimizer = Optimizer(spec())
    trial = optimizer.ask()
    with pytest.raises(SpecError, match=r"metrics\.score: is 'high'"):
        optimizer.tell(trial, {"score": "high"})
    with pytest.raises(TypeError, match="mapping"):
        optimizer.tell(trial, 0.5)
    optimizer.tell(trial, {"score": 0.5})
    with pytest.raises(ValueError, match="not running"):
        optimizer.tell(trial, {"score": 0.9})
    assert optimizer.best.metrics == {"score": 0.5}


def test_a_history_that_does_not_fit_is_counted_and_a_malformed_one_named():
    rows = [{"params": params, "metrics": {"score": 9}} for params in ({"x": 0.5, "extra": 1}, {"x": 3}, {})]
    counts = optimize(spec(1), history=rows).status.warm_start
    assert (counts.used, counts.skipped) == (1, 2) and "x is 3" in counts.message
    with pytest.raises(SpecError, match=r"history\[0\]\.metrics: is required"):
        Optimizer(spec(), history=[{"params": {}}])


def test_sources_that_only_a_cluster_has_are_not_silently_ignored():
    assert "pass their rows as history" in optimize(spec(1, warmStart={"studies": ["a"]})).status.warm_start.message


def test_threads_share_one_budget():
    optimizer = Optimizer(spec(40))

    def work(_):
        while trial := optimizer.ask():
            optimizer.tell(trial, {"score": score(trial.params)})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert len({trial.params["x"] for trial in optimizer.trials}) == optimizer.status.trials.succeeded == 40
