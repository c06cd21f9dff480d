import math

import numpy as np
import pytest

from benchmarks.search.landscapes import landscape_families
from benchmarks.search.peers import best_of_each_source
from benchmarks.search.scenarios import SCENARIOS, Heat
from benchmarks.search.space import Space
from benchmarks.search.synthetic import Surface, branin, ellipsoid, hartmann, levy, rosenbrock, synthetic_families
from benchmarks.search.task import Family, Task


def test_regret_is_measured_against_the_better_half(tasks: dict[str, Task]) -> None:
    task = tasks["grid/a"]
    assert task.regret(task.loss({"width": 2048, "rate": 0.1, "bias": True})) == 0
    # The better half scores 40 to 79, on average 19.5 below the best.
    assert task.regret(task.loss({"width": 16, "rate": 0.0001, "bias": True})) == pytest.approx((79 - 3) / 19.5)


def test_a_proposal_scores_as_its_nearest_row_on_the_unit_scale(tasks: dict[str, Task]) -> None:
    task = tasks["scattered/a"]
    assert task.loss({"rate": 0.01, "kind": "x"}) == 1
    assert task.loss({"rate": 0.001, "kind": "x"}) == 4
    assert math.isnan(task.loss({"rate": 0.5, "kind": "z"}))
    assert task.scale.worst == 4


def test_the_task_of_long_runs_is_kept_out_of_tuning(tasks: dict[str, Task]) -> None:
    assert [task.task_set for task in tasks.values()] == ["suite", "suite", "tuning", "tuning", "long", "tuning"]


def test_a_history_comes_from_other_tasks_and_tuning_sees_no_scored_one(tasks: dict[str, Task]) -> None:
    def sources(name: str, scenario: str) -> list[str]:
        return sorted(row["source"] for row in Heat(tasks[name], SCENARIOS[scenario], 0).history)

    assert sources("grid/a", "warm") == ["b"] * 50 + ["c"] * 50 + ["d"] * 50
    assert sources("grid/c", "warm") == ["d"] * 50
    assert sources("grid/c", "thin") == ["d"] * 5
    assert sources("grid/a", "cold") == []


def test_a_reversed_history_has_the_warm_rows_with_the_best_scored_worst(tasks: dict[str, Task]) -> None:
    task = tasks["grid/c"]
    warm, misleading = (
        sorted(Heat(task, SCENARIOS[name], 1).history, key=lambda row: row["metrics"]["accuracy"])
        for name in ("warm", "reversed")
    )
    assert [row["params"] for row in misleading] == [row["params"] for row in reversed(warm)]
    assert [row["metrics"] for row in misleading] == [row["metrics"] for row in warm]
    assert best_of_each_source(task.family, warm) == [warm[-1]["params"]]


def test_samples_give_the_end_levels_their_share() -> None:
    space = Space([{"name": "depth", "type": "int", "min": 1, "max": 3}])
    _, counts = np.unique(space.sample(np.random.default_rng(0), 9000), return_counts=True)
    assert counts == pytest.approx([3000] * 3, rel=0.05)


@pytest.mark.parametrize(
    ("surface", "optimum"),
    [
        (branin, [(np.pi + 5) / 15, 2.275 / 15]),
        (hartmann, [0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573]),
        (rosenbrock, [3.25 / 3.5] * 4),
        (levy, [0.7] * 4),
        (ellipsoid, [0.25] * 30),
    ],
)
def test_a_formula_is_zero_at_its_optimum(surface: Surface, optimum: list[float]) -> None:
    assert surface(np.array([optimum]))[0] == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("family", [*synthetic_families(), *landscape_families()], ids=lambda family: family.name)
def test_generated_tasks_score_their_own_rows_and_never_beat_their_best(family: Family) -> None:
    task, other = family.tasks[:2]
    rows, losses = task.known
    assert [task.loss(family.space.params(row)) for row in rows[:20]] == pytest.approx(losses[:20])
    assert task.scale.best <= losses.min() < task.scale.better_half
    assert task.fingerprint != other.fingerprint
