"""What every algorithm must do. Registering one enrols it."""

import json
import subprocess
import sys
from typing import get_args

import pytest

from evocontext.algorithms import ALGORITHMS
from evocontext.api.algorithms import AlgorithmName
from evocontext.api.status import StudyStatus
from evocontext.api.trial import Trial
from evocontext.study.decide import decide
from tests.support.engine import NOW, Run, toy_score
from tests.support.studies import MIXED, X

SPACES = {
    "mixed": MIXED,
    "one float": [X],
    "single values": [X, X | {"name": "fixed", "min": 1}, {"name": "only", "type": "categorical", "values": ["a"]}],
    "extreme ranges": [
        X | {"min": 0.999999, "max": 0.9999999},
        X | {"name": "wide", "min": 1e-30, "max": 1e15, "log": True},
        {"name": "count", "type": "int", "min": 1, "max": 10**12, "log": True},
    ],
    "nested conditions": [
        X | {"when": {"depth": [2, 3], "deep": [True]}},
        {"name": "depth", "type": "int", "min": 1, "max": 3, "when": {"deep": [True]}},
        {"name": "deep", "type": "categorical", "values": [True, False, 1, "auto"]},
    ],
}
SIXTY = [
    {"name": "a", "type": "float", "min": 0, "max": 0.4, "step": 0.1},
    {"name": "b", "type": "categorical", "values": ["p", "q", "r"]},
    {"name": "c", "type": "int", "min": 1, "max": 10, "when": {"b": ["p"]}},
]


def as_the_server_stores_it(trial):
    text = json.dumps(trial.to_json(), sort_keys=True)
    return Trial.model_validate(
        json.loads(text, parse_float=lambda t: int(float(t)) if float(t) % 1 == 0 else float(t))
    )


@pytest.fixture(params=[*ALGORITHMS, "adaptive without a model", "cake without a model"])
def algorithm(request):
    return request.param


def test_the_schema_offers_exactly_the_registered_algorithms():
    assert set(get_args(AlgorithmName)) == set(ALGORITHMS)


@pytest.mark.parametrize("parameters", SPACES.values(), ids=list(SPACES))
def test_proposals_are_valid_new_and_the_same_after_a_restart(algorithm, parameters):
    run = Run(algorithm, parameters)
    for step in range(16):
        after_restart = run.next(run.restarted(), [as_the_server_stores_it(trial) for trial in run.trials])
        trial = run.ask()
        params = trial.spec.params
        assert (repr(params), trial.spec.origin) == (repr(after_restart.spec.params), after_restart.spec.origin)
        for parameter in run.spec.parameters:
            active = all(repr(params.get(name)) in map(repr, wanted) for name, wanted in parameter.when.items())
            assert (parameter.name in params) == active
            if active:
                assert parameter.admits(params[parameter.name])
                assert not parameter.is_range or type(params[parameter.name]).__name__ == parameter.type
        assert trial.spec.why.endswith(".")
        assert all(parent < trial.number for parent in trial.spec.parents)
        if step % 7 != 6:
            run.tell(trial, None if step % 5 == 4 else toy_score(params))
    assert run.distinct == 16


@pytest.mark.parametrize("warm", [False, True], ids=["cold", "warm"])
def test_s1_each_of_sixty_configurations_runs_once(algorithm, warm):
    rows = [{"params": {"a": 0.1, "b": "q"}, "metrics": {"score": 5}}] * warm
    run = Run(algorithm, SIXTY, warmStart={"trials": rows})
    while trial := run.ask():
        run.tell(trial, toy_score(trial.spec.params))
    assert len(run.trials) == run.distinct == 60
    status = decide(run.study, run.trials, StudyStatus(), NOW, exhausted=True).status
    assert (status.phase, status.condition("Complete").reason) == ("Succeeded", "SpaceExhausted")


def test_s2_eight_trials_that_start_together_differ(algorithm):
    run = Run(algorithm, SIXTY)
    for _ in range(2):
        for trial in [run.ask() for _ in range(8)]:
            run.tell(trial, toy_score(trial.spec.params))
    assert run.distinct == 16


@pytest.mark.parametrize("direction", ["maximize", "minimize"])
@pytest.mark.parametrize(
    "scale",
    [lambda x: 3.0, lambda x: 0.0, lambda x: -1 - x, lambda x: 10 ** (12 * x - 6), lambda x: (x - 0.5) * 1.7e308],
    ids=["equal", "zero", "negative", "twelve decades", "largest floats"],
)
@pytest.mark.filterwarnings("error")
def test_s5_any_scale_of_scores_works(algorithm, direction, scale):
    run = Run(algorithm, [X], objectives=[{"metric": "score", "direction": direction}])
    for _ in range(10):
        trial = run.ask()
        run.tell(trial, scale(trial.spec.params["x"]))
    scores = [trial.run.value for trial in run.trials]
    assert run.distinct == 10
    assert decide(run.study, run.trials, StudyStatus(), NOW).status.best_value == (
        max if direction == "maximize" else min
    )(scores)


def test_s6_steps_are_exact_and_reach_both_ends(algorithm):
    run = Run(algorithm, [X | {"step": 0.1}, {"name": "n", "type": "int", "min": 32.0, "max": 32.0}])
    while trial := run.ask():
        run.tell(trial, 1.0)
    expected = ["0.0", "0.1", "0.2", "0.3", "0.4", "0.5", "0.6", "0.7", "0.8", "0.9", "1.0"]
    assert sorted(repr(trial.spec.params["x"]) for trial in run.trials) == expected
    assert {repr(trial.spec.params["n"]) for trial in run.trials} == {"32"}


def test_nothing_but_failures_stops_no_algorithm(algorithm):
    run = Run(algorithm, MIXED)
    for _ in range(10):
        run.tell(run.ask(), None)
    assert run.distinct == 10


def first_proposals():
    proposals = []
    for algorithm in ALGORITHMS:
        run = Run(algorithm, MIXED)
        for _ in range(8):
            trial = run.ask()
            run.tell(trial, toy_score(trial.spec.params))
            proposals.append(trial.spec.params)
    return proposals


def test_another_process_proposes_the_same(pytestconfig):
    code = "from tests.algorithms.test_contract import first_proposals; print(first_proposals())"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=pytestconfig.rootpath, text=True)
    assert printed.strip() == str(first_proposals())
