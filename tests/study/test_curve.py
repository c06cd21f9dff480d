"""How reports become a result."""

import math
import sys
import tracemalloc
from typing import Any

import pytest

from evocontext.api.objectives import Objective
from evocontext.study.curve import MAX_METRICS, Curve


def curve_of(*values: float, direction: Any = "maximize", **options: Any) -> Curve:
    curve = Curve([Objective(metric="acc", direction=direction, **options)])
    for step, value in enumerate(values):
        curve.add({"acc": value}, step, f"acc={value}")
    return curve


@pytest.mark.parametrize("broken", [math.nan, math.inf, -math.inf])
def test_r1_an_earlier_value_rescues_a_diverged_curve_only_under_best(broken: float) -> None:
    assert curve_of(0.9, broken).diverged
    assert curve_of(0.9, broken).verdict().reason == "Diverged"
    assert curve_of(broken, 0.9, take="mean", window=2).verdict().reason == "Diverged"
    assert curve_of(broken, take="best").verdict().reason == "Diverged"
    assert curve_of(0.9, broken, take="best").verdict().metrics == {"acc": 0.9}


def test_a_curve_can_recover() -> None:
    curve = curve_of(math.nan, 0.5, 1.0, take="mean", window=2)
    assert not curve.diverged
    assert curve.verdict().metrics == {"acc": 0.75}


@pytest.mark.parametrize(
    ("options", "result", "line"),
    [
        ({}, 0.8, "acc=0.8"),
        ({"take": "best"}, 0.95, "acc=0.95"),
        ({"take": "best", "direction": "minimize"}, 0.5, "acc=0.5"),
        ({"take": "mean", "window": 2}, 0.875, "acc=0.8"),
        ({"take": "mean", "window": 10}, 0.75, "acc=0.8"),
    ],
)
def test_r6_take_chooses_the_result(options: dict[str, Any], result: float, line: str) -> None:
    verdict = curve_of(0.5, 0.95, 0.8, **options).verdict()
    assert (verdict.phase, verdict.metrics, verdict.line) == ("Succeeded", {"acc": result}, line)


@pytest.mark.parametrize("numbered", [True, False])
def test_best_takes_the_other_metrics_from_its_step(numbered: bool) -> None:
    curve = curve_of(take="best")
    for step, acc in enumerate([0.5, 0.9, 0.7]):
        for report in ({"before": step}, {"acc": acc}, {"after": step}):
            curve.add(report, step if numbered else None)
    assert curve.verdict().metrics == {"before": 1, "acc": 0.9, "after": 1}


def test_every_batch_of_an_epoch_counts() -> None:
    best, mean = curve_of(take="best"), curve_of(take="mean", window=4)
    for batch, acc in enumerate([0.0, 1.0, 0.5, 0.5]):
        for curve in (best, mean):
            curve.add({"acc": acc, "batch": batch}, 1, f"epoch 1 batch {batch} acc={acc}")
    assert best.verdict().metrics == {"acc": 1.0, "batch": 1}
    assert mean.verdict().metrics["acc"] == 0.5


@pytest.mark.parametrize("step", [1, None])
def test_the_last_report_said_again_counts_once(step: int | None) -> None:
    curve = curve_of(0.0, 1.0, take="mean", window=2)
    curve.add({"acc": 1.0, "size": 3}, step, "acc=1.0")
    assert curve.verdict().metrics == {"acc": 0.5, "size": 3}


def test_r7_a_missing_objective_names_what_was_given() -> None:
    curve = curve_of()
    curve.add({"accuracy": 0.9})
    verdict = curve.verdict()
    assert verdict.reason == "MetricNotReported"
    assert "'acc'" in str(verdict.message)
    assert '"accuracy"' in str(verdict.message)


def test_a_result_holds_only_finite_numbers() -> None:
    curve = curve_of(sys.float_info.max, sys.float_info.max, take="mean", window=2)
    curve.add({"loss": math.nan})
    assert curve.verdict().metrics == {"acc": sys.float_info.max}


def test_memory_does_not_grow_with_reports() -> None:
    curve = curve_of(take="mean", window=10)
    tracemalloc.start()
    for step in range(20_000):
        curve.add({"acc": step, f"name{step}": 1}, step, "x" * 1000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100_000
    assert len(curve.verdict().metrics) == MAX_METRICS
    assert len(str(curve.verdict().line)) == 500
