from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evocontext import Optimizer, SpecError
from evocontext.api.status import StudyStatus
from evocontext.study.decide import decide
from evocontext.study.definition import Identity, Study
from evocontext.study.proposing import propose
from evocontext.study.validation import read_spec
from tests.support.studies import MIXED, X, optimize, score, spec

FULL = {"x": 0.123456789, "lr": 0.01, "hidden": 100, "batch": 32, "solver": "adam"}
BIT = {"name": "x", "type": "ordinal", "values": [0, 1]}


def drain(optimizer):
    while trial := optimizer.ask():
        optimizer.tell(trial, {"score": score(trial.params)})
    return optimizer.trials


def test_entries_run_after_the_defaults_in_order_and_as_given():
    parameters = [X | {"default": 0.5}, {"name": "n", "type": "int", "min": 0, "max": 64, "step": 16, "default": 16}]
    queue = [{"x": 0.123456789, "n": 20.0}, {"x": 1}, {"x": 1.0, "n": 16}, {"x": 0.5}]
    optimizer = optimize(spec(4, parameters=parameters, enqueue=queue))
    asked_for = [trial.params for trial in optimizer.trials if trial.origin == "user"]
    assert repr(asked_for) == repr([{"x": 0.5, "n": 16}, {"x": 0.123456789, "n": 20}, {"x": 1.0, "n": 16}])
    assert "spec.enqueue" in optimizer.trials[1].why and optimizer.status.enqueue.waiting == 0


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (FULL | {"x": 2}, "x: is 2 but must be a number from 0 to 1; change it, or widen"),
        (FULL | {"batch": "32"}, "batch: is '32' but must be one of 16, 32, 64"),
        (FULL | {"hiden": 16}, "hiden: no parameter has this name; did you mean hidden"),
        (FULL | {"solver": "sgd"}, "momentum: is missing, and the parameter has no default"),
        (FULL | {"momentum": 0.5}, "momentum: is not used here"),
    ],
)
def test_an_entry_that_cannot_run_as_given_is_refused_and_changes_nothing(entry, message):
    optimizer = Optimizer(spec(parameters=MIXED, enqueue=[FULL]))
    with pytest.raises(SpecError, match=rf"^spec\.enqueue\[1\]\.{message}"):
        optimizer.enqueue(entry)
    assert optimizer.ask().params == FULL


def test_an_entry_reopens_an_exhausted_study_and_may_repeat_what_the_search_tried():
    optimizer = optimize(spec(parameters=[BIT]))
    optimizer.enqueue({"x": 1})
    optimizer.enqueue({"x": 1})
    assert [(trial.params, trial.origin) for trial in drain(optimizer)[2:]] == [({"x": 1}, "user")]
    assert optimizer.status.condition("Complete").reason == "SpaceExhausted"


def test_an_entry_waits_for_budget_and_the_status_says_so():
    optimizer = optimize(spec(2))
    optimizer.enqueue({"x": 0.3})
    assert optimizer.ask() is None and optimizer.status.enqueue.waiting == 1
    assert "spec.enqueue that have not run: 1" in optimizer.status.condition("Complete").message
    optimizer.edit(spec(3, enqueue=[{"x": 0.3}]))
    assert drain(optimizer)[2] == optimizer.best


def test_an_entry_that_has_run_outlives_a_narrower_range_and_a_changed_default():
    def version(trials, top, default):
        return spec(trials, parameters=[X | {"max": top}, X | {"name": "y", "default": default}], enqueue=[{"x": 0.9}])

    optimizer = Optimizer(version(1, top=1, default=0.1))
    optimizer.ask()
    optimizer.edit(version(3, top=0.5, default=0.2))
    assert [trial.origin == "user" for trial in drain(optimizer)] == [True, False, False]


@given(st.lists(st.sampled_from(["propose", "delete", "restart", 0.25, 0.5, 0.75]), max_size=15))
def test_each_entry_runs_once_through_edits_deletions_and_restarts(steps):
    queue, trials, status, ran, study = [], [], StudyStatus(), [], None
    for generation, step in enumerate([*steps, *["propose"] * 3]):
        queue += [{"x": step}] * isinstance(step, float)
        if study is None or step not in ("propose", "delete"):
            written = read_spec(spec(99, algorithm={"name": "random"}, enqueue=queue))
            study = Study(written, Identity("study", "uid", generation), None, enqueued=status.ledger.enqueued)
        if step == "delete":
            trials = trials[:-1]
        if step == "propose":
            trials.append(trial := propose(study, trials, status, datetime.now(UTC)))
            ran += [trial.spec.params["x"]] * (trial.spec.origin == "user")
        status = decide(study, trials, status, datetime.now(UTC)).status
    assert ran == list(dict.fromkeys(entry["x"] for entry in queue))


def test_s10_a_wider_range_and_a_new_parameter_keep_the_results():
    optimizer = optimize(spec(20, parameters=[X | {"min": 0.6}]))
    before, added = optimizer.trials, [X, X | {"name": "y", "default": 0.5}]
    with pytest.raises(SpecError, match="cannot be removed"):
        optimizer.edit(spec(30, parameters=added[1:]))
    optimizer.edit(spec(30, parameters=added))
    assert optimizer.best.number == max(before, key=lambda trial: trial.metrics["score"]).number
    after = drain(optimizer)
    assert [trial.params for trial in after[:20]] == [trial.params | {"y": 0.5} for trial in before]
    assert len({str(trial.params) for trial in after}) == 30 and optimizer.best.params["x"] < 0.6
