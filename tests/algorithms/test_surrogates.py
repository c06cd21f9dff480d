"""What `adaptive`, `gp` and `cake` must all learn."""

import numpy as np
import pytest

from evocontext import Optimizer
from tests.support.studies import X, optimize, spec

PLANE = [X, X | {"name": "z"}]
ALGORITHMS = [
    {"name": "adaptive"},
    {"name": "cake"},
    *({"name": "gp", "acquisition": acquisition} for acquisition in ("ei", "pi", "ucb")),
    {"name": "gp", "kernel": "SE + LIN"},
]


def bowl(params):
    return -((params["x"] - 0.15) ** 2) - (params["z"] - 0.7) ** 2


def history(score, sources="abc", rows=20):
    rng = np.random.default_rng(0)
    points = [(source, {"x": rng.random(), "z": rng.random()}) for source in sources for _ in range(rows)]
    return [{"source": source, "params": params, "metrics": {"score": score(params)}} for source, params in points]


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=lambda algorithm: " ".join(algorithm.values()))
def test_it_finds_an_optimum_that_random_search_would_miss(algorithm):
    # Twenty random points come this near one time in six.
    found = [optimize(spec(20, parameters=PLANE, algorithm=algorithm, seed=seed), bowl).best for seed in range(3)]
    assert all(best.metrics["score"] > -0.003 for best in found)


def test_an_optimum_on_a_bound_is_reached_exactly():
    assert optimize(spec(20, parameters=PLANE), lambda params: params["x"] - params["z"]).best.params == {
        "x": 1,
        "z": 0,
    }


@pytest.mark.parametrize("name", ["adaptive", "gp", "cake"])
def test_s4_later_trials_mostly_avoid_the_half_that_runs_out_of_memory(name):
    parameters, late = [*PLANE, X | {"name": "idle"}], []
    for seed in range(3):
        study = spec(budget={"trials": 25, "failures": 25}, parameters=parameters, algorithm={"name": name}, seed=seed)
        late += optimize(study, lambda params: None if params["z"] > 0.5 else bowl(params)).trials[10:]
    assert sum(trial.phase == "Failed" for trial in late) < 0.3 * len(late)


def test_trials_that_run_together_are_spread_out():
    optimizer = Optimizer(spec(30, parameters=PLANE))
    for _ in range(6):
        optimizer.tell(trial := optimizer.ask(), {"score": bowl(trial.params)})
    points = np.array([list(optimizer.ask().params.values()) for _ in range(6)])
    assert np.linalg.norm(points[:, None] - points, axis=2)[np.triu_indices(6, 1)].min() > 0.03


def test_s7_a_history_on_any_scale_leads_straight_to_the_optimum():
    optimizer = optimize(spec(3, parameters=PLANE), bowl, history(lambda params: 1e6 + 1e3 * bowl(params)))
    assert [trial.origin for trial in optimizer.trials] == ["history"] * 3
    assert -0.02 < optimizer.best.metrics["score"] <= 0


def test_a_misleading_history_fades():
    optimizer = optimize(spec(20, parameters=PLANE), bowl, history(lambda params: -bowl(params)))
    assert optimizer.trials[0].metrics["score"] < -0.5
    assert optimizer.best.metrics["score"] > -0.01


def test_a_thin_history_gets_one_trial():
    trials = optimize(spec(2, parameters=PLANE), bowl, history(bowl, sources="a", rows=5)).trials
    assert [trial.origin for trial in trials] == ["history", "design"]


def test_a_long_study_is_modelled_on_part_of_its_results():
    optimizer = optimize(spec(300, parameters=PLANE, algorithm={"name": "random"}), bowl)
    before = optimizer.best.metrics["score"]
    optimizer.edit(spec(315, parameters=PLANE))
    while trial := optimizer.ask():
        optimizer.tell(trial, {"score": bowl(trial.params)})
    assert optimizer.best.metrics["score"] > before


def test_a_misleading_history_of_the_whole_space_fades_too():
    grid = [parameter | {"step": 0.125} for parameter in PLANE]
    points = [{"x": x / 8, "z": z / 8} for x in range(9) for z in range(9)]
    rows = [{"params": params, "metrics": {"score": -bowl(params)}} for params in points]
    assert optimize(spec(20, parameters=grid), bowl, rows).best.metrics["score"] > -0.02


def test_failures_beyond_a_narrowed_range_do_not_spoil_its_bound():
    budget = {"trials": 22, "failures": 22}
    optimizer = Optimizer(spec(budget=budget, parameters=PLANE))
    for index in range(10):
        optimizer.enqueue({"x": 0.9, "z": index / 10})
        optimizer.tell(optimizer.ask(), None)
    optimizer.edit(spec(budget=budget, parameters=[X | {"max": 0.5}, PLANE[1]]))
    while trial := optimizer.ask():
        optimizer.tell(trial, {"score": trial.params["x"]})
    assert optimizer.best.params["x"] == 0.5
