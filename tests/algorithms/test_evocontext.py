"""The published method and its options."""

import json
import re

import pytest

from evocontext import Optimizer, SpecError
from tests.support.model_server import configurations
from tests.support.studies import MIXED, X, optimize, spec

HISTORY = [{"source": "last-week", "params": {"x": n / 10}, "metrics": {"score": n}} for n in range(1, 9)]


def evocontext(trials=15, **options):
    return spec(trials, algorithm={"name": "evocontext", **options})


def origins(optimizer):
    return "".join(trial.origin[0] for trial in optimizer.trials)


def examples(prompt):
    return [float(x) for x in re.findall(r"^x is ([\d.]+?)\.(?: |$)", prompt, re.MULTILINE)]


def test_cold_the_model_opens_and_then_the_halves_take_turns(model):
    optimizer = optimize(evocontext())
    assert origins(optimizer) == "lllgglllgglllgg"
    assert "Performance" not in model.prompts[0]
    assert [request["temperature"] for request in model.requests] == [0, 0, 0]
    assert all(len(trial.parents) == 2 for trial in optimizer.trials if trial.origin == "genetic")
    assert dict(optimizer.status.llm) == {"calls": 3, "tokens": 330, "repeats": 0, "fallbacks": 0}


def test_warm_the_history_is_the_first_exemplar_set_and_uses_no_budget(model):
    optimizer = optimize(evocontext(6), history=HISTORY)
    assert origins(optimizer) == "gglllg"
    assert all(parent < 0 for parent in optimizer.trials[0].parents)
    at_first = Optimizer(evocontext(6), HISTORY).status.exemplars
    assert {(view.origin, view.name) for view in at_first} == {("history", "last-week")}
    assert optimizer.best.number >= 0 and optimizer.best.metrics["score"] <= 0


def test_s7_a_history_on_another_scale_gives_way_to_the_studys_own_results(model):
    optimize(evocontext(8), history=HISTORY)
    assert 0.8 in examples(model.prompts[0]) and "Performance is 8" not in model.prompts[1]


def test_the_prompt_has_its_six_parts_in_order_and_nothing_else(model):
    secrets = {
        "image": "private-image",
        "command": ["private-command"],
        "env": [{"name": "A", "value": "private-value"}],
    }
    task = {"model": "a small MLP", "dataset": "digits"}
    optimize(evocontext(1, first="llm") | {"task": task, "trial": secrets}, history=HISTORY)
    sent = "\n".join(message["content"] for message in model.requests[0]["messages"])
    parts = [
        "You are",
        "maximize score",
        "x: a number from 0 to 1",
        "a small MLP",
        "digits",
        "x is 0.8. Performance is 8",
        "Answer in",
    ]
    assert [sent.index(part) for part in parts] == sorted(sent.index(part) for part in parts)
    assert "private" not in json.dumps(model.requests)


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ({}, [0.8, 0.7, 0.6, 0.5, 0.4]),
        ({"examples": 2}, [0.8, 0.7]),
        ({"examples": 0}, []),
        ({"examples": 3, "exampleOrder": "ascending"}, [0.6, 0.7, 0.8]),
        ({"exampleScope": "all"}, [0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1]),
    ],
)
def test_which_examples_are_shown(model, options, shown):
    optimize(evocontext(1, first="llm", **options), history=HISTORY)
    assert examples(model.prompts[0]) == shown


def test_examples_in_random_order_as_json_without_scores_or_of_offspring_only(model):
    for options in ({"exampleOrder": "random"}, {"exampleForm": "json"}, {"showScores": False}):
        optimize(evocontext(1, first="llm", **options), history=HISTORY)
    bred = optimize(evocontext(3, exampleScope="offspring"), history=HISTORY).trials[:2]
    shuffled, as_json, unscored, offspring = model.prompts
    assert examples(shuffled) != sorted(examples(shuffled), reverse=True) == [0.8, 0.7, 0.6, 0.5, 0.4]
    assert '{"configuration": {"x": 0.8}, "performance": 8.0}' in as_json
    assert "Performance" not in unscored and len(examples(unscored)) == 5
    assert sorted(examples(offspring)) == sorted(trial.params["x"] for trial in bred)


def test_the_order_of_the_halves_and_the_size_of_a_batch(model):
    assert origins(optimize(evocontext(9, first="llm", proposals=2))) == "llllggllg"


def test_a_slot_that_is_free_before_any_result_gets_a_design_point(model):
    optimizer = Optimizer(evocontext())
    trials = [optimizer.ask() for _ in range(5)]
    optimizer.tell(trials[0], {"score": 1})
    for _ in range(3):
        optimizer.ask()
    assert origins(optimizer) == "lllddggl"
    assert "being trained now" in model.prompts[-1]


def test_each_half_alone(model):
    assert origins(optimize(spec(7, algorithm={"name": "llm"}))) == "lllllll"
    assert origins(optimize(spec(7, algorithm={"name": "genetic"}))) == "dddgggg"


def test_without_a_model_it_is_refused():
    with pytest.raises(SpecError, match=r"spec\.algorithm\.name: evocontext needs a language model"):
        Optimizer(evocontext())


def test_the_defaults_are_trial_zero_and_the_model_sees_their_result(model):
    optimizer = optimize(evocontext(4) | {"parameters": [X | {"default": 1}]})
    assert origins(optimizer) == "ulll"
    assert repr(optimizer.trials[0].params) == "{'x': 1.0}"
    assert examples(model.prompts[0]) == [1]


def test_the_transcript_is_there_for_every_trial_of_a_batch(model):
    model.script.append(reply := configurations({"x": 0.1}, {"x": 0.2}, {"x": 0.3}))
    optimizer = optimize(evocontext(4))
    [exchange] = optimizer.transcript(optimizer.trials[2])
    assert exchange.reply == reply and exchange.prompt.endswith(model.prompts[0])
    assert optimizer.transcript(optimizer.trials[3]) == []


def test_r1_the_search_keeps_away_from_where_training_diverges():
    late = []
    for seed in range(8):
        study = spec(
            budget={"trials": 30, "failures": 30}, parameters=MIXED[:2], seed=seed, algorithm={"name": "genetic"}
        )
        late += optimize(study, lambda params: float("nan") if params["x"] > 0.5 else 1.0).trials[10:]
    diverged = [trial for trial in late if trial.phase == "Failed"]
    assert all(trial.reason.startswith("Diverged") for trial in diverged)
    assert len(diverged) < 0.2 * len(late)
